#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "translators/core/job_fields.h"
#include "translators/core/names.h"
#include "translators/document/edit.h"
#include "translators/kube/pod/carry_natives.h"
#include "translators/kube/pod/fields.h"
#include "translators/kube/pod/native.h"
#include "translators/kube/pod/schema.h"
#include "translators/kube/pod/syntax.h"

namespace jobglot::pod {
namespace {

using document::Below;
using document::Node;

// Bounds the config maps made from volumes, since naming each one searches all the others.
constexpr int kMostConfigMaps = 1000;

// For each type of hostPath that creates nothing, the letter with which a shell's `test` checks it.
constexpr auto kHostPathTests =
    std::to_array<std::pair<absl::string_view, absl::string_view>>({{"Directory", "d"},
                                                                    {"File", "f"},
                                                                    {"Socket", "S"},
                                                                    {"CharDevice", "c"},
                                                                    {"BlockDevice", "b"}});

bool IsFileMode(const Node& mode) {
  constexpr int kAllPermissions = 0777;
  return mode.is_null() || (mode.as_int() >= 0 && mode.as_int() <= kAllPermissions);
}

// Adds an item of a volume to `files`, under `key`. False if the API server would refuse it.
bool AddFileItem(const Node& item, absl::string_view key, v1::FilesVolume& files) {
  const absl::string_view path = item.TextAt("path");
  const Node& mode = Below(item, {"mode"});
  if (!StaysInFolder(path) || !IsDataKey(key) || !IsFileMode(mode)) return false;
  v1::FileItem& file = *files.add_items();
  file.set_key(std::string(key));
  file.set_path(std::string(path));
  if (!mode.is_null()) file.set_mode(static_cast<int32_t>(mode.as_int()));
  return true;
}

// Gathers the files of a volume's sources in one config map. Each Add is false if a file is not
// known before the job runs.
class KnownFiles {
 public:
  KnownFiles(DownwardApi& values, const v1::Job& job, v1::FilesVolume& files)
      : values_(values), job_(job), files_(files) {}

  bool AddDownwardApi(const Node& source) {
    return absl::c_all_of(Below(source, {"items"}).children(), [&](const Node& item) {
      const std::optional<std::string> text = values_.TextOf(item, nullptr);
      return text && Add(item, *text, /*binary=*/false);
    });
  }

  bool AddConfigMap(const Node& source) {
    const v1::ConfigMap* map = FindConfigMap(job_, source.TextAt("name"));
    if (map == nullptr || !values_.Spend(map->ByteSizeLong())) return false;
    Node items = Below(source, {"items"});
    if (items.empty()) items = ItemsForAllKeys(*map);
    return absl::c_all_of(items.children(), [&](const Node& item) {
      const std::string key(item.TextAt("key"));
      const bool binary = map->binary_data().contains(key);
      const auto& entries = binary ? map->binary_data() : map->data();
      return entries.contains(key) && Add(item, entries.at(key), binary);
    });
  }

  v1::ConfigMap& map() { return map_; }

 private:
  static Node ItemsForAllKeys(const v1::ConfigMap& map) {
    Node items = Node::List();
    for (const auto* entries : {&map.data(), &map.binary_data()}) {
      for (const auto* entry : SortedEntries(*entries)) {
        items.Append(MapOf({{"key", entry->first}, {"path", entry->first}}));
      }
    }
    return items;
  }

  bool Add(const Node& item, const std::string& content, bool binary) {
    const std::string key = absl::StrCat("file-", files_.items_size() + 1);
    if (!values_.Spend(content.size()) || !AddFileItem(item, key, files_)) return false;
    (*(binary ? map_.mutable_binary_data() : map_.mutable_data()))[key] = content;
    return true;
  }

