// All that a call can name: backends and profiles.
#ifndef JOBGLOT_TRANSLATORS_ENGINE_CATALOG_H_
#define JOBGLOT_TRANSLATORS_ENGINE_CATALOG_H_

#include <memory>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "translators/core/profile.h"
#include "translators/core/registry.h"

namespace jobglot {

struct Catalog {
  Registry backends;
  absl::flat_hash_map<std::string, std::shared_ptr<const Profile>> profiles;
  // A hash of the configuration that the catalog was made from.
  std::string revision;
};

// The built-in backends, and no profile.
std::shared_ptr<const Catalog> BuiltinCatalog();

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_ENGINE_CATALOG_H_
