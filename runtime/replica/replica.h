// What every replica does during one attempt, whether it is the first or not: it runs tasks, serves
// its commands, writes its log, and ends its processes.
#ifndef JOBGLOT_RUNTIME_REPLICA_REPLICA_H_
#define JOBGLOT_RUNTIME_REPLICA_REPLICA_H_

#include <cstdint>
#include <string>
#include <vector>

#include "runtime/base/environment.h"
#include "runtime/base/list.h"
#include "runtime/base/outlet.h"
#include "runtime/base/poller.h"
#include "runtime/base/system.h"
#include "runtime/base/text.h"
#include "runtime/job/manager.h"
#include "runtime/job/settings.h"
#include "runtime/replica/folder.h"
#include "runtime/replica/naming.h"
#include "runtime/replica/place.h"
#include "runtime/tasks/spawn.h"
#include "runtime/tasks/step.h"
#include "runtime/wire/link.h"
#include "runtime/wire/message.h"
#include "runtime/wire/records.h"

namespace jobglot::run {

// What lasts from one attempt to the next.
struct Setup {
  const Manager* manager = nullptr;
  void (*prepare_more)(JobState& job) = nullptr;
  Settings settings;
  Plan plan;
  Place place;
  Environment environment;
  Words commands;
  Folder folder;
  Fd signals;
  rlimit open_files = {};
  bool statuses_are_reserved = false;  // The manager acts on the contract's exit statuses.
  bool was_signalled = false;          // This replica itself has been told to stop.
};

struct Outcome {
  int status = 1;
  Ending ending = Ending::kFinal;
};

// How long processes that SIGKILL does not end, or replicas that do not answer, are waited for.
inline constexpr int64_t kLastWaitMs = 10'000;

class Replica {
 public:
  // `router` gets all that the tasks and the commands say.
  Replica(Setup& setup, Router& router);
  ~Replica();

  Introduction Introduce() const;
  // Takes the node's name, and makes all ready for tasks.
  bool Settle(const Naming& naming, std::string& error);
  const Host& host() const { return host_; }
  // The command that runs the script. Empty if this replica was given none.
  const Words& script_command() const { return script_command_; }

  // Watch tasks first, since they send messages, and the commands' links last of all.
  void WatchTasks(Poller& poller);
  void WatchCommands(Poller& poller);
  void Work(const Poller& poller);

  // Takes a message for a task or a command of this node, or a kLog.
  void Deliver(const Message& message);
  // Puts a line of the runtime's own in the log.
  void Say(Pieces pieces);

  // Sends SIGTERM to all processes after `delay_ms`, and SIGKILL after the grace. It acts once.
  void Stop(int64_t delay_ms = 0);
  // After Stop: every process has ended, and its output has been passed on.
  bool idle() const;
  // Makes do without the first replica.
  void DropClients();

 private:
  struct LocalClient {
    ClientId id = 0;
    Link link;
  };

  void HandleSignals();
  void ReapChildren();
  void SignalAll(int signal);
  void ServeClients(const Poller& poller);

  Setup& setup_;
  Router& router_;
  PodNames pod_names_;
  Host host_;
  Words script_command_;
  Outlet log_;
  std::vector<Message> owed_credit_;  // For output that the log has taken.
  List<Step> steps_;
  List<LocalClient> clients_;
  uint32_t clients_so_far_ = 0;

  bool has_children_ = false;
  bool stopping_ = false;
  int64_t terminate_at_ = kNever;
  int64_t kill_at_ = kNever;
  int64_t give_up_at_ = kNever;
};

}  // namespace jobglot::run

#endif  // JOBGLOT_RUNTIME_REPLICA_REPLICA_H_
