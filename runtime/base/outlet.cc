#include "runtime/base/outlet.h"

#include <poll.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <csignal>
#include <ctime>
#include <utility>

#include "runtime/base/system.h"

namespace jobglot::run {
namespace {

constexpr int kLongestWriteNs = 10'000'000;
constexpr size_t kChunkSize = size_t{32} * 1024;

// Makes blocking calls fail with EINTR at this interval, or with 0 no longer. It calls the kernel
// itself, since the C library's timers would bring its threads along.
void InterruptEvery(int nanoseconds) {
  static int timer = -1;
  if (timer < 0) {
    struct sigaction action = {};
    action.sa_handler = [](int) {};
    sigaction(SIGURG, &action, nullptr);
    sigevent event = {};
    event.sigev_notify = SIGEV_SIGNAL;
    event.sigev_signo = SIGURG;
    syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer);
  }
  const itimerspec interval = {{0, nanoseconds}, {0, nanoseconds}};
  syscall(SYS_timer_settime, timer, 0, &interval, nullptr);
}

// As many whole lines as a pipe takes at once, or else one long line.
std::string_view FirstLines(std::string_view data) {
  if (data.size() <= PIPE_BUF) return data;
  size_t end = data.rfind('\n', PIPE_BUF - 1);
  if (end == std::string_view::npos) end = data.find('\n');
  return end == std::string_view::npos ? data : data.substr(0, end + 1);
}

}  // namespace

void Outlet::Add(int fd, std::string_view data) {
  if (data.empty()) return;
  if (chunks_.empty() || last_->fd != fd || last_->data.size() >= kChunkSize) {
    last_ = &AddLast(chunks_);
    last_->fd = fd;
  }
  last_->data += data;
  size_ += data.size();
}

bool Outlet::WriteChunk(Chunk& chunk) {
  pollfd room = {chunk.fd, POLLOUT, 0};
  if (poll(&room, 1, 0) <= 0) return false;
  struct stat facts = {};
  fstat(chunk.fd, &facts);
  const bool may_stall = !S_ISREG(facts.st_mode);
  if (may_stall) InterruptEvery(kLongestWriteNs);
  std::string_view rest = chunk.data;
  rest.remove_prefix(chunk.written);
  while (!rest.empty()) {
    const std::string_view part = may_stall ? FirstLines(rest) : rest;
    const ssize_t written = write(chunk.fd, part.data(), part.size());
    if (written < 0 && errno != EINTR && errno != EAGAIN) {
      error_ = errno;
      rest = {};
    }
    if (written > 0) rest.remove_prefix(written);
    if (std::cmp_not_equal(written, part.size())) break;
  }
  if (may_stall) InterruptEvery(0);
  size_ -= chunk.data.size() - rest.size() - chunk.written;
  chunk.written = chunk.data.size() - rest.size();
  return rest.empty();
}

void Outlet::Write(Poller& poller) {
  while (!chunks_.empty() && WriteChunk(chunks_.front())) chunks_.pop_front();
  if (!chunks_.empty()) poller.Watch(chunks_.front().fd, POLLOUT);
}

void Outlet::Flush(int64_t patience_ms) {
  Poller poller;
  for (int64_t last_progress = NowMs(); NowMs() - last_progress < patience_ms; poller.Wait()) {
    const size_t before = size_;
    Write(poller);
    if (empty()) return;
    if (size_ < before) last_progress = NowMs();
    if (patience_ms != kNever) poller.WakeAt(last_progress + patience_ms);
  }
}

}  // namespace jobglot::run
