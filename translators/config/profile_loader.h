// Turns one entry of `profiles` into a Profile.
#ifndef JOBGLOT_TRANSLATORS_CONFIG_PROFILE_LOADER_H_
#define JOBGLOT_TRANSLATORS_CONFIG_PROFILE_LOADER_H_

#include <map>
#include <memory>
#include <string>

#include "translators/core/profile.h"
#include "translators/core/registry.h"
#include "translators/document/cursor.h"

namespace jobglot::config {

// Reports every problem through the cursor. `extends` and `cluster_files` are not acted on.
// `plugins` maps the key of each plugin's section to the plugin's full name.
std::shared_ptr<Profile> LoadProfile(const document::Cursor& entry, const Registry& backends,
                                     const std::map<std::string, std::string>& plugins,
                                     const LoadOptions& options);

// `child` over `parent`: mappings merge key by key, null removes, and anything else replaces.
// What comes from the parent has no line, since it stands in another place.
document::Node Inherit(const document::Node& parent, const document::Node& child);

}  // namespace jobglot::config

#endif  // JOBGLOT_TRANSLATORS_CONFIG_PROFILE_LOADER_H_
