// Reads the resource groups of a ClusterQueue or a Cohort.
#ifndef JOBGLOT_TRANSLATORS_KUBE_KUEUE_READ_QUOTA_H_
#define JOBGLOT_TRANSLATORS_KUBE_KUEUE_READ_QUOTA_H_

#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/document/cursor.h"
#include "translators/kube/kueue/objects.h"

namespace jobglot::kueue {

std::vector<ResourceGroup> ReadResourceGroups(const document::Cursor& spec);

// The items of the list at `key`. One that is no mapping is reported and left out.
std::vector<document::Cursor> MapsAt(const document::Cursor& parent, absl::string_view key);

// Kueue gains fields with each release, so an unknown key is reported only if it is close to one of
// those that are read.
void ReportMisspelt(const document::Cursor& map, absl::Span<const absl::string_view> read);

}  // namespace jobglot::kueue

#endif  // JOBGLOT_TRANSLATORS_KUBE_KUEUE_READ_QUOTA_H_
