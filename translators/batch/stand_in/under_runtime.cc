#include "translators/batch/stand_in/under_runtime.h"

#include <cstdint>

#include "absl/algorithm/container.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "runtime/contract.h"
#include "translators/batch/site/section.h"
#include "translators/core/array.h"
#include "translators/core/backend.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/profile.h"
#include "translators/core/report.h"
#include "translators/core/shape.h"
#include "translators/core/source_map.h"
#include "translators/emulation/delivery.h"
#include "translators/emulation/runtime_call.h"
#include "translators/emulation/settings.h"
#include "translators/launch/container_settings.h"

namespace jobglot::batch {
namespace {

void AddRuntimeOptions(const v1::Job& job, emulation::Words& options) {
  if (job.has_time_limit()) {
    options.push_back(absl::StrCat(contract::kTimeOption, job.time_limit().seconds()));
  }
  if (const v1::TaskGroup& group = job.groups(0); group.has_termination_grace()) {
    options.push_back(absl::StrCat(contract::kGraceOption, group.termination_grace().seconds()));
  }
  if (job.has_array()) options.push_back(contract::kArrayOption + FormatIndices(job.array()));
  if (job.retries().count_lost_nodes()) options.emplace_back(contract::kNoRequeueOption);
}

void LendGroup(int index, v1::Job& job, Report& report) {
  const v1::Container& first = job.groups(0).containers(0);
  v1::TaskGroup& group = *job.mutable_groups(index);
  v1::Container& other = *group.mutable_containers(0);
  if (HasProgram(other)) {
    report.Add({Code::kFieldDropped, v1::IMPACT_RESULT}, ContainerId{index}.Field(),
               "a job that is written for a batch manager runs only its first group's program",
               "start this group's tasks from the script, or clear written_for");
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

// Undoes LendGroup, where the group has nothing of its own.
void RemoveLentVariables(const v1::Container& first, v1::Container& other) {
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

}  // namespace

bool SpansNodes(const v1::Job& job) {
  return job.groups_size() > 1 || ShapeOf(job.groups(0)).replicas > 1;
}

bool RunsInImage(const v1::Job& job, const BackendTraits& target, const Context& context) {
  const auto* site = dynamic_cast<const Site*>(context.section);
  if (site != nullptr && site->containers.runtime == launch::ContainerRuntime::kNone) return false;
  return target.needs_image || !job.groups(0).containers(0).image().empty() ||
         !context.image.empty();
}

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

void UnsetTargetsVariables(const v1::Container& container, const BackendTraits& target,
                           const Settings* site, emulation::Words& options) {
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

void LendNodes(v1::Job& job, Report& report) {
  for (int i = 1; i < job.groups_size(); ++i) LendGroup(i, job, report);
}

void RunUnderRuntime(absl::string_view command, emulation::Words settings,
                     const BackendTraits& target, const Context& context, v1::Job& job,
                     Report& report) {
  AddRuntimeOptions(job, settings);
  for (int i = 1; i < job.groups_size(); ++i) {
    settings.push_back(absl::StrCat(contract::kGroupOption, i));
    emulation::PutUnderRuntime(command, settings, *job.mutable_groups(i)->mutable_containers(0));
    settings.pop_back();
  }
  emulation::PutUnderRuntime(command, settings, *job.mutable_groups(0)->mutable_containers(0));
  if (target.has_pods() && context.profile != nullptr && !context.profile->runtime_image.empty()) {
    emulation::CopyRuntimeFrom(context.profile->runtime_image, job);
  } else if (target.has_pods() || (target.allocates_nodes() && RunsInImage(job, target, context))) {
    emulation::CarryRuntime(job, context.profile, report);
  } else if (target.replica != ReplicaKind::kProcess) {  // There, the driver carries it.
    emulation::CarryRuntimeInWrapper(job, context.profile, report);
  }
}

bool TakeAllFromRuntime(absl::string_view command, v1::Job& job) {
  emulation::RemoveRuntimeWrapper(job);
  for (int i = 0; i < job.groups_size(); ++i) {
    v1::Container& container = *job.mutable_groups(i)->mutable_containers(0);
    if (HasNamed(container.env(), contract::kPodsVariable) ||
        !emulation::TakeFromRuntime(command, container) || HasProgram(container) != (i == 0))
      return false;
  }
  return true;
}

void RemoveLentSettings(v1::Job& job) {
  for (int i = 1; i < job.groups_size(); ++i)
    RemoveLentVariables(job.groups(0).containers(0), *job.mutable_groups(i)->mutable_containers(0));
}

void RestoreLimits(const emulation::Words& options, v1::Job& job) {
  const auto limit = emulation::FindSetting(options, contract::kTimeOption);
  if (int32_t seconds = 0;
      limit && !job.has_time_limit() && absl::SimpleAtoi(*limit, &seconds) && seconds > 0) {
    job.mutable_time_limit()->set_seconds(seconds);
  }
}

void ReportFreeTasks(const v1::Job& job, absl::string_view title, Report& report) {
  for (int i = 0; i < job.groups_size(); ++i) {
    const v1::TaskGroup& group = job.groups(i);
    if (group.tasks() <= 1 || group.has_replicas() || group.has_tasks_per_replica()) continue;
    report.Add(
        Code::kAssumed, JoinPath(GroupField(i), "tasks"),
        absl::StrCat(title, " may spread ", group.tasks(),
                     " tasks over any nodes; here they share one"),
        "if they do not fit one, state the number of nodes, or the node's size in a profile");
  }
}

}  // namespace jobglot::batch
