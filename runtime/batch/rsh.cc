#include "runtime/batch/rsh.h"

#include <unistd.h>

#include <csignal>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/environment.h"
#include "runtime/base/system.h"
#include "runtime/base/text.h"
#include "runtime/client/client.h"
#include "runtime/contract.h"
#include "runtime/job/launch.h"
#include "runtime/job/state.h"
#include "runtime/mpi/mpi.h"

namespace jobglot::run::batch {
namespace {

constexpr int kUnreachable = 255;
constexpr char kRshPrefix[] = "jobglot-rsh: ";

// The node's number, or -1. Open MPI leaves the domain off a name.
int NodeNamed(std::string_view host, const Client& client) {
  for (int number = 0; const Node& node : client.job().nodes) {
    std::string_view name = node.name;
    if (host == name || host == ConsumeUntil(name, '.')) return number;
    ++number;
  }
  return host == "localhost" ? client.here() : -1;
}

bool IsOnlyOfCaller(const std::string& variable) {
  std::string_view starts = "PATH= LOCALDOMAIN= JOBGLOT_ HYDRA_ I_MPI_ OMPI_ PMIX_ PRTE_";
  while (!starts.empty()) {
    if (variable.starts_with(ConsumeUntil(starts, ' '))) return false;
  }
  return true;
}

void DescribeLaunch(const JobState& job, Launch& launch) {
  launch.InheritFromCaller();
  launch.environment = Environment::Current();
  // These describe the caller's node. Unless the job has changed them, the other node's own apply.
  launch.over_replica_environment = true;
  for (const char* name : {"HOSTNAME", "CUDA_VISIBLE_DEVICES"}) {
    if (GetVariable(name) == job.variables.Get(name)) launch.environment.Unset(name);
  }
  std::string_view local = GetVariable(contract::kLocalVariables);
  if (local == "*") std::erase_if(launch.environment.entries, IsOnlyOfCaller);
  while (!local.empty()) launch.environment.Unset(ConsumeUntil(local, ' '));
  launch.fallback_folder = "/tmp";
  launch.whole_lines = false;
  launch.keep_leftovers = true;
  launch.error_prefix = kRshPrefix;
}

// Passes output and signals on until the program has ended.
int FollowProgram(Client& client) {
  for (int status = kUnreachable;;) {
    const Event event = client.Next();
    if (event.kind == Event::kOutput) client.Print(event.number, event.data);
    if (event.kind == Event::kSignal) client.Signal(event.number);
    if (event.kind == Event::kExit) status = ShellStatus(event.number);
    if (event.kind == Event::kDone || event.kind == Event::kLost) return status;
  }
}

// Whether this is one of ssh's flags whose value is the next word, as in "-p 2222".
bool TakesValue(std::string_view flag) {
  return flag.size() == 2 && std::string_view("Filop").find(flag[1]) != std::string_view::npos;
}

int RunOnNode(const Words& arguments, bool in_shell) {
  std::vector<Task> tasks(1);
  Task& task = tasks[0];
  std::string_view host;
  bool is_value = false;
  for (const std::string& word : arguments) {
    if (!host.empty()) {
      AddWord(task.command, {word});
    } else if (!is_value && (!in_shell || !word.starts_with('-'))) {
      host = std::string_view(word).substr(word.find('@') + 1);  // Every task has the job's user.
    } else {
      is_value = !is_value && TakesValue(word);
    }
  }
  Client client;
  std::string error;
  if (client.Connect(error)) {
    task.node = NodeNamed(host, client);
    if (task.node < 0) Fail(error, {"'", host, "' is not in JOBGLOT_ALL_HOSTS"});
  }
  if (task.command.empty()) Fail(error, {"usage: jobglot-rsh HOST COMMAND [ARGUMENT...]"});
  if (!error.empty()) {
    PrintError({kRshPrefix, error});
    return kUnreachable;
  }
  Launch launch;
  DescribeLaunch(client.job(), launch);
  if (in_shell) {
    std::string text = Join(task.command, " ");
    mpi::PrepareDaemon(client.job(), task.node, text, launch.environment);
    task.command = Split("/bin/sh -c", ' ');
    AddWord(task.command, {text});
  }
  task.input_from_client = true;
  client.CatchSignals({SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2});
  client.Start(launch, tasks);
  client.ForwardInput(STDIN_FILENO);
  return FollowProgram(client);
}

}  // namespace

int RemoteCommand(const Words& arguments) { return RunOnNode(arguments, /*in_shell=*/false); }
int RemoteShell(const Words& arguments) { return RunOnNode(arguments, /*in_shell=*/true); }

}  // namespace jobglot::run::batch
