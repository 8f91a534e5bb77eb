// Makes a Profile of its entry in a configuration file.
#ifndef JOBGLOT_TRANSLATORS_ENGINE_PROFILE_LOADER_H_
#define JOBGLOT_TRANSLATORS_ENGINE_PROFILE_LOADER_H_

#include <memory>

#include "translators/core/profile.h"
#include "translators/core/registry.h"
#include "translators/document/cursor.h"

namespace jobglot {

// Reports every problem through the cursor. `extends` and `cluster_files` are only let through.
std::shared_ptr<Profile> LoadProfile(const document::Cursor& entry, const Registry& backends,
                                     const LoadOptions& options);

// `child` over `parent`: mappings merge key by key, null removes, and anything else replaces.
// What comes from the parent has no line, since it stands in another place.
document::Node Inherit(const document::Node& parent, const document::Node& child);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_ENGINE_PROFILE_LOADER_H_
