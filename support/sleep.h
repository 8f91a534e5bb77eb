// A pause for a std::jthread, which ends early when the thread is asked to stop.
#ifndef JOBGLOT_SUPPORT_SLEEP_H_
#define JOBGLOT_SUPPORT_SLEEP_H_

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stop_token>

namespace jobglot::support {

// Returns false if a stop has been requested.
inline bool SleepFor(const std::stop_token& stop, std::chrono::steady_clock::duration time) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  return !std::condition_variable_any().wait_for(lock, stop, time,
                                                 [&] { return stop.stop_requested(); });
}

}  // namespace jobglot::support

#endif  // JOBGLOT_SUPPORT_SLEEP_H_
