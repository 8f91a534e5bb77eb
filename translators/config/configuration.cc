#include "translators/config/configuration.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "translators/config/choose_versions.h"

namespace jobglot::config {
namespace {

v1::SourceState StateOf(const SourceRecord& record) {
  if (record.served == nullptr) return v1::SOURCE_STATE_REJECTED;
  if (!record.current) return v1::SOURCE_STATE_STALE;
  return record.conflicts.findings.empty() ? v1::SOURCE_STATE_CURRENT : v1::SOURCE_STATE_CONFLICT;
}

// Errors, then conflicts, then the rest, so that the first finding explains the source's state.
Findings OrderedFindings(const SourceRecord& record) {
  Findings all = record.findings;
  const auto lesser = std::stable_partition(all.begin(), all.end(), IsError);
  const auto conflicts =
      all.insert(lesser, record.conflicts.findings.begin(), record.conflicts.findings.end());
  std::stable_partition(conflicts, all.end(), IsError);
  return Capped(std::move(all));
}

v1::ConfigSource StatusOf(const SourceKey& key, const SourceRecord& record,
                          const NameOwners& owners) {
  v1::ConfigSource status;
  status.set_kind(key.first);
  status.set_name(AsText(key.second));
  status.set_state(StateOf(record));
  status.set_latest_revision(record.latest->revision);
  for (v1::Diagnostic& finding : OrderedFindings(record))
    *status.add_diagnostics() = std::move(finding);
  if (status.state() != v1::SOURCE_STATE_CURRENT) {
    const v1::Diagnostic& cause = status.diagnostics(0);
    status.set_reason(cause.file() == status.name() ? Summary(cause) : Describe(cause));
  }
  if (record.served == nullptr) return status;
  status.set_revision(record.served->revision);
  const auto owns = [&](absl::string_view what, absl::string_view name) {
    const auto owner = owners.find(NameKey(what, name));
    return owner != owners.end() && owner->second == key;
  };
  for (const ProfileEntry& entry : record.served->profiles) {
    if (owns("profile", entry.name)) status.add_profiles(entry.name);
  }
  for (const BackendEntry& entry : record.served->backends) {
    if (owns("backend", entry.spec.name)) status.add_backends(entry.spec.name);
  }
  return status;
}

// Profiles, cluster files and the clusters that those describe.
using StaleParts = absl::flat_hash_set<const void*>;

StaleParts FindStaleParts(const Selection& selection) {
  StaleParts stale;
  for (const auto& [key, record] : selection.records) {
    if (StateOf(record) != v1::SOURCE_STATE_STALE) continue;
    for (const auto& profile : record.profiles) stale.insert(profile.get());
    for (const ClusterFile& file : record.served->cluster_files) stale.insert(file.content.get());
  }
  for (const auto& [files, cluster] : selection.cache.clusters) {
    if (absl::c_any_of(files, [&](const Settings* each) { return stale.contains(each); }))
      stale.insert(cluster->settings.get());
  }
  return stale;
}

// A profile also has old settings if one that it extends is stale, or one of its cluster's files.
void PassOnStaleness(Selection& selection) {
  const StaleParts stale = FindStaleParts(selection);
  Catalog& catalog = selection.catalog;
  catalog.default_cluster_is_stale = stale.contains(catalog.default_cluster.get());
  for (const auto& [key, record] : selection.records) {
    for (size_t i = 0; i < record.profiles.size(); ++i) {
      const auto origin = catalog.origins.find(record.served->profiles[i].name);
      if (origin == catalog.origins.end() || origin->second.source != AsText(key.second)) continue;
      const Cluster* own = record.profiles[i]->cluster.get();
      bool is_stale =
          stale.contains((own == nullptr ? catalog.default_cluster : own->settings).get());
      for (const auto* each = record.profiles[i].get(); each != nullptr;
           each = each->parent.get()) {
        is_stale |= stale.contains(each);
      }
      if (is_stale) origin->second.state = v1::SOURCE_STATE_STALE;
    }
  }
}

std::shared_ptr<const Selection> Empty(Policy policy) {
  return std::make_shared<Selection>(Selection{
      .policy = std::make_shared<const Policy>(std::move(policy)), .catalog = *BuiltinCatalog()});
}

}  // namespace

Configuration::Configuration(Policy policy) : selection_(Empty(std::move(policy))) {}

Configuration Configuration::With(const Sources& sources,
                                  absl::Span<const Configuration> prepared) const {
  std::vector<const Selection*> done;
  for (const Configuration& each : prepared) done.push_back(each.selection_.get());
  auto next = std::make_shared<Selection>(ChooseVersions(*selection_, sources, done));
  for (const auto& [key, record] : next->records) {
    const v1::ConfigSource& status =
        next->statuses.emplace_back(StatusOf(key, record, next->owners));
    for (const std::string& name : status.profiles())
      next->catalog.origins[name] = {status.name(), status.state()};
  }
  PassOnStaleness(*next);
  return Configuration(std::shared_ptr<const Selection>(std::move(next)));
}

Configuration Configuration::Prepare(Sources team) const {
  // The team may extend the operator's files. Files sort before the other kinds of source.
  for (const auto& [key, record] : selection_->records) {
    if (key.first != v1::SOURCE_KIND_FILE) break;
    if (!record.latest->source->from_team) team.push_back(record.latest->source);
  }
  return Configuration(std::make_shared<const Selection>(ChooseVersions(*selection_, team)));
}

Review Configuration::ReviewOf(const Source& proposed) const {
  Sources sources = {std::make_shared<const Source>(proposed)};
  for (const auto& [key, record] : selection_->records) {
    if (key != proposed.key()) sources.push_back(record.latest->source);
  }
  const Selection next = ChooseVersions(*selection_, sources);
  const SourceRecord& record = next.records.at(proposed.key());
  const auto old = selection_->records.find(proposed.key());
  const bool adds_conflict = !absl::c_includes(
      old == selection_->records.end() ? std::set<std::string>() : old->second.conflicts.keys,
      record.conflicts.keys);

  Review review;
  for (const v1::Diagnostic& finding : OrderedFindings(record)) {
    const bool is_conflict = finding.code() == InfoOf(Code::kConflict).name;
    const bool refuses = record.current ? adds_conflict && is_conflict : IsError(finding);
    (refuses ? review.refusals : review.warnings).push_back(Describe(finding));
  }
  for (const auto& [key, was] : selection_->records) {
    if (key == proposed.key() || !was.current || next.records.at(key).current) continue;
    review.warnings.push_back(absl::StrCat(
        AsText(key.second),
        " would no longer load: ", Describe(OrderedFindings(next.records.at(key)).front())));
  }
  return review;
}

std::shared_ptr<const Catalog> Configuration::MakeCatalog(const Connect& connect) const {
  auto catalog = std::make_shared<Catalog>(selection_->catalog);
  for (const PluginSpec& spec : selection_->plugins) {
    if (connect) catalog->plugins.emplace(spec.name, connect(spec));
  }
  return catalog;
}

const std::string& Configuration::revision() const { return selection_->catalog.revision; }

const std::vector<v1::ConfigSource>& Configuration::statuses() const {
  return selection_->statuses;
}

NameOwners Configuration::FileOwners() const {
  NameOwners owners;
  for (const auto& [name_key, key] : selection_->owners) {
    if (key.first == v1::SOURCE_KIND_FILE) owners.emplace(name_key, key);
  }
  return owners;
}

Configuration Configuration::WithFileOwners(NameOwners owners) const {
  auto copy = std::make_shared<Selection>(*selection_);
  copy->owners = std::move(owners);
  return Configuration(std::shared_ptr<const Selection>(std::move(copy)));
}

Sources Configuration::served() const {
  Sources sources;
  for (const auto& [key, record] : selection_->records) {
    if (record.served != nullptr) sources.push_back(record.served->source);
  }
  return sources;
}

}  // namespace jobglot::config
