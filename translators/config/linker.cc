#include "translators/config/linker.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "translators/core/names.h"

namespace jobglot::config {
namespace {

constexpr int kLongestChain = 32;
// With all that its profiles inherit and their cluster files, a source may take this many times
// its limit in bytes.
constexpr int64_t kGrowth = 16;
// More than are shown, so that the status says that there are more.
constexpr int kFindingsKept = 2 * kMostFindings;

class Linker {
 public:
  Linker(absl::Span<const Candidate> candidates, const NameIndex& index, const Policy& policy,
         const LoadCache& known, LoadCache& used)
      : candidates_(candidates),
        index_(index),
        policy_(policy),
        earlier_(known),
        used_(used),
        linked_(candidates.size()),
        progress_(candidates.size()) {
    for (size_t source = 0; source < candidates.size(); ++source) {
      const auto& [version, last_loaded] = candidates[source];
      const size_t count = version->profiles.size();
      linked_[source].profiles = last_loaded != nullptr ? *last_loaded : LoadedProfiles(count);
      Progress& progress = progress_[source];
      progress.states.assign(count, last_loaded != nullptr ? State::kDone : State::kWaiting);
      progress.budget = kGrowth * policy.limits.BytesFor(*version->source);
      for (size_t i = 0; i < count; ++i) progress.by_name[version->profiles[i].name] = i;
      if (version->source->kind == v1::SOURCE_KIND_FILE && !version->cluster_files.empty()) {
        cluster_files_[NormalPath(version->source->name)] = {source, 0};
      }
    }
  }

  std::vector<Linked> Link() && {
    for (size_t source = 0; source < candidates_.size(); ++source) {
      for (size_t i = 0; i < progress_[source].states.size(); ++i) Resolve({source, i}, 0);
    }
    // If a parent's source has failed, its fallback may mend the child, so the child's fault waits.
    for (size_t source = 0; source < candidates_.size(); ++source) {
      if (linked_[source].fault != Fault::kShared) continue;
      for (const size_t other : progress_[source].parent_sources) {
        if (linked_[other].fault != Fault::kNone) linked_[source].fault = Fault::kInherited;
      }
    }
    return std::move(linked_);
  }

 private:
  enum class State : uint8_t { kWaiting, kLoading, kDone };

  struct Progress {
    std::vector<State> states;
    absl::flat_hash_map<absl::string_view, size_t> by_name;
    // What its profiles and clusters may still take, in bytes.
    int64_t budget = 0;
    std::set<std::vector<const Settings*>> charged_clusters;
    std::set<size_t> parent_sources;
    bool has_suggested_names = false;
  };

  const ProfileEntry& EntryAt(Position at) const {
    return candidates_[at.source].version->profiles[at.entry];
  }

  void Fail(Position at, Fault fault, v1::Diagnostic finding) {
    Linked& linked = linked_[at.source];
    linked.fault = std::min(linked.fault, fault);
    linked.findings.push_back(std::move(finding));
  }

  bool Charge(Position at, int64_t bytes) {
    int64_t& budget = progress_[at.source].budget;
    if (budget < 0) return false;
    budget -= bytes;
    if (budget >= 0) return true;
    const ProfileEntry& entry = EntryAt(at);
    Fail(at, Fault::kOwn,
         Finding(Code::kLimitExceeded, entry.file, entry.PlaceOf("name"),
                 "with all that they extend and claim, the profiles up to this one are too large",
                 "split the source, or ask the operator for a higher limit on its bytes"));
    return false;
  }

