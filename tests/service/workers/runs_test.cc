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

TEST(Runs, AnotherThreadJoinsOneThatIsStuck) {
  std::latch stuck(1);
  std::promise<void> answered;
  std::latch released(1);
  Runs runs(2);
  runs.Submit([&] {
    stuck.count_down();
    released.wait();
    return [] {};
  });
  stuck.wait();
  std::this_thread::sleep_for(5ms);
  runs.Submit([&] { return [&] { answered.set_value(); }; });
  EXPECT_EQ(answered.get_future().wait_for(std::chrono::minutes(1)), std::future_status::ready);
  released.count_down();
}

}  // namespace
}  // namespace jobglot::service
