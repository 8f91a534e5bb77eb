#include "service/workers/rounds.h"

#include <atomic>
#include <thread>
#include <vector>

#include "gtest/gtest.h"

namespace jobglot::service {
namespace {

TEST(Rounds, RunsEveryTask) {
  constexpr int kThreads = 3;
  constexpr int kTasks = 500;
  std::atomic<int> done = 0;
  Rounds rounds;
  {
    std::vector<std::jthread> threads;
    threads.reserve(kThreads);
    for (int thread = 0; thread < kThreads; ++thread) {
      threads.emplace_back([&] {
        for (int i = 0; i < kTasks; ++i) rounds.Submit([&] { ++done; });
        while (rounds.RunOne()) {
        }
      });
    }
  }
  EXPECT_EQ(done, kThreads * kTasks);
}

TEST(Rounds, ASlowTaskEndsItsRound) {
  bool ran_next = false;
  Rounds rounds;
  rounds.Submit([] { std::this_thread::sleep_for(2 * Rounds::kLength); });
  rounds.Submit([&] { ran_next = true; });
  EXPECT_TRUE(rounds.RunOne());
  EXPECT_FALSE(ran_next);
  while (rounds.RunOne()) {
  }
  EXPECT_TRUE(ran_next);
}

}  // namespace
}  // namespace jobglot::service
