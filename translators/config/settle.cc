#include "translators/config/settle.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"

namespace jobglot::config {
namespace {

// What is tried for a source, best first. Its last good text may no longer load, when a profile
// that it extends has changed or gone; then what was made of that text stays.
enum class Choice : uint8_t { kLatest, kLastGood, kFrozen, kNothing };

struct Contender {
  Standing* standing;
  Choice choice = Choice::kLatest;

  const Source& source() const { return *standing->latest->source; }
  const Version* version() const {
    return (choice == Choice::kLatest ? standing->latest : standing->served).get();
  }

  void FallBack() {
    if (standing->served == nullptr) {
      choice = Choice::kNothing;
    } else if (choice == Choice::kLatest && standing->served != standing->latest) {
      choice = Choice::kLastGood;
    } else {
      choice = Choice::kFrozen;
    }
  }
};

// The operator's before a team's, then the oldest ConfigMap, then by path or name.
bool Precedes(const Source& a, const Source& b) {
  const auto rank = [](const Source& source) {
    return std::tuple(source.from_team, source.kind, source.created.empty(),
                      absl::string_view(source.created), absl::string_view(source.name));
  };
  return rank(a) < rank(b);
}

// A ConfigMap that was deleted and made again has no past.
bool Continues(const Source& old, const Source& now) {
  return old.created == now.created && old.from_team == now.from_team && old.missing == now.missing;
}

class Settler {
 public:
  Settler(const Settled& before, absl::Span<const Settled* const> prepared)
      : before_(before),
        known_(before.memo),
        next_{.policy = before.policy, .updates = before.updates + 1} {
    for (const Settled* each : prepared) {
      known_.profiles.insert(each->memo.profiles.begin(), each->memo.profiles.end());
      known_.clusters.insert(each->memo.clusters.begin(), each->memo.clusters.end());
      known_.sound.insert(each->memo.sound.begin(), each->memo.sound.end());
      for (const auto& [key, standing] : each->standings)
        prepared_[standing.latest->source.get()] = standing.latest;
    }
  }

  Settled Settle(Sources sources) && {
    absl::c_stable_sort(sources, [](const auto& a, const auto& b) { return Precedes(*a, *b); });
    for (const auto& source : sources) Enter(source);
    while (!TryChoices()) {
    }
    Serve();
    return std::move(next_);
  }

 private:
  void Enter(const std::shared_ptr<const Source>& source) {
    const auto [entry, is_new] = next_.standings.try_emplace(source->key());
    if (!is_new) return;
    Standing& standing = entry->second;
    standing.since = next_.updates;
    const auto known = before_.standings.find(source->key());
    if (known != before_.standings.end() && Continues(*known->second.latest->source, *source)) {
      const Standing& old = known->second;
      if (old.latest->source == source || *old.latest->source == *source)
        standing.latest = old.latest;
      standing.served = old.served;
      standing.profiles = old.profiles;
      if (old.served != nullptr) standing.since = old.since;
    }
    const int limit = next_.policy->limits.config_maps_per_namespace;
    if (source->name_space.empty() || ++per_namespace_[source->name_space] <= limit) {
      if (standing.latest == nullptr || standing.latest->unread) standing.latest = Read(source);
      standing.findings = standing.latest->findings;
    } else {
      if (standing.latest == nullptr) standing.latest = Prepared(*source);
      if (standing.latest == nullptr) standing.latest = UnreadVersion(source);
      standing.findings.push_back(
          Finding(Code::kLimitExceeded, "", {},
                  absl::StrCat("its namespace has ", limit,
                               " older ConfigMaps of configuration, which is the limit"),
                  "merge some, or ask the operator for a higher limit"));
      standing.served = nullptr;
    }
    Contender contender{&standing};
    if (HasErrors(standing.findings)) contender.FallBack();
    contenders_.push_back(contender);
  }

  // Null if there is none.
  std::shared_ptr<const Version> Prepared(const Source& source) const {
    const auto found = prepared_.find(&source);
    return found == prepared_.end() ? nullptr : found->second;
  }

  std::shared_ptr<const Version> Read(const std::shared_ptr<const Source>& source) const {
    std::shared_ptr<const Version> version = Prepared(*source);
    return version != nullptr && !version->unread ? version : ReadVersion(source, *next_.policy);
  }

  // False if a source has failed, and falls back on its next choice.
  bool TryChoices() {
    std::erase_if(contenders_,
                  [](const Contender& each) { return each.choice == Choice::kNothing; });
    std::vector<Candidate> candidates;
    versions_.clear();
    for (const Contender& each : contenders_) {
      versions_.push_back(each.version());
      candidates.push_back(
          {each.version(), each.choice == Choice::kFrozen ? &each.standing->profiles : nullptr});
    }
    claims_ = ClaimsOf(versions_, before_.holders);
    linked_ = Linker(candidates, claims_, *next_.policy, known_, next_.memo).Link();

    Fault first = Fault::kNone;
    for (const Linked& each : linked_) first = std::min(first, each.fault);
    for (size_t i = 0; i < contenders_.size(); ++i) {
      if (linked_[i].fault != first) continue;
      if (contenders_[i].choice == Choice::kLatest) {
        absl::c_move(linked_[i].findings, std::back_inserter(contenders_[i].standing->findings));
      }
      if (first != Fault::kNone) contenders_[i].FallBack();
    }
    return first == Fault::kNone;
  }

