#include "translators/config/choose_versions.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "translators/config/hidden_backends.h"

namespace jobglot::config {
namespace {

// What to serve of a source, best first. Its last good text may no longer load, when a profile that
// it extends has changed or gone. kLastLoaded then keeps the profiles once loaded from that text.
enum class Choice : uint8_t { kLatest, kLastGood, kLastLoaded, kNothing };

struct Attempt {
  SourceRecord* record;
  Choice choice = Choice::kLatest;

  const Source& source() const { return *record->latest->source; }
  const Version* version() const {
    return (choice == Choice::kLatest ? record->latest : record->served).get();
  }

  void FallBack() {
    if (record->served == nullptr) {
      choice = Choice::kNothing;
    } else if (choice == Choice::kLatest && record->served != record->latest) {
      choice = Choice::kLastGood;
    } else {
      choice = Choice::kLastLoaded;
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

// A ConfigMap that was deleted and created again cannot fall back on the old one's versions.
bool IsSameObject(const Source& old, const Source& now) {
  return old.created == now.created && old.from_team == now.from_team && old.missing == now.missing;
}

class VersionChooser {
 public:
  VersionChooser(const Selection& before, absl::Span<const Selection* const> prepared)
      : before_(before),
        earlier_(before.cache),
        next_{.policy = before.policy, .updates = before.updates + 1} {
    for (const Selection* each : prepared) {
      earlier_.profiles.insert(each->cache.profiles.begin(), each->cache.profiles.end());
      earlier_.clusters.insert(each->cache.clusters.begin(), each->cache.clusters.end());
      earlier_.probed.insert(each->cache.probed.begin(), each->cache.probed.end());
      for (const auto& [key, record] : each->records)
        prepared_[record.latest->source.get()] = record.latest;
    }
  }

  Selection ChooseVersions(Sources sources) && {
    absl::c_stable_sort(sources, [](const auto& a, const auto& b) { return Precedes(*a, *b); });
    for (const auto& source : sources) AddSource(source);
    while (!TryChoices()) {
    }
    Finish();
    return std::move(next_);
  }

 private:
  void AddSource(const std::shared_ptr<const Source>& source) {
    const auto [entry, is_new] = next_.records.try_emplace(source->key());
    if (!is_new) return;
    SourceRecord& record = entry->second;
    record.since = next_.updates;
    const auto known = before_.records.find(source->key());
    if (known != before_.records.end() && IsSameObject(*known->second.latest->source, *source)) {
      const SourceRecord& old = known->second;
      if (old.latest->source == source || *old.latest->source == *source)
        record.latest = old.latest;
      record.served = old.served;
      record.profiles = old.profiles;
      if (old.served != nullptr) record.since = old.since;
    }
    const int limit = next_.policy->limits.config_maps_per_namespace;
    if (source->name_space.empty() || ++per_namespace_[source->name_space] <= limit) {
      if (record.latest == nullptr || record.latest->unread) record.latest = Read(source);
      record.findings = record.latest->findings;
    } else {
      if (record.latest == nullptr) record.latest = Prepared(*source);
      if (record.latest == nullptr) record.latest = UnreadVersion(source);
      record.findings.push_back(
          Finding(Code::kLimitExceeded, "", {},
                  absl::StrCat("its namespace has ", limit,
                               " older ConfigMaps of configuration, which is the limit"),
                  "merge some, or ask the operator for a higher limit"));
      record.served = nullptr;
    }
    Attempt attempt{&record};
    if (HasErrors(record.findings)) attempt.FallBack();
    attempts_.push_back(attempt);
  }

  // The version that Configuration::Prepare has read of this source, or null.
  std::shared_ptr<const Version> Prepared(const Source& source) const {
    const auto found = prepared_.find(&source);
    return found == prepared_.end() ? nullptr : found->second;
  }

  std::shared_ptr<const Version> Read(const std::shared_ptr<const Source>& source) const {
    const std::shared_ptr<const Version> version = Prepared(*source);
    return version != nullptr && !version->unread ? version : ReadVersion(source, *next_.policy);
  }

  // Links all sources at their present choices. If some fail, those with the most basic kind of
  // fault move to their next choice, and the result is false.
  bool TryChoices() {
    std::erase_if(attempts_, [](const Attempt& each) { return each.choice == Choice::kNothing; });
    std::vector<Candidate> candidates;
    versions_.clear();
    for (const Attempt& each : attempts_) {
      versions_.push_back(each.version());
      candidates.push_back(
          {each.version(), each.choice == Choice::kLastLoaded ? &each.record->profiles : nullptr});
    }
    index_ = IndexNames(versions_, before_.owners);
    linked_ = Link(candidates, index_, *next_.policy, earlier_, next_.cache);

    Fault first = Fault::kNone;
    for (const Linked& each : linked_) first = std::min(first, each.fault);
    for (size_t i = 0; i < attempts_.size(); ++i) {
      if (linked_[i].fault != first) continue;
      if (attempts_[i].choice == Choice::kLatest) {
        absl::c_move(linked_[i].findings, std::back_inserter(attempts_[i].record->findings));
      }
      if (first != Fault::kNone) attempts_[i].FallBack();
    }
    return first == Fault::kNone;
  }

  void Finish() {
    std::vector<Conflicts> conflicts = ConflictsOf(versions_, index_);
    for (size_t i = 0; i < attempts_.size(); ++i) {
      SourceRecord& record = *attempts_[i].record;
      record.current = attempts_[i].choice == Choice::kLatest;
      if (record.current) record.served = record.latest;
      record.profiles = std::move(linked_[i].profiles);
      record.conflicts = std::move(conflicts[i]);
    }
    next_.owners = OwnersOf(versions_, index_);
    // A name that two teams dispute hides the backend too, since their jobs are not meant for it.
    next_.catalog.backends =
        WithoutHidden(BuiltinCatalog()->backends,
                      [&](const std::string& name) { return index_.backends.contains(name); });
    std::vector<std::string> digests;
    for (const auto& [name, definitions] : index_.profiles) {
      if (index_.unowned.contains(NameKey("profile", name))) continue;
      const auto [source, entry] = definitions.front();
      const LoadedProfile& loaded = *attempts_[source].record->profiles[entry];
      next_.catalog.profiles.emplace(name, loaded.profile);
      digests.push_back(loaded.digest);
    }
    for (const auto& [name, definitions] : index_.backends) {
      if (index_.unowned.contains(NameKey("backend", name))) continue;
      const auto [source, entry] = definitions.front();
      digests.push_back(
          TextOf(next_.plugins.emplace_back(versions_[source]->backends[entry].spec)));
    }
    std::vector<SourceRecord*> served;
    served.reserve(attempts_.size());
    for (const Attempt& each : attempts_) served.push_back(each.record);
    if (const std::shared_ptr<const Cluster> cluster =
            BuildDefaultCluster(served, before_, earlier_, next_)) {
      next_.catalog.default_cluster = cluster->settings;
      digests.push_back(cluster->digest);
    }
    next_.catalog.revision = RevisionOf({digests.begin(), digests.end()});
  }

  const Selection& before_;
  LoadCache earlier_;
  absl::flat_hash_map<const Source*, std::shared_ptr<const Version>> prepared_;
  Selection next_;
  absl::flat_hash_map<std::string, int> per_namespace_;
  // In order of precedence. The three members after it are the results of the last TryChoices.
  std::vector<Attempt> attempts_;
  std::vector<const Version*> versions_;
  NameIndex index_;
  std::vector<Linked> linked_;
};

}  // namespace

Selection ChooseVersions(const Selection& before, const Sources& sources,
                         absl::Span<const Selection* const> prepared) {
  return VersionChooser(before, prepared).ChooseVersions(sources);
}

}  // namespace jobglot::config
