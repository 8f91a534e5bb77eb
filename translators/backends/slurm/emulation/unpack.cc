#include "translators/backends/slurm/emulation/unpack.h"

#include <optional>
#include <string>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "runtime/contract.h"
#include "translators/backends/slurm/emulation/carried_options.h"
#include "translators/backends/slurm/emulation/variables.h"
#include "translators/backends/slurm/syntax/forms.h"
#include "translators/batch/stand_in/under_runtime.h"
#include "translators/batch/stand_in/wrapper_lines.h"
#include "translators/core/job_fields.h"
#include "translators/core/names.h"
#include "translators/core/report.h"
#include "translators/emulation/delivery.h"
#include "translators/emulation/pod_setup.h"
#include "translators/emulation/runtime_call.h"
#include "translators/emulation/settings.h"
#include "translators/shell/blocks.h"
#include "translators/shell/container_call.h"

namespace jobglot::batch::slurm {
namespace {

using emulation::Words;

// A variable that the job's fields do not explain stays, as the job's own.
void KeepUnexplained(Variables variables, v1::Job& job) {
  const Variables listed = VariablesOf(job);
  const absl::flat_hash_set<std::pair<std::string, std::string>> expected(listed.begin(),
                                                                          listed.end());
  std::erase_if(variables, [&](const auto& each) {
    // A profile may have given the queue another name.
    return IsSizeVariable(each.first) || each.first == "SLURM_JOB_PARTITION" ||
           expected.contains(each);
  });
  AddVariables(variables, *job.mutable_groups(0)->mutable_containers(0));
}

bool RestoreFromSettings(const Words& settings, v1::Job& job) {
  Variables variables;
  Words options;
  for (const std::string& word : settings) {
    if (absl::StartsWith(word, "--")) {
      options.push_back(word);
    } else if (const size_t equals = word.find('=');
               equals != std::string::npos && IsShellName(word.substr(0, equals))) {
      variables.emplace_back(word.substr(0, equals), word.substr(equals + 1));
    } else {
      return false;
    }
  }
  if (!RestoreOptions(options, variables, job)) return false;
  RemoveLentSettings(job);
  RestoreLimits(options, job);
  RestoreFields(variables, job);
  KeepUnexplained(std::move(variables), job);
  return true;
}

}  // namespace

bool UnpackBatchEnvironment(v1::Job& job, Report& report) {
  const v1::Container& packed = job.groups(0).containers(0);
  const bool under_runtime = emulation::RuntimeCommandOf(packed) == contract::kSlurmCommand;
  if (!under_runtime && !shell::HasMark(packed.wrapper(), kManager)) return false;
  const std::optional<Words> settings = under_runtime
                                            ? emulation::RuntimeSettingsOf(packed)
                                            : SettingsInWrapper(packed.wrapper(), kManager);
  v1::Job bare = job;
  if (!under_runtime) {
    bare.mutable_groups(0)->mutable_containers(0)->clear_wrapper();
    shell::ReadBackCommandLine(*bare.mutable_groups(0)->mutable_containers(0));
  }
  if (!settings ||
      !(under_runtime ? TakeAllFromRuntime(contract::kSlurmCommand, bare)
                      : job.groups_size() == 1) ||
      !RestoreFromSettings(*settings, bare)) {
    shell::ReportNotReadBack(packed.wrapper(), ContainerId().Field("command"), report);
    return false;
  }
  if (under_runtime) emulation::RemoveRuntime(bare, report);
  for (v1::TaskGroup& group : *bare.mutable_groups()) emulation::RemovePodSetup(group);
  job = std::move(bare);
  return true;
}

}  // namespace jobglot::batch::slurm
