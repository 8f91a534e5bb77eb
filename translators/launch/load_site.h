// Reads a Site from a backend's section of a profile.
#ifndef JOBGLOT_TRANSLATORS_LAUNCH_LOAD_SITE_H_
#define JOBGLOT_TRANSLATORS_LAUNCH_LOAD_SITE_H_

#include <array>

#include "absl/strings/string_view.h"
#include "translators/document/cursor.h"
#include "translators/launch/site.h"

namespace jobglot::launch {

inline constexpr auto kSiteKeys =
    std::to_array<absl::string_view>({"container_runtime", "container_flags", "setup", "claims"});

// Takes those keys, and reports every problem through the cursor. `site` holds the defaults.
void LoadSite(const document::Cursor& section, Site& site);

}  // namespace jobglot::launch

#endif  // JOBGLOT_TRANSLATORS_LAUNCH_LOAD_SITE_H_