  void Serve() {
    std::vector<Conflicts> conflicts = ConflictsOf(versions_, claims_);
    for (size_t i = 0; i < contenders_.size(); ++i) {
      Standing& standing = *contenders_[i].standing;
      standing.current = contenders_[i].choice == Choice::kLatest;
      if (standing.current) standing.served = standing.latest;
      standing.profiles = std::move(linked_[i].profiles);
      standing.conflicts = std::move(conflicts[i]);
    }
    next_.holders = HoldersOf(versions_, claims_);
    next_.catalog.backends = BuiltinCatalog()->backends;
    std::vector<std::string> digests;
    for (const auto& [name, claimants] : claims_.profiles) {
      const auto [source, entry] = claimants.front();
      const LoadedProfile& loaded = *contenders_[source].standing->profiles[entry];
      next_.catalog.profiles.emplace(name, loaded.profile);
      digests.push_back(loaded.digest);
    }
    for (const auto& [name, claimants] : claims_.backends) {
      const auto [source, entry] = claimants.front();
      digests.push_back(
          TextOf(next_.plugins.emplace_back(versions_[source]->backends[entry].spec)));
    }
    if (const std::shared_ptr<const Cluster> cluster = ServeClusters()) {
      next_.catalog.default_cluster = cluster->settings;
      digests.push_back(cluster->digest);
    }
    next_.catalog.revision = RevisionOf({digests.begin(), digests.end()});
  }

  // Gives the default cluster, or null if nothing describes it.
  std::shared_ptr<const Cluster> ServeClusters() {
    std::vector<const Cluster*> clusters;
    absl::flat_hash_set<const Cluster*> seen;
    // For each file that is claimed, whether the operator claims it.
    absl::flat_hash_map<std::string, bool> claimed;
    for (const Contender& each : contenders_) {
      for (const auto& loaded : each.standing->profiles) {
        // The operator's profiles come first, so a team's cannot hide one of their claims.
        if (loaded->cluster == nullptr || !seen.insert(loaded->cluster.get()).second) continue;
        clusters.push_back(loaded->cluster.get());
        for (const ClusterFile& file : loaded->cluster->files) {
          claimed[ClaimKey(each.source(), file)] |= !each.source().from_team;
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

  std::vector<Contender> ContendersByAge() const {
    const auto rank = [](const Contender& each) {
      const v1::SourceKind kind = each.source().kind;
      return std::pair(kind, kind == v1::SOURCE_KIND_FILE ? each.standing->since : 0);
    };
    std::vector<Contender> by_age = contenders_;
    absl::c_stable_sort(by_age,
                        [&](const Contender& a, const Contender& b) { return rank(a) < rank(b); });
    return by_age;
  }

  // A team can neither add to the default cluster, nor take a file away from it.
  std::vector<const ClusterFile*> UnclaimedFiles(
      const absl::flat_hash_map<std::string, bool>& claimed) {
    const std::vector<const Source*> unread = UnreadFiles();
    std::vector<const ClusterFile*> files;
    for (const Contender& each : ContendersByAge()) {
      const Source& source = each.source();
      for (const ClusterFile& file : each.standing->served->cluster_files) {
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
        each.standing->findings.push_back(Finding(
            Code::kSettingIgnored, file.file, {},
            "no profile that is served claims this description of a cluster",
            held_back ? "mend the profile that names it" : "name it in a profile's cluster_files"));
      }
    }
    return files;
  }

  void FlagDisagreements(const std::vector<const Cluster*>& clusters) {
    absl::flat_hash_map<const Settings*, Standing*> owners;
    for (const Contender& each : contenders_) {
      for (const ClusterFile& file : each.standing->served->cluster_files)
        owners[file.content.get()] = each.standing;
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

  const Settled& before_;
  Memo known_;
  absl::flat_hash_map<const Source*, std::shared_ptr<const Version>> prepared_;
  Settled next_;
  absl::flat_hash_map<std::string, int> per_namespace_;
  // In order of precedence. The next three are of the last try.
  std::vector<Contender> contenders_;
  std::vector<const Version*> versions_;
  Claims claims_;
  std::vector<Linked> linked_;
};

}  // namespace

Settled Settle(const Settled& before, const Sources& sources,
               absl::Span<const Settled* const> prepared) {
  return Settler(before, prepared).Settle(sources);
}

}  // namespace jobglot::config
