#include "service/workers/workers.h"

#include <atomic>
#include <latch>
#include <mutex>
#include <set>
#include <thread>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace jobglot::service {
namespace {

TEST(Workers, RunsEachTaskOnceBeforeItEnds) {
  constexpr int kCallers = 4;
  constexpr int kTasks = 2000;
  std::vector<std::atomic<int>> runs(size_t{kCallers} * kTasks);
  {
    Workers workers(3);
    std::vector<std::jthread> callers;
    callers.reserve(kCallers);
    for (int caller = 0; caller < kCallers; ++caller) {
      callers.emplace_back([&, caller] {
        for (int i = caller * kTasks; i < (caller + 1) * kTasks; ++i)
          workers.Submit([&, i] { ++runs[i]; });
      });
    }
  }
  EXPECT_THAT(std::vector<int>(runs.begin(), runs.end()), ::testing::Each(1));
}

TEST(Workers, UsesAllOfItsThreadsAndNoMore) {
  std::latch all_started(3);
  std::mutex mutex;
  std::set<std::thread::id> threads;
  {
    Workers workers(3);
    for (int i = 0; i < 50; ++i) {
      workers.Submit([&, i] {
        if (i < 3) all_started.arrive_and_wait();
        const std::scoped_lock lock(mutex);
        threads.insert(std::this_thread::get_id());
      });
    }
  }
  EXPECT_EQ(threads.size(), 3);
}

TEST(Workers, RunsWaitingTasksInOrder) {
  std::vector<int> order;
  {
    Workers workers(1);
    for (int i = 0; i < 4; ++i) workers.Submit([&, i] { order.push_back(i); });
  }
  EXPECT_THAT(order, ::testing::ElementsAre(0, 1, 2, 3));
}

}  // namespace
}  // namespace jobglot::service
