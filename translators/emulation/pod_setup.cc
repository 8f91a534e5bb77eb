#include "translators/emulation/pod_setup.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "translators/core/job_fields.h"
#include "translators/core/names.h"
#include "translators/core/source_map.h"

namespace jobglot::emulation {
namespace {

constexpr const char* kShmVolume = "jobglot-shm";
constexpr const char* kShmPath = "/dev/shm";
constexpr const char* kPodSettings = "kubernetes";
constexpr const char* kServiceLinks = "enableServiceLinks";

// A volume in memory that states no size may grow to the pod's memory limit.
void AddSharedMemory(v1::TaskGroup& group) {
  v1::Container& container = *group.mutable_containers(0);
  if (absl::c_any_of(container.mounts(), [](auto& mount) { return mount.path() == kShmPath; }) ||
      absl::c_any_of(group.volumes(), [](auto& volume) { return volume.name() == kShmVolume; })) {
    return;
  }
  v1::Volume& volume = *group.add_volumes();
  volume.set_name(kShmVolume);
  volume.mutable_scratch()->set_in_memory(true);
  v1::Mount& mount = *container.add_mounts();
  mount.set_volume(kShmVolume);
  mount.set_path(kShmPath);
}

void RemoveSharedMemory(v1::TaskGroup& group) {
  const auto volume = absl::c_find_if(group.volumes(), [](const v1::Volume& each) {
    return each.name() == kShmVolume && each.scratch().in_memory() &&
           each.scratch().size_limit().empty();
  });
  int uses = 0;
  for (const auto* containers : {&group.init_containers(), &group.containers()}) {
    for (const v1::Container& container : *containers) {
      for (const v1::Mount& mount : container.mounts())
        uses += mount.volume() == kShmVolume ? 1 : 0;
    }
  }
  auto& mounts = *group.mutable_containers(0)->mutable_mounts();
  const auto mount = absl::c_find_if(mounts, [](const v1::Mount& each) {
    return each.volume() == kShmVolume && each.path() == kShmPath && !each.read_only();
  });
  if (volume == group.volumes().end() || mount == mounts.end() || uses > 1) return;
  mounts.erase(mount);
  group.mutable_volumes()->erase(volume);
}

}  // namespace

void AddPodSetup(v1::TaskGroup& group) {
  AddSharedMemory(group);
  group.add_spellings(std::string(kNoServiceLinksSpelling));
}

void RemovePodSetup(v1::TaskGroup& group) {
  RemoveSharedMemory(group);
  if (NativeConfigOf(group, kPodSettings) == nullptr) return;
  auto& pod = *(*group.mutable_native_configs())[kPodSettings].mutable_fields();
  const auto spec = pod.find("spec");
  if (spec == pod.end() || !spec->second.has_struct_value()) return;
  auto& settings = *spec->second.mutable_struct_value()->mutable_fields();
  const auto links = settings.find(kServiceLinks);
  if (links == settings.end() || links->second.bool_value()) return;
  settings.erase(links);
  if (settings.empty()) pod.erase(spec);
  if (pod.empty()) group.mutable_native_configs()->erase(kPodSettings);
}

void ReportVariablesThatShellDrops(const v1::Container& container, Report& report) {
  const auto check = [&](const std::string& name, const std::string& field) {
    if (IsShellName(name)) return;
    report.Add({Code::kFieldDropped, v1::IMPACT_RESULT}, ContainerId().Field(field),
               absl::StrCat("the script starts behind /bin/sh, which may drop the variable ",
                            Quoted(name)),
               "name it with letters, digits and underscores");
  };
  for (int i = 0; i < container.env_size(); ++i)
    check(container.env(i).name(), JoinPath("", "env", i));
  const google::protobuf::Struct* native = NativeConfigOf(container, kPodSettings);
  if (native == nullptr || !native->fields().contains("env")) return;
  for (const auto& variable : native->fields().at("env").list_value().values()) {
    const auto& fields = variable.struct_value().fields();
    if (const auto name = fields.find("name"); name != fields.end())
      check(name->second.string_value(), "native_configs.kubernetes.env");
  }
}

}  // namespace jobglot::emulation
