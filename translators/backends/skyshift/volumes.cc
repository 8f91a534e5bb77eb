#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "translators/backends/skyshift/pasted_text.h"
#include "translators/backends/skyshift/schema.h"
#include "translators/backends/skyshift/spec_parts.h"
#include "translators/core/job_fields.h"
#include "translators/core/names.h"
#include "translators/kube/pod/fields.h"
#include "translators/kube/pod/native.h"

namespace jobglot::skyshift {
namespace {

using document::Cursor;
using document::Node;

constexpr absl::string_view kCreatingType = "DirectoryOrCreate";

Node VolumeEntry(const v1::Volume& volume, const v1::Mount& mount, const std::string& field,
                 Report& report) {
  Node entry = pod::MapOf("container_dir", mount.path());
  if (mount.read_only()) {
    report.Add(Code::kFieldDropped, JoinPath(field, "read_only"),
               "SkyShift mounts every volume for writing",
               "protect the files by their permissions, and mount the volume for writing");
  }
  std::string path = volume.host().path();
  if (!mount.sub_path().empty()) {
    path = absl::StrCat(absl::StripSuffix(path, "/"), "/", mount.sub_path());
  }
  if (volume.has_host()) entry.Add("host_dir", path);
  if (volume.host().create()) entry.Add("type", kCreatingType);
  return entry;
}

bool HasEntry(const v1::Volume& volume, const v1::Mount& mount) {
  return volume.has_host() || (volume.native() == kManager && mount.sub_path().empty());
}

// Native settings find their volume by its name, which must then stay.
bool HasNativePart(const v1::Job& job, const std::string& volume) {
  return pod::FindNative(job.native_configs(), {"volumes", volume}, kManager) != nullptr;
}

void ReportUnmounted(const v1::Volume& volume, const v1::Mount& mount, const std::string& field,
                     Report& report) {
  const bool scratch = volume.has_scratch() || volume.source_case() == v1::Volume::SOURCE_NOT_SET;
  if (scratch && mount.path() == kScratchPath && volume.scratch().size_limit().empty()) {
    report.Add(Code::kConverted, field, "SkyShift always mounts a folder in memory here");
    return;
  }
  if (scratch) {
    return report.Add({Code::kBehaviorDiffers, v1::IMPACT_PREREQUISITE}, field,
                      absl::StrCat("SkyShift has no scratch volumes, so ", Quoted(mount.path()),
                                   " is only what the image has there"),
                      "use /scratch, which is always there");
  }
  report.Add(Code::kFieldDropped, field,
             absl::StrCat("SkyShift mounts only paths of the host, so nothing is at ",
                          Quoted(mount.path())),
             "put the files in the image, or on the nodes as a host volume");
}

}  // namespace

void ReadVolumes(const Cursor& spec, v1::TaskGroup& group) {
  const Cursor volumes = spec.Map("volumes");
  for (const Cursor& entry : volumes.Children()) {
    const int index = group.volumes_size();
    const Cursor source = entry.For(JoinPath(GroupField(0), "volumes", index));
    v1::Volume& volume = *group.add_volumes();
    volume.set_name(entry.node().key());
    if (auto path = source.TakeString("host_dir", "host.path")) {
      volume.mutable_host()->set_path(*std::move(path));
      volume.mutable_host()->set_create(source.node().TextAt("type") == kCreatingType);
      if (volume.host().create()) source.At("type").Take("host.create");
    } else {
      // On a Ray cluster, SkyShift takes the name for a storage bucket's.
      volume.set_native(std::string(kManager));
    }
    v1::Mount& mount = *group.mutable_containers(0)->add_mounts();
    mount.set_volume(volume.name());
    mount.set_path(entry.For(JoinPath(ContainerId().Field(), "mounts", index))
                       .TakeString("container_dir", "path")
                       .value_or(""));
  }
  if (volumes && volumes.node().empty()) volumes.Take();
}

Node WriteVolumes(const v1::Job& job, Report& report) {
  const v1::TaskGroup& group = job.groups(0);
  const v1::Container& container = group.containers(0);
  absl::flat_hash_map<absl::string_view, const v1::Volume*> volumes;
  for (const v1::Volume& volume : group.volumes()) volumes.emplace(volume.name(), &volume);
  Node out = Node::Map();
  absl::flat_hash_set<std::string> names;
  bool as_stated = container.mounts_size() == group.volumes_size();
  for (int i = 0; i < container.mounts_size(); ++i) {
    const v1::Mount& mount = container.mounts(i);
    const v1::Volume& volume = *volumes.at(mount.volume());
    const std::string field = JoinPath(ContainerId().Field(), "mounts", i);
    if (!HasEntry(volume, mount)) {
      ReportUnmounted(volume, mount, field, report);
      as_stated = false;
      continue;
    }
    std::string name = volume.name();
    if (volume.has_host() && (!IsDnsLabel(name) || !StaysText(name)) && !HasNativePart(job, name))
      name = PlainLabel(name);
    while (!names.insert(name).second) name = ToDnsLabel(absl::StrCat(name, "-", i));
    as_stated = as_stated && name == group.volumes(i).name() && mount.sub_path().empty();
    const Node& entry = out.Add(name, VolumeEntry(volume, mount, field, report));
    if (IsReadFrom(job, kManager)) continue;
    for (const Node& part : entry.children()) CheckUnquotedText(part.text(), field, report);
  }
  if (as_stated) return out;
  report.Add(Code::kConverted, JoinPath(GroupField(0), "volumes"),
             "a SkyShift volume is one mount of a host's path, and no other is written");
  if (!out.empty()) {
    report.Add(Code::kConverted, ContainerId().Field("mounts"),
               "each mount of a host's path becomes a volume of its own");
  }
  return out;
}

}  // namespace jobglot::skyshift
