#include "translators/backends/slurm/emulation/pack.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "runtime/contract.h"
#include "translators/backends/slurm/emulation/carried_options.h"
#include "translators/backends/slurm/emulation/script_survey.h"
#include "translators/backends/slurm/emulation/shell_wrapper.h"
#include "translators/backends/slurm/emulation/variables.h"
#include "translators/backends/slurm/syntax/forms.h"
#include "translators/core/array.h"
#include "translators/core/job_fields.h"
#include "translators/core/names.h"
#include "translators/core/shape.h"
#include "translators/emulation/delivery.h"
#include "translators/emulation/pod_setup.h"
#include "translators/emulation/runtime_call.h"

namespace jobglot::slurm {
namespace {

using emulation::ScriptUses;
using emulation::Words;

bool HasBatchScript(const v1::Container& container) {
  return !container.script().empty() || !container.command().empty();
}

bool SpansNodes(const v1::Job& job) {
  return job.groups_size() > 1 || ShapeOf(job.groups(0)).replicas > 1;
}

// With several tasks, some program must be meant to start them.
bool NeedsRuntime(const v1::Job& job, const ScriptUses& uses, const Words& options) {
  return uses.launcher || uses.restart_count || SpansNodes(job) ||
         ShapeOf(job.groups(0)).tasks > 1 ||
         emulation::FindSetting(options, contract::kSignalOption) ||
         emulation::FindSetting(options, contract::kInputOption);
}

// The variables as words, by name. A SLURM_ variable that the job sets itself joins them, and wins.
Words VariableWords(const Variables& variables, v1::Container& container) {
  std::map<std::string, std::string> values(variables.begin(), variables.end());
  auto& env = *container.mutable_env();
  const auto moves = [&](const v1::EnvVar& own) {
    if (!absl::StartsWith(own.name(), "SLURM_") || IsSizeVariable(own.name())) return false;
    const bool literal = own.has_value() && !container.expand_references();
    if (literal && IsShellName(own.name())) {
      values[own.name()] = own.value();
      return true;
    }
    values.erase(own.name());
    return false;
  };
  env.erase(std::remove_if(env.begin(), env.end(), moves), env.end());
  Words words;
  for (const auto& [name, value] : values) words.push_back(absl::StrCat(name, "=", value));
  return words;
}

// Variables that the target sets and Slurm does not, which programs take for a sign of where they
// run or of how many threads to start.
void UnsetTargetsVariables(const v1::Container& container, const BackendTraits& target,
                           const Settings* site, Words& options) {
  const auto is_wanted = [&](absl::string_view name) {
    return !container.env_from().empty() ||
           (site != nullptr && (site->SetsVariable(name) || site->SetsUnknownVariables())) ||
           absl::c_any_of(container.env(), [&](auto& own) { return own.name() == name; });
  };
  if (target.sets_thread_count && !is_wanted("OMP_NUM_THREADS")) {
    options.push_back(absl::StrCat(contract::kUnsetOption, "OMP_NUM_THREADS"));
  }
  if (target.has_pods() && !Mentions(container, "KUBERNETES_") && !Mentions(container, "kubectl")) {
    options.push_back(absl::StrCat(contract::kUnsetOption, "KUBERNETES_PORT*"));
    options.push_back(absl::StrCat(contract::kUnsetOption, "KUBERNETES_SERVICE_*"));
  }
}

void AddRuntimeOptions(const v1::Job& job, Words& options) {
  if (job.has_time_limit()) {
    options.push_back(absl::StrCat(contract::kTimeOption, job.time_limit().seconds()));
  }
  if (const v1::TaskGroup& group = job.groups(0); group.has_termination_grace()) {
    options.push_back(absl::StrCat(contract::kGraceOption, group.termination_grace().seconds()));
  }
  if (job.has_array()) options.push_back(contract::kArrayOption + FormatIndices(job.array()));
  if (job.retries().count_lost_nodes()) options.emplace_back(contract::kNoRequeueOption);
}

// On Slurm the later components only lend their nodes, where tasks see what the script sees.
void LendNodes(int index, v1::Job& job, Report& report) {
  const v1::Container& first = job.groups(0).containers(0);
  v1::TaskGroup& group = *job.mutable_groups(index);
  v1::Container& other = *group.mutable_containers(0);
  if (HasProgram(other)) {
    report.Add({Code::kFieldDropped, v1::IMPACT_RESULT}, ContainerId{index}.Field(),
               "a job that is written for Slurm runs only its first group's program",
               "start this group's tasks with srun --het-group, or clear written_for");
  }
  other.clear_script();
  other.clear_wrapper();
  other.clear_command();
  other.clear_args();
  if (other.env().empty()) {
    *other.mutable_env() = first.env();
    other.set_expand_references(first.expand_references());
  }
  if (other.env_from().empty()) *other.mutable_env_from() = first.env_from();
  if (other.image().empty()) other.set_image(first.image());
  for (const v1::Mount& mount : first.mounts()) {
    if (absl::c_any_of(other.mounts(), [&](auto& own) { return own.path() == mount.path(); })) {
      continue;
    }
    const auto is_mounted = [&](const v1::Volume& each) { return each.name() == mount.volume(); };
    const auto volume = absl::c_find_if(job.groups(0).volumes(), is_mounted);
    if (absl::c_none_of(group.volumes(), is_mounted)) *group.add_volumes() = *volume;
    *other.add_mounts() = mount;
  }
}

// Whether the target can run the job's replicas as the nodes of one batch job.
bool CheckNodes(const v1::Job& job, const BackendTraits& target, Report& report) {
  if (SpansNodes(job) &&
      (job.kind() == v1::JOB_KIND_SERVICE || target.replica == ReplicaKind::kContainer)) {
    report.Add(Code::kUnsupported, JoinPath(GroupField(0), "replicas"),
               "these replicas would not know each other, so the script could not start tasks on "
               "them",
               "use one node, or run it as a batch job on another target");
    return false;
  }
  // Each later component gets a copy of the first one's variables and volumes.
  return report.SpendOnCopy((job.groups_size() - 1) * job.groups(0).ByteSizeLong(), GroupField(0));
}

void RunUnderRuntime(Words settings, const BackendTraits& target, const Context& context,
                     v1::Job& job, Report& report) {
  AddRuntimeOptions(job, settings);
  for (int i = 1; i < job.groups_size(); ++i) {
    LendNodes(i, job, report);
    settings.push_back(absl::StrCat(contract::kGroupOption, i));
    emulation::PutUnderRuntime(contract::kSlurmCommand, settings,
                               *job.mutable_groups(i)->mutable_containers(0));
    settings.pop_back();
  }
  emulation::PutUnderRuntime(contract::kSlurmCommand, settings,
                             *job.mutable_groups(0)->mutable_containers(0));
  if (target.has_pods() && context.profile != nullptr && !context.profile->runtime_image.empty()) {
    emulation::CopyRuntimeFrom(context.profile->runtime_image, job);
  } else if (target.has_pods() || target.name == kManager) {
    emulation::CarryRuntime(job, context.profile, report);
  } else if (target.replica != ReplicaKind::kProcess) {  // There, the driver carries it.
    emulation::CarryRuntimeInWrapper(job, context.profile, report);
  }
  report.Add(Code::kEnvironmentEmulated, ContainerId().Field("script"),
             "the script runs once under jobglot-run, which provides the SLURM_ variables, srun, "
             "scontrol and MPI's wiring");
}

void RunBehindShell(const Words& settings, const WrapperParts& parts, v1::Job& job,
                    Report& report) {
  v1::Container& container = *job.mutable_groups(0)->mutable_containers(0);
  emulation::ReportVariablesThatShellDrops(container, report);
  if (!container.wrapper().empty()) emulation::FoldIntoCommand(container);
  container.set_wrapper(ShellWrapperFor(settings, parts));
  report.Add(Code::kEnvironmentEmulated, ContainerId().Field("script"),
             "a few lines of shell provide the SLURM_ variables");
}

void ReportLayout(const v1::Job& job, Report& report) {
  for (int i = 0; i < job.groups_size(); ++i) {
    const v1::TaskGroup& group = job.groups(i);
    if (group.tasks() <= 1 || group.has_replicas() || group.has_tasks_per_replica()) continue;
    report.Add(Code::kAssumed, JoinPath(GroupField(i), "tasks"),
               absl::StrCat("Slurm may spread ", group.tasks(),
                            " tasks over any nodes; here they share one"),
               "if they do not fit one, state --nodes, or the node's size in a profile");
  }
}

}  // namespace

void ReportStaleVariables(const v1::Job& job, Report& report) {
  const auto& env = job.groups(0).containers(0).env();
  if (env.empty()) return;
  const Variables expected = VariablesOf(job);
  for (int i = 0; i < env.size(); ++i) {
    const auto same =
        absl::c_find_if(expected, [&](auto& each) { return each.first == env[i].name(); });
    if (same == expected.end() || same->second == env[i].value()) continue;
    if (same->first == "SLURM_JOB_NAME") continue;  // The target may have had to choose another.
    report.Add(Code::kSuspiciousValue, JoinPath(ContainerId().Field(), "env", i),
               absl::StrCat(same->first, " disagrees with what the job asks for"),
               "remove the variable from the neutral job, and it is set to match");
  }
}

void PackBatchEnvironment(v1::Job& job, const BackendTraits& target, const Context& context,
                          Report& report) {
  if (context.profile != nullptr) {
    MapBatchSoftware(job, *context.profile, report);
    CarryContainerMounts(job, *context.profile, report);
  }
  v1::Container& first = *job.mutable_groups(0)->mutable_containers(0);
  if (!HasBatchScript(first) || !CheckNodes(job, target, report)) return;
  const bool in_image = target.needs_image || !first.image().empty() || !context.image.empty();
  CarryExports(job);
  ResolveTasksPerGpu(job);
  const ScriptUses uses = SurveyScript(job, in_image, context, report);
  if (target.name != kManager && HasSpelling(job, spelling::kForeignDirectives)) {
    report.Add(Code::kFieldDropped, ContainerId().Field("script"),
               "the job would run without what its #PBS or #BSUB lines ask of sbatch",
               "write them as #SBATCH lines, or add \"#SBATCH --ignore-pbs\"");
  }
  ReportLayout(job, report);
  ReportStaleVariables(job, report);

  Variables variables = VariablesOf(job, context.as_asked);
  Words options;
  // Inside an image on Slurm, sbatch still writes the logs.
  if (target.name != kManager) TakeLogs(job, in_image, options, report);
  TakeNativeOptions(job, variables, options);
  const bool needs_runtime = NeedsRuntime(job, uses, options);
  UnsetTargetsVariables(first, target, context.section, options);
  Words settings = VariableWords(variables, first);
  settings.insert(settings.end(), options.begin(), options.end());
  if (needs_runtime) {
    RunUnderRuntime(std::move(settings), target, context, job, report);
  } else {
    RunBehindShell(settings,
                   {.modules = uses.modules,
                    .first_process = in_image,
                    .time_limit = job.time_limit().seconds()},
                   job, report);
  }
  if (!target.has_pods()) return;
  for (v1::TaskGroup& group : *job.mutable_groups()) emulation::AddPodSetup(group);
}

}  // namespace jobglot::slurm
