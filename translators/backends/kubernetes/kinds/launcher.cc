#include "translators/backends/kubernetes/kinds/launcher.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/string_view.h"
#include "jobglot/v1/diagnostic.pb.h"
#include "jobglot/v1/job.pb.h"
#include "runtime/contract.h"
#include "translators/backends/kubernetes/kinds/kind_parts.h"
#include "translators/backends/kubernetes/kinds/launcher_variables.h"
#include "translators/backends/kubernetes/kinds/merge_groups.h"
#include "translators/backends/kubernetes/kinds/provide.h"
#include "translators/backends/kubernetes/kinds/waiting.h"
#include "translators/batch/stand_in/under_runtime.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/names.h"
#include "translators/core/references.h"
#include "translators/core/source_map.h"
#include "translators/document/node.h"
#include "translators/kube/pod/native.h"
#include "translators/shell/quoting.h"

namespace jobglot::kubernetes {
namespace {

using document::Node;

// The runtime takes the place of the workers' sshd, and of the probes that watch it.
void RemoveSshServer(v1::Job& job, Report& report) {
  v1::Container& worker = *job.mutable_groups(1)->mutable_containers(0);
  // The operator starts sshd in a worker that has no command.
  if ((HasProgram(worker) || !worker.args().empty()) && !ConductOf(worker).only_waits) {
    report.Add({Code::kFieldDropped, v1::IMPACT_RESULT}, ContainerId{1}.Field("command"),
               "the workers run only what the launcher starts on them, and this command does more "
               "than start sshd",
               "move that work to an init container, or into the image");
  }
  worker.clear_command();
  worker.clear_args();
  worker.clear_script();
  worker.clear_wrapper();
  worker.clear_startup_probe();
  worker.clear_liveness_probe();
  pod::EditFragment(*worker.mutable_native_configs(), {}, [](Node& container) {
    for (const absl::string_view key : {"livenessProbe", "readinessProbe", "startupProbe"})
      container.Erase(key);
  });
  ForEachMutableContainer(job, [](v1::Container& container, ContainerId /*id*/) {
    EraseIf(*container.mutable_ports(),
            [](const v1::Port& port) { return port.port() == 22 && !port.expose(); });
  });
}

// Returns whether the launcher has a command for the runtime to start.
bool CheckLauncher(v1::Container& launcher, Report& report) {
  if (HasProgram(launcher)) return true;
  if (launcher.args().empty()) {
    report.Add(Code::kMissingField, ContainerId().Field("command"),
               "the runtime starts the launcher, and cannot know its image's entrypoint",
               "give the launcher a command");
    return false;
  }
  report.Add({Code::kBehaviorDiffers, v1::IMPACT_RESULT}, ContainerId().Field("args"),
             "the runtime starts the launcher, so its arguments run without the image's entrypoint",
             "give the launcher a command");
  launcher.mutable_command()->Swap(launcher.mutable_args());
  return true;
}

// After the launcher has moved into the first worker, the workers' hosts come one place earlier.
void ShiftHosts(Expectations& given) {
  const auto shift = [](HostRange& list) { list.first = std::max<int64_t>(list.first - 1, 0); };
  for (HostFile& file : given.files) shift(file.hosts);
  given.group_variables.resize(1);
  for (auto* variables : {&given.variables, given.group_variables.data()}) {
    for (GivenVariable& variable : *variables) {
      if (variable.hosts) shift(*variable.hosts);
    }
  }
}

// The given variables follow these. Facts at the very end would be taken off by a reader.
void AddRuntimeFacts(v1::Job& job) {
  std::vector<std::pair<const char*, v1::Fact>> facts = {
      {contract::kJobIdVariable, v1::FACT_JOB_ID}};
  if (job.groups_size() > 1)
    facts.insert(facts.end(),
                 {{"JOBGLOT_RANK", v1::FACT_RANK}, {"JOBGLOT_ALL_HOSTS", v1::FACT_ALL_HOSTS}});
  for (v1::TaskGroup& group : *job.mutable_groups()) {
    v1::Container& container = *group.mutable_containers(0);
    for (const auto& [name, fact] : facts) {
      if (!HasNamed(container.env(), name)) AppendVariable(container, name).set_fact(fact);
    }
  }
}

// Whether the container seems to wait until the workers take connections for ssh.
bool ProbesSshPort(const v1::Container& container) {
  return (Mentions(container, "nc ") && Mentions(container, " 22")) ||
         (Mentions(container, "/dev/tcp/") && Mentions(container, "/22"));
}

bool MountsOperatorFiles(const v1::Container& container) {
  return absl::c_any_of(container.mounts(), [](const v1::Mount& mount) {
    return absl::c_linear_search(kMpiOperatorVolumes, mount.volume());
  });
}

// The runtime starts the launcher only when all workers are there, and nothing answers before that.
void RemoveWaitsForWorkers(v1::Job& job, Report& report) {
  int index = 0;
  EraseIf(*job.mutable_groups(0)->mutable_init_containers(), [&](const v1::Container& container) {
    const ContainerId id = {0, index++, true};
    if (!ProbesSshPort(container) && !Mentions(container, "ssh ") &&
        !MountsOperatorFiles(container))
      return false;
    report.Add(
        {Code::kFieldDropped, v1::IMPACT_RESULT}, id.Field(),
        "this init container is left out, since the workers' sshd and the operator's files do not "
        "exist before the launcher starts",
        "if it only waits for the workers, remove it: the launcher starts once all are there");
    return true;
  });
  ForEachContainer(job, [&](const v1::Container& container, ContainerId id) {
    if (MountsOperatorFiles(container)) {
      report.Add(
          {Code::kBehaviorDiffers, v1::IMPACT_RESULT}, id.Field("mounts"),
          "only the operator fills its volumes, so this container's mount of one stays empty",
          "remove the mount; the launcher finds the host file in /etc/mpi");
    } else if (id.group == 0 && ProbesSshPort(container)) {
      report.Add({Code::kBehaviorDiffers, v1::IMPACT_RESULT}, id.Field("command"),
                 "this command waits for the workers' port 22, on which nothing listens there",
                 "remove the wait: the launcher starts once all workers are there");
    }
  });
}

// Makes one group of the launcher and the workers, where that is right or the target needs it.
absl::Status PlaceLauncher(LauncherPlace place, NewForm form, v1::Job& job, Report& report) {
  if (place == LauncherPlace::kOwnPod && form != NewForm::kJob)
    return absl::FailedPreconditionError("the launcher has variables of its own");
  return MergeLauncher(job, place, report);
}

// What only the launcher has must not reach the workers, though it may share a container with one
// and starts their programs. Returns the lines of its wrapper that set those variables.
std::string SetLauncherVariablesApart(Expectations& given, v1::Job& job) {
  v1::Container& launcher = *job.mutable_groups(0)->mutable_containers(0);
  std::string lines;
  const auto set_in_wrapper = [&](const std::string& name, const std::string& value) {
    if (!IsShellName(name) || !WrapperCanSet(launcher, name)) return false;
    absl::StrAppend(&lines, "export ", name, "=", shell::Quote(value), "\n");
    return true;
  };
  google::protobuf::RepeatedPtrField<v1::EnvVar> kept;
  for (const v1::EnvVar& variable : launcher.env()) {
    const bool is_own = IsLaunchersOwn(variable, job);
    const bool is_literal = variable.has_value() && !HasReferenceSyntax(variable.value());
    if (!is_own || !is_literal || !set_in_wrapper(variable.name(), variable.value()))
      *kept.Add() = variable;
  }
  launcher.mutable_env()->Swap(&kept);
  // The operator's come last, and so win.
  std::erase_if(given.group_variables.front(), [&](const GivenVariable& variable) {
    return !variable.hosts && !variable.index_from && set_in_wrapper(variable.name, variable.text);
  });
  return lines;
}

}  // namespace

void RunLauncherUnderRuntime(Expectations given, const NewHome& home, v1::Job& job,
                             Report& report) {
  const MpiLaunch launch = *given.mpi;
  if (!CheckLauncher(*job.mutable_groups(0)->mutable_containers(0), report) ||
      !batch::CheckNodes(job, home.target, report))
    return;
  if (launch.slots > contract::kMostSlots) {
    return report.Add(Code::kLimitExceeded, NativeSpecField("slotsPerWorker"),
                      absl::StrCat("a worker has at most ", contract::kMostSlots, " slots there"),
                      "use more workers");
  }
  RemoveSshServer(job, report);
  RemoveWaitsForWorkers(job, report);
  const std::vector<std::string> of_workers = WorkersVariablesInLauncher(job);
  const bool needs_own_pod =
      !of_workers.empty() || (!launch.passes_all_variables && HasVariablesOfItsOwn(job));
  const LauncherPlace place = launch.launcher_is_worker ? LauncherPlace::kAsWorker
                              : needs_own_pod           ? LauncherPlace::kOwnPod
                                                        : LauncherPlace::kInFirstWorker;
  given.launcher_setup = SetLauncherVariablesApart(given, job);
  const absl::Status merged = PlaceLauncher(place, home.form, job, report);
  if (!merged.ok() && home.form == NewForm::kJob) return ReportUnmerged(merged, report);
  const bool in_worker = merged.ok() && place == LauncherPlace::kInFirstWorker;
  if (in_worker) ShiftHosts(given);
  // In a worker, what an activation script exports reaches the first rank, and so must reach all.
  given.variables.push_back({contract::kLocalVariables, in_worker ? "K_MPI_JOB_ROLE" : "*"});
  if (merged.ok() && !of_workers.empty())
    absl::StrAppend(&given.launcher_setup, "unset ", absl::StrJoin(of_workers, " "), "\n");
  home.name_pods(job);
  AddRuntimeFacts(job);
  Provide(given, UnmergedParts(job), {}, job, report);
  // When the launcher fails, all replicas end with it, and all start again.
  job.mutable_retries()->clear_in_place();
  job.mutable_retries()->clear_scope();
  job.mutable_retries()->set_count_lost_nodes(true);
  const std::string nodes =
      absl::StrCat(merged.ok() ? "" : "1,", ReplicasOf(*job.groups().rbegin()));
  batch::RunUnderRuntime(
      contract::kBatchCommand,
      {contract::kNodesOption + nodes,
       absl::StrCat(contract::kSlotsOption, launch.slots, "(x", PodCountOf(job), ")")},
      home.target, home.context, job, report);
  report.Add(
      Code::kEnvironmentEmulated, ContainerId().Field("command"),
      "the launcher runs under jobglot-run, through which mpirun reaches the workers without sshd");
}

}  // namespace jobglot::kubernetes
