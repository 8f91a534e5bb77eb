// A first profile for a cluster, from what kubectl prints of its nodes.
#ifndef JOBGLOT_TRANSLATORS_KUBE_SITE_DEFAULTS_DRAFT_H_
#define JOBGLOT_TRANSLATORS_KUBE_SITE_DEFAULTS_DRAFT_H_

#include "absl/strings/string_view.h"
#include "translators/core/backend.h"

namespace jobglot::site_defaults {

// See SiteSettings::draft.
bool DraftProfile(absl::string_view text, const Limits& limits, document::Node& profile,
                  Report& report);

}  // namespace jobglot::site_defaults

#endif  // JOBGLOT_TRANSLATORS_KUBE_SITE_DEFAULTS_DRAFT_H_
