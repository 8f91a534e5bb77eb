#include <string>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "translators/core/names.h"
#include "translators/kube/pod/container_parts.h"
#include "translators/kube/pod/fields.h"
#include "translators/kube/pod/manifest.h"
#include "translators/kube/pod/schema.h"
#include "translators/kube/pod/syntax.h"

namespace jobglot::pod {
namespace {

using document::Cursor;
using document::Node;

constexpr absl::string_view kRequiredVolumeSpelling = "kubernetes:optional-false";

void ReadFiles(const Cursor& source, absl::string_view name_key, v1::FilesVolume& files,
               ExplicitDefault& required) {
  files.set_name(TakeRequired(source, name_key, "name"));
  if (const auto mode = source.TakeInt32("defaultMode", "mode")) files.set_mode(*mode);
  files.set_optional(TakeIf(source, "optional", Node::Bool(true)));
  if (!files.optional()) required.Add(source.At("optional"));
  for (const Cursor& each : source.Items("items")) {
    v1::FileItem& file = *files.add_items();
    const Cursor item = ForItem(each, "items", files.items_size());
    file.set_key(TakeRequired(item, "key"));
    file.set_path(TakeRequired(item, "path"));
    if (const auto mode = item.TakeInt32("mode", "mode")) file.set_mode(*mode);
  }
}

void ReadScratch(const Cursor& source, v1::ScratchVolume& scratch) {
  if (source.node().empty()) source.Take();
  TakeIf(source, "medium", Node::String(""));
  scratch.set_in_memory(TakeIf(source, "medium", Node::String("Memory"), "in_memory"));
  scratch.set_size_limit(source.TakeScalar("sizeLimit", "size_limit").value_or(""));
}

void ReadVolume(const Cursor& item, v1::Volume& volume, ExplicitDefault& required) {
  volume.set_name(TakeRequired(item, "name"));
  if (const Cursor scratch = item.Map("emptyDir")) {
    ReadScratch(scratch.For(item.Field("scratch")), *volume.mutable_scratch());
  } else if (const Cursor host = item.Map("hostPath")) {
    volume.mutable_host()->set_path(TakeRequired(host, "path", "host"));
    TakeIf(host, "type", Node::String(""));
    volume.mutable_host()->set_create(TakeIf(host, "type", Node::String("DirectoryOrCreate")));
  } else if (const Cursor claim = item.Map("persistentVolumeClaim")) {
    volume.mutable_claim()->set_name(TakeRequired(claim, "claimName", "claim"));
    volume.mutable_claim()->set_read_only(claim.TakeBool("readOnly").value_or(false));
  } else if (const Cursor files = item.Map("configMap")) {
    ReadFiles(files.For(item.Field("config_map")), "name", *volume.mutable_config_map(), required);
  } else if (const Cursor secret = item.Map("secret")) {
    ReadFiles(secret.For(item.Field("secret")), "secretName", *volume.mutable_secret(), required);
  } else if (absl::c_any_of(item.node().children(),
                            [](const Node& entry) { return !entry.taken() && !entry.is_null(); })) {
    volume.set_native(std::string(kManager));
  }
}

bool IsForeign(const v1::Volume& volume) {
  return volume.has_native() && volume.native() != kManager;
}

// The API server takes any text here, but the pod then waits for an object that cannot exist.
void CheckVolumeObject(const std::string& name, const std::string& field, Report& report) {
  if (IsDnsSubdomain(name)) return;
  report.Add({Code::kSuspiciousValue, v1::IMPACT_PREREQUISITE}, field,
             absl::StrCat("no Kubernetes object can be called ", Quoted(name)),
             std::string(kDnsRule));
}

Node FilesNode(const v1::FilesVolume& files, Node node, bool explicit_optional,
               const std::string& field, Report& report) {
  CheckVolumeObject(node.children().front().text(), field, report);
  if (files.has_mode()) node.Add("defaultMode", Node::Int(files.mode()));
  if (files.optional() || explicit_optional) node.Add("optional", Node::Bool(files.optional()));
  for (const v1::FileItem& file : files.items()) {
    Node& item = node.At("items").Append(MapOf({{"key", file.key()}, {"path", file.path()}}));
    if (file.has_mode()) item.Add("mode", Node::Int(file.mode()));
  }
  return node;
}

Node ScratchNode(const v1::ScratchVolume& scratch) {
  Node node = Node::Map();
  if (scratch.in_memory()) node.Add("medium", "Memory");
  AddText(node, "sizeLimit", scratch.size_limit());
  return node;
}

Node HostNode(const v1::HostVolume& host, const std::string& field, Report& report) {
  if (HasBackstep(host.path())) {
    RefuseText("a host path", host.path(), "use an absolute path without \"..\"", field, report);
  }
  Node node = MapOf("path", host.path());
  if (host.create()) node.Add("type", "DirectoryOrCreate");
  return node;
}

Node VolumeNode(const v1::Job& job, const v1::Volume& volume, bool explicit_optional,
                const std::string& field, Report& report) {
  Node node = MapOf("name", AsDnsLabel(volume.name()));
  ReportRenamed("volume's name", volume.name(), node.TextAt("name"), JoinPath(field, "name"),
                report);
  if (volume.has_host()) {
    node.Add("hostPath", HostNode(volume.host(), JoinPath(field, "host"), report));
  } else if (volume.has_claim()) {
    CheckVolumeObject(volume.claim().name(), JoinPath(field, "claim"), report);
    AddFlag(node.Add("persistentVolumeClaim", MapOf("claimName", volume.claim().name())),
            "readOnly", volume.claim().read_only());
  } else if (volume.has_config_map()) {
    const v1::FilesVolume& files = volume.config_map();
    const std::string name = ConfigMapName(job, files.name());
    const std::string files_field = JoinPath(field, "config_map");
    ReportRenamed("config map's name", files.name(), name, files_field, report);
    node.Add("configMap",
             FilesNode(files, MapOf("name", name), explicit_optional, files_field, report));
  } else if (volume.has_secret()) {
    node.Add("secret", FilesNode(volume.secret(), MapOf("secretName", volume.secret().name()),
                                 explicit_optional, JoinPath(field, "secret"), report));
  } else if (!volume.has_native()) {
    node.Add("emptyDir", ScratchNode(volume.scratch()));
  }
  return node;
}

}  // namespace

void ReadVolumes(const Cursor& pod_spec, v1::TaskGroup& group) {
  ExplicitDefault required;
  for (const Cursor& item : pod_spec.Items("volumes")) {
    v1::Volume& volume = *group.add_volumes();
    ReadVolume(ForItem(item, "volumes", group.volumes_size()), volume, required);
  }
  required.Finish(kRequiredVolumeSpelling, *group.mutable_spellings());
}

void ReadMounts(const Cursor& source, v1::Container& container) {
  for (const Cursor& each : source.Items("volumeMounts")) {
    v1::Mount& mount = *container.add_mounts();
    const Cursor item = ForItem(each, "mounts", container.mounts_size());
    mount.set_volume(TakeRequired(item, "name", "volume"));
    mount.set_path(TakeRequired(item, "mountPath", "path"));
    mount.set_read_only(item.TakeBool("readOnly", "read_only").value_or(false));
    mount.set_sub_path(TakeText(item, "subPath", "sub_path"));
  }
}

Node WriteVolumes(const v1::Job& job, int group, Report& report) {
  const auto& volumes = job.groups(group).volumes();
  const bool explicit_optional = HasSpelling(job.groups(group), kRequiredVolumeSpelling);
  Node list = Node::List();
  for (int i = 0; i < volumes.size(); ++i) {
    const std::string field = JoinPath(GroupField(group), "volumes", i);
    if (IsForeign(volumes[i])) {
      report.Add(Code::kConverted, field,
                 absl::StrCat("only ", Quoted(volumes[i].native()),
                              " knows what the volume holds, so it is left out"));
    } else {
      list.Append(VolumeNode(job, volumes[i], explicit_optional, field, report));
    }
  }
  return list;
}

Node WriteMounts(const v1::TaskGroup& group, const v1::Container& container, ContainerId id,
                 Report& report) {
  Node list = Node::List();
  if (container.mounts().empty()) return list;
  absl::flat_hash_set<absl::string_view> foreign;
  for (const v1::Volume& volume : group.volumes()) {
    if (IsForeign(volume)) foreign.insert(volume.name());
  }
  absl::flat_hash_set<absl::string_view> paths;
  for (int i = 0; i < container.mounts_size(); ++i) {
    const v1::Mount& mount = container.mounts(i);
    const auto field = [&] { return JoinPath(id.Field(), "mounts", i); };
    if (foreign.contains(mount.volume())) {
      report.Add(Code::kFieldDropped, field(), "the volume is left out, and so is its mount",
                 "describe the volume as a claim, a host path or scratch space");
      continue;
    }
    if (!paths.insert(mount.path()).second) {
      report.Add(Code::kConflict, field(), "each mount needs a path of its own", "change the path");
    }
    Node& item = list.Append(MapOf("name", AsDnsLabel(mount.volume())));
    ReportRenamed("volume's name", mount.volume(), item.TextAt("name"), JoinPath(field(), "volume"),
                  report);
    item.Add("mountPath", mount.path());
    AddText(item, "subPath", mount.sub_path());
    AddFlag(item, "readOnly", mount.read_only());
  }
  return list;
}

}  // namespace jobglot::pod
