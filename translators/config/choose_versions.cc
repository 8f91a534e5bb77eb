#include "translators/config/choose_versions.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "translators/config/default_cluster.h"
#include "translators/config/hidden_backends.h"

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
    const std::shared_ptr<const Version> version = Prepared(*source);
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
    // A name that two teams dispute hides the backend too, since their jobs are not meant for it.
    next_.catalog.backends =
        WithoutHidden(BuiltinCatalog()->backends,
                      [&](const std::string& name) { return claims_.backends.contains(name); });
    std::vector<std::string> digests;
    for (const auto& [name, claimants] : claims_.profiles) {
      if (claims_.unheld.contains(Subject("profile", name))) continue;
      const auto [source, entry] = claimants.front();
      const LoadedProfile& loaded = *contenders_[source].standing->profiles[entry];
      next_.catalog.profiles.emplace(name, loaded.profile);
      digests.push_back(loaded.digest);
    }
    for (const auto& [name, claimants] : claims_.backends) {
      if (claims_.unheld.contains(Subject("backend", name))) continue;
      const auto [source, entry] = claimants.front();
      digests.push_back(
          TextOf(next_.plugins.emplace_back(versions_[source]->backends[entry].spec)));
    }
    std::vector<Standing*> served;
    served.reserve(contenders_.size());
    for (const Contender& each : contenders_) served.push_back(each.standing);
    if (const std::shared_ptr<const Cluster> cluster =
            ServeClusters(served, before_, known_, next_)) {
      next_.catalog.default_cluster = cluster->settings;
      digests.push_back(cluster->digest);
    }
    next_.catalog.revision = RevisionOf({digests.begin(), digests.end()});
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
