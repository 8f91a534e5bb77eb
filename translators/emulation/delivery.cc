#include "translators/emulation/delivery.h"

#include <array>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "runtime/contract.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/names.h"
#include "translators/shell/blocks.h"

namespace jobglot::emulation {
namespace {

constexpr absl::string_view kArm64Spelling = "jobglot:arm64-runtime";
constexpr absl::string_view kMapSuffix = "-runtime";
constexpr absl::string_view kAmd64Wrapper = "run-amd64";
constexpr absl::string_view kArm64Wrapper = "run-arm64";
// Linux allows a variable 128 KiB, so the packed runtime is split over two.
constexpr auto kHalfVariables =
    std::to_array<absl::string_view>({"JOBGLOT_RUNTIME_1", "JOBGLOT_RUNTIME_2"});
constexpr absl::string_view kUnpackAndRun =
    R"sh(_file=$(mktemp) && exec 9<"$_file" && chmod +x "$_file" || exit
printf %s "$JOBGLOT_RUNTIME_1$JOBGLOT_RUNTIME_2" | base64 -d | gzip -d >"$_file"
_status=$? && rm "$_file" && [ $_status = 0 ] || exit
unset JOBGLOT_RUNTIME_1 JOBGLOT_RUNTIME_2 && shift && exec /dev/fd/9 "$@"
)sh";
constexpr int kRunnableByAll = 0555;

std::string ArchitectureOf(const v1::Job& job, const Profile* profile) {
  const auto& selector = job.groups(0).placement().node_selector();
  if (const auto own = selector.find("kubernetes.io/arch"); own != selector.end()) {
    return own->second;
  }
  if (profile != nullptr && !profile->architecture.empty()) return profile->architecture;
  return HasSpelling(job, kArm64Spelling) ? "arm64" : "amd64";
}

bool IsForArm64(absl::string_view program) {
  constexpr size_t kElfMachineOffset = 18;
  constexpr char kElfAarch64 = '\xb7';
  return program.size() > kElfMachineOffset && program[kElfMachineOffset] == kElfAarch64;
}

void AddRuntimeMount(v1::Container& container) {
  v1::Mount& mount = *container.add_mounts();
  mount.set_volume(std::string(kRuntimeVolume));
  mount.set_path(contract::kFolder);
}

// Returns the name of the config map that the volume showed, if any.
std::string UnmountRuntime(v1::TaskGroup& group) {
  std::string map;
  EraseIf(*group.mutable_volumes(), [&](const v1::Volume& volume) {
    if (volume.name() == kRuntimeVolume) map = volume.config_map().name();
    return volume.name() == kRuntimeVolume;
  });
  EraseIf(*group.mutable_init_containers(),
          [](const v1::Container& container) { return container.name() == kRuntimeVolume; });
  for (auto* containers : {group.mutable_init_containers(), group.mutable_containers()}) {
    for (v1::Container& container : *containers) {
      EraseIf(*container.mutable_mounts(),
              [](const v1::Mount& mount) { return mount.volume() == kRuntimeVolume; });
    }
  }
  return map;
}

}  // namespace

RuntimeBinary RuntimeFor(const v1::Job& job, const Profile* profile, Report& report) {
  const std::string architecture = ArchitectureOf(job, profile);
  const RuntimeBinary binary = RuntimeBinaryFor(architecture);
  if (binary.bytes.empty()) {
    report.Add(Code::kUnsupported, ContainerId().Field("script"),
               absl::StrCat("the script needs the runtime, and this build of Jobglot has none for ",
                            Quoted(architecture)),
               "use a build that has it, or set runtime_image in the profile");
  }
  return binary;
}

v1::Volume& MountRuntime(v1::TaskGroup& group) {
  AddRuntimeMount(*group.mutable_containers(0));
  v1::Volume& volume = *group.add_volumes();
  volume.set_name(std::string(kRuntimeVolume));
  return volume;
}

