#include "translators/ray_job/runtime.h"

#include <string>

#include "absl/strings/escaping.h"
#include "runtime/contract.h"
#include "translators/core/job_lists.h"
#include "translators/emulation/delivery.h"
#include "translators/emulation/runtime_call.h"
#include "translators/shell/blocks.h"

namespace jobglot::ray_job {
namespace {

constexpr absl::string_view kRuntimeVariable = "JOBGLOT_RUNTIME";
constexpr absl::string_view kAmd64Block = "jobglot-run-amd64.xz";
constexpr absl::string_view kArm64Block = "jobglot-run-arm64.xz";

const std::string* NewRuntimeBlock(absl::string_view name, absl::string_view architecture) {
  return new std::string(
      shell::MarkBlock(name, absl::Base64Escape(RuntimeBinaryFor(architecture).xz) + "\n"));
}

}  // namespace

v1::Job WithUnpackedRuntime(v1::Job job, const Site& site) {
  for (v1::TaskGroup& group : *job.mutable_groups()) {
    v1::Container& container = *group.mutable_containers(0);
    const bool mounted = HasNamed(group.volumes(), emulation::kRuntimeVolume);
    if (mounted || !emulation::RunsUnderRuntime(container)) continue;
    if (container.image().empty() || site.launch.runtime == launch::ContainerRuntime::kNone) {
      container.set_command(0, contract::kProgramName);
    } else {
      v1::Volume volume;
      volume.mutable_claim()->set_name(std::string(emulation::kRuntimeVolume));
      emulation::MountRuntime(volume, group);
    }
  }
  return job;
}

void AddRuntimeVariable(const v1::Job& job, const Profile* profile, document::Node& env_vars,
                        Report& report) {
  static const std::string* const amd64 = NewRuntimeBlock(kAmd64Block, "amd64");
  static const std::string* const arm64 = NewRuntimeBlock(kArm64Block, "arm64");
  const RuntimeBinary binary = emulation::RuntimeFor(job, profile, report);
  const bool is_arm64 = binary.xz.data() == RuntimeBinaryFor("arm64").xz.data();
  env_vars.Add(kRuntimeVariable, is_arm64 ? *arm64 : *amd64);
}

void KeepRuntimesArchitecture(const document::Node& env_vars, v1::Job& job) {
  if (shell::HasMark(env_vars.TextAt(kRuntimeVariable), kArm64Block)) emulation::KeepArm64(job);
}

}  // namespace jobglot::ray_job
