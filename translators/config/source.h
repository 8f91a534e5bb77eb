// A source is one unit of configuration, not yet parsed: a file, a ConfigMap or a cluster object.
// The operator's Policy says what a source may do.
#ifndef JOBGLOT_TRANSLATORS_CONFIG_SOURCE_H_
#define JOBGLOT_TRANSLATORS_CONFIG_SOURCE_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"
#include "jobglot/v1/config.pb.h"
#include "translators/document/node.h"

namespace jobglot::config {

// A ConfigMap is a source if it has this label, with the value "true".
inline constexpr absl::string_view kLabel = "jobglot.io/config";

struct File {
  // Its path, or its key in a ConfigMap. A profile's cluster_files refer to it by this.
  std::string name;
  // As saved, in any encoding.
  std::string bytes;

  bool operator==(const File&) const = default;
};

using SourceKey = std::pair<v1::SourceKind, std::string>;

// A source is accepted or refused as a whole.
struct Source {
  v1::SourceKind kind = v1::SOURCE_KIND_FILE;
  // As in v1::ConfigSource.
  std::string name;
  // A ConfigMap's namespace, which prefixes the names of its profiles and backends.
  std::string name_space;
  // A ConfigMap's creationTimestamp, which sorts as text. Empty if it is not stored yet.
  std::string created;
  // Whether it is held to the operator's Policy.
  bool from_team = false;
  std::vector<File> files;
  // Why its files could not be read. Empty if they could.
  std::string read_error;
  // Whether the path does not exist. The last good version is then not kept.
  bool missing = false;

  SourceKey key() const { return {kind, name}; }
  bool operator==(const Source&) const = default;
};

using Sources = std::vector<std::shared_ptr<const Source>>;

bool IsConfigMap(const document::Node& object);

// The object's kLabel, or null unless it says "true".
const document::Node* ConfigLabelOf(const document::Node& object);

// Whether a file in a folder, or a key of a ConfigMap, is one to read.
bool HasConfigExtension(absl::string_view name);

Source SourceOfFile(File file);

// `object` is a ConfigMap as the API server or a manifest has it. Without a namespace of its own it
// is in `name_space`.
Source SourceOfConfigMap(const document::Node& object, absl::string_view name_space = "default");

// `object` has its apiVersion and kind. Only what queues are built from is kept, so the source
// stays the same when, say, the object's status changes.
Source SourceOfClusterObject(const document::Node& object);

struct SourceLimits {
  int64_t bytes = int64_t{16} << 20;
  // As much as a ConfigMap can hold.
  int64_t team_bytes = int64_t{1} << 20;
  int profiles = 2000;
  int backends = 16;
  int config_maps_per_namespace = 32;

  int64_t BytesFor(const Source& source) const { return source.from_team ? team_bytes : bytes; }
};

struct Policy {
  // Patterns of what a team's source may read and dial. In them "{namespace}" is the ConfigMap's
  // own, and "*" any text without a dot or a colon. A "*" by itself allows all.
  std::vector<std::string> allowed_variables;
  std::vector<std::string> allowed_endpoints;
  SourceLimits limits;
  // A variable of this process; empty if it is unset. If this is null, no source may read any.
  std::function<std::string(const std::string& name)> environment;

  bool AllowsVariable(const Source& source, absl::string_view name) const;
  bool AllowsEndpoint(const Source& source, absl::string_view endpoint) const;
};

}  // namespace jobglot::config

#endif  // JOBGLOT_TRANSLATORS_CONFIG_SOURCE_H_