  void Resolve(Position at, int depth) {
    State& state = progress_[at.source].states[at.entry];
    if (state != State::kWaiting) return;
    // The source has failed already, with more findings than are shown.
    if (const Linked& linked = linked_[at.source];
        linked.fault != Fault::kNone && std::ssize(linked.findings) >= kFindingsKept) {
      state = State::kDone;
      return;
    }
    state = State::kLoading;
    const ProfileEntry& entry = EntryAt(at);
    const std::shared_ptr<const LoadedProfile> parent = LoadParent(at, depth);
    state = State::kDone;
    if (parent == nullptr && !entry.extends.empty()) return;
    if (!Charge(at, entry.memory_size + (parent == nullptr ? 0 : parent->memory_size))) return;
    const bool inherits_cluster = parent != nullptr && entry.node.Find("cluster_files") == nullptr;
    const std::shared_ptr<const Cluster> cluster =
        inherits_cluster ? parent->cluster : LoadCluster(at);

    const LoadCache::Inputs inputs = {&entry, parent.get(), cluster.get()};
    std::shared_ptr<const LoadedProfile>& loaded = used_.profiles[inputs];
    if (loaded == nullptr) {
      const auto known = earlier_.profiles.find(inputs);
      loaded = known != earlier_.profiles.end()
                   ? known->second
                   : LoadEntry(entry, *candidates_[at.source].version, parent, cluster, policy_,
                               earlier_.probed);
    }
    Keep(at, loaded);
  }

  void Keep(Position at, const std::shared_ptr<const LoadedProfile>& loaded) {
    Linked& linked = linked_[at.source];
    for (const v1::Diagnostic& finding : loaded->findings) {
      if (IsError(finding) || std::ssize(linked.findings) < kFindingsKept)
        linked.findings.push_back(finding);
    }
    if (loaded->profile != nullptr) {
      linked.profiles[at.entry] = loaded;
      used_.probed.insert(loaded->own_digest);
    } else {
      linked.fault =
          std::min(linked.fault, loaded->parent == nullptr ? Fault::kOwn : Fault::kShared);
    }
  }

  // Looks in its own source, then in its namespace, then among the operator's files. Never another
  // team's, whose edits would then change this team's jobs.
  std::optional<Position> FindParent(Position child) {
    const ProfileEntry& entry = EntryAt(child);
    const Source& source = *candidates_[child.source].version->source;
    const auto visible = [&](Position other) {
      const Source& its = *candidates_[other.source].version->source;
      return other.source == child.source || !its.from_team ||
             (!its.name_space.empty() && its.name_space == source.name_space);
    };
    for (const std::string& name : {QualifiedName(source, entry.extends), entry.extends}) {
      // A team's "gpu" may extend the operator's "gpu".
      if (name == entry.name && name != entry.extends) continue;
      const auto& own = progress_[child.source].by_name;
      if (const auto found = own.find(name); found != own.end())
        return Position{child.source, found->second};
      const auto defined = index_.profiles.find(name);
      if (defined != index_.profiles.end() && visible(defined->second.front()))
        return defined->second.front();
    }
    // Names are suggested once for each source: the search is slow, and runs at every reload.
    std::string hint;
    if (!std::exchange(progress_[child.source].has_suggested_names, true)) {
      std::vector<absl::string_view> names;
      for (const auto& [name, definitions] : index_.profiles) {
        if (visible(definitions.front()) && name != entry.name) names.push_back(name);
      }
      hint = ListNames(entry.extends, names);
    }
    Fail(child, Fault::kShared,
         Finding(Code::kUnknownProfile, entry.file, entry.PlaceOf("extends"),
                 absl::StrCat("there is no profile ", Quoted(entry.extends),
                              source.from_team ? " of this team's or of the operator's" : ""),
                 std::move(hint)));
    return std::nullopt;
  }

  // Null if the profile extends none. Also null, with an error recorded, if its parent is unusable.
  std::shared_ptr<const LoadedProfile> LoadParent(Position child, int depth) {
    const ProfileEntry& entry = EntryAt(child);
    const std::optional<Position> at = entry.extends.empty() ? std::nullopt : FindParent(child);
    if (!at) return nullptr;
    if (at->source != child.source) progress_[child.source].parent_sources.insert(at->source);
    if (depth < kLongestChain) Resolve(*at, depth + 1);
    std::shared_ptr<const LoadedProfile> parent = linked_[at->source].profiles[at->entry];
    int length = 0;
    for (const LoadedProfile* link = parent.get(); link != nullptr; link = link->parent.get())
      ++length;
    if (parent != nullptr && length <= kLongestChain) return parent;

    const bool failed =
        parent == nullptr && progress_[at->source].states[at->entry] == State::kDone;
    Fail(child, Fault::kShared,
         Finding(Code::kInvalidValue, entry.file, entry.PlaceOf("extends"),
                 absl::StrCat("the profile ", Quoted(entry.extends),
                              failed ? " has errors"
                                     : " leads back to this one, or through too many others"),
                 failed ? "mend that profile first" : "remove one of the extends"));
    return nullptr;
  }

