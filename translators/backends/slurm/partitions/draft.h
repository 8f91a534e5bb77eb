// A first profile for a cluster, from what scontrol prints of it.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_PARTITIONS_DRAFT_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_PARTITIONS_DRAFT_H_

#include "absl/strings/string_view.h"
#include "translators/core/backend.h"

namespace jobglot::batch::slurm {

// See SiteSettings::draft.
bool DraftProfile(absl::string_view text, const Limits& limits, document::Node& profile,
                  Report& report);

}  // namespace jobglot::batch::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_PARTITIONS_DRAFT_H_
