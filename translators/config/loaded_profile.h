// A profile with all that it inherits, checked and ready for calls.
#ifndef JOBGLOT_TRANSLATORS_CONFIG_LOADED_PROFILE_H_
#define JOBGLOT_TRANSLATORS_CONFIG_LOADED_PROFILE_H_

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>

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

  // What it was made from. While they stay, it need not be made again.
  std::shared_ptr<const LoadedProfile> parent;
  std::shared_ptr<const Cluster> cluster;

  // What a profile that extends it starts from.
  document::Node whole;
  std::set<std::string> variables;
  // The plugin that each section's key stands for.
  std::map<std::string, std::string> plugins;
};

// About the memory that a tree takes.
int64_t WeightOf(const document::Node& node);

// `parent` and `cluster` may be null.
std::shared_ptr<const LoadedProfile> LoadEntry(const ProfileEntry& entry, const Version& version,
                                               std::shared_ptr<const LoadedProfile> parent,
                                               std::shared_ptr<const Cluster> cluster,
                                               const Policy& policy);

}  // namespace jobglot::config

#endif  // JOBGLOT_TRANSLATORS_CONFIG_LOADED_PROFILE_H_
