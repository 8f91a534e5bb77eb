// Waiting for descriptors, signals and deadlines.
#ifndef JOBGLOT_RUNTIME_BASE_POLLER_H_
#define JOBGLOT_RUNTIME_BASE_POLLER_H_

#include <poll.h>

#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

#include "runtime/base/system.h"

namespace jobglot::run {

// In each round of a loop, every part says what it waits for, and after Wait does what it can.
class Poller {
 public:
  // Ignores a closed descriptor.
  void Watch(int fd, int events);
  // Wait returns by this time, on NowMs's clock.
  void WakeAt(int64_t time);
  // Blocks, and then forgets what was asked for.
  void Wait();
  // Whether the last Wait saw `fd` ready, closed or failed.
  bool Ready(int fd) const;

 private:
  std::vector<pollfd> watched_;
  std::string ready_;  // A flag for each descriptor.
  int64_t deadline_ = kNever;
};

// Blocks the signals, and returns a descriptor that they can be read from.
Fd OpenSignals(std::initializer_list<int> signals);
// The next pending signal, or 0.
int ReadSignal(const Fd& signals);

}  // namespace jobglot::run

#endif  // JOBGLOT_RUNTIME_BASE_POLLER_H_
