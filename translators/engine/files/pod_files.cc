#include "translators/engine/files/pod_files.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "translators/core/encoding.h"
#include "translators/core/names.h"
#include "translators/core/profile.h"
#include "translators/engine/files/block.h"

namespace jobglot::files {
namespace {

// Stored files hold these names, so they never change.
constexpr const char* kFilesVolume = "jobglot-files";
constexpr const char* kScratchVolume = "jobglot-folder";
constexpr const char* kScratchFolder = "/jobglot-folder";
constexpr int kExecutableMode = 0755;

const v1::Volume* FindVolume(const v1::TaskGroup& group, absl::string_view name) {
  const auto found =
      absl::c_find_if(group.volumes(), [&](const v1::Volume& each) { return each.name() == name; });
  return found == group.volumes().end() ? nullptr : &*found;
}

template <typename Item, typename Predicate>
void EraseItems(google::protobuf::RepeatedPtrField<Item>& items, Predicate matches) {
  items.erase(std::remove_if(items.begin(), items.end(), matches), items.end());
}

// The number keeps the keys of "a/x" and "b/x" apart.
std::string KeyFor(const v1::File& file, int index) {
  std::string name = file.path().substr(file.path().rfind('/') + 1);
  absl::c_replace_if(
      name, [](char c) { return !absl::ascii_isalnum(c) && c != '.' && c != '-'; }, '_');
  return absl::StrCat(index, "-", name);
}

// kubectl apply keeps a copy of the object as JSON, where text with many escapes would be too long.
bool TravelsAsText(const std::string& content) {
  size_t json_bytes = 0;
  for (const char c : content) {
    const bool short_escape = absl::StrContains("\n\r\t\"\\", c);
    json_bytes += short_escape ? 2 : absl::ascii_iscntrl(c) || absl::StrContains("<>&", c) ? 6 : 1;
  }
  constexpr size_t kSpareBytes = 200;
  return json_bytes <= content.size() * 3 / 2 + kSpareBytes && IsUtf8(content) &&
         !absl::StrContains(content, '\0');
}

// The innermost mount that holds the folder, or null.
const v1::Mount* MountAround(const v1::Container& container, const std::string& folder) {
  const v1::Mount* nearest = nullptr;
  for (const v1::Mount& mount : container.mounts()) {
    if (absl::StartsWith(folder + "/", PlainPath(mount.path()) + "/") &&
        (nearest == nullptr || mount.path().size() > nearest->path().size()))
      nearest = &mount;
  }
  return nearest;
}

bool IsWritable(const v1::Mount& mount, const v1::TaskGroup& group) {
  const v1::Volume* volume = FindVolume(group, mount.volume());
  return !mount.read_only() && volume != nullptr && !volume->has_config_map() &&
         !volume->has_secret() && !volume->claim().read_only();
}

void AddMount(v1::Container& container, const char* volume, std::string path,
              const std::string& part = "") {
  v1::Mount& mount = *container.add_mounts();
  mount.set_volume(volume);
  mount.set_path(std::move(path));
  mount.set_sub_path(part);
}

void EnterScratchVolume(v1::TaskGroup& group, v1::Container& container) {
  if (FindVolume(group, kScratchVolume) == nullptr) {
    v1::Volume& volume = *group.add_volumes();
    volume.set_name(kScratchVolume);
    volume.mutable_scratch();
  }
  AddMount(container, kScratchVolume, kScratchFolder);
  container.set_working_directory(kScratchFolder);
}

// The folder in which each file has a mount of its own, if the mounts are just these.
std::optional<std::string> FolderOfMounts(const std::vector<v1::Mount>& mounts,
                                          const v1::Job& job) {
  if (std::ssize(mounts) != job.files_size()) return std::nullopt;
  const std::string folder(absl::StripSuffix(mounts[0].path(), "/" + job.files(0).path()));
  for (int i = 0; i < job.files_size(); ++i) {
    const std::string& path = job.files(i).path();
    if (mounts[i].sub_path() != path || mounts[i].path() != absl::StrCat(folder, "/", path))
      return std::nullopt;
  }
  return folder.empty() ? "/" : folder;
}

bool NamesSameFiles(const FilesBlock& block, const v1::Job& job) {
  return absl::c_equal(block.files, job.files(), [](const v1::File& a, const v1::File& b) {
    return a.path() == b.path() && a.executable() == b.executable();
  });
}

}  // namespace

void AddFilesVolume(v1::Job& job) {
  v1::ConfigMap& config_map = *job.add_config_maps();
  v1::Volume volume;
  std::string everything;
  for (int i = 0; i < job.files_size(); ++i) {
    const v1::File& file = job.files(i);
    v1::FileItem& item = *volume.mutable_config_map()->add_items();
    item.set_key(KeyFor(file, i));
    item.set_path(file.path());
    if (file.executable()) item.set_mode(kExecutableMode);
    const bool is_text = TravelsAsText(file.content());
    (*(is_text ? config_map.mutable_data() : config_map.mutable_binary_data()))[item.key()] =
        file.content();
    absl::StrAppend(&everything, item.key(), "/", file.content().size(), "/", file.content());
  }
  // With the hash, a later submission cannot change the files of one that still waits.
  constexpr size_t kHashDigits = 10;
  config_map.set_name(absl::StrCat(ToDnsLabel(job.name().empty() ? "job" : job.name()), "-files-",
                                   StableHash(everything, kHashDigits)));
  volume.set_name(kFilesVolume);
  volume.mutable_config_map()->set_name(config_map.name());
  for (v1::TaskGroup& group : *job.mutable_groups()) *group.add_volumes() = volume;
}

bool MountFiles(v1::Job& job, ContainerId id, std::string folder, Report& report) {
  v1::TaskGroup& group = *job.mutable_groups(id.group);
  v1::Container& container = *group.mutable_containers(id.index);
  if (folder.empty()) {
    ReportRelativeDirectory(container, id, report);
    EnterScratchVolume(group, container);
    folder = kScratchFolder;
  }
  const v1::Mount* around = MountAround(container, folder);
  if (around != nullptr && !IsWritable(*around, group)) {
    report.Add(
        Code::kConflict, "files",
        absl::StrCat("the files cannot be put into ", Quoted(folder), ", which is read-only"),
        "give another folder with --submit-dir");
  } else if (around != nullptr && HasProgram(container)) {
    AddMount(container, kFilesVolume, std::string(kMountedFiles));
    AddBlock({folder, /*mounted=*/true, {job.files().begin(), job.files().end()}}, container);
  } else {
    // Only root may be able to write to a folder of the image, and a volume would hide what the
    // image has there. Nor can anything run before an image's own entrypoint.
    for (const v1::File& file : job.files()) {
      AddMount(container, kFilesVolume, absl::StrCat(PlainPath(folder), "/", file.path()),
               file.path());
    }
    return true;
  }
  return false;
}

bool HasFilesVolume(const v1::TaskGroup& group) {
  return FindVolume(group, kFilesVolume) != nullptr;
}

bool ReadFilesVolume(v1::Job& job) {
  const v1::Volume* volume = FindVolume(job.groups(0), kFilesVolume);
  const v1::ConfigMap* config_map = FindConfigMap(job, volume->config_map().name());
  const auto has_same_volume = [&](const v1::TaskGroup& group) {
    const v1::Volume* own = FindVolume(group, kFilesVolume);
    return own != nullptr && own->SerializeAsString() == volume->SerializeAsString();
  };
  const auto& items = volume->config_map().items();
  if (config_map == nullptr || !config_map->native_configs().empty() || items.empty() ||
      volume->config_map().has_mode() || !absl::c_all_of(job.groups(), has_same_volume) ||
      std::cmp_not_equal(config_map->data().size() + config_map->binary_data().size(),
                         items.size()))
    return false;
  for (const v1::FileItem& item : items) {
    const auto& values =
        config_map->data().contains(item.key()) ? config_map->data() : config_map->binary_data();
    if (!values.contains(item.key()) || (item.has_mode() && item.mode() != kExecutableMode))
      return false;
    v1::File& file = *job.add_files();
    file.set_path(item.path());
    file.set_content(values.at(item.key()));
    file.set_executable(item.has_mode());
  }
  return true;
}

std::optional<std::string> UnmountFiles(v1::Job& job, ContainerId id, Report& report) {
  v1::Container& container = *job.mutable_groups(id.group)->mutable_containers(id.index);
  const auto shows_files = [](const v1::Mount& mount) { return mount.volume() == kFilesVolume; };
  std::vector<v1::Mount> mounts;
  absl::c_copy_if(container.mounts(), std::back_inserter(mounts), shows_files);
  std::optional<std::string> folder = FolderOfMounts(mounts, job);
  if (!folder && mounts.size() == 1 && mounts[0].path() == kMountedFiles) {
    const std::optional<FilesBlock> block = TakeBlock(container, id.Field("wrapper"), report);
    if (block && block->mounted && NamesSameFiles(*block, job)) folder = block->folder;
  }
  EraseItems(*container.mutable_mounts(), shows_files);
  if (folder != kScratchFolder || container.working_directory() != kScratchFolder) return folder;
  container.clear_working_directory();
  EraseItems(*container.mutable_mounts(), [](const v1::Mount& mount) {
    return mount.volume() == kScratchVolume && mount.path() == kScratchFolder;
  });
  return "";
}

bool RemoveFilesVolume(v1::Job& job) {
  const auto is_ours = [](absl::string_view name) {
    return name == kFilesVolume || name == kScratchVolume;
  };
  const std::string name = FindVolume(job.groups(0), kFilesVolume)->config_map().name();
  EraseItems(*job.mutable_config_maps(), [&](auto& each) { return each.name() == name; });
  bool used = false;
  for (v1::TaskGroup& group : *job.mutable_groups()) {
    EraseItems(*group.mutable_volumes(), [&](auto& volume) { return is_ours(volume.name()); });
    for (const v1::Volume& volume : group.volumes()) used |= volume.config_map().name() == name;
  }
  ForEachContainer(job, [&](const v1::Container& container, ContainerId /*id*/) {
    for (const v1::Mount& mount : container.mounts()) used |= is_ours(mount.volume());
    for (const v1::EnvVar& variable : container.env()) used |= variable.config_map().name() == name;
    for (const v1::EnvSource& source : container.env_from()) used |= source.config_map() == name;
  });
  return !used;
}

}  // namespace jobglot::files
