// Loads the profiles of several sources, which may extend each other and claim each other's files.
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

// What has been made before, so that an update costs only what it changes.
struct Memo {
  // An entry, its parent and its cluster. While a parent's newest version is bad, both are tried.
  using Inputs = std::tuple<const ProfileEntry*, const LoadedProfile*, const Cluster*>;

  absl::flat_hash_map<Inputs, std::shared_ptr<const LoadedProfile>> profiles;
  SoundProfiles sound;
  Clusters clusters;
};

// The version of a source that is tried.
struct Candidate {
  const Version* version = nullptr;
  // If set, its profiles as they were last served: they are taken as they are.
  const LoadedProfiles* frozen = nullptr;
};

// In the order in which failures are acted on, since one of an earlier kind may cause a later.
enum class Fault : uint8_t {
  // The source is bad whatever the others hold.
  kOwn,
  // It is bad together with what another holds, or lacks.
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
  // The candidates come in order of precedence. What is taken from `known`, or made, goes to
  // `used`.
  Linker(absl::Span<const Candidate> candidates, const Claims& claims, const Policy& policy,
         const Memo& known, Memo& used);

  // One for each candidate.
  std::vector<Linked> Link() &&;

 private:
  enum class State : uint8_t { kWaiting, kLoading, kDone };

  struct Progress {
    std::vector<State> states;
    absl::flat_hash_map<absl::string_view, size_t> by_name;
    // What its profiles and clusters may still take, in bytes.
    int64_t budget = 0;
    std::set<std::vector<const Settings*>> paid_clusters;
    std::set<size_t> parent_sources;
    bool has_listed_names = false;
  };

  const ProfileEntry& EntryAt(Position at) const;
  void Fail(Position at, Fault fault, v1::Diagnostic finding);
  bool Charge(Position at, int64_t bytes);
  void Resolve(Position at, int depth);
  void Keep(Position at, const std::shared_ptr<const LoadedProfile>& loaded);
  std::optional<Position> FindParent(Position child);
  std::shared_ptr<const LoadedProfile> LoadParent(Position child, int depth);
  std::shared_ptr<const Cluster> ClaimCluster(Position at);
  void AddClaimed(size_t source, const std::string& path, std::set<Position>& found) const;

  absl::Span<const Candidate> candidates_;
  const Claims& claims_;
  const Policy& policy_;
  const Memo& known_;
  Memo& used_;
  std::vector<Linked> linked_;
  std::vector<Progress> progress_;
  // The files on disk that describe a cluster, by their normal path.
  std::map<std::string, Position> cluster_files_;
};

// The cluster of these files, from either memo if it is there.
std::shared_ptr<const Cluster> ClusterOf(absl::Span<const ClusterFile* const> files,
                                         const Memo& known, Memo& used);

}  // namespace jobglot::config

#endif  // JOBGLOT_TRANSLATORS_CONFIG_LINKER_H_
