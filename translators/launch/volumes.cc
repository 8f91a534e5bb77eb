#include "translators/launch/volumes.h"

#include <algorithm>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "translators/core/source_map.h"
#include "translators/launch/embedded.h"

namespace jobglot::launch {
namespace {

// Prefixes of a group's spellings. The first precedes the name of a host volume that is created as
// an empty file if it is missing. The second precedes "LETTER:NAME", with the option of `test` that
// a host volume must pass.
constexpr absl::string_view kCreateHostFile = "create-host-file:";
constexpr absl::string_view kCheckHostPath = "check-host-path:";

constexpr int kDefaultFileMode = 0644;
constexpr size_t kMaxPathBytes = 4096;

// A key of data that the submitter supplies is a file's name in their folder, so it has no slash.
bool CheckFileName(absl::string_view key, absl::string_view field, Report& report) {
  if (!absl::StrContains(key, '/')) return true;
  report.Add(Code::kInvalidValue, field, absl::StrCat(Quoted(key), " cannot be a key"),
             "remove the \"/\"");
  return false;
}

bool IsFiles(const v1::Volume& volume) { return volume.has_config_map() || volume.has_secret(); }

bool LacksOptionalKey(const v1::ConfigMap* map, const v1::FilesVolume& files,
                      const std::string& key) {
  return map != nullptr && files.optional() && !map->data().contains(key) &&
         !map->binary_data().contains(key);
}

// Shell that skips the next command if an optional file is not in the submitter's folder.
std::string UnlessMissing(const v1::FilesVolume& files, absl::string_view folder,
                          absl::string_view source) {
  return files.optional() ? absl::StrCat("[[ -z ${", folder, "-} || ! -e ", source, " ]] || ") : "";
}

std::string Octal(int mode) { return absl::StrFormat("%04o", mode); }

Word PathIn(absl::string_view variable, absl::string_view path) {
  Word word = Word::Variable(variable);
  return path.empty() ? word : word.Literal("/").Literal(path);
}

// A runtime mounts in the order given, so an outer mount that came later would hide an inner one.
bool HidesEarlierMount(const std::vector<BindMount>& binds) {
  absl::flat_hash_set<absl::string_view> parents;
  for (const BindMount& bind : binds) {
    absl::string_view path = absl::StripSuffix(bind.target, "/");
    if (parents.contains(path)) return true;
    while (absl::StrContains(path, '/')) {
      path = path.substr(0, path.rfind('/'));
      if (!parents.insert(path).second) break;
    }
  }
  return false;
}

}  // namespace

std::string MakeIfMissing(const Word& folder) {
  const std::string path = folder.ToShell(/*always_quote=*/true);
  return absl::StrCat("[[ -e ", path, " ]] || mkdir -p ", path, " || exit");
}

VolumeWriter::VolumeWriter(ScriptBuilder& builder, int group)
    : builder_(builder),
      group_index_(group),
      group_(builder.job().groups(group)),
      variables_(group_.volumes_size()) {
  for (int i = 0; i < group_.volumes_size(); ++i) indices_.emplace(group_.volumes(i).name(), i);
}

absl::string_view VolumeWriter::PathOf(const v1::Volume& volume) const {
  if (!volume.has_claim()) return volume.host().path();
  const auto found = builder_.site().claims.find(volume.claim().name());
  return found == builder_.site().claims.end() ? absl::string_view() : found->second;
}

bool VolumeWriter::CanBind(const ContainerContext& context, const v1::Mount& mount,
                           const v1::Volume& volume, const std::string& field) {
  const absl::string_view path = PathOf(volume);
  const auto refuse = [&](absl::string_view reason, std::string hint) {
    context.AddFinding({Code::kFieldDropped, v1::IMPACT_RESULT}, field,
                       absl::StrCat("nothing is mounted at ", Quoted(mount.path()), ": ", reason),
                       std::move(hint));
    return false;
  };
  if (volume.has_native()) {
    return refuse(absl::StrCat("only ", Quoted(volume.native()), " has this kind of volume"),
                  "put the data in a folder of the site, and mount it as a host path or a claim");
  }
  if (context.runtime == ContainerRuntime::kNone) {
    if (path == mount.path() && mount.sub_path().empty() && !mount.read_only() &&
        !volume.claim().read_only()) {
      if (volume.host().create()) unmounted_folders_.insert(path);
      context.AddFinding(Code::kConverted, field,
                         "the program sees this path of the node as it is");
      return false;
    }
    if (mount.path() == "/dev/shm" && volume.scratch().in_memory()) {
      context.AddFinding({Code::kBehaviorDiffers, v1::IMPACT_PREREQUISITE}, field,
                         "the program gets the node's own /dev/shm, which other jobs there share",
                         "give the profile a container_runtime");
      return false;
    }
    return refuse("the program runs directly on the node",
                  "give the container an image and the profile a container_runtime");
  }
  if (context.in_apptainer() && absl::StartsWith(path, "/dev") && path != mount.path() &&
      absl::StartsWith(mount.path(), "/dev") && !absl::StartsWith(path, "/dev/shm")) {
    return refuse(absl::StrCat(NameOf(context.runtime), " gives a device no other name"),
                  "mount it at the path that it has on the node");
  }
  if (path.size() > kMaxPathBytes) return refuse("the path is too long for Linux", "shorten it");
  const absl::string_view forbidden =
      context.runtime == ContainerRuntime::kPyxis ? "\"\n\r,:" : "\"\n\r";
  if (absl::StrCat(path, mount.sub_path(), mount.path()).find_first_of(std::string(forbidden)) !=
      std::string::npos) {
    return refuse(absl::StrCat(NameOf(context.runtime), " cannot take a character of its paths"),
                  "use paths without quotes, commas, colons or line breaks");
  }
  return true;
}

std::vector<BindMount> VolumeWriter::BindsOf(const ContainerContext& context) {
  std::vector<BindMount> binds;
  for (int i = 0; i < context.container.mounts_size(); ++i) {
    const v1::Mount& mount = context.container.mounts(i);
    const auto index = indices_.find(mount.volume());
    if (index == indices_.end()) continue;
    const v1::Volume& volume = group_.volumes(index->second);
    if (!CanBind(context, mount, volume, JoinPath("", "mounts", i))) continue;

    std::string& variable = variables_[index->second];
    if (variable.empty()) variable = names_.Take("volume_" + volume.name());
    needs_cleanup_ |= !volume.has_host() && !volume.has_claim();
    binds.push_back(
        {PathIn(variable, mount.sub_path()), !mount.sub_path().empty(), mount.path(),
         mount.read_only(), IsFiles(volume) || volume.claim().read_only(),
         absl::StrContains(absl::StrCat(PathOf(volume), mount.sub_path(), mount.path()), ',')});
  }
  if (HidesEarlierMount(binds)) {
    std::stable_sort(binds.begin(), binds.end(), [](const BindMount& a, const BindMount& b) {
      return a.target.size() < b.target.size();
    });
    context.AddFinding(Code::kConverted, "mounts", "outer mounts are put before those inside them");
  }
  return binds;
}

void VolumeWriter::Write(Lines& out) {
  for (int i = 0; i < group_.volumes_size(); ++i) {
    const std::string field = JoinPath(GroupField(group_index_), "volumes", i);
    if (variables_[i].empty()) {
      builder_.report().Add(Code::kConverted, field,
                            "no container gets this volume, so it is left out");
      continue;
    }
    WriteVolume(group_.volumes(i), variables_[i], field, out);
  }
}

void VolumeWriter::WriteHostPaths(Lines& out) const {
  for (const absl::string_view folder : unmounted_folders_) out.Add(MakeIfMissing(Word(folder)));
  for (absl::string_view name : group_.spellings()) {
    char kind = 0;
    if (absl::ConsumePrefix(&name, kCheckHostPath)) {
      if (name.size() < 2 || !absl::StrContains("dfScb", name.front())) continue;
      kind = name.front();
      name.remove_prefix(2);
    } else if (!absl::ConsumePrefix(&name, kCreateHostFile)) {
      continue;
    }
    const auto index = indices_.find(name);
    if (index == indices_.end() || !group_.volumes(index->second).has_host()) continue;
    const std::string path =
        Word(group_.volumes(index->second).host().path()).ToShell(/*always_quote=*/true);
    out.Add(kind == 0
                ? absl::StrCat("[[ -e ", path, " ]] || touch ", path, " || exit")
                : absl::StrCat("[[ -", std::string(1, kind), " ", path, " ]] || { echo ", path,
                               " is missing, or not of its stated type >&2 && exit 1; }"));
  }
}

void VolumeWriter::WriteVolume(const v1::Volume& volume, const std::string& variable,
                               const std::string& field, Lines& out) {
  Annotation annotation("volume", volume.name());
  if (volume.has_host()) {
    out.Add(absl::StrCat(variable, "=", Word(volume.host().path()).ToShell(/*always_quote=*/true)),
            annotation.Add("host"));
    if (volume.host().create()) out.Add(MakeIfMissing(Word::Variable(variable)));
  } else if (volume.has_claim()) {
    const v1::ClaimVolume& claim = volume.claim();
    const absl::string_view path = PathOf(volume);
    const Word source =
        path.empty() ? Word::Variable(builder_.RequireInput({"claim", claim.name()}, "", field))
                     : Word(path);
    out.Add(absl::StrCat(variable, "=", source.ToShell(/*always_quote=*/true)),
            annotation.Add("claim", claim.name()).AddIf(claim.read_only(), "read_only"));
  } else if (IsFiles(volume)) {
    WriteFiles(volume, variable, field, out);
  } else {
    out.Add(absl::StrCat("new_folder ", variable, volume.scratch().in_memory() ? " /dev/shm" : ""),
            annotation.AddIf(volume.has_scratch(), "scratch"));
    if (!volume.scratch().size_limit().empty()) {
      builder_.report().Add(Code::kBehaviorDiffers, JoinPath(field, "scratch.size_limit"),
                            "nothing limits the size of a temporary folder",
                            "remove the limit, and ask for enough memory or disk instead");
    }
  }
}

void VolumeWriter::WriteFiles(const v1::Volume& volume, const std::string& variable,
                              const std::string& field, Lines& out) {
  const bool secret = volume.has_secret();
  const v1::FilesVolume& files = secret ? volume.secret() : volume.config_map();
  const v1::ConfigMap* map = secret ? nullptr : builder_.UseConfigMap(files.name());
  const int mode = files.has_mode() ? files.mode() : kDefaultFileMode;
  const absl::string_view kind = secret ? "secret" : "config_map";

  Annotation annotation("volume", volume.name());
  annotation.Add(kind, files.name()).AddIf(files.optional(), "optional");
  annotation.AddIf(!secret && map == nullptr, "outside");
  if (files.has_mode()) annotation.Add("mode", Octal(mode));
  out.Add(absl::StrCat("new_folder ", variable), annotation);

  const std::string folder =
      map != nullptr
          ? ""
          : builder_.RequireInput(
                {secret ? "secret" : "config map", files.name(), "", files.optional()}, "", field);
  for (int i = 0; i < files.items_size(); ++i) {
    const v1::FileItem& item = files.items(i);
    const std::string item_field = JoinPath(JoinPath(field, kind), "items", i);

    const Annotation item_annotation =
        Annotation("item", item.key()).AddIf(item.has_mode(), "own_mode");
    const int item_mode = item.has_mode() ? item.mode() : mode;
    if (LacksOptionalKey(map, files, item.key())) {
      builder_.report().Add(Code::kConverted, item_field,
                            "the optional config map lacks this key, so there is no file");
    } else if (map != nullptr) {
      PutFile(*map, item.key(), PathIn(variable, item.path()), item_mode, item_annotation,
              item_field, out);
    } else if (CheckFileName(item.key(), item_field, builder_.report())) {
      const std::string source = PathIn(folder, item.key()).ToShell();
      out.Add(absl::StrCat(UnlessMissing(files, folder, source), "install -D -m ", Octal(item_mode),
                           " ", source, " ", PathIn(variable, item.path()).ToShell(), " || exit"),
              item_annotation);
    }
  }
  if (!files.items().empty()) return;
  if (map == nullptr) {
    out.Add(absl::StrCat(files.optional() ? absl::StrCat("[[ -z ${", folder, "-} ]] || ") : "",
                         "find -L \"${", folder, "}/\" -maxdepth 1 -type f -exec install -m ",
                         Octal(mode), " -t \"${", variable, "}\" {} + || exit"));
    return;
  }
  for (const auto* values : {&map->data(), &map->binary_data()}) {
    for (const auto* entry : SortedEntries(*values)) {
      PutFile(*map, entry->first, PathIn(variable, entry->first), mode, {}, field, out);
    }
  }
}

void VolumeWriter::PutFile(const v1::ConfigMap& map, const std::string& key, const Word& path,
                           int mode, const Annotation& annotation, absl::string_view field,
                           Lines& out) {
  const bool binary = !map.data().contains(key);
  if (binary && !map.binary_data().contains(key)) {
    builder_.report().Add(
        {Code::kFieldDropped, v1::IMPACT_RESULT}, field,
        absl::StrCat("config map ", Quoted(map.name()), " has no key ", Quoted(key)),
        "add the key, or remove the item");
    return;
  }
  const std::string& content = binary ? map.binary_data().at(key) : map.data().at(key);
  if (!builder_.CountCopy(map, key, content.size())) return;
  builder_.AddHelper<embedded::kPutFileSh>("put_file");
  const bool encoded = binary || absl::StrContains(content, '\0');
  out.Add(absl::StrCat("put_file ", path.ToShell(), " ", Octal(mode), " ",
                       Word(encoded ? absl::Base64Escape(content) : content).ToShell(),
                       encoded ? " base64" : ""),
          Annotation(annotation).AddIf(encoded && !binary, "text"));
}

}  // namespace jobglot::launch
