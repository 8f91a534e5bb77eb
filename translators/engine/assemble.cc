#include "translators/engine/assemble.h"

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "translators/core/names.h"
#include "translators/engine/profile_loader.h"

namespace jobglot {
namespace {

std::string NormalPath(const std::filesystem::path& path) {
  return std::string(absl::StripSuffix(path.lexically_normal().string(), "/"));
}

class Assembler {
 public:
  Assembler(absl::Span<const ReportedSource> sources, const LoadOptions& options, Catalog& catalog)
      : sources_(sources), options_(options), catalog_(catalog) {}

  void Assemble() {
    for (const ReportedSource& each : sources_) {
      for (const ProfileEntry& entry : each.source->profiles) Register(entry, each);
    }
    for (auto& [name, pending] : pending_) Resolve(pending, 0);
    std::set<size_t> unclaimed;
    for (size_t i = 0; i < sources_.size(); ++i) {
      if (sources_[i].source->cluster_part != nullptr && !claimed_.contains(i)) unclaimed.insert(i);
    }
    catalog_.default_cluster = ClusterOf(unclaimed);
  }

 private:
  enum class State : uint8_t { kWaiting, kLoading, kLoaded, kFailed };

  struct Pending {
    const ProfileEntry* entry;
    ReportedSource from;
    State state = State::kWaiting;
    // With all that it inherits.
    document::Node whole;

    Place PlaceOf(absl::string_view key) const {
      return {JoinPath(entry->path, key), entry->node.Find(key)->line()};
    }
  };

  void Register(const ProfileEntry& entry, const ReportedSource& from) {
    const Pending pending{&entry, from};
    const auto [first, is_new] = pending_.emplace(entry.name, pending);
    if (is_new) return;
    from.report->AddAt(Code::kConflict, pending.PlaceOf("name"),
                       absl::StrCat("there is already a profile ", Quoted(entry.name), ", in ",
                                    first->second.from.source->name),
                       "rename one");
  }

  void Resolve(Pending& pending, int depth) {
    if (pending.state != State::kWaiting) return;
    pending.state = State::kLoading;
    const int errors_before = pending.from.report->error_count();
    const Pending* parent = ParentOf(pending, depth);
    std::shared_ptr<Profile> profile;
    if (parent != nullptr || pending.entry->extends.empty()) profile = Load(pending, parent);
    const bool loaded = profile != nullptr && pending.from.report->error_count() == errors_before;
    pending.state = loaded ? State::kLoaded : State::kFailed;
    if (loaded) catalog_.profiles.emplace(pending.entry->name, std::move(profile));
  }

  // Null if it extends none, or with an error if that cannot be used.
  const Pending* ParentOf(const Pending& child, int depth) {
    constexpr int kLongestChain = 32;
    const std::string& name = child.entry->extends;
    if (name.empty()) return nullptr;
    Report& report = *child.from.report;
    const auto found = pending_.find(name);
    if (found == pending_.end()) {
      std::vector<absl::string_view> known;
      for (const auto& [other, pending] : pending_) known.emplace_back(other);
      report.AddAt(Code::kUnknownProfile, child.PlaceOf("extends"),
                   absl::StrCat("there is no profile ", Quoted(name)), ListNames(name, known));
      return nullptr;
    }
    if (depth < kLongestChain) Resolve(found->second, depth + 1);
    if (found->second.state == State::kLoaded) return &found->second;
    const bool failed = found->second.state == State::kFailed;
    report.AddAt(Code::kInvalidValue, child.PlaceOf("extends"),
                 absl::StrCat("the profile ", Quoted(name),
                              failed ? " has errors"
                                     : " leads back to this one, or through too many others"),
                 failed ? "mend that profile first" : "remove one of the extends");
    return nullptr;
  }

  std::shared_ptr<Profile> Load(Pending& pending, const Pending* parent) {
    pending.whole =
        parent == nullptr ? pending.entry->node : Inherit(parent->whole, pending.entry->node);
    document::Node consumed = pending.whole;
    Report findings;
    const document::Cursor entry(consumed, pending.entry->path, findings);
    std::shared_ptr<Profile> profile = LoadProfile(entry, catalog_.backends, options_);
    if (pending.entry->node.Find("cluster_files") != nullptr) {
      profile->cluster = ClaimCluster(entry, *pending.from.source);
    } else if (parent != nullptr) {
      profile->cluster = catalog_.profiles.at(parent->entry->name)->cluster;
    }
    for (v1::Diagnostic& diagnostic : findings.Release()) {
      // Without a line it is about what was inherited, and the parent has had the warning already.
      if (diagnostic.line() == 0 && diagnostic.severity() != v1::SEVERITY_ERROR) continue;
      if (diagnostic.line() == 0) diagnostic.set_line(pending.entry->node.line());
      pending.from.report->Adopt(std::move(diagnostic));
    }
    return profile;
  }

  std::shared_ptr<const SettingsMap> ClaimCluster(const document::Cursor& entry,
                                                  const ConfigSource& own) {
    if (!entry.At("cluster_files")) return nullptr;
    std::set<size_t> files;
    for (const document::Cursor& item : entry.Items("cluster_files")) {
      if (!item.Expect(document::Node::Kind::kString)) continue;
      const std::string path =
          NormalPath(std::filesystem::path(own.name).parent_path() / item.node().text());
      bool found = false;
      for (size_t i = 0; i < sources_.size(); ++i) {
        if (sources_[i].source->cluster_part == nullptr) continue;
        const std::string other = NormalPath(sources_[i].source->name);
        if (other != path && !absl::StartsWith(other, path + "/")) continue;
        files.insert(i);
        found = true;
      }
      if (found) continue;
      item.Add(Code::kInvalidValue,
               absl::StrCat("no description of a cluster is loaded from ", Quoted(path)),
               "give its path from this file's folder, and include it in --config");
    }
    claimed_.insert(files.begin(), files.end());
    return ClusterOf(files);
  }

  // Profiles that claim the same files share the result.
  std::shared_ptr<const SettingsMap> ClusterOf(const std::set<size_t>& files) {
    std::shared_ptr<const SettingsMap>& known = clusters_[files];
    if (known != nullptr) return known;
    std::map<std::string, std::vector<ClusterPart>> parts;
    for (const size_t index : files) {
      const auto& [source, report] = sources_[index];
      parts[source->cluster_manager].push_back({source->name, source->cluster_part, report});
    }
    auto cluster = std::make_shared<SettingsMap>();
    for (const auto& [manager, own_parts] : parts) {
      cluster->emplace(manager, catalog_.backends.Find(manager)->JoinCluster(own_parts));
    }
    return known = std::move(cluster);
  }

  absl::Span<const ReportedSource> sources_;
  const LoadOptions& options_;
  Catalog& catalog_;
  std::map<std::string, Pending> pending_;
  std::set<size_t> claimed_;
  std::map<std::set<size_t>, std::shared_ptr<const SettingsMap>> clusters_;
};

}  // namespace

void AssembleCatalog(absl::Span<const ReportedSource> sources, const LoadOptions& options,
                     Catalog& catalog) {
  Assembler(sources, options, catalog).Assemble();
}

}  // namespace jobglot
