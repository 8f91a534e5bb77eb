#include "translators/config/name_conflicts.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"

namespace jobglot::config {
namespace {

using Versions = absl::Span<const Version* const>;

void PutHoldersFirst(Versions versions, absl::string_view what, const Holders& before,
                     Claimants& all, std::set<std::string>& unheld) {
  for (auto& [name, claimants] : all) {
    const Source& first = *versions[claimants.front().source]->source;
    if (claimants.size() == 1 || first.kind != v1::SOURCE_KIND_FILE) continue;
    const auto holder = before.find(Subject(what, name));
    const auto held = absl::c_find_if(claimants, [&](Position each) {
      const Source& source = *versions[each.source]->source;
      // The operator's files always come before a team's.
      return holder != before.end() && source.key() == holder->second &&
             source.from_team == first.from_team;
    });
    if (held != claimants.end()) {
      std::rotate(claimants.begin(), held, held + 1);
    } else if (first.from_team) {
      // A guess would give one team's jobs another's account.
      unheld.insert(Subject(what, name));
    }
  }
}

absl::string_view OutcomeOf(bool exclusive, bool has_holder, bool lost) {
  if (!exclusive) return "; both are served";
  if (!has_holder) return "; neither is served, since it is not known whose the name is";
  return lost ? ", which keeps the name" : "; this one keeps the name";
}

// A CONFLICT at a claim, without its words.
using Locate = absl::FunctionRef<v1::Diagnostic(const Version& version, size_t entry)>;

void FlagShared(Versions versions, absl::string_view what, const Claimants& all,
                const std::set<std::string>& unheld, Locate locate,
                std::vector<Conflicts>& conflicts) {
  const bool exclusive = what != "endpoint";
  for (const auto& [name, claimants] : all) {
    const size_t holder = claimants.front().source;
    // One source may put several backends on one server.
    const auto rival =
        absl::c_find_if(claimants, [&](Position each) { return each.source != holder; });
    if (rival == claimants.end()) continue;
    const bool has_holder = !unheld.contains(Subject(what, name));
    for (const Position claim : claimants) {
      const bool lost = exclusive && (claim.source != holder || !has_holder);
      const Source& other = *versions[claim.source == holder ? rival->source : holder]->source;
      v1::Diagnostic finding = locate(*versions[claim.source], claim.entry);
      finding.set_message(absl::StrCat("the ", what, " ", Quoted(name), " is also in ",
                                       AsText(other.name), OutcomeOf(exclusive, has_holder, lost)));
      finding.set_hint(exclusive ? "rename one" : "give each its own server or port");
      if (!lost) finding.set_severity(v1::SEVERITY_WARNING);
      conflicts[claim.source].findings.push_back(std::move(finding));
      conflicts[claim.source].subjects.insert(Subject(what, name));
    }
  }
}

}  // namespace

std::string Subject(absl::string_view what, absl::string_view name) {
  return absl::StrCat(what, " ", name);
}

Claims ClaimsOf(Versions versions, const Holders& before) {
  Claims claims;
  for (size_t source = 0; source < versions.size(); ++source) {
    const Version& version = *versions[source];
    for (size_t i = 0; i < version.profiles.size(); ++i) {
      claims.profiles[version.profiles[i].name].push_back({source, i});
    }
    for (size_t i = 0; i < version.backends.size(); ++i) {
      claims.backends[version.backends[i].spec.name].push_back({source, i});
      claims.endpoints[version.backends[i].spec.endpoint].push_back({source, i});
    }
  }
  PutHoldersFirst(versions, "profile", before, claims.profiles, claims.unheld);
  PutHoldersFirst(versions, "backend", before, claims.backends, claims.unheld);
  return claims;
}

Holders HoldersOf(Versions versions, const Claims& claims) {
  Holders holders;
  const auto add = [&](absl::string_view what, const Claimants& all) {
    for (const auto& [name, claimants] : all) {
      if (claims.unheld.contains(Subject(what, name))) continue;
      holders[Subject(what, name)] = versions[claimants.front().source]->source->key();
    }
  };
  add("profile", claims.profiles);
  add("backend", claims.backends);
  return holders;
}

std::vector<Conflicts> ConflictsOf(Versions versions, const Claims& claims) {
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
  FlagShared(versions, "profile", claims.profiles, claims.unheld, at_profile, conflicts);
  FlagShared(versions, "backend", claims.backends, claims.unheld,
             at_backend(&BackendEntry::name_place), conflicts);
  FlagShared(versions, "endpoint", claims.endpoints, claims.unheld,
             at_backend(&BackendEntry::endpoint_place), conflicts);
  return conflicts;
}

}  // namespace jobglot::config
