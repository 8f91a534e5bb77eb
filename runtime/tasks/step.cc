#include "runtime/tasks/step.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstddef>
#include <cstdlib>
#include <string>
#include <vector>

#include "runtime/base/list.h"
#include "runtime/base/poller.h"
#include "runtime/base/system.h"
#include "runtime/base/text.h"
#include "runtime/job/launch.h"
#include "runtime/tasks/process_tree.h"
#include "runtime/tasks/spawn.h"
#include "runtime/wire/message.h"
#include "runtime/wire/records.h"

namespace jobglot::run {
namespace {

// How far a task may fall behind with its input before the others have to wait for it.
constexpr size_t kLargestInputLag = size_t{4} * 1024 * 1024;
// What tasks leave, such as the gzip of `tee >(gzip)`, has so long to end by itself.
constexpr int kLeftoversMs = 1000;
constexpr int kLeftoversLookMs = 5;
constexpr int kFailedToStart = EXIT_FAILURE << 8;  // As a status from wait().

// Others, such as SIGUSR1, would kill the helpers of a program that handles them.
bool ReachesChildren(int signal) {
  for (const int each : {SIGHUP, SIGINT, SIGQUIT, SIGKILL, SIGTERM, SIGSTOP, SIGTSTP, SIGCONT}) {
    if (each == signal) return true;
  }
  return false;
}

std::string PathOf(const Destination& destination, const Launch& launch, const Task& task) {
  const bool is_relative = !destination.file.empty() && destination.file[0] != '/';
  const std::string& folder = FolderOf(launch, task);
  return is_relative && !folder.empty() ? Cat({folder, "/", destination.file}) : destination.file;
}

}  // namespace

void Step::Start(Router& router, const Host& host, const Message& start) {
  window_ = start.number;
  uplink_ = {.router = &router, .client = start.client, .node = start.node, .credit = window_};
  NodeLaunch part;
  if (!Decode(start.data, part)) return;
  keep_leftovers_ = part.launch.keep_leftovers;
  const mode_t own_umask = umask(0);
  umask(part.launch.umask >= 0 ? part.launch.umask : own_umask);
  for (size_t i = 0; i < part.tasks.size(); ++i) {
    Process& process = AddLast(processes_);
    process.task = part.numbers[i];
    const std::string failure = StartTask(host, part, part.tasks[i], process);
    process.running = failure.empty();
    running_ += process.running;
    if (process.running) continue;
    uplink_.Send(client() == kScriptClient ? Type::kLog : Type::kOutput, process.task,
                 STDERR_FILENO, Cat({part.launch.error_prefix, failure, "\n"}));
    uplink_.Send(Type::kExit, process.task, kFailedToStart);
    process.input.Close();
    process.channels.Close();
  }
  umask(own_umask);
  if (running_ == 0) CloseOutput();
}

std::string Step::StartTask(const Host& host, const NodeLaunch& part, const Task& task,
                            Process& process) {
  const Launch& launch = part.launch;
  process.output.Describe(uplink_, process.task, STDOUT_FILENO, task.label);
  process.error.Describe(uplink_, process.task, STDERR_FILENO, task.label);
  // One pipe keeps the order in which a task writes both streams to one file.
  const bool one_pipe = !task.output.file.empty() && task.output.file == task.error.file;
  Fd input, output, error, channel;  // NOLINT(readability-isolate-declaration)
  std::string path = PathOf(task.output, launch, task);
  bool opened = process.output.Open(task.output, path, launch, output);
  if (opened && !one_pipe) {
    path = PathOf(task.error, launch, task);
    opened = process.error.Open(task.error, path, launch, error);
  }
  if (!opened) return Cat({"cannot open ", path.empty() ? "a pipe" : path, ": ", LastError()});

  TaskEnds ends;
  if (task.input_from_client) {
    int pipe[2];
    if (pipe2(pipe, O_CLOEXEC) != 0) return Cat({"cannot open a pipe: ", LastError()});
    input = Fd(pipe[0]);
    process.input = Fd(pipe[1]);
    fcntl(pipe[1], F_SETFL, O_NONBLOCK);
  }
  if (!process.channels.Open(uplink_, process.task, launch, channel, ends.port)) {
    return Cat({"cannot open a socket: ", LastError()});
  }
  ends.input = input.get();
  ends.output = output.get();
  ends.error = one_pipe ? output.get() : error.get();
  ends.channel = channel.get();
  // Without a file, the script writes to the replica's log itself.
  if (client() == kScriptClient && ends.output < 0) ends.output = STDOUT_FILENO;
  if (client() == kScriptClient && ends.error < 0) ends.error = STDERR_FILENO;
  process.pid = Spawn(host, part, task, ends);
  return process.pid > 0 ? "" : Cat({"cannot start a process: ", LastError()});
}

void Step::Handle(const Message& message) {
  switch (message.type) {
    case Type::kCredit:
      uplink_.credit = std::min<int64_t>(uplink_.credit + message.number, window_);
      break;
    case Type::kInput:
      input_ += message.data;
      input_has_ended_ |= message.data.empty();
      owes_input_answer_ = true;
      break;
    case Type::kSignal:
      if (!job_is_stopping_ || message.number != SIGTERM) Signal(message.number, message.task);
      break;
    case Type::kToChannel:
      for (Process& process : processes_) {
        if (process.task == message.task) process.channels.Send(message.number, message.data);
      }
      break;
    case Type::kGone:
      LoseClient();
      break;
    default:
      break;
  }
}

void Step::LoseClient() {
  uplink_.client_is_gone = true;
  uplink_.log_for_client = job_is_stopping_;
  uplink_.credit = window_;
  input_has_ended_ = true;
  keep_leftovers_ = false;
  if (job_is_stopping_) return;
  Signal(SIGKILL, -1);
  if (running_ == 0) KillLeftovers();
}

void Step::Signal(int signal, int task) {
  std::vector<int> sessions;
  for (const Process& process : processes_) {
    if (process.running && (task < 0 || task == process.task)) sessions.push_back(process.pid);
  }
  if (sessions.empty()) return;
  const bool whole_tree = ReachesChildren(signal) && client() != kScriptClient;
  for (const int pid : sessions) {
    // A task that has only just been forked has no session yet, and no children either.
    if (!whole_tree || getsid(pid) != pid) kill(task == kProcessGroup ? -pid : pid, signal);
  }
  if (!whole_tree || SignalSessions(signal, sessions)) return;
  for (const int pid : sessions) kill(-pid, signal);
}

bool Step::Reap(int pid, int status) {
  for (Process& process : processes_) {
    if (!process.running || process.pid != pid) continue;
    process.running = false;
    process.input.Close();
    process.output.Drain();
    process.error.Drain();
    process.channels.Close();
    uplink_.Send(Type::kExit, process.task, status);
    if (--running_ == 0 && !keep_leftovers_) leftovers_due_ = NowMs() + kLeftoversMs;
    return true;
  }
  return false;
}

std::vector<int> Step::SessionsWithLeftovers() const {
  std::vector<int> sessions;
  for (const Process& process : processes_) {
    // These signs cost less than a search of /proc after every step.
    if (process.pid > 0 &&
        (process.output.open() || process.error.open() || kill(-process.pid, 0) == 0))
      sessions.push_back(process.pid);
  }
  return sessions;
}

void Step::AwaitLeftovers(Poller& poller) {
  if (job_is_stopping_) {
    leftovers_due_ = kNever;
  } else if (NowMs() >= leftovers_due_ || SessionsWithLeftovers().empty()) {
    KillLeftovers();
  } else {
    poller.WakeAt(NowMs() + kLeftoversLookMs);
  }
}

void Step::KillLeftovers() {
  leftovers_due_ = kNever;
  const std::vector<int> sessions = SessionsWithLeftovers();
  if (!sessions.empty()) SignalSessions(SIGKILL, sessions);
  CloseOutput();
}

void Step::CloseOutput() {
  for (Process& process : processes_) {
    process.output.Close();
    process.error.Close();
  }
}

void Step::FeedInput(Poller& poller) {
  size_t slowest = input_.size();
  bool is_read = false;
  for (Process& process : processes_) {
    if (process.input && process.input_sent < input_.size()) {
      const ssize_t sent = write(process.input.get(), input_.data() + process.input_sent,
                                 input_.size() - process.input_sent);
      if (sent > 0) process.input_sent += sent;
      if (sent < 0 && errno != EAGAIN) process.input.Close();
    }
    if (process.input_sent < input_.size()) {
      poller.Watch(process.input.get(), POLLOUT);
    } else if (input_has_ended_) {
      process.input.Close();
    }
    if (process.input) slowest = std::min(slowest, process.input_sent);
    is_read |= static_cast<bool>(process.input);
  }
  if (owes_input_answer_ && input_.size() - slowest < kLargestInputLag) {
    owes_input_answer_ = false;
    uplink_.Send(Type::kInputTaken, 0, is_read && !input_has_ended_);
  }
  if (slowest * 2 < input_.size()) return;
  input_.erase(0, slowest);
  for (Process& process : processes_) process.input_sent -= std::min(slowest, process.input_sent);
}

void Step::Watch(Poller& poller) {
  FeedInput(poller);
  if (leftovers_due_ != kNever) AwaitLeftovers(poller);
  done_ = running_ == 0 && leftovers_due_ == kNever;
  for (Process& process : processes_) {
    process.output.Watch(poller);
    process.error.Watch(poller);
    process.channels.Watch(poller);
    done_ &= process.output.finished() && process.error.finished();
  }
  if (done_) uplink_.Send(Type::kNodeDone, 0, 0);
}

void Step::Work(const Poller& poller) {
  for (Process& process : processes_) {
    process.output.Work(poller);
    process.error.Work(poller);
    process.channels.Work(poller);
  }
}

}  // namespace jobglot::run
