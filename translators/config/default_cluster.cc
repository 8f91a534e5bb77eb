#include "translators/config/default_cluster.h"

#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"

namespace jobglot::config {
namespace {

class ClusterServer {
 public:
  ClusterServer(const std::vector<Standing*>& served, const Settled& before, const Memo& known,
                Settled& next)
      : served_(served), before_(before), known_(known), next_(next) {}

  std::shared_ptr<const Cluster> Serve() {
    std::vector<const Cluster*> clusters;
    absl::flat_hash_set<const Cluster*> seen;
    // For each file that is claimed, whether the operator claims it.
    absl::flat_hash_map<std::string, bool> claimed;
    for (const Standing* each : served_) {
      for (const auto& loaded : each->profiles) {
        // The operator's profiles come first, so a team's cannot hide one of their claims.
        if (loaded->cluster == nullptr || !seen.insert(loaded->cluster.get()).second) continue;
        clusters.push_back(loaded->cluster.get());
        for (const ClusterFile& file : loaded->cluster->files) {
          claimed[ClaimKey(SourceOf(each), file)] |= !SourceOf(each).from_team;
        }
      }
    }
    const std::vector<const ClusterFile*> files = UnclaimedFiles(claimed);
    std::shared_ptr<const Cluster> cluster =
        files.empty() ? nullptr : ClusterOf(files, known_, next_.memo);
    if (cluster != nullptr) clusters.push_back(cluster.get());
    FlagDisagreements(clusters);
    return cluster;
  }

 private:
  static const Source& SourceOf(const Standing* standing) { return *standing->latest->source; }

  static std::string ClaimKey(const Source& source, const ClusterFile& file) {
    return source.name_space.empty() ? file.file : absl::StrCat(source.name, "\n", file.file);
  }

  // The operator's files whose newest version is not served.
  std::vector<const Source*> UnreadFiles() const {
    std::vector<const Source*> unread;
    for (const auto& [key, standing] : next_.standings) {
      const Source& source = *standing.latest->source;
      if (!standing.current && source.kind == v1::SOURCE_KIND_FILE && !source.from_team)
        unread.push_back(&source);
    }
    return unread;
  }

  std::vector<Standing*> ByAge() const {
    const auto rank = [](const Standing* each) {
      const v1::SourceKind kind = SourceOf(each).kind;
      return std::pair(kind, kind == v1::SOURCE_KIND_FILE ? each->since : 0);
    };
    std::vector<Standing*> by_age = served_;
    absl::c_stable_sort(by_age,
                        [&](const Standing* a, const Standing* b) { return rank(a) < rank(b); });
    return by_age;
  }

  // A team can neither add to the default cluster, nor take a file away from it.
  std::vector<const ClusterFile*> UnclaimedFiles(
      const absl::flat_hash_map<std::string, bool>& claimed) {
    const std::vector<const Source*> unread = UnreadFiles();
    std::vector<const ClusterFile*> files;
    for (Standing* each : ByAge()) {
      const Source& source = SourceOf(each);
      for (const ClusterFile& file : each->served->cluster_files) {
        const auto claim = claimed.find(ClaimKey(source, file));
        if (claim != claimed.end() && (claim->second || source.from_team)) continue;
        // Another site's queues must not join this one's just because their profile is broken.
        const bool is_file = source.kind == v1::SOURCE_KIND_FILE;
        const bool held_back = is_file && !before_.default_files.contains(file.file) &&
                               absl::c_any_of(unread, [&](const Source* other) {
                                 return SeemsToClaim(*other, file.file);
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

  void FlagDisagreements(const std::vector<const Cluster*>& clusters) {
    absl::flat_hash_map<const Settings*, Standing*> owners;
    for (Standing* each : served_) {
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
          } else if (conflicts.subjects.insert(finding.message()).second) {
            conflicts.findings.push_back(finding);
          }
        }
      }
    }
  }

  const std::vector<Standing*>& served_;
  const Settled& before_;
  const Memo& known_;
  Settled& next_;
};

}  // namespace

std::shared_ptr<const Cluster> ServeClusters(const std::vector<Standing*>& served,
                                             const Settled& before, const Memo& known,
                                             Settled& next) {
  return ClusterServer(served, before, known, next).Serve();
}

}  // namespace jobglot::config
