#include "runtime/tasks/stream.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstddef>
#include <cstring>

#include "runtime/base/text.h"
#include "runtime/wire/link.h"

namespace jobglot::run {
namespace {

// A line that has not ended is passed on at once at the first size, and at the second after a
// while. A progress bar never ends its line.
constexpr size_t kLongestHeldLine = size_t{64} * 1024;
constexpr size_t kLongLine = 1024;
constexpr int kLongLineWaitMs = 200;

bool IsReplicaLog(const Fd& file) {
  struct stat own;
  struct stat log;
  if (fstat(file.get(), &own) != 0) return false;
  for (const int fd : {STDOUT_FILENO, STDERR_FILENO}) {
    if (fstat(fd, &log) == 0 && own.st_dev == log.st_dev && own.st_ino == log.st_ino) return true;
  }
  return false;
}

}  // namespace

void Uplink::Send(Type type, int task, int number, std::string_view data) {
  if (client_is_gone && type == Type::kOutput && log_for_client) type = Type::kLog;
  if (client_is_gone && type != Type::kLog) return;
  credit -= data.size();
  router->Route({type, node, client, task, number, data});
}

bool Stream::Open(const Destination& destination, const std::string& path, const Launch& launch,
                  Fd& task_end) {
  to_client_ = destination.to_client;
  to_log_ = destination.to_log;
  whole_lines_ = launch.whole_lines;
  if (path.starts_with("/dev/std")) {
    to_log_ = true;
  } else if (!path.empty()) {
    path_ = path;
    file_ = OpenLog(path, launch.append);
    if (!file_) return false;
    if (to_log_ && IsReplicaLog(file_)) file_.Close();
  }
  if (!to_client_ && !to_log_ && !file_) return true;
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return false;
  pipe_ = Fd(ends[0]);
  task_end = Fd(ends[1]);
  return fcntl(ends[0], F_SETFL, O_NONBLOCK) == 0;
}

void Stream::Describe(Uplink& uplink, int task, int number, std::string_view label) {
  uplink_ = &uplink;
  task_ = task;
  number_ = number;
  label_ = label;
}

void Stream::Watch(Poller& poller) {
  file_queue_.Write(poller);
  if (file_ && file_queue_.error() != 0) {
    uplink_->Send(Type::kLog, task_, STDERR_FILENO,
                  Cat({"jobglot-run: cannot write ", path_, ": ", strerror(file_queue_.error()),
                       ". The rest goes to this log.\n"}));
    file_queue_ = {};
    file_.Close();
    to_log_ = true;
  }
  if (!open() || uplink_->credit <= 0 || file_queue_.full()) return;
  poller.Watch(pipe_.get(), POLLIN);
  poller.WakeAt(held_until_);
}

void Stream::Work(const Poller& poller) {
  if (poller.Ready(pipe_.get())) Read();
  if (held_until_ != kNever && uplink_->credit > 0 && NowMs() >= held_until_) PassOnHeld();
}

void Stream::Drain() {
  int waiting = 0;
  if (open()) ioctl(pipe_.get(), FIONREAD, &waiting);
  // The last read sees the pipe's end, if it has one.
  while (open() && waiting >= 0) {
    const int size = Read();
    if (size == 0) break;
    waiting -= size;
  }
}

void Stream::Close() {
  Drain();
  pipe_.Close();
  if (!label_.empty() && (in_line_ || !held_.empty())) held_ += '\n';
  PassOnHeld();
}

int Stream::Read() {
  std::string_view data;
  if (!ReadSome(pipe_.get(), data)) {
    pipe_.Close();
    Close();
    return 0;
  }
  const size_t ready = whole_lines_ ? data.rfind('\n') + 1 : data.size();
  if (ready > 0) {
    held_ += data.substr(0, ready);
    PassOnHeld();
  }
  held_ += data.substr(ready);
  if (held_.size() >= kLongestHeldLine) PassOnHeld();
  if (held_.size() >= kLongLine && held_until_ == kNever) held_until_ = NowMs() + kLongLineWaitMs;
  return data.size();
}

void Stream::PassOnHeld() {
  held_until_ = kNever;
  if (held_.empty()) return;
  std::string labelled;
  for (std::string_view rest = held_; !label_.empty() && !rest.empty();) {
    if (!in_line_) labelled += label_;
    const size_t before = rest.size();
    const std::string_view line = ConsumeUntil(rest, '\n');
    in_line_ = line.size() == before;
    labelled.append(held_, held_.size() - before, before - rest.size());
  }
  PassOn(label_.empty() ? held_ : labelled);
  held_.clear();
}

void Stream::PassOn(std::string_view data) {
  if (file_) file_queue_.Add(file_.get(), data);
  if (to_log_) uplink_->Send(Type::kLog, task_, number_, data);
  if (to_client_ && !(to_log_ && uplink_->client_is_gone)) {
    uplink_->Send(Type::kOutput, task_, number_, data);
  }
}

}  // namespace jobglot::run
