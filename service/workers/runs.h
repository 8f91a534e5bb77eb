// Works through short tasks one after another, and sends the replies of such a run together. A
// thread that takes turns between working and sending keeps the code of neither in its caches.
#ifndef JOBGLOT_SERVICE_WORKERS_RUNS_H_
#define JOBGLOT_SERVICE_WORKERS_RUNS_H_

#include <chrono>
#include <deque>
#include <functional>
#include <mutex>
#include <vector>

#include "service/workers/workers.h"

namespace jobglot::service {

// Sends what a task has made.
using Reply = std::function<void()>;

class Runs {
 public:
  // Half of the threads work at first, since sending takes as many cores again. The others join
  // when those fall behind, which one more thread watches for.
  explicit Runs(int threads) : most_threads_(threads), workers_(threads + 1) {}

  // Never waits. A reply is held only while tasks are waiting, and for about half a millisecond.
  void Submit(std::function<Reply()> task);

 private:
  using Clock = std::chrono::steady_clock;
  struct Waiting {
    std::function<Reply()> task;
    Clock::time_point arrival;
  };

  void StartRun(std::unique_lock<std::mutex>& lock);
  void Run();
  void Watch();
  void WorkOnNext(std::unique_lock<std::mutex>& lock);
  void SendReplies(std::unique_lock<std::mutex>& lock);

  const int most_threads_;
  std::mutex mutex_;
  int threads_ = 0;
  bool watched_ = false;
  std::deque<Waiting> waiting_;
  // Shared, so that another thread can send what a slow task would hold up.
  std::vector<Reply> replies_;
  Clock::time_point replies_due_;
  // Last, so that its end waits for the runs while their state is still there.
  Workers workers_;
};

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_WORKERS_RUNS_H_
