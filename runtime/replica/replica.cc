#include "runtime/replica/replica.h"

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstddef>
#include <utility>

#include "runtime/job/state.h"
#include "runtime/tasks/process_tree.h"
#include "runtime/wire/network.h"

namespace jobglot::run {
namespace {

constexpr int kKillIntervalMs = 200;

}  // namespace

Replica::Replica(Setup& setup, Router& router) : setup_(setup), router_(router) {
  const Place& place = setup.place;
  if (!place.hosts.empty()) pod_names_ = PodNames::Find(place.hosts[place.node]);
}

Replica::~Replica() { log_.Flush(std::max(setup_.settings.grace * 1000, kLastWaitMs)); }

Introduction Replica::Introduce() const {
  Introduction self;
  self.restarts = setup_.place.restarts;
  self.can_write_hosts = pod_names_.can_write_hosts;
  self.can_search_domain = !pod_names_.search_list.empty();
  const Words visible = Split(setup_.environment.Get("CUDA_VISIBLE_DEVICES"), ',');
  const size_t gpus = std::min(setup_.plan.nodes[setup_.place.node].gpus, kMostGpusOnNode);
  for (size_t i = 0; i < gpus; ++i)
    self.gpus.push_back(visible.size() >= gpus ? visible[i] : Cat({i}));
  return self;
}

bool Replica::Settle(const Naming& naming, std::string& error) {
  const Folder& folder = setup_.folder;
  Environment& environment = host_.environment;
  host_.folder = folder.path();
  host_.open_files = setup_.open_files;
  environment = setup_.environment;
  environment.Set("HOSTNAME", naming.name);
  const std::string search_list = pod_names_.Apply(naming.hosts);
  if (!search_list.empty()) environment.Set("LOCALDOMAIN", search_list);

  WriteFile(folder.PathOf("node"), Cat({naming.name, "\n", naming.address}), 0600);
  if (!folder.Provide(setup_.commands, naming.name != HostName(), environment, error)) return false;
  for (const char* name : {kFolderVariable, "JOBGLOT_RANK", "LOCALDOMAIN"}) {
    if (environment.Has(name)) AddWord(host_.own_variables, {name, "=", environment.Get(name)});
  }

  // Every replica that has the script writes it, so that its tasks can name "$0".
  const Settings& settings = setup_.settings;
  if (settings.script &&
      !folder.WriteScript(*settings.script, environment, script_command_, error)) {
    return setup_.place.node != 0;
  }
  for (const std::string& word : settings.arguments) AddWord(script_command_, {word});
  return true;
}

void Replica::Say(Pieces pieces) {
  log_.Add(STDERR_FILENO, Cat({"jobglot-run: ", Cat(pieces), "\n"}));
}

void Replica::Deliver(const Message& message) {
  if (message.type == Type::kLog) {
    log_.Add(message.number == STDOUT_FILENO ? STDOUT_FILENO : STDERR_FILENO, message.data);
    owed_credit_.push_back(
        {Type::kCredit, message.node, message.client, 0, static_cast<int>(message.data.size())});
  } else if (IsForClient(message.type)) {
    for (LocalClient& client : clients_) {
      if (client.id == message.client) return client.link.Send(message);
    }
  } else if (message.type != Type::kStart) {
    for (Step& step : steps_) {
      if (step.client() == message.client) step.Handle(message);
    }
  } else if (stopping_) {
    router_.Route({Type::kNodeDone, message.node, message.client});
  } else {
    steps_.emplace_front().Start(router_, host_, message);
    ReapChildren();
  }
}

void Replica::WatchTasks(Poller& poller) {
  log_.Write(poller);
  if (!log_.full()) {
    for (const Message& credit : owed_credit_) router_.Route(credit);
    owed_credit_.clear();
  }
  for (Step& step : steps_) step.Watch(poller);
  if (steps_.remove_if([](const Step& step) { return step.done(); }) > 0) poller.WakeAt(0);
  if (has_children_) poller.WakeAt(std::min(terminate_at_, kill_at_));
  if (!idle()) poller.WakeAt(give_up_at_);
  poller.Watch(setup_.signals.get(), POLLIN);
}

void Replica::WatchCommands(Poller& poller) {
  poller.Watch(setup_.folder.listener().get(), POLLIN);
  for (LocalClient& client : clients_) client.link.Watch(poller);
  // Something may have been logged since WatchTasks.
  log_.Write(poller);
  if (!log_.full() && !owed_credit_.empty()) poller.WakeAt(0);
}

void Replica::Work(const Poller& poller) {
  for (Step& step : steps_) step.Work(poller);
  if (poller.Ready(setup_.signals.get())) HandleSignals();
  ServeClients(poller);
  const int64_t now = NowMs();
  if (now >= terminate_at_) {
    terminate_at_ = kNever;
    SignalAll(SIGTERM);
  }
  if (now >= kill_at_) {
    kill_at_ = now + kKillIntervalMs;
    SignalAll(SIGKILL);
  }
}

void Replica::HandleSignals() {
  while (const int signal = ReadSignal(setup_.signals)) {
    if (signal == SIGUSR1 || signal == SIGUSR2) {
      Deliver({Type::kSignal, 0, kScriptClient, 0, signal});
    } else if (signal != SIGCHLD && signal != SIGPIPE && signal != SIGXFSZ) {
      setup_.was_signalled = true;
      router_.Route({Type::kLeaving, setup_.place.node});
    }
  }
  ReapChildren();
}

void Replica::ReapChildren() {
  int status = 0;
  int pid = 0;
  while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
    for (Step& step : steps_) {
      if (step.Reap(pid, status)) break;
    }
  }
  has_children_ = pid == 0;
  if (has_children_) return;
  for (Step& step : steps_) step.CloseOutput();
}

void Replica::ServeClients(const Poller& poller) {
  for (LocalClient& client : clients_) {
    client.link.Receive(poller);
    for (Message message; client.link.Next(message);) {
      message.client = client.id;
      if (IsFromClient(message.type)) router_.Route(message);
    }
    if (!client.link.open()) router_.Route({Type::kClientEnded, 0, client.id});
  }
  clients_.remove_if([](const LocalClient& client) { return !client.link.open(); });
  if (!poller.Ready(setup_.folder.listener().get())) return;
  while (Fd socket = Accept(setup_.folder.listener())) {
    LocalClient& client = AddLast(clients_);
    client.id = static_cast<ClientId>(setup_.place.node) << 32 | ++clients_so_far_;
    client.link.Open(std::move(socket), Link::kMemberLimit);
  }
}

void Replica::SignalAll(int signal) {
  if (!has_children_ || SignalDescendants(signal)) return;
  for (Step& step : steps_) step.Signal(signal, -1);
}

void Replica::Stop(int64_t delay_ms) {
  if (std::exchange(stopping_, true)) return;
  for (Step& step : steps_) step.LeaveToJob();
  terminate_at_ = NowMs() + delay_ms;
  kill_at_ = terminate_at_ + setup_.settings.grace * 1000;
  give_up_at_ = kill_at_ + kLastWaitMs;
}

bool Replica::idle() const {
  return stopping_ && ((!has_children_ && steps_.empty()) || NowMs() >= give_up_at_);
}

void Replica::DropClients() {
  for (LocalClient& client : clients_) client.link.Close();
  for (Step& step : steps_) step.Handle({.type = Type::kGone});
}

}  // namespace jobglot::run
