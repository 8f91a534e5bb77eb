#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "translators/config/choose_versions.h"

namespace jobglot::config {
namespace {

class DefaultClusterBuilder {
 public:
  DefaultClusterBuilder(const std::vector<SourceRecord*>& served, const Selection& before,
                        const LoadCache& known, Selection& next)
      : served_(served), before_(before), earlier_(known), next_(next) {}

  std::shared_ptr<const Cluster> Build() {
    std::vector<const Cluster*> clusters;
    absl::flat_hash_set<const Cluster*> seen;
    // For each file in some profile's cluster_files, whether one of the operator's profiles names
    // it.
    absl::flat_hash_map<std::string, bool> referenced;
    for (const SourceRecord* each : served_) {
      for (const auto& loaded : each->profiles) {
        // The operator's profiles come first, so skipping a repeated cluster never loses theirs.
        if (loaded->cluster == nullptr || !seen.insert(loaded->cluster.get()).second) continue;
        clusters.push_back(loaded->cluster.get());
        for (const ClusterFile& file : loaded->cluster->files) {
          referenced[FileKey(SourceOf(each), file)] |= !SourceOf(each).from_team;
        }
      }
    }
    const std::vector<const ClusterFile*> files = UnreferencedFiles(referenced);
    std::shared_ptr<const Cluster> cluster =
        files.empty() ? nullptr : ClusterOf(files, earlier_, next_.cache);
    if (cluster != nullptr) clusters.push_back(cluster.get());
    ReportDisagreements(clusters);
    return cluster;
  }

 private:
  static const Source& SourceOf(const SourceRecord* record) { return *record->latest->source; }

  static std::string FileKey(const Source& source, const ClusterFile& file) {
    return source.name_space.empty() ? file.file : absl::StrCat(source.name, "\n", file.file);
  }

  // The operator's files whose newest version is not served.
  std::vector<const Source*> BrokenOperatorFiles() const {
    std::vector<const Source*> broken;
    for (const auto& [key, record] : next_.records) {
      const Source& source = *record.latest->source;
      if (!record.current && source.kind == v1::SOURCE_KIND_FILE && !source.from_team)
        broken.push_back(&source);
    }
    return broken;
  }

  std::vector<SourceRecord*> ByAge() const {
    const auto rank = [](const SourceRecord* each) {
      const v1::SourceKind kind = SourceOf(each).kind;
      return std::pair(kind, kind == v1::SOURCE_KIND_FILE ? each->since : 0);
    };
    std::vector<SourceRecord*> by_age = served_;
    absl::c_stable_sort(
        by_age, [&](const SourceRecord* a, const SourceRecord* b) { return rank(a) < rank(b); });
    return by_age;
  }

  // A team can neither add to the default cluster, nor take a file away from it.
  std::vector<const ClusterFile*> UnreferencedFiles(
      const absl::flat_hash_map<std::string, bool>& referenced) {
    const std::vector<const Source*> broken = BrokenOperatorFiles();
    std::vector<const ClusterFile*> files;
    for (SourceRecord* each : ByAge()) {
      const Source& source = SourceOf(each);
      for (const ClusterFile& file : each->served->cluster_files) {
        const auto reference = referenced.find(FileKey(source, file));
        if (reference != referenced.end() && (reference->second || source.from_team)) continue;
        // Another site's queues must not join this one's just because their profile is broken.
        const bool is_file = source.kind == v1::SOURCE_KIND_FILE;
        const bool held_back = is_file && !before_.default_files.contains(file.file) &&
                               absl::c_any_of(broken, [&](const Source* other) {
                                 return SeemsToReference(*other, file.file);
                               });
        if (!source.from_team && !held_back) {
          files.push_back(&file);
          if (is_file) next_.default_files.insert(file.file);
          continue;
        }
        each->findings.push_back(Finding(
            Code::kSettingIgnored, file.file, {},
            "no profile that is served claims this description of a cluster",
            held_back ? "mend the profile that names it" : "name it in a profile's cluster_files"));
      }
    }
    return files;
  }

  void ReportDisagreements(const std::vector<const Cluster*>& clusters) {
    absl::flat_hash_map<const Settings*, SourceRecord*> owners;
    for (SourceRecord* each : served_) {
      for (const ClusterFile& file : each->served->cluster_files) owners[file.content.get()] = each;
    }
    for (const Cluster* cluster : clusters) {
      for (size_t i = 0; i < cluster->files.size(); ++i) {
        const auto owner = owners.find(cluster->files[i].content.get());
        if (owner == owners.end()) continue;
        Conflicts& conflicts = owner->second->conflicts;
        for (const v1::Diagnostic& finding : cluster->findings[i]) {
          if (finding.code() != InfoOf(Code::kConflict).name) {
            owner->second->findings.push_back(finding);
          } else if (conflicts.keys.insert(finding.message()).second) {
            conflicts.findings.push_back(finding);
          }
        }
      }
    }
  }

  const std::vector<SourceRecord*>& served_;
  const Selection& before_;
  const LoadCache& earlier_;
  Selection& next_;
};

}  // namespace

std::shared_ptr<const Cluster> BuildDefaultCluster(const std::vector<SourceRecord*>& served,
                                                   const Selection& before, const LoadCache& known,
                                                   Selection& next) {
  return DefaultClusterBuilder(served, before, known, next).Build();
}

}  // namespace jobglot::config
