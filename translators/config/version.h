// One version of a source, parsed and checked without regard to other sources.
#ifndef JOBGLOT_TRANSLATORS_CONFIG_VERSION_H_
#define JOBGLOT_TRANSLATORS_CONFIG_VERSION_H_

#include <memory>
#include <string>
#include <vector>

#include "translators/config/findings.h"
#include "translators/config/plugin_spec.h"
#include "translators/config/source.h"
#include "translators/core/profile.h"
#include "translators/document/node.h"

namespace jobglot::config {

// A profile as it is written. It is loaded only once the one that it extends is known.
struct ProfileEntry {
  // With its namespace, as requests name it.
  std::string name;
  std::string extends;
  std::string file;
  // Where it stands in its file: "profiles[2]".
  std::string path;
  document::Node node;
  int64_t memory_size = 0;

  Place PlaceOf(absl::string_view key) const;
};

struct BackendEntry {
  PluginSpec spec;
  // Its name as written, which is also its section's key in the source's profiles.
  std::string key;
  std::string file;
  Place name_place;
  Place endpoint_place;
};

// A file that describes a cluster.
struct ClusterFile {
  std::string file;
  // The backend that recognised the file, and its parse result.
  std::string manager;
  std::shared_ptr<const Settings> content;
  std::string digest;
  size_t bytes = 0;
};

struct Version {
  std::shared_ptr<const Source> source;
  std::string revision;
  std::vector<ProfileEntry> profiles;
  std::vector<BackendEntry> backends;
  std::vector<ClusterFile> cluster_files;
  // With an error among them, nothing of the version may be served.
  Findings findings;
  // Set if the source was not parsed. Only `source` and `revision` are then filled in.
  bool unread = false;
};

// An estimate, in bytes.
int64_t MemorySizeOf(const document::Node& node);

// For a source that is refused without being parsed, as when its namespace has too many.
std::shared_ptr<Version> UnreadVersion(std::shared_ptr<const Source> source);

std::shared_ptr<const Version> ReadVersion(std::shared_ptr<const Source> source,
                                           const Policy& policy);

// A profile's or backend's name as requests give it: NAMESPACE/NAME if it is in a ConfigMap.
std::string QualifiedName(const Source& source, absl::string_view name);

}  // namespace jobglot::config

#endif  // JOBGLOT_TRANSLATORS_CONFIG_VERSION_H_
