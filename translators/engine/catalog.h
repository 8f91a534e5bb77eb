// All that a call can name: backends and profiles.
#ifndef JOBGLOT_TRANSLATORS_ENGINE_CATALOG_H_
#define JOBGLOT_TRANSLATORS_ENGINE_CATALOG_H_

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "translators/core/profile.h"
#include "translators/core/registry.h"
#include "translators/engine/plugin.h"

namespace jobglot {

// The source that a profile is served from.
struct ProfileOrigin {
  std::string source;
  v1::SourceState state = v1::SOURCE_STATE_CURRENT;
};

struct Catalog {
  Registry backends;
  std::map<std::string, std::shared_ptr<const Plugin>> plugins;
  absl::flat_hash_map<std::string, std::shared_ptr<const Profile>> profiles;
  // By the profile's name.
  absl::flat_hash_map<std::string, ProfileOrigin> origins;
  // What the files that no profile claims describe. May be null.
  std::shared_ptr<const SettingsMap> default_cluster;
  // The newest version of one of those files is bad.
  bool default_cluster_is_stale = false;
  // A hash of the configuration that the catalog was made from.
  std::string revision;
};

// The same for the same texts, in whatever order.
std::string RevisionOf(std::vector<absl::string_view> texts);

// Of the built-in backends, and then of the plugins.
std::vector<absl::string_view> FormatNames(const Catalog& catalog);

// Each reports a name that is unknown, at `field` of the request.
void CheckFormat(const Catalog& catalog, const std::string& name, absl::string_view field,
                 Report& report);
// Null then, and also if the name is empty.
const Profile* FindProfile(const Catalog& catalog, const std::string& name, absl::string_view field,
                           Report& report);

// The built-in backends, and no profile.
std::shared_ptr<const Catalog> BuiltinCatalog();

// A request's target, which is "FORMAT" or "FORMAT:VARIANT".
struct TargetName {
  std::string format;
  absl::string_view variant;
};
// A colon counts only after the name of a built-in backend that has variants.
TargetName SplitTarget(const Catalog& catalog, absl::string_view target);
// Reports a variant that the target's format lacks.
void CheckVariant(const Catalog& catalog, const TargetName& target, absl::string_view field,
                  Report& report);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_ENGINE_CATALOG_H_
