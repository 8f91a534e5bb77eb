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
#include "translators/batch/header/spellings.h"
#include "translators/batch/stand_in/log_files.h"
#include "translators/batch/stand_in/under_runtime.h"
#include "translators/core/backend.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/names.h"
#include "translators/core/report.h"
#include "translators/core/shape.h"
#include "translators/core/source_map.h"
#include "translators/emulation/pod_setup.h"
#include "translators/emulation/runtime_call.h"
#include "translators/emulation/settings.h"
#include "translators/emulation/survey/survey.h"

namespace jobglot::batch::slurm {
namespace {

using emulation::ScriptUses;
using emulation::Words;

bool HasBatchScript(const v1::Container& container) {
  return !container.script().empty() || !container.command().empty();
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

void RunBehindShell(const Words& settings, const WrapperParts& parts, v1::Job& job,
                    Report& report) {
  v1::Container& container = *job.mutable_groups(0)->mutable_containers(0);
  emulation::ReportVariablesThatShellDrops(container, report);
  if (!container.wrapper().empty()) emulation::FoldIntoCommand(container);
  container.set_wrapper(ShellWrapperFor(settings, parts));
  report.Add(Code::kEnvironmentEmulated, ContainerId().Field("script"),
             "a few lines of shell provide the SLURM_ variables");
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
  if (context.profile != nullptr &&
      (!target.allocates_nodes() || RunsInImage(job, target, context))) {
    MapBatchSoftware(job, *context.profile, report);
    CarryContainerMounts(job, *context.profile, report);
  }
  v1::Container& first = *job.mutable_groups(0)->mutable_containers(0);
  if (!HasBatchScript(first) || !CheckNodes(job, target, report)) return;
  const bool in_image = RunsInImage(job, target, context);
  CarryExports(job);
  ResolveTasksPerGpu(job);
  const ScriptUses uses = SurveyScript(
      job, {in_image, context.section, target.allocates_nodes() && !in_image}, context, report);
  if (target.name != kManager && HasSpelling(job, spelling::kForeignDirectives)) {
    report.Add(Code::kFieldDropped, ContainerId().Field("script"),
               "the job would run without what its #PBS or #BSUB lines ask of sbatch",
               "write them as #SBATCH lines, or add \"#SBATCH --ignore-pbs\"");
  }
  ReportFreeTasks(job, kTitle, report);
  ReportStaleVariables(job, report);

  Variables variables = VariablesOf(job, context.as_asked);
  Words options;
  // A batch manager writes the logs itself, and can pass the submitter's environment on.
  if (!target.allocates_nodes()) {
    TakeLogs(job, DefaultLogOf(job), in_image, options, report);
  } else if (!in_image &&
             absl::StartsWithIgnoreCase(NativeText(job, "export").value_or("ALL"), "ALL")) {
    AddSpelling(job, kExportsEnvironment);
  }
  TakeNativeOptions(job, variables, options);
  const bool needs_runtime = NeedsRuntime(job, uses, options);
  UnsetTargetsVariables(first, target, context.section, options);
  Words settings = VariableWords(variables, first);
  settings.insert(settings.end(), options.begin(), options.end());
  if (needs_runtime) {
    LendNodes(job, report);
    RunUnderRuntime(contract::kSlurmCommand, std::move(settings), target, context, job, report);
    report.Add(Code::kEnvironmentEmulated, ContainerId().Field("script"),
               "the script runs once under jobglot-run, which provides the SLURM_ variables, srun, "
               "scontrol and MPI's wiring");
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

}  // namespace jobglot::batch::slurm
