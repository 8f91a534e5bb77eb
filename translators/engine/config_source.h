// One configuration file, read by itself.
#ifndef JOBGLOT_TRANSLATORS_ENGINE_CONFIG_SOURCE_H_
#define JOBGLOT_TRANSLATORS_ENGINE_CONFIG_SOURCE_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "translators/core/profile.h"
#include "translators/core/registry.h"
#include "translators/document/node.h"

namespace jobglot {

struct ConfigFile {
  // Its path, which is what other files claim it by.
  std::string name;
  // As saved, in any encoding.
  std::string bytes;
};

// A profile as it is written. It is loaded only once the one that it extends is known.
struct ProfileEntry {
  std::string name;
  std::string extends;
  // Where it stands in its file: "profiles[2]".
  std::string path;
  document::Node node;
};

// A file holds either profiles or a description of a cluster.
struct ConfigSource {
  std::string name;
  std::vector<ProfileEntry> profiles;
  // The backend that read the description, and what it made of it.
  std::string cluster_manager;
  std::shared_ptr<const Settings> cluster_part;
};

absl::StatusOr<ConfigSource> ReadConfigSource(const ConfigFile& file, const Registry& backends,
                                              const Limits& limits, Report& report);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_ENGINE_CONFIG_SOURCE_H_
