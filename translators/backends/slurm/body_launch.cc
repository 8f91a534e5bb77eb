#include "translators/backends/slurm/body_launch.h"

#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "runtime/contract.h"
#include "translators/backends/slurm/embedded.h"
#include "translators/backends/slurm/syntax/directives.h"
#include "translators/core/job_fields.h"
#include "translators/emulation/runtime_call.h"
#include "translators/launch/differences.h"
#include "translators/launch/exit_rules.h"
#include "translators/launch/launch.h"
#include "translators/shell/blocks.h"

namespace jobglot::slurm {
namespace {

constexpr absl::string_view kOwnTasksNote =
    "#: written_for=slurm  # It runs once, and starts its own tasks.\n";

// In a heterogeneous job, Slurm's variables end in this for each component.
std::string ComponentSuffix(const v1::Job& job, int group) {
  return job.groups_size() == 1 ? "" : absl::StrCat("_HET_GROUP_", group);
}

std::string ComponentOption(const v1::Job& job, int group) {
  return job.groups_size() == 1 ? "" : absl::StrCat(" --het-group=", group);
}

std::string HostsOf(const v1::Job& job, int first, int last) {
  std::vector<std::string> lists;
  for (int i = first; i <= last; ++i) {
    lists.push_back(absl::StrCat("${SLURM_JOB_NODELIST", ComponentSuffix(job, i), "}"));
  }
  return absl::StrCat("$(scontrol show hostnames \"", absl::StrJoin(lists, ","),
                      "\" | paste -sd,)");
}

// A step's one task stands for the whole replica, so it takes all that the job has on its node.
// Slurm 22.05 and 23.02 do not pass the job's --cpus-per-task on to srun.
std::string StepResources(const v1::Job& job, int group) {
  const std::string cpus = absl::StrCat("SLURM_CPUS_PER_TASK", ComponentSuffix(job, group));
  return absl::StrCat(" --mem=0 ${", cpus, ":+\"--cpus-per-task=$((", cpus,
                      " * ${SLURM_NTASKS_PER_NODE", ComponentSuffix(job, group), ":-1}))\"}");
}

bool HasIndependentReplicas(const v1::Job& job) {
  return job.kind() == v1::JOB_KIND_SERVICE || (job.groups_size() == 1 && !job.has_array() &&
                                                RetryScopeOf(job) == v1::RETRY_SCOPE_ELEMENT);
}

// Starts one task on each node of the group. srun would inherit the job's --export=NONE.
std::string SrunFor(const v1::Job& job, int group) {
  return absl::StrCat("srun", ComponentOption(job, group), " --ntasks=\"${SLURM_JOB_NUM_NODES",
                      ComponentSuffix(job, group),
                      "}\" --ntasks-per-node=1 --export=ALL --kill-on-bad-exit=",
                      HasIndependentReplicas(job) ? 0 : 1);
}

// Whether programs on several nodes must know each other. Slurm's job ID is no secret, so it cannot
// be the key.
bool NeedsKey(const v1::Job& job) {
  bool is_used = emulation::RunsUnderRuntime(job);
  ForEachContainer(job, [&](const v1::Container& container, ContainerId /*id*/) {
    is_used = is_used || Mentions(container, contract::kKeyVariable);
  });
  return is_used && (job.groups_size() > 1 || HasSeveralNodes(job.groups(0)));
}

// Whether an exit rule may have to stop array elements or replicas that would otherwise go on.
bool NeedsStopJob(const v1::Job& job) {
  const bool has_others =
      job.has_array() || (HasIndependentReplicas(job) && HasSeveralNodes(job.groups(0)));
  return has_others && launch::AppliesExitRules(job) &&
         absl::c_any_of(job.retries().exit_rules(), [](const v1::ExitRule& rule) {
           return rule.action() == v1::EXIT_ACTION_FAIL_JOB;
         });
}

launch::Manager ManagerFor(const v1::Job& job, int index) {
  launch::Manager manager;
  auto& facts = manager.facts;
  facts[v1::FACT_RANK] = "${SLURM_NODEID}";
  facts[v1::FACT_SIZE] = absl::StrCat("${SLURM_JOB_NUM_NODES", ComponentSuffix(job, index), "}");
  facts[v1::FACT_HOSTS] = HostsOf(job, index, index);
  facts[v1::FACT_ALL_HOSTS] = HostsOf(job, 0, job.groups_size() - 1);
  facts[v1::FACT_ARRAY_INDEX] = "${SLURM_ARRAY_TASK_ID:-0}";
  facts[v1::FACT_JOB_ID] = job.groups_size() == 1 ? "${SLURM_ARRAY_JOB_ID:-${SLURM_JOB_ID}}"
                                                  : "${SLURM_JOB_ID_HET_GROUP_0}";
  facts[v1::FACT_REPLICA_NAME] = absl::StrCat("${SLURM_JOB_NAME}-${SLURM_JOB_ID",
                                              ComponentSuffix(job, index), "}-${SLURM_NODEID}");
  facts[v1::FACT_ADDRESS] = "$(getent ahosts \"${SLURMD_NODENAME}\" | awk 'NR == 1 {print $1}')";
  facts[v1::FACT_NODE_NAME] = "${SLURMD_NODENAME}";
  manager.reserved_prefixes = {"SLURM", "SRUN_"};
  manager.pyxis_step =
      absl::StrCat("srun", ComponentOption(job, index),
                   " --export=ALL --overlap --nodes=1 --ntasks=1 --nodelist=\"${SLURMD_NODENAME}\"",
                   StepResources(job, index));

  const v1::TaskGroup& group = job.groups(index);
  const v1::Container& first = group.containers(0);
  manager.enters_image = HasSpelling(first, spelling::kContainerImage);
  manager.enters_directory = index == 0 && group.containers_size() == 1 &&
                             group.init_containers().empty() &&
                             (first.image().empty() || manager.enters_image);
  if (StartsOwnTasks(job)) {
    manager.inherited_prefix = "SLURM";
  } else if (job.groups_size() > 1) {
    manager.remote = true;
    manager.always_supervise = true;
    manager.retries_whole_job = launch::RetriesAllGroups(job);
  } else {
    manager.remote = HasSeveralNodes(group);
  }
  if (manager.remote) manager.on_each_node = SrunFor(job, index);
  if (NeedsKey(job)) manager.inherited_prefix = contract::kKeyVariable;
  return manager;
}

// Standard input has no limit on its size, as arguments do, and srun gives it to every task.
std::string OnEachNode(const v1::Job& job, int group, absl::string_view command) {
  return absl::StrCat("exec ", SrunFor(job, group), " \\\n   ", StepResources(job, group),
                      " bash <<<\"$(declare -f); ", command, "\"");
}

void ReportSlurmInsideImage(const v1::Job& job, const launch::ContainerSettings& site,
                            Report& report) {
  if (site.runtime == launch::ContainerRuntime::kNone) return;
  ForEachContainer(job, [&](const v1::Container& container, ContainerId id) {
    if (container.image().empty() || HasSpelling(container, spelling::kContainerImage)) return;
    for (const absl::string_view command : {"mpirun", "mpiexec"}) {
      if (!Mentions(container, command)) continue;
      const bool loses_nodes = job.groups_size() > 1 || HasSeveralNodes(job.groups(0));
      report.Add({Code::kHostDependency, loses_nodes ? v1::IMPACT_RESULT : v1::IMPACT_PREREQUISITE},
                 id.Field("image"),
                 absl::StrCat("the whole script runs inside the image, where ", command,
                              " cannot reach Slurm"),
                 "remove the image, and start it from the script with srun");
      return;
    }
  });
}

std::string WriteOneGroup(const v1::Job& job, launch::ScriptWriter& writer) {
  const launch::Manager manager = ManagerFor(job, 0);
  const launch::Replica replica = writer.WriteReplica(0, manager);

  return absl::StrCat(replica.definitions,
                      manager.remote ? OnEachNode(job, 0, replica.command) : replica.command, "\n");
}

std::string WriteGroups(const v1::Job& job, launch::ScriptWriter& writer) {
  std::string text;
  std::vector<std::string> working;
  std::vector<std::string> auxiliary;
  for (int i = 0; i < job.groups_size(); ++i) {
    const launch::Replica replica = writer.WriteReplica(i, ManagerFor(job, i));
    const std::string name = writer.NameFunction("group", job.groups(i).name());
    absl::StrAppend(&text, replica.definitions, name, "() {\n  ",
                    OnEachNode(job, i, replica.command), "\n}\n\n");
    (job.groups(i).auxiliary() ? auxiliary : working).push_back(name);
  }
  if (working.empty()) working.swap(auxiliary);
  writer.AddHelper(shell::MarkedOnce<embedded::kRunGroupsSh>("run_groups"));
  const std::string command = absl::StrCat("run_groups '", absl::StrJoin(working, " "), "' '",
                                           absl::StrJoin(auxiliary, " "), "'");
  return absl::StrCat(text, launch::RetriesAllGroups(job) ? writer.WithRetries(command) : command,
                      "\n");
}

}  // namespace

std::string WriteLaunch(const v1::Job& job, const launch::ContainerSettings& site, Report& report) {
  const bool own_tasks = StartsOwnTasks(job);
  if (own_tasks) ReportSlurmInsideImage(job, site, report);
  launch::ScriptWriter writer(job, site, report);
  if (NeedsKey(job)) writer.AddHelper(shell::MarkedOnce<embedded::kNewKeySh>("new_key"));
  if (NeedsStopJob(job)) writer.AddHelper(shell::MarkedOnce<embedded::kStopJobSh>("stop_job"));
  const std::string main =
      own_tasks || job.groups_size() == 1 ? WriteOneGroup(job, writer) : WriteGroups(job, writer);
  return absl::StrCat("#!/bin/bash\n",
                      writer.Finish(absl::StrCat(own_tasks ? kOwnTasksNote : "", main)));
}

std::string WithoutStepResources(absl::string_view body, const v1::Job& job) {
  std::vector<std::pair<std::string, std::string>> cuts;
  for (int i = 0; i < job.groups_size() && std::cmp_less(i, kMaxComponents); ++i) {
    const std::string options = StepResources(job, i);
    cuts.emplace_back(options, "");
    cuts.emplace_back(absl::StrCat("\n", options.substr(1), " "), "\n");
  }
  return absl::StrReplaceAll(body, cuts);
}

}  // namespace jobglot::slurm