  // A ConfigMap can name only its own keys. A team's file can name the operator's files, and others
  // only in or below its own folder: any further away may be another team's.
  void FindClusterFiles(size_t source, const std::string& path, std::set<Position>& found) const {
    const Version& version = *candidates_[source].version;
    if (version.source->kind != v1::SOURCE_KIND_FILE) {
      for (size_t i = 0; i < version.cluster_files.size(); ++i) {
        if (version.cluster_files[i].file == path) found.insert({source, i});
      }
      return;
    }
    const std::string own = NormalPath(version.source->name);
    const std::string folder = own.substr(0, own.rfind('/') + 1);
    for (auto file = cluster_files_.lower_bound(path);
         file != cluster_files_.end() && absl::StartsWith(file->first, path); ++file) {
      if (file->first.size() > path.size() && file->first[path.size()] != '/') continue;
      const bool between_teams =
          version.source->from_team && candidates_[file->second.source].version->source->from_team;
      if (!between_teams || absl::StartsWith(file->first, folder)) found.insert(file->second);
    }
  }

  // The cluster that the profile's cluster_files describe, or null if it has none.
  std::shared_ptr<const Cluster> LoadCluster(Position at) {
    const ProfileEntry& entry = EntryAt(at);
    const document::Node* paths = entry.node.Find("cluster_files");
    if (paths == nullptr || !paths->is_list()) return nullptr;
    const bool is_file = candidates_[at.source].version->source->kind == v1::SOURCE_KIND_FILE;
    std::set<Position> positions;
    int index = 0;
    for (const document::Node& item : paths->children()) {
      const Place place{JoinPath(entry.path, "cluster_files", index++), item.line()};
      if (!item.is_string() && !item.may_be_text()) continue;
      const std::string path = ResolvePath(entry.file, item.text());
      std::set<Position> found;
      FindClusterFiles(at.source, path, found);
      if (found.empty()) {
        Fail(at, is_file ? Fault::kShared : Fault::kOwn,
             Finding(Code::kInvalidValue, entry.file, place,
                     absl::StrCat("no description of a cluster is loaded from ", Quoted(path)),
                     is_file
                         ? "give its path from this file's folder, and include it in --config; a "
                           "team's own must be in or below that folder"
                         : "name another key of this ConfigMap"));
      }
      positions.merge(found);
    }
    std::vector<const ClusterFile*> files;
    int64_t bytes = 0;
    for (const Position file : positions) {
      files.push_back(&candidates_[file.source].version->cluster_files[file.entry]);
      bytes += static_cast<int64_t>(files.back()->bytes);
    }
    const bool charged = !progress_[at.source].charged_clusters.insert(ContentsOf(files)).second;
    return Charge(at, charged ? 0 : bytes) ? ClusterOf(files, earlier_, used_) : nullptr;
  }

  absl::Span<const Candidate> candidates_;
  const NameIndex& index_;
  const Policy& policy_;
  const LoadCache& earlier_;
  LoadCache& used_;
  std::vector<Linked> linked_;
  std::vector<Progress> progress_;
  // The files on disk that describe a cluster, by their normal path.
  std::map<std::string, Position> cluster_files_;
};

}  // namespace

std::vector<Linked> Link(absl::Span<const Candidate> candidates, const NameIndex& index,
                         const Policy& policy, const LoadCache& known, LoadCache& used) {
  return Linker(candidates, index, policy, known, used).Link();
}

std::shared_ptr<const Cluster> ClusterOf(absl::Span<const ClusterFile* const> files,
                                         const LoadCache& known, LoadCache& used) {
  const std::vector<const Settings*> contents = ContentsOf(files);
  std::shared_ptr<const Cluster>& cluster = used.clusters[contents];
  if (cluster != nullptr) return cluster;
  const auto before = known.clusters.find(contents);
  return cluster = before != known.clusters.end() ? before->second : JoinFiles(files);
}

}  // namespace jobglot::config