void CarryRuntime(v1::Job& job, const Profile* profile, Report& report) {
  const std::string name = absl::StrCat(
      ToDnsLabel(job.name().empty() ? "job" : job.name(), kMaxDnsLabel - kMapSuffix.size()),
      kMapSuffix);
  v1::ConfigMap& map = *job.add_config_maps();
  map.set_name(name);
  (*map.mutable_binary_data())[contract::kProgramName] =
      std::string(RuntimeFor(job, profile, report).bytes);
  for (v1::TaskGroup& group : *job.mutable_groups()) {
    v1::FilesVolume& files = *MountRuntime(group).mutable_config_map();
    files.set_name(name);
    files.set_mode(kRunnableByAll);
  }
}

void CarryRuntimeInWrapper(v1::Job& job, const Profile* profile, Report& report) {
  const RuntimeBinary binary = RuntimeFor(job, profile, report);
  const std::string wrapper =
      shell::MarkBlock(IsForArm64(binary.bytes) ? kArm64Wrapper : kAmd64Wrapper, kUnpackAndRun);
  const std::string packed = absl::Base64Escape(binary.gz);
  for (v1::TaskGroup& group : *job.mutable_groups()) {
    v1::Container& container = *group.mutable_containers(0);
    container.set_wrapper(wrapper);
    container.set_command(0, contract::kProgramName);
    AppendVariable(container, kHalfVariables[0]).set_value(packed.substr(0, packed.size() / 2));
    AppendVariable(container, kHalfVariables[1]).set_value(packed.substr(packed.size() / 2));
  }
  // Every distribution's base system has both programs, but a small image may not.
  if (job.groups(0).containers(0).image().empty()) return;
  report.Add(Code::kHostDependency, ContainerId().Field("script"),
             "the runtime travels compressed, so the job needs gzip and base64 to start",
             "make sure that its image has them");
}

void RemoveRuntimeWrapper(v1::Job& job) {
  if (shell::IsOnlyBlocks(job.groups(0).containers(0).wrapper(), kArm64Wrapper)) KeepArm64(job);
  for (v1::TaskGroup& group : *job.mutable_groups()) {
    v1::Container& container = *group.mutable_containers(0);
    if (!shell::IsOnlyBlocks(container.wrapper(), kAmd64Wrapper) &&
        !shell::IsOnlyBlocks(container.wrapper(), kArm64Wrapper))
      continue;
    container.clear_wrapper();
    EraseIf(*container.mutable_env(), [](const v1::EnvVar& each) {
      return absl::c_linear_search(kHalfVariables, each.name());
    });
  }
}

void CopyRuntimeFrom(const std::string& image, v1::Job& job) {
  for (v1::TaskGroup& group : *job.mutable_groups()) {
    v1::Container& copier = *group.add_init_containers();
    copier.set_name(std::string(kRuntimeVolume));
    copier.set_image(image);
    for (const char* word : {contract::kPathInImage, contract::kInstallCommand, contract::kFolder})
      copier.add_command(word);
    AddRuntimeMount(copier);
    copier.add_spellings(std::string(kUnprivilegedSpelling));
    MountRuntime(group).mutable_scratch();
  }
}

void RemoveRuntime(v1::Job& job, Report& report) {
  const int init_containers = job.groups(0).init_containers_size();
  std::string name;
  for (v1::TaskGroup& group : *job.mutable_groups()) name = UnmountRuntime(group);
  bool replaced = job.groups(0).init_containers_size() < init_containers;
  bool arm64 = false;
  EraseIf(*job.mutable_config_maps(), [&](const v1::ConfigMap& map) {
    const auto program = map.binary_data().find(contract::kProgramName);
    if (map.name() != name || program == map.binary_data().end()) return false;
    arm64 = IsForArm64(program->second);
    replaced = program->second != RuntimeBinaryFor(arm64 ? "arm64" : "amd64").bytes;
    return true;
  });
  if (arm64) KeepArm64(job);
  if (!replaced) return;
  report.Add(Code::kConverted, GroupField(0),
             "the job's runtime is taken off; a target that needs one gets this release's, or that "
             "of its profile's runtime_image");
}

void KeepArm64(v1::Job& job) { job.add_spellings(std::string(kArm64Spelling)); }

}  // namespace jobglot::emulation
