#include "runtime/replica/run.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <string>

#include "runtime/base/environment.h"
#include "runtime/base/poller.h"
#include "runtime/base/system.h"
#include "runtime/contract.h"
#include "runtime/job/settings.h"
#include "runtime/replica/follower.h"
#include "runtime/replica/leader.h"
#include "runtime/replica/place.h"
#include "runtime/replica/replica.h"
#include "runtime/tasks/process_tree.h"
#include "runtime/wire/hmac.h"
#include "runtime/wire/message.h"

namespace jobglot::run {
namespace {

void PrepareProcess(Setup& setup) {
  signal(SIGCHLD, SIG_DFL);
  setup.signals =
      OpenSignals({SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGPIPE, SIGXFSZ});
  AdoptOrphans();
  getrlimit(RLIMIT_NOFILE, &setup.open_files);
  const rlimit raised = {setup.open_files.rlim_max, setup.open_files.rlim_max};
  prlimit(0, RLIMIT_NOFILE, &raised, nullptr);
}

void ApplySettings(const Settings& settings, Environment& environment) {
  Environment kept;
  for (const std::string& entry : environment.entries) {
    bool is_unset = false;
    for (const std::string& name : settings.unset) {
      is_unset |=
          entry.starts_with(name.ends_with('*') ? ReplaceAll(name, "*", "") : Cat({name, "="}));
    }
    if (!is_unset) AddWord(kept.entries, {entry});
  }
  environment = kept;
  for (const std::string& entry : settings.variables.entries) environment.Apply(entry);
}

bool SetUp(const Words& arguments, Setup& setup, std::string& error) {
  if (!ParseSettings(arguments, setup.settings, error)) return false;
  if (!setup.manager->plan(setup.settings, setup.plan, error)) return false;
  setup.environment = Environment::Current();
  if (!FindPlace(setup.settings, setup.plan, setup.environment, setup.place, error)) return false;
  setup.statuses_are_reserved =
      setup.place.manager_restarts || setup.environment.Has(contract::kPodsVariable);
  ApplySettings(setup.settings, setup.environment);
  const Place& place = setup.place;
  return setup.folder.Create(
      Hmac(place.key, Cat({"folder ", place.array_index, " ", place.job_id})), error);
}

}  // namespace

int RunReplica(const Manager& manager, const Extension& extension, const Words& arguments) {
  Setup setup;
  PrepareProcess(setup);
  setup.manager = &manager;
  setup.prepare_more = extension.prepare;
  for (const Command& command : manager.commands) AddWord(setup.commands, {command.name});
  if (std::string error; !SetUp(arguments, setup, error)) {
    PrintError({"jobglot-run: ", error});
    return EXIT_FAILURE;
  }
  extension.add_files(setup.folder.path());
  Place& place = setup.place;
  while (true) {
    const auto [status, ending] = place.node == 0 ? Leader(setup).Run() : Follow(setup);
    if (ending == Ending::kRequeued && place.manager_restarts) return contract::kRestartStatus;
    if (setup.was_signalled && status != 0 && ending != Ending::kTimeLimit) {
      return contract::kStoppedStatus;
    }
    if (setup.was_signalled || ending < Ending::kReplicaLost) return status;
    if (place.manager_restarts) return contract::kRestartStatus;
    ++place.restarts;
    place.counted_from = kNever;
  }
}

}  // namespace jobglot::run
