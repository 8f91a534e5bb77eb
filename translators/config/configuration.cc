#include "translators/config/configuration.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "translators/config/choose_versions.h"

namespace jobglot::config {
namespace {

v1::SourceState StateOf(const Standing& standing) {
  if (standing.served == nullptr) return v1::SOURCE_STATE_REJECTED;
  if (!standing.current) return v1::SOURCE_STATE_STALE;
  return standing.conflicts.findings.empty() ? v1::SOURCE_STATE_CURRENT : v1::SOURCE_STATE_CONFLICT;
}

// What decides its state comes first.
Findings OrderedFindings(const Standing& standing) {
  Findings all = standing.findings;
  const auto lesser = std::stable_partition(all.begin(), all.end(), IsError);
  const auto conflicts =
      all.insert(lesser, standing.conflicts.findings.begin(), standing.conflicts.findings.end());
  std::stable_partition(conflicts, all.end(), IsError);
  return Capped(std::move(all));
}

v1::ConfigSource StatusOf(const SourceKey& key, const Standing& standing, const Holders& holders) {
  v1::ConfigSource status;
  status.set_kind(key.first);
  status.set_name(AsText(key.second));
  status.set_state(StateOf(standing));
  status.set_latest_revision(standing.latest->revision);
  for (v1::Diagnostic& finding : OrderedFindings(standing))
    *status.add_diagnostics() = std::move(finding);
  if (status.state() != v1::SOURCE_STATE_CURRENT) {
    const v1::Diagnostic& cause = status.diagnostics(0);
    status.set_reason(cause.file() == status.name() ? Summary(cause) : Describe(cause));
  }
  if (standing.served == nullptr) return status;
  status.set_revision(standing.served->revision);
  const auto holds = [&](absl::string_view what, absl::string_view name) {
    const auto holder = holders.find(Subject(what, name));
    return holder != holders.end() && holder->second == key;
  };
  for (const ProfileEntry& entry : standing.served->profiles) {
    if (holds("profile", entry.name)) status.add_profiles(entry.name);
  }
  for (const BackendEntry& entry : standing.served->backends) {
    if (holds("backend", entry.spec.name)) status.add_backends(entry.spec.name);
  }
  return status;
}

std::shared_ptr<const Settled> Empty(Policy policy) {
  return std::make_shared<Settled>(Settled{
      .policy = std::make_shared<const Policy>(std::move(policy)), .catalog = *BuiltinCatalog()});
}

}  // namespace

Configuration::Configuration(Policy policy) : settled_(Empty(std::move(policy))) {}

Configuration Configuration::With(const Sources& sources,
                                  absl::Span<const Configuration> prepared) const {
  std::vector<const Settled*> done;
  for (const Configuration& each : prepared) done.push_back(each.settled_.get());
  auto next = std::make_shared<Settled>(Settle(*settled_, sources, done));
  for (const auto& [key, standing] : next->standings) {
    next->statuses.push_back(StatusOf(key, standing, next->holders));
  }
  return Configuration(std::shared_ptr<const Settled>(std::move(next)));
}

Configuration Configuration::Prepare(Sources team) const {
  // Files sort first.
  for (const auto& [key, standing] : settled_->standings) {
    if (key.first != v1::SOURCE_KIND_FILE) break;
    if (!standing.latest->source->from_team) team.push_back(standing.latest->source);
  }
  return Configuration(std::make_shared<const Settled>(Settle(*settled_, team)));
}

Review Configuration::ReviewOf(const Source& proposed) const {
  Sources sources = {std::make_shared<const Source>(proposed)};
  for (const auto& [key, standing] : settled_->standings) {
    if (key != proposed.key()) sources.push_back(standing.latest->source);
  }
  const Settled next = Settle(*settled_, sources);
  const Standing& standing = next.standings.at(proposed.key());
  const auto old = settled_->standings.find(proposed.key());
  const bool adds_conflict = !absl::c_includes(
      old == settled_->standings.end() ? std::set<std::string>() : old->second.conflicts.subjects,
      standing.conflicts.subjects);

  Review review;
  for (const v1::Diagnostic& finding : OrderedFindings(standing)) {
    const bool is_conflict = finding.code() == InfoOf(Code::kConflict).name;
    const bool refuses = standing.current ? adds_conflict && is_conflict : IsError(finding);
    (refuses ? review.refusals : review.warnings).push_back(Describe(finding));
  }
  for (const auto& [key, was] : settled_->standings) {
    if (key == proposed.key() || !was.current || next.standings.at(key).current) continue;
    review.warnings.push_back(absl::StrCat(
        AsText(key.second),
        " would no longer load: ", Describe(OrderedFindings(next.standings.at(key)).front())));
  }
  return review;
}

std::shared_ptr<const Catalog> Configuration::MakeCatalog(const Connect& connect) const {
  auto catalog = std::make_shared<Catalog>(settled_->catalog);
  for (const PluginSpec& spec : settled_->plugins) {
    if (connect) catalog->plugins.emplace(spec.name, connect(spec));
  }
  return catalog;
}

const std::string& Configuration::revision() const { return settled_->catalog.revision; }

const std::vector<v1::ConfigSource>& Configuration::statuses() const { return settled_->statuses; }

Holders Configuration::FileHolders() const {
  Holders holders;
  for (const auto& [subject, key] : settled_->holders) {
    if (key.first == v1::SOURCE_KIND_FILE) holders.emplace(subject, key);
  }
  return holders;
}

Configuration Configuration::WithFileHolders(Holders holders) const {
  auto copy = std::make_shared<Settled>(*settled_);
  copy->holders = std::move(holders);
  return Configuration(std::shared_ptr<const Settled>(std::move(copy)));
}

Sources Configuration::served() const {
  Sources sources;
  for (const auto& [key, standing] : settled_->standings) {
    if (standing.served != nullptr) sources.push_back(standing.served->source);
  }
  return sources;
}

}  // namespace jobglot::config
