#include "translators/batch/body/launch_script.h"

#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/string_view.h"
#include "runtime/contract.h"
#include "translators/batch/body/embedded.h"
#include "translators/batch/body/launcher.h"
#include "translators/batch/header/spellings.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/report.h"
#include "translators/emulation/runtime_call.h"
#include "translators/launch/container_settings.h"
#include "translators/launch/differences.h"
#include "translators/launch/launch.h"
#include "translators/shell/blocks.h"

namespace jobglot::batch {
namespace {

// Whether programs on several nodes must know each other. A job's ID is no secret, so it cannot
// be the key.
bool NeedsKey(const v1::Job& job) {
  bool is_used = emulation::RunsUnderRuntime(job);
  ForEachContainer(job, [&](const v1::Container& container, ContainerId /*id*/) {
    is_used = is_used || Mentions(container, contract::kKeyVariable);
  });
  return is_used && HasSeveralNodes(job);
}

launch::Manager ManagerFor(const v1::Job& job, int index, const Launcher& launcher) {
  launch::Manager manager;
  launcher.describe(job, index, manager);
  const v1::TaskGroup& group = job.groups(index);
  manager.enters_image = IsEnteredByManager(group.containers(0));
  manager.enters_directory = index == 0 && StartsInDirectory(job);
  manager.remote = HasSeveralNodes(job) && !StartsOwnTasks(job, launcher);
  manager.always_supervise = manager.remote && job.groups_size() > 1;
  manager.retries_whole_job = manager.remote && launch::RetriesAllGroups(job);
  if (manager.remote) manager.on_each_node = launcher.on_each_node(job, index);
  if (NeedsKey(job)) manager.inherited_prefix = contract::kKeyVariable;
  return manager;
}

// Standard input has no limit on its size, as arguments do, and reaches every replica.
std::string OnEachNode(const v1::Job& job, int group, const Launcher& launcher,
                       absl::string_view command) {
  return absl::StrCat(launcher.start_replicas(job, group), " bash <<<\"$(declare -f); ", command,
                      "\"");
}

void ReportMpiInsideImage(const v1::Job& job, const Launcher& launcher,
                          const launch::ContainerSettings& site, Report& report) {
  if (site.runtime == launch::ContainerRuntime::kNone) return;
  ForEachContainer(job, [&](const v1::Container& container, ContainerId id) {
    if (container.image().empty() || IsEnteredByManager(container)) return;
    for (const absl::string_view command : {"mpirun", "mpiexec"}) {
      if (!Mentions(container, command)) continue;
      const bool loses_nodes = HasSeveralNodes(job);
      report.Add({Code::kHostDependency, loses_nodes ? v1::IMPACT_RESULT : v1::IMPACT_PREREQUISITE},
                 id.Field("image"),
                 absl::StrCat("the whole script runs inside the image, where ", command,
                              " cannot reach ", launcher.title),
                 "remove the image, and start it from the script for each task");
      return;
    }
  });
}

std::string WriteOneGroup(const v1::Job& job, const Launcher& launcher,
                          launch::ScriptWriter& writer) {
  const launch::Manager manager = ManagerFor(job, 0, launcher);
  launch::Replica replica = writer.WriteReplica(0, manager);
  if (launcher.stops_only_script && replica.loops) {
    writer.AddHelper(shell::MarkedOnce<body::embedded::kRelaySh>("relay"));
    replica.command.insert(0, "relay ");
  }
  return absl::StrCat(
      replica.definitions,
      manager.remote ? OnEachNode(job, 0, launcher, replica.command) : replica.command, "\n");
}

std::string WriteGroups(const v1::Job& job, const Launcher& launcher,
                        launch::ScriptWriter& writer) {
  std::string text;
  std::vector<std::string> working;
  std::vector<std::string> auxiliary;
  for (int i = 0; i < job.groups_size(); ++i) {
    const launch::Replica replica = writer.WriteReplica(i, ManagerFor(job, i, launcher));
    const std::string name = writer.NameFunction("group", job.groups(i).name());
    absl::StrAppend(&text, replica.definitions, name, "() {\n  ",
                    OnEachNode(job, i, launcher, replica.command), "\n}\n\n");
    (job.groups(i).auxiliary() ? auxiliary : working).push_back(name);
  }
  if (working.empty()) working.swap(auxiliary);
  const std::string command = absl::StrCat("run_groups '", absl::StrJoin(working, " "), "' '",
                                           absl::StrJoin(auxiliary, " "), "'");
  return absl::StrCat(text, launch::RetriesAllGroups(job) ? writer.WithRetries(command) : command,
                      "\n");
}

}  // namespace

Body WriteLaunch(const v1::Job& job, const Launcher& launcher,
                 const launch::ContainerSettings& site, Report& report) {
  const bool own_tasks = StartsOwnTasks(job, launcher);
  const bool has_groups = !own_tasks && job.groups_size() > 1;
  if (own_tasks) ReportMpiInsideImage(job, launcher, site, report);
  launch::ScriptWriter writer(job, site, report);
  if (NeedsKey(job)) writer.AddHelper(shell::MarkedOnce<body::embedded::kNewKeySh>("new_key"));
  const std::vector<std::string> helpers = launcher.helpers(job);
  for (const std::string& helper : helpers) writer.AddHelper(helper);
  const std::string note = own_tasks ? absl::StrCat("#: written_for=", launcher.manager,
                                                    "  # It runs once, and starts its own tasks.\n")
                                     : "";
  const std::string main =
      has_groups ? WriteGroups(job, launcher, writer) : WriteOneGroup(job, launcher, writer);
  const std::string run_groups =
      has_groups ? shell::MarkBlock("run_groups",
                                    absl::StrReplaceAll(body::embedded::kRunGroupsSh,
                                                        {{"STOP_GROUP", launcher.stop_group}}))
                 : "";
  if (has_groups) writer.AddHelper(run_groups);
  return {writer.Finish(note + main), /*is_launch=*/true, writer.InputVariables()};
}

}  // namespace jobglot::batch