  DownwardApi& values_;
  const v1::Job& job_;
  v1::FilesVolume& files_;
  v1::ConfigMap map_;
};

// A projected volume with one secret or config map is that source's plain volume.
bool CarryOnlySource(const Node& source, v1::FilesVolume files, v1::Volume& volume) {
  const bool secret = Below(source, {"secret"}).is_map();
  const Node& object = Below(source, {secret ? "secret" : "configMap"});
  files.set_name(std::string(object.TextAt("name")));
  files.set_optional(Below(object, {"optional"}).as_bool());
  const bool valid = IsDnsSubdomain(files.name()) &&
                     absl::c_all_of(Below(object, {"items"}).children(), [&](const Node& item) {
                       return AddFileItem(item, item.TextAt("key"), files);
                     });
  if (valid) *(secret ? volume.mutable_secret() : volume.mutable_config_map()) = std::move(files);
  return valid;
}

// Turns a projected or downwardAPI volume, `stated`, into a plain one. False if it cannot.
bool CarryFiles(const Node& stated, DownwardApi& values, v1::Job& job, v1::Volume& volume) {
  const bool projected = Below(stated, {"projected"}).is_map();
  const Node& kind = Below(stated, {projected ? "projected" : "downwardAPI"});
  const Node& mode = Below(kind, {"defaultMode"});
  if (!kind.is_map() || !IsFileMode(mode)) return false;
  v1::FilesVolume files;
  if (!mode.is_null()) files.set_mode(static_cast<int32_t>(mode.as_int()));
  const absl::Span<const Node> sources =
      projected ? absl::MakeConstSpan(Below(kind, {"sources"}).children())
                : absl::MakeConstSpan(&stated, 1);
  if (sources.size() == 1 && CarryOnlySource(sources.front(), files, volume)) return true;
  if (job.config_maps_size() >= kMostConfigMaps) return false;
  KnownFiles known(values, job, files);
  const bool all_known = absl::c_all_of(sources, [&](const Node& source) {
    const Node& downward = Below(source, {"downwardAPI"});
    return downward.is_map() ? known.AddDownwardApi(downward)
                             : known.AddConfigMap(Below(source, {"configMap"}));
  });
  if (!all_known) return false;
  std::string name = absl::StrCat(volume.name(), "-files");
  while (FindConfigMap(job, name) != nullptr) name += "-2";
  known.map().set_name(name);
  files.set_name(name);
  *job.add_config_maps() = std::move(known.map());
  *volume.mutable_config_map() = std::move(files);
  return true;
}

// Each type that creates nothing says that the path must exist, as any that is mounted must.
void CarryHostPathType(const std::string& type, const BackendTraits& target, v1::TaskGroup& group,
                       int index, const std::string& field, Report& report) {
  v1::Volume& volume = *group.mutable_volumes(index);
  if (type == "DirectoryOrCreate" && volume.has_host()) {
    volume.mutable_host()->set_create(true);
  } else if (type != "FileOrCreate") {
    const auto* test =
        absl::c_find_if(kHostPathTests, [&](auto& each) { return each.first == type; });
    if (test != kHostPathTests.end() && target.runs_on_nodes()) {
      group.add_spellings(absl::StrCat("check-host-path:", test->second, ":", volume.name()));
    }
    report.Add(Code::kConverted, field,
               absl::StrCat("the path must exist, as its type ", Quoted(type), " demands"));
  } else if (target.runs_on_nodes()) {
    // The script that stands in for the pod there looks for this.
    group.add_spellings(absl::StrCat("create-host-file:", volume.name()));
  } else {
    report.Add({Code::kBehaviorDiffers, v1::IMPACT_PREREQUISITE}, field,
               "Kubernetes would create this file if it is missing, and nothing does so there",
               "create the file on the nodes beforehand");
  }
}

}  // namespace

void CreateUntypedHostPaths(v1::TaskGroup& group) {
  const Node items = NativeAt(group.native_configs(), {"spec", "volumes"});
  absl::flat_hash_set<absl::string_view> typed;
  for (const Node& item : items.children()) {
    if (!Below(item, {"hostPath"}).TextAt("type").empty()) typed.insert(item.TextAt("name"));
  }
  for (v1::Volume& volume : *group.mutable_volumes()) {
    if (volume.has_host() && !typed.contains(volume.name()))
      volume.mutable_host()->set_create(true);
  }
}

void CarryVolumes(DownwardApi& values, const BackendTraits& target, v1::Job& job, int group,
                  Report& report) {
  auto& volumes = *job.mutable_groups(group)->mutable_volumes();
  absl::flat_hash_map<absl::string_view, int> indices;
  for (int i = 0; i < volumes.size(); ++i) indices.emplace(volumes[i].name(), i);
  const auto carry = [&](Node& stated) {
    const auto found = indices.find(stated.TextAt("name"));
    if (found == indices.end()) return;
    v1::Volume& volume = volumes[found->second];
    const std::string field = JoinPath(GroupField(group), "volumes", found->second);
    if (volume.native() != kManager) {
      Node* host_path = stated.Find("hostPath");
      const std::string type = host_path == nullptr ? "" : Extract(*host_path, "type").text();
      if (type.empty()) return;
      return CarryHostPathType(type, target, *job.mutable_groups(group), found->second, field,
                               report);
    }
    if (CarryFiles(stated, values, job, volume)) {
      report.Add(Code::kConverted, field, "the volume's files become those of a plain volume");
    }
    stated = Node();
  };
  EditFragment(*job.mutable_groups(group)->mutable_native_configs(), {"spec", "volumes"},
               [&](Node& items) {
                 absl::c_for_each(items.children(), carry);
                 std::erase_if(items.children(), [](const Node& item) { return item.is_null(); });
               });
}

}  // namespace jobglot::pod
