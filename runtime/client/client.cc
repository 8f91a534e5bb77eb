#include "runtime/client/client.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/auxv.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>
#include <csignal>
#include <cstddef>
#include <utility>

#include "runtime/base/environment.h"
#include "runtime/base/outlet.h"
#include "runtime/base/poller.h"
#include "runtime/base/text.h"
#include "runtime/job/manager.h"
#include "runtime/wire/link.h"
#include "runtime/wire/message.h"
#include "runtime/wire/records.h"

namespace jobglot::run {
namespace {

// How much output may be under way from all nodes together, and from each.
constexpr int kStepWindow = 8 * 1024 * 1024;
constexpr int kSmallestWindow = 32 * 1024;
constexpr int kLargestWindow = 512 * 1024;

bool DialRuntime(Link& link) {
  const sockaddr_un address = CommandAddress(RuntimeFolder());
  Fd socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    return false;
  }
  fcntl(socket.get(), F_SETFL, O_NONBLOCK);
  link.Open(std::move(socket), Link::kMemberLimit);
  return true;
}

bool AwaitMessage(Link& link, Type type, Message& message) {
  Poller poller;
  while (true) {
    while (link.Next(message)) {
      if (message.type == type) return true;
    }
    if (!link.open()) return false;
    link.Watch(poller);
    poller.Wait();
    link.Receive(poller);
  }
}

}  // namespace

std::string RuntimeFolder() {
  std::string_view folder = GetVariable(kFolderVariable);
  if (!folder.empty()) return Cat({folder});
  // With the environment cleared, the command's own path still tells.
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  folder = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  return Cat({folder.substr(0, folder.rfind("/bin/"))});
}

struct Client::Parts {
  // What the client knows of its tasks on one node.
  struct NodePart {
    bool running = false;
    bool reads_input = false;
    bool input_under_way = false;
    int unconfirmed = 0;  // Bytes of output for which the node has had no credit yet.
  };

  // Sends and prints what it can, and waits once for anything to happen.
  void Exchange(int64_t deadline);
  // Returns the number in the answer, or -1.
  int Ask(const Message& request);
  void PassInput();
  void GiveCredit();
  // Returns whether the message makes an event.
  bool Interpret(const Message& message, Event& event);
  bool FindLostTask(Event& event);

  Link link;
  Poller poller;
  Outlet outlet;
  Fd signals;
  int pending_signal = 0;
  bool queued = false;  // AwaitTurn has asked for a turn that has not come yet.

  JobState job;
  int here = 0;
  int step = -1;

  std::vector<NodePart> nodes;    // Empty before Start.
  std::vector<int> node_of_task;  // -1 once the task has ended.
  int running_nodes = 0;
  int running_tasks = 0;
  bool may_have_lost_tasks = false;
  int window = 0;
  int input = -1;
};

void Client::Parts::GiveCredit() {
  if (outlet.full()) return;
  for (int node = 0; NodePart & part : nodes) {
    if (part.unconfirmed >= window / 4) {
      link.Send({.type = Type::kCredit, .node = node, .number = part.unconfirmed});
      part.unconfirmed = 0;
    }
    ++node;
  }
}

void Client::Parts::PassInput() {
  std::string_view data;
  const bool ended = !ReadSome(input, data);
  if (ended) input = -1;
  if (!ended && data.empty()) return;
  for (int node = 0; NodePart & part : nodes) {
    part.input_under_way = part.reads_input;
    if (part.reads_input) link.Send({.type = Type::kInput, .node = node, .data = data});
    ++node;
  }
}

void Client::Parts::Exchange(int64_t deadline) {
  outlet.Write(poller);
  if (!nodes.empty() && running_nodes == 0 && outlet.empty()) poller.WakeAt(0);
  GiveCredit();
  link.Watch(poller);
  bool input_is_wanted = false;
  bool input_is_under_way = false;
  for (const NodePart& part : nodes) {
    input_is_wanted |= part.reads_input;
    input_is_under_way |= part.input_under_way;
  }
  if (input_is_wanted && !input_is_under_way) poller.Watch(input, POLLIN);
  poller.Watch(signals.get(), POLLIN);
  poller.WakeAt(deadline);
  poller.Wait();
  if (poller.Ready(signals.get()) && pending_signal == 0) pending_signal = ReadSignal(signals);
  if (poller.Ready(input)) PassInput();
  link.Receive(poller);
}

