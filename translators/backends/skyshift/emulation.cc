#include <string>

#include "translators/backends/skyshift/backend.h"
#include "translators/backends/skyshift/spec_parts.h"
#include "translators/backends/skyshift/variables.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"

namespace jobglot::skyshift {
namespace {

constexpr absl::string_view kScratchVolume = "scratch-space";

bool LacksScratch(const v1::Container& container) {
  return Mentions(container, kScratchPath) &&
         absl::c_none_of(container.mounts(),
                         [](const v1::Mount& mount) { return mount.path() == kScratchPath; });
}

void MountScratch(v1::TaskGroup& group, v1::Container& container) {
  if (!HasNamed(group.volumes(), kScratchVolume)) {
    v1::Volume& volume = *group.add_volumes();
    volume.set_name(std::string(kScratchVolume));
    volume.mutable_scratch()->set_in_memory(true);
  }
  v1::Mount& mount = *container.add_mounts();
  mount.set_volume(std::string(kScratchVolume));
  mount.set_path(std::string(kScratchPath));
}

bool RestartsWithoutEnd(const v1::Job& job) {
  return job.retries().in_place() && !job.retries().has_limit();
}

}  // namespace

void PackEnvironment(v1::Job& job, const BackendTraits& /*target*/, const Context& /*context*/,
                     Report& report) {
  if (RestartsWithoutEnd(job)) {
    report.Add(
        Code::kBehaviorDiffers, "retries.in_place",
        "SkyShift restarts the job until it succeeds; elsewhere the manager's own limit holds",
        "set retries.limit");
  }
  ForEachMutableContainer(job, [&](v1::Container& container, ContainerId id) {
    if (LacksScratch(container)) MountScratch(*job.mutable_groups(id.group), container);
    // SkyShift gives no rank to the replicas of a service.
    if (job.kind() == v1::JOB_KIND_SERVICE || HasNamed(container.env(), kRankVariable)) return;
    AppendVariable(container, kRankVariable).set_fact(v1::FACT_RANK);
  });
}

bool UnpackEnvironment(v1::Job& job, Report& /*report*/) {
  if (job.kind() == v1::JOB_KIND_SERVICE || job.groups_size() != 1) return false;
  v1::TaskGroup& group = *job.mutable_groups(0);
  if (group.containers_size() != 1 || !group.init_containers().empty()) return false;
  v1::Container& container = *group.mutable_containers(0);
  if (container.env().empty() || container.env().rbegin()->name() != kRankVariable) return false;
  // A person's own POD_RANK must stay, unless packing would give the very same job again. With
  // several replicas or an array it adds the neutral facts, whose removal clears written_for.
  const v1::EnvVar& rank = *container.env().rbegin();
  const bool alone = group.replicas() <= 1 && !job.has_array();
  const bool is_rank = rank.fact() == v1::FACT_RANK || (alone && rank.value() == "0");
  if (!is_rank || (!alone && !job.written_for().empty()) || LacksScratch(container) ||
      RestartsWithoutEnd(job)) {
    return false;
  }
  container.mutable_env()->RemoveLast();
  return true;
}

}  // namespace jobglot::skyshift
