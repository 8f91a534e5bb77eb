// Short tasks that threads take in rounds, between their other duties.
#ifndef JOBGLOT_SERVICE_WORKERS_ROUNDS_H_
#define JOBGLOT_SERVICE_WORKERS_ROUNDS_H_

#include <chrono>
#include <deque>
#include <functional>
#include <mutex>
#include <vector>

namespace jobglot::service {

// Like work runs back to back in a round, and so finds its code in the processor's caches.
class Rounds {
 public:
  // No task starts later in a round.
  static constexpr std::chrono::milliseconds kLength{2};

  // It wakes no thread.
  void Submit(std::function<void()> task);

  // Only for a task of a round: puts off its last step until that round ends, at the latest.
  void PutOff(std::function<void()> step);

  // Runs waiting tasks in the order in which they came, and then their last steps. Returns whether
  // tasks were left for another round.
  bool RunOne();

 private:
  std::mutex mutex_;
  std::deque<std::function<void()>> tasks_;
  std::vector<std::function<void()>> steps_;
};

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_WORKERS_ROUNDS_H_
