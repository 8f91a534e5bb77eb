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
  // The same for profiles that act alike.
  std::string digest;
  // The same but for its cluster, which the probes do not see.
  std::string own_digest;

  // What it was made from. While they stay, it need not be made again.
  std::shared_ptr<const LoadedProfile> parent;
  std::shared_ptr<const Cluster> cluster;

  // What a profile that extends it starts from.
  document::Node whole;
  int64_t weight = 0;
  std::set<std::string> variables;
  // The plugin that each section's key stands for.
  std::map<std::string, std::string> plugins;
};

// The own digests of profiles that have passed their probes.
using SoundProfiles = absl::flat_hash_set<std::string>;

// `parent` and `cluster` may be null.
std::shared_ptr<const LoadedProfile> LoadEntry(const ProfileEntry& entry, const Version& version,
                                               std::shared_ptr<const LoadedProfile> parent,
                                               std::shared_ptr<const Cluster> cluster,
                                               const Policy& policy, const SoundProfiles& sound);

}  // namespace jobglot::config

#endif  // JOBGLOT_TRANSLATORS_CONFIG_LOADED_PROFILE_H_
