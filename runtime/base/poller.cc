#include "runtime/base/poller.h"

#include <sys/signalfd.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <csignal>
#include <cstddef>

namespace jobglot::run {

void Poller::Watch(int fd, int events) {
  if (fd >= 0) watched_.push_back({fd, static_cast<int16_t>(events), 0});
}

void Poller::WakeAt(int64_t time) { deadline_ = std::min(deadline_, time); }

void Poller::Wait() {
  poll(watched_.data(), watched_.size(), std::clamp<int64_t>(deadline_ - NowMs(), 0, INT_MAX));
  ready_.clear();
  for (const pollfd& each : watched_) {
    if (each.revents == 0) continue;
    if (ready_.size() <= static_cast<size_t>(each.fd)) ready_.resize(each.fd + 1);
    ready_[each.fd] = 1;
  }
  watched_.clear();
  deadline_ = kNever;
}

bool Poller::Ready(int fd) const { return static_cast<size_t>(fd) < ready_.size() && ready_[fd]; }

Fd OpenSignals(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  sigprocmask(SIG_BLOCK, &set, nullptr);
  return Fd(signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK));
}

int ReadSignal(const Fd& signals) {
  signalfd_siginfo signal;
  return signals && read(signals.get(), &signal, sizeof signal) > 0 ? signal.ssi_signo : 0;
}

}  // namespace jobglot::run
