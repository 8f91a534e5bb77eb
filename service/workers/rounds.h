// Short tasks that threads take in rounds, between their other duties.
#ifndef JOBGLOT_SERVICE_WORKERS_ROUNDS_H_
#define JOBGLOT_SERVICE_WORKERS_ROUNDS_H_

#include <chrono>
#include <deque>
#include <functional>
#include <mutex>

namespace jobglot::service {

// Like work runs back to back in a round, and so finds its code in the processor's caches.
class Rounds {
 public:
  // No task starts later in a round.
  static constexpr std::chrono::milliseconds kLength{2};

  // It wakes no thread.
  void Submit(std::function<void()> task);

  // Runs waiting tasks in the order in which they came. Returns whether some were left for another
  // round.
  bool RunOne();

 private:
  std::mutex mutex_;
  std::deque<std::function<void()>> tasks_;
};

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_WORKERS_ROUNDS_H_