int Client::Parts::Ask(const Message& request) {
  // Once tasks run, a link of its own keeps the answer apart from their messages.
  Link aside;
  if (!nodes.empty()) DialRuntime(aside);
  Link& used = nodes.empty() ? link : aside;
  used.Send(request);
  Message answer;
  return AwaitMessage(used, Type::kAnswer, answer) ? answer.number : -1;
}

bool Client::Parts::Interpret(const Message& message, Event& event) {
  if (static_cast<size_t>(message.node) >= nodes.size()) return false;
  NodePart& part = nodes[message.node];
  if (!part.running) return false;
  if (message.type == Type::kInputTaken || message.type == Type::kNodeDone) {
    part.input_under_way = false;
    part.reads_input = message.number != 0;
    if (message.type == Type::kInputTaken) return false;
    part.running = false;
    --running_nodes;
    may_have_lost_tasks = running_tasks > 0;
    return false;
  }
  if (static_cast<size_t>(message.task) >= node_of_task.size()) return false;
  part.unconfirmed += message.data.size();
  event = {Event::kOutput, message.task, message.number, message.data};
  if (message.type == Type::kFromChannel) event.kind = Event::kChannel;
  if (message.type == Type::kExit && node_of_task[message.task] >= 0) {
    node_of_task[message.task] = -1;
    --running_tasks;
    event.kind = Event::kExit;
  }
  return event.kind != Event::kOutput || message.type == Type::kOutput;
}

bool Client::Parts::FindLostTask(Event& event) {
  for (int& node : node_of_task) {
    if (node < 0 || nodes[node].running) continue;
    node = -1;
    --running_tasks;
    event = {Event::kExit, static_cast<int>(&node - node_of_task.data()), SIGKILL, {}};
    return true;
  }
  may_have_lost_tasks = false;
  return false;
}

Client::Client() : parts_(std::make_unique<Parts>()) {}
Client::~Client() = default;

const JobState& Client::job() const { return parts_->job; }
int Client::here() const { return parts_->here; }
int Client::step() const { return parts_->step; }

bool Client::Connect(std::string& error) {
  if (!DialRuntime(parts_->link)) {
    return Fail(error, {"this command works only inside a job that jobglot-run has started, and ",
                        "as the job's user (", LastError(), ")"});
  }
  parts_->link.Send({.type = Type::kAskState});
  Message state;
  if (!AwaitMessage(parts_->link, Type::kState, state) || !Decode(state.data, parts_->job) ||
      static_cast<size_t>(state.node) >= parts_->job.nodes.size()) {
    return Fail(error, {"the job has ended"});
  }
  parts_->here = state.node;
  return true;
}

bool Client::AwaitTurn(std::string_view shape, int64_t deadline) {
  Parts& self = *parts_;
  if (!std::exchange(self.queued, true)) self.link.Send({.type = Type::kQueue, .data = shape});
  Message turn;
  while (!self.link.Next(turn) || turn.type != Type::kTurn) {
    if (!self.link.open() || self.pending_signal != 0 || NowMs() >= deadline) return false;
    self.Exchange(deadline);
  }
  self.queued = false;
  Vacancies vacancies;
  if (!Decode(turn.data, vacancies) || vacancies.free.size() != self.job.nodes.size()) return false;
  for (size_t i = 0; Node & node : self.job.nodes) {
    node.free = vacancies.free[i];
    node.steps = vacancies.steps[i++];
  }
  self.job.cursor = turn.number;
  return true;
}

