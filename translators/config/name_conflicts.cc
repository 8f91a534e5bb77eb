#include "translators/config/name_conflicts.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"

namespace jobglot::config {
namespace {

using Versions = absl::Span<const Version* const>;

void PutOwnersFirst(Versions versions, absl::string_view what, const NameOwners& before,
                    DefinitionsByName& all, std::set<std::string>& unowned) {
  for (auto& [name, definitions] : all) {
    const Source& first = *versions[definitions.front().source]->source;
    if (definitions.size() == 1 || first.kind != v1::SOURCE_KIND_FILE) continue;
    const auto owner = before.find(NameKey(what, name));
    const auto owned = absl::c_find_if(definitions, [&](Position each) {
      const Source& source = *versions[each.source]->source;
      // The operator's files always come before a team's.
      return owner != before.end() && source.key() == owner->second &&
             source.from_team == first.from_team;
    });
    if (owned != definitions.end()) {
      std::rotate(definitions.begin(), owned, owned + 1);
    } else if (first.from_team) {
      // Nobody gets the name, since a guess could give one team's jobs another team's account.
      unowned.insert(NameKey(what, name));
    }
  }
}

absl::string_view OutcomeOf(bool exclusive, bool has_owner, bool lost) {
  if (!exclusive) return "; both are served";
  if (!has_owner) return "; neither is served, since it is not known whose the name is";
  return lost ? ", which keeps the name" : "; this one keeps the name";
}

// Makes a CONFLICT finding at the place of a definition, with no message yet.
using Locate = absl::FunctionRef<v1::Diagnostic(const Version& version, size_t entry)>;

void ReportDuplicates(Versions versions, absl::string_view what, const DefinitionsByName& all,
                      const std::set<std::string>& unowned, Locate locate,
                      std::vector<Conflicts>& conflicts) {
  const bool exclusive = what != "endpoint";
  for (const auto& [name, definitions] : all) {
    const size_t owner = definitions.front().source;
    // One source may put several backends on one server.
    const auto duplicate =
        absl::c_find_if(definitions, [&](Position each) { return each.source != owner; });
    if (duplicate == definitions.end()) continue;
    const bool has_owner = !unowned.contains(NameKey(what, name));
    for (const Position definition : definitions) {
      const bool lost = exclusive && (definition.source != owner || !has_owner);
      const Source& other =
          *versions[definition.source == owner ? duplicate->source : owner]->source;
      v1::Diagnostic finding = locate(*versions[definition.source], definition.entry);
      finding.set_message(absl::StrCat("the ", what, " ", Quoted(name), " is also in ",
                                       AsText(other.name), OutcomeOf(exclusive, has_owner, lost)));
      finding.set_hint(exclusive ? "rename one" : "give each its own server or port");
      if (!lost) finding.set_severity(v1::SEVERITY_WARNING);
      conflicts[definition.source].findings.push_back(std::move(finding));
      conflicts[definition.source].keys.insert(NameKey(what, name));
    }
  }
}

}  // namespace

std::string NameKey(absl::string_view what, absl::string_view name) {
  return absl::StrCat(what, " ", name);
}

NameIndex IndexNames(Versions versions, const NameOwners& before) {
  NameIndex index;
  for (size_t source = 0; source < versions.size(); ++source) {
    const Version& version = *versions[source];
    for (size_t i = 0; i < version.profiles.size(); ++i) {
      index.profiles[version.profiles[i].name].push_back({source, i});
    }
    for (size_t i = 0; i < version.backends.size(); ++i) {
      index.backends[version.backends[i].spec.name].push_back({source, i});
      index.endpoints[version.backends[i].spec.endpoint].push_back({source, i});
    }
  }
  PutOwnersFirst(versions, "profile", before, index.profiles, index.unowned);
  PutOwnersFirst(versions, "backend", before, index.backends, index.unowned);
  return index;
}

NameOwners OwnersOf(Versions versions, const NameIndex& index) {
  NameOwners owners;
  const auto add = [&](absl::string_view what, const DefinitionsByName& all) {
    for (const auto& [name, definitions] : all) {
      if (index.unowned.contains(NameKey(what, name))) continue;
      owners[NameKey(what, name)] = versions[definitions.front().source]->source->key();
    }
  };
  add("profile", index.profiles);
  add("backend", index.backends);
  return owners;
}

std::vector<Conflicts> ConflictsOf(Versions versions, const NameIndex& index) {
  const auto at_profile = [](const Version& version, size_t i) {
    const ProfileEntry& entry = version.profiles[i];
    return Finding(Code::kConflict, entry.file, entry.PlaceOf("name"), "", "");
  };
  const auto at_backend = [](Place BackendEntry::*place) {
    return [place](const Version& version, size_t i) {
      return Finding(Code::kConflict, version.backends[i].file, version.backends[i].*place, "", "");
    };
  };
  std::vector<Conflicts> conflicts(versions.size());
  ReportDuplicates(versions, "profile", index.profiles, index.unowned, at_profile, conflicts);
  ReportDuplicates(versions, "backend", index.backends, index.unowned,
                   at_backend(&BackendEntry::name_place), conflicts);
  ReportDuplicates(versions, "endpoint", index.endpoints, index.unowned,
                   at_backend(&BackendEntry::endpoint_place), conflicts);
  return conflicts;
}

}  // namespace jobglot::config
