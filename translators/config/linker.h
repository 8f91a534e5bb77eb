// Loads the profiles of all sources together, resolving their `extends` and `cluster_files`, which
// may refer to other sources.
#ifndef JOBGLOT_TRANSLATORS_CONFIG_LINKER_H_
#define JOBGLOT_TRANSLATORS_CONFIG_LINKER_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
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

class Linker {
 public:
  // The candidates come in order of precedence. Results are reused from `known`. All that is
  // reused or newly loaded is put in `used`, which becomes the next update's cache.
  Linker(absl::Span<const Candidate> candidates, const NameIndex& index, const Policy& policy,
         const LoadCache& known, LoadCache& used);

  // One for each candidate.
  std::vector<Linked> Link() &&;

 private:
  enum class State : uint8_t { kWaiting, kLoading, kDone };

  struct Progress {
    std::vector<State> states;
    absl::flat_hash_map<absl::string_view, size_t> by_name;
    // What its profiles and clusters may still take, in bytes.
    int64_t budget = 0;
    std::set<std::vector<const Settings*>> charged_clusters;
    std::set<size_t> parent_sources;
    bool has_suggested_names = false;
  };

  const ProfileEntry& EntryAt(Position at) const;
  void Fail(Position at, Fault fault, v1::Diagnostic finding);
  bool Charge(Position at, int64_t bytes);
  void Resolve(Position at, int depth);
  void Keep(Position at, const std::shared_ptr<const LoadedProfile>& loaded);
  std::optional<Position> FindParent(Position child);
  std::shared_ptr<const LoadedProfile> LoadParent(Position child, int depth);
  std::shared_ptr<const Cluster> LoadCluster(Position at);
  void FindClusterFiles(size_t source, const std::string& path, std::set<Position>& found) const;

  absl::Span<const Candidate> candidates_;
  const NameIndex& index_;
  const Policy& policy_;
  const LoadCache& earlier_;
  LoadCache& used_;
  std::vector<Linked> linked_;
  std::vector<Progress> progress_;
  // The files on disk that describe a cluster, by their normal path.
  std::map<std::string, Position> cluster_files_;
};

// Joins these files into a cluster, unless one of the caches has it. It is recorded in `used`.
std::shared_ptr<const Cluster> ClusterOf(absl::Span<const ClusterFile* const> files,
                                         const LoadCache& known, LoadCache& used);

}  // namespace jobglot::config

#endif  // JOBGLOT_TRANSLATORS_CONFIG_LINKER_H_
