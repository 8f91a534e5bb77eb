#include "service/workers/rounds.h"

#include <atomic>
#include <string>
#include <thread>
#include <vector>

#include "gtest/gtest.h"

namespace jobglot::service {
namespace {

TEST(Rounds, RunsEveryStepThatWasPutOff) {
  constexpr int kThreads = 3;
  constexpr int kTasks = 500;
  std::atomic<int> steps = 0;
  Rounds rounds;
  {
    std::vector<std::jthread> threads;
    threads.reserve(kThreads);
    for (int thread = 0; thread < kThreads; ++thread) {
      threads.emplace_back([&] {
        for (int i = 0; i < kTasks; ++i) rounds.Submit([&] { rounds.PutOff([&] { ++steps; }); });
        while (rounds.RunOne()) {
        }
      });
    }
  }
  EXPECT_EQ(steps, kThreads * kTasks);
}

TEST(Rounds, ASlowTaskEndsItsRound) {
  std::string order;
  Rounds rounds;
  rounds.Submit([&] {
    rounds.PutOff([&] { order += "step "; });
    std::this_thread::sleep_for(2 * Rounds::kLength);
  });
  rounds.Submit([&] { order += "next"; });
  while (rounds.RunOne()) {
  }
  EXPECT_EQ(order, "step next");
}

}  // namespace
}  // namespace jobglot::service
