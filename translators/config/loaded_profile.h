// A profile with all that it inherits, checked and ready for calls.
#ifndef JOBGLOT_TRANSLATORS_CONFIG_LOADED_PROFILE_H_
#define JOBGLOT_TRANSLATORS_CONFIG_LOADED_PROFILE_H_

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "translators/config/clusters.h"
#include "translators/config/findings.h"
#include "translators/config/version.h"

namespace jobglot::config {

struct LoadedProfile {
  // Null if the findings hold an error.
  std::shared_ptr<const Profile> profile;
  Findings findings;
  // A hash of its settings, the variables that it read, and its cluster.
  std::string digest;
  // The same hash without the cluster, which Probe does not look at.
  std::string own_digest;

  // Its inputs. While they are unchanged, it need not be loaded again.
  std::shared_ptr<const LoadedProfile> parent;
  std::shared_ptr<const Cluster> cluster;

  // What a child profile inherits: this one's entry merged over its parent's, and the rest below.
  document::Node merged;
  int64_t memory_size = 0;
  std::set<std::string> variables;
  // The plugin that each section's key stands for.
  std::map<std::string, std::string> plugins;
};

// The own_digest of each profile that has passed Probe.
using ProbedProfiles = absl::flat_hash_set<std::string>;

// `parent` and `cluster` may be null.
std::shared_ptr<const LoadedProfile> LoadEntry(const ProfileEntry& entry, const Version& version,
                                               std::shared_ptr<const LoadedProfile> parent,
                                               std::shared_ptr<const Cluster> cluster,
                                               const Policy& policy, const ProbedProfiles& probed);

}  // namespace jobglot::config

#endif  // JOBGLOT_TRANSLATORS_CONFIG_LOADED_PROFILE_H_
