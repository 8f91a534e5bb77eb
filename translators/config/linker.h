// Loads the profiles of all sources together, resolving their `extends` and `cluster_files`, which
// may refer to other sources.
#ifndef JOBGLOT_TRANSLATORS_CONFIG_LINKER_H_
#define JOBGLOT_TRANSLATORS_CONFIG_LINKER_H_

#include <cstdint>
#include <memory>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/types/span.h"
#include "translators/config/loaded_profile.h"
#include "translators/config/name_conflicts.h"

namespace jobglot::config {

using LoadedProfiles = std::vector<std::shared_ptr<const LoadedProfile>>;

// Profiles and clusters that are loaded already, so that an update loads only what has changed.
struct LoadCache {
  // A profile's entry, parent and cluster. One entry may be loaded with two versions of its parent.
  using Inputs = std::tuple<const ProfileEntry*, const LoadedProfile*, const Cluster*>;

  absl::flat_hash_map<Inputs, std::shared_ptr<const LoadedProfile>> profiles;
  ProbedProfiles probed;
  Clusters clusters;
};

// The version of a source that is tried.
struct Candidate {
  const Version* version = nullptr;
  // If set, these profiles are used as they are, and the version is not loaded again.
  const LoadedProfiles* last_loaded = nullptr;
};

// Why a source failed to load. Earlier kinds are dealt with first, since they may cause later ones.
enum class Fault : uint8_t {
  // The source is bad whatever the others hold.
  kOwn,
  // It is bad because of what another source holds or lacks.
  kShared,
  // It extends a profile of a source that has failed.
  kInherited,
  kNone,
};

struct Linked {
  // One for each entry; null where it has failed.
  LoadedProfiles profiles;
  Findings findings;
  Fault fault = Fault::kNone;
};

// Gives one result for each candidate, which come in order of precedence. Reuses the results in
// `known`. All that is reused or newly loaded is put in `used`, the next update's cache.
std::vector<Linked> Link(absl::Span<const Candidate> candidates, const NameIndex& index,
                         const Policy& policy, const LoadCache& known, LoadCache& used);

// Joins these files into a cluster, unless one of the caches has it. It is recorded in `used`.
std::shared_ptr<const Cluster> ClusterOf(absl::Span<const ClusterFile* const> files,
                                         const LoadCache& known, LoadCache& used);

}  // namespace jobglot::config

#endif  // JOBGLOT_TRANSLATORS_CONFIG_LINKER_H_