bool Client::Hold(const std::vector<Resources>& shares, int cursor) {
  parts_->step = parts_->Ask({.type = Type::kHold, .number = cursor, .data = Encode(shares)});
  return parts_->step >= 0;
}

void Client::Start(const Launch& launch, const std::vector<Task>& tasks) {
  Parts& self = *parts_;
  self.nodes = std::vector<Parts::NodePart>(self.job.nodes.size());
  for (const Task& task : tasks) {
    Parts::NodePart& part = self.nodes.at(task.node);
    if (!std::exchange(part.running, true)) ++self.running_nodes;
    part.reads_input |= task.input_from_client;
    self.node_of_task.push_back(task.node);
  }
  self.running_tasks = tasks.size();
  self.window =
      std::clamp(kStepWindow / std::max(self.running_nodes, 1), kSmallestWindow, kLargestWindow);
  const std::string shared = Encode(RuntimeFolder(), launch);
  for (int node = 0; std::cmp_less(node, self.nodes.size()); ++node) {
    if (!self.nodes[node].running) continue;
    std::vector<int> numbers;
    std::string own;
    for (int number = 0; number < self.running_tasks; ++number) {
      if (self.node_of_task[number] != node) continue;
      numbers.push_back(number);
      own += Encode(tasks[number]);
    }
    const std::string part = Cat({shared, Encode(numbers, numbers.size()), own});
    self.link.Send({.type = Type::kStart, .node = node, .number = self.window, .data = part});
  }
}

void Client::ForwardInput(int fd) { parts_->input = fd; }

void Client::CatchSignals(std::initializer_list<int> signals) {
  parts_->signals = OpenSignals(signals);
}

Event Client::Next(int64_t deadline) {
  Parts& self = *parts_;
  for (bool waited = false;;) {
    Event event;
    Message message;
    if (self.pending_signal != 0) {
      return {Event::kSignal, 0, std::exchange(self.pending_signal, 0), {}};
    }
    if (self.may_have_lost_tasks && self.FindLostTask(event)) return event;
    if (self.link.Next(message)) {
      if (self.Interpret(message, event)) return event;
      continue;
    }
    // The end waits for what was printed, so that signals still come while its reader stalls.
    const bool done = !self.nodes.empty() && self.running_nodes == 0;
    if (done && (self.outlet.empty() || !self.link.open())) return {Event::kDone, 0, 0, {}};
    if (!self.link.open()) return {Event::kLost, 0, 0, {}};
    if (waited && NowMs() >= deadline) return {Event::kTimeout, 0, 0, {}};
    self.Exchange(deadline);
    waited = true;
  }
}

void Client::Signal(int signal, int task) {
  Parts& self = *parts_;
  for (int node = 0; const Parts::NodePart& part : self.nodes) {
    if (part.running && (task == kAllTasks || self.node_of_task.at(task) == node)) {
      self.link.Send({.type = Type::kSignal, .node = node, .task = task, .number = signal});
    }
    ++node;
  }
}

void Client::SendToChannel(int task, int channel, std::string_view data) {
  const int node = parts_->node_of_task.at(task);
  if (node >= 0) parts_->link.Send({Type::kToChannel, node, 0, task, channel, data});
}

void Client::Print(int fd, std::string_view data) { parts_->outlet.Add(fd, data); }
void Client::Flush() { parts_->outlet.Flush(kNever); }

bool Client::JobIsStopping() { return parts_->Ask({.type = Type::kAskStopping}) != 0; }
bool Client::Requeue() { return parts_->Ask({.type = Type::kRequeue}) >= 0; }
bool Client::Cancel() { return parts_->Ask({.type = Type::kCancel}) >= 0; }

bool Client::SignalJob(int signal, bool script, bool steps) {
  if (steps && !SignalStep(signal, -1)) return false;
  return !script || parts_->Ask({.type = Type::kSignalScript, .number = signal}) >= 0;
}

bool Client::SignalStep(int signal, int step) {
  return parts_->Ask({.type = Type::kSignalStep, .task = step, .number = signal}) >= 0;
}

}  // namespace jobglot::run
