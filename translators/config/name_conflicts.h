// Finds the profile names, backend names and endpoints that several sources define, and decides
// which source owns each name.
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

// Where something is defined: the index of a source, and of the entry in its profiles or backends.
struct Position {
  size_t source = 0;
  size_t entry = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the implied 0 for a pointer.
  auto operator<=>(const Position&) const = default;
};

// The owner's definition comes first. The keys point into the versions.
using DefinitionsByName = std::map<absl::string_view, std::vector<Position>>;

struct NameIndex {
  DefinitionsByName profiles;
  DefinitionsByName backends;
  DefinitionsByName endpoints;
  // The NameKeys that have no owner: several teams' files define each, and none owned it before.
  std::set<std::string> unowned;
};

// "profile NAME", "backend NAME" or "endpoint HOST:PORT".
std::string NameKey(absl::string_view what, absl::string_view name);

// The source that serves each profile and backend, by its NameKey.
using NameOwners = absl::flat_hash_map<std::string, SourceKey>;

// The versions come in order of precedence, and the first to define a name owns it. But a file
// keeps a name that it owned `before`.
NameIndex IndexNames(absl::Span<const Version* const> versions, const NameOwners& before);

NameOwners OwnersOf(absl::Span<const Version* const> versions, const NameIndex& index);

struct Conflicts {
  Findings findings;
  // What the findings are about, to tell a new conflict from a known one.
  std::set<std::string> keys;
};

// One for each version. A conflict is an error for a source that loses the name, else a warning.
std::vector<Conflicts> ConflictsOf(absl::Span<const Version* const> versions,
                                   const NameIndex& index);

}  // namespace jobglot::config

#endif  // JOBGLOT_TRANSLATORS_CONFIG_NAME_CONFLICTS_H_
