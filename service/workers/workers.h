// Threads for work that must not hold one of gRPC's.
#ifndef JOBGLOT_SERVICE_WORKERS_WORKERS_H_
#define JOBGLOT_SERVICE_WORKERS_WORKERS_H_

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

namespace jobglot::service {

// A thread starts when there is work and none is free, and ends after a while without work.
class Workers {
 public:
  explicit Workers(int most_threads) : most_threads_(most_threads) {}

  // Waits for all that was submitted.
  ~Workers();

  // Never waits. With all threads busy, tasks run in the order in which they came.
  void Submit(std::function<void()> task);

 private:
  void Work();

  const int most_threads_;
  std::mutex mutex_;
  std::condition_variable task_added_;
  std::condition_variable thread_ended_;
  std::deque<std::function<void()>> tasks_;
  int threads_ = 0;
  int idle_ = 0;
  bool stopping_ = false;
};

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_WORKERS_WORKERS_H_
