#include "service/workers/runs.h"

#include <atomic>
#include <chrono>
#include <future>
#include <latch>
#include <string>
#include <thread>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace jobglot::service {
namespace {

using std::chrono_literals::operator""ms;

TEST(Runs, SendsEachReplyOnceBeforeItEnds) {
  constexpr int kCallers = 4;
  constexpr int kTasks = 2000;
  std::vector<std::atomic<int>> sent(size_t{kCallers} * kTasks);
  {
    Runs runs(3);
    std::vector<std::jthread> callers;
    callers.reserve(kCallers);
    for (int caller = 0; caller < kCallers; ++caller) {
      callers.emplace_back([&, caller] {
        for (int i = caller * kTasks; i < (caller + 1) * kTasks; ++i)
          runs.Submit([&, i] { return [&, i] { ++sent[i]; }; });
      });
    }
  }
  EXPECT_THAT(std::vector<int>(sent.begin(), sent.end()), ::testing::Each(1));
}

TEST(Runs, HoldsNoReplyUntilAllWaitingTasksAreDone) {
  std::string events;
  std::latch all_submitted(1);
  {
    Runs runs(1);
    for (const char name : {'a', 'b', 'c'}) {
      runs.Submit([&, name] {
        all_submitted.wait();
        std::this_thread::sleep_for(2ms);
        events += name;
        return [&, name] { events += static_cast<char>(name - 'a' + 'A'); };
      });
    }
    all_submitted.count_down();
  }
  EXPECT_LT(events.find('A'), events.find('c')) << events;
  EXPECT_EQ(events.size(), 6);
}

bool Arrives(std::promise<void>& reply) {
  return reply.get_future().wait_for(std::chrono::minutes(1)) == std::future_status::ready;
}

TEST(Runs, AnotherThreadJoinsOneThatIsStuck) {
  std::promise<void> answered;
  std::latch released(1);
  Runs runs(2);
  runs.Submit([&] {
    released.wait();
    return [] {};
  });
  runs.Submit([&] { return [&] { answered.set_value(); }; });
  EXPECT_TRUE(Arrives(answered));
  released.count_down();
}

TEST(Runs, ASlowTaskHoldsUpNoEarlierReply) {
  std::promise<void> answered;
  std::latch both_submitted(1);
  std::latch released(1);
  Runs runs(1);
  runs.Submit([&] {
    both_submitted.wait();
    return [&] { answered.set_value(); };
  });
  runs.Submit([&] {
    released.wait();
    return [] {};
  });
  both_submitted.count_down();
  EXPECT_TRUE(Arrives(answered));
  released.count_down();
}

}  // namespace
}  // namespace jobglot::service
