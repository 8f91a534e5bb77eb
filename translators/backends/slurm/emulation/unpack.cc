#include "translators/backends/slurm/emulation/unpack.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "runtime/contract.h"
#include "translators/backends/slurm/emulation/carried_options.h"
#include "translators/backends/slurm/emulation/shell_wrapper.h"
#include "translators/backends/slurm/emulation/variables.h"
#include "translators/core/job_fields.h"
#include "translators/core/names.h"
#include "translators/emulation/delivery.h"
#include "translators/emulation/pod_setup.h"
#include "translators/emulation/runtime_call.h"
#include "translators/shell/blocks.h"
#include "translators/shell/container_call.h"

namespace jobglot::slurm {
namespace {

using emulation::Words;

bool HasVariable(const v1::Container& container, absl::string_view name) {
  return absl::c_any_of(container.env(), [&](auto& each) { return each.name() == name; });
}

// Undoes LendNodes, where the group has nothing of its own.
void RemoveLentSettings(const v1::Container& first, v1::Container& other) {
  const auto same = [](const auto& a, const auto& b) {
    return absl::c_equal(
        a, b, [](auto& x, auto& y) { return x.SerializeAsString() == y.SerializeAsString(); });
  };
  if (same(other.env(), first.env())) {
    other.clear_env();
    other.clear_expand_references();
  }
  if (same(other.env_from(), first.env_from())) other.clear_env_from();
}

// False if a group runs something else, or the Job's own rules for the runtime were edited.
bool TakeAllFromRuntime(v1::Job& job) {
  for (int i = 0; i < job.groups_size(); ++i) {
    v1::Container& container = *job.mutable_groups(i)->mutable_containers(0);
    if (HasVariable(container, contract::kPodsVariable) ||
        !emulation::TakeFromRuntime(contract::kSlurmCommand, container) ||
        HasProgram(container) != (i == 0)) {
      return false;
    }
  }
  return true;
}

// What the target has no place for, or names in its own way.
void RestoreLimits(const Words& options, v1::Job& job) {
  const auto limit = emulation::FindSetting(options, contract::kTimeOption);
  if (int32_t seconds = 0;
      limit && !job.has_time_limit() && absl::SimpleAtoi(*limit, &seconds) && seconds > 0) {
    job.mutable_time_limit()->set_seconds(seconds);
  }
}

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
  for (int i = 1; i < job.groups_size(); ++i) {
    RemoveLentSettings(job.groups(0).containers(0), *job.mutable_groups(i)->mutable_containers(0));
  }
  RestoreLimits(options, job);
  RestoreFields(variables, job);
  KeepUnexplained(std::move(variables), job);
  return true;
}

}  // namespace

bool UnpackBatchEnvironment(v1::Job& job, Report& report) {
  const v1::Container& packed = job.groups(0).containers(0);
  const bool under_runtime = emulation::RuntimeCommandOf(packed) == contract::kSlurmCommand;
  if (!under_runtime && !LooksLikeShellWrapper(packed.wrapper())) return false;
  const std::optional<Words> settings =
      under_runtime ? emulation::RuntimeSettingsOf(packed) : SettingsInWrapper(packed.wrapper());
  v1::Job bare = job;
  if (under_runtime) {
    emulation::RemoveRuntimeWrapper(bare);
  } else {
    bare.mutable_groups(0)->mutable_containers(0)->clear_wrapper();
    shell::ReadBackCommandLine(*bare.mutable_groups(0)->mutable_containers(0));
  }
  if (!settings || !(under_runtime ? TakeAllFromRuntime(bare) : job.groups_size() == 1) ||
      !RestoreFromSettings(*settings, bare)) {
    shell::ReportNotReadBack(packed.wrapper(), ContainerId().Field("command"), report);
    return false;
  }
  if (under_runtime) emulation::RemoveRuntime(bare, report);
  for (v1::TaskGroup& group : *bare.mutable_groups()) emulation::RemovePodSetup(group);
  job = std::move(bare);
  return true;
}

}  // namespace jobglot::slurm
