// Who claims each name and endpoint, and who holds it.
#ifndef JOBGLOT_TRANSLATORS_CONFIG_NAME_CONFLICTS_H_
#define JOBGLOT_TRANSLATORS_CONFIG_NAME_CONFLICTS_H_

#include <compare>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/config/version.h"

namespace jobglot::config {

// An entry of one of several versions.
struct Position {
  size_t source = 0;
  size_t entry = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the implied 0 for a pointer.
  auto operator<=>(const Position&) const = default;
};

// The holder comes first. The keys point into the versions.
using Claimants = std::map<absl::string_view, std::vector<Position>>;

struct Claims {
  Claimants profiles;
  Claimants backends;
  Claimants endpoints;
  // The Subjects that have no holder: several teams' files claim each, and none had it before.
  std::set<std::string> unheld;
};

// What is claimed: "profile NAME", "backend NAME" or "endpoint HOST:PORT".
std::string Subject(absl::string_view what, absl::string_view name);

// The source that serves each profile and backend, by its Subject.
using Holders = absl::flat_hash_map<std::string, SourceKey>;

// The versions come in order of precedence, except that a file keeps what it holds.
Claims ClaimsOf(absl::Span<const Version* const> versions, const Holders& before);

Holders HoldersOf(absl::Span<const Version* const> versions, const Claims& claims);

struct Conflicts {
  Findings findings;
  // What each is about.
  std::set<std::string> subjects;
};

// For each version. Only a name that is lost to another is an error.
std::vector<Conflicts> ConflictsOf(absl::Span<const Version* const> versions, const Claims& claims);

}  // namespace jobglot::config

#endif  // JOBGLOT_TRANSLATORS_CONFIG_NAME_CONFLICTS_H_
