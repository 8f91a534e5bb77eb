#include "translators/ray_job/driver_programs.h"

#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "runtime/contract.h"
#include "translators/core/job_lists.h"
#include "translators/emulation/delivery.h"
#include "translators/emulation/runtime_call.h"
#include "translators/ray_job/compressed.h"
#include "translators/ray_job/embedded.h"
#include "translators/shell/blocks.h"

namespace jobglot::ray_job {
namespace {

constexpr absl::string_view kKeeperVariable = "JOBGLOT_KEEPER";
constexpr absl::string_view kKeeperBlock = "keeper.py";

// A block that unpacks the program and runs it.
template <const absl::string_view& kProgram>
const std::string& UnpackingBlock(absl::string_view name) {
  static const auto* const marked = new std::string(shell::MarkBlock(
      name, absl::StrCat("import base64, gzip\nexec(gzip.decompress(base64.b64decode(\"\"\"\n",
                         kProgram, "\"\"\")))\n")));
  return *marked;
}

bool HasHelpersName(const document::Node& variable) {
  return absl::StartsWith(variable.key(), "JOBGLOT_");
}

// The first variable that has a block and is no longer a helper, or null.
const document::Node* FindEditedHelper(const document::Node& env_vars) {
  const auto found = absl::c_find_if(env_vars.children(), [](const document::Node& each) {
    return HasHelpersName(each) && !IsHelper(each) && !shell::FindBlocks(each.text()).empty();
  });
  return found == env_vars.children().end() ? nullptr : &*found;
}

constexpr absl::string_view kRuntimeVariable = "JOBGLOT_RUNTIME";
constexpr absl::string_view kAmd64Block = "jobglot-run-amd64.xz";
constexpr absl::string_view kArm64Block = "jobglot-run-arm64.xz";

const std::string* NewRuntimeBlock(absl::string_view name, absl::string_view architecture) {
  return new std::string(
      shell::MarkBlock(name, absl::Base64Escape(RuntimeBinaryFor(architecture).xz) + "\n"));
}

}  // namespace

void AddHelpers(bool compress, document::Node& env_vars) {
  env_vars.Add(kDriverVariable, compress ? UnpackingBlock<compressed::kDriverPy>(kDriverBlock)
                                         : shell::MarkedOnce<embedded::kDriverPy>(kDriverBlock));
  env_vars.Add(kKeeperVariable, compress ? UnpackingBlock<compressed::kKeeperPy>(kKeeperBlock)
                                         : shell::MarkedOnce<embedded::kKeeperPy>(kKeeperBlock));
}

bool IsHelper(const document::Node& variable) {
  return HasHelpersName(variable) && shell::IsOnlyBlocks(variable.text());
}

bool HasUneditedDriver(const document::Node& env_vars) {
  return shell::IsOnlyBlocks(env_vars.TextAt(kDriverVariable), kDriverBlock) &&
         FindEditedHelper(env_vars) == nullptr;
}

void ReportUnreadDriver(const document::Node& env_vars, const Place& place, Report& report) {
  const auto is_marked = [](const document::Node& each) {
    return IsHelper(each) || shell::HasMark(each.text(), kDriverBlock);
  };
  if (env_vars.Find(kDriverVariable) == nullptr || absl::c_none_of(env_vars.children(), is_marked))
    return;
  const document::Node* edited = FindEditedHelper(env_vars);
  shell::ReportNotReadBackAt(edited == nullptr ? "" : edited->text(), place, report);
}

v1::Job WithUnpackedRuntime(v1::Job job, const Site& site) {
  for (v1::TaskGroup& group : *job.mutable_groups()) {
    v1::Container& container = *group.mutable_containers(0);
    const bool mounted = HasNamed(group.volumes(), emulation::kRuntimeVolume);
    if (mounted || !emulation::RunsUnderRuntime(container)) continue;
    if (container.image().empty() || site.launch.runtime == launch::ContainerRuntime::kNone) {
      container.set_command(0, contract::kProgramName);
    } else {
      emulation::MountRuntime(group).mutable_claim()->set_name(
          std::string(emulation::kRuntimeVolume));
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
