// Reads what `scontrol show partition` and `scontrol show node` print.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_PARTITIONS_SCONTROL_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_PARTITIONS_SCONTROL_H_

#include <memory>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/batch/site/cluster.h"
#include "translators/core/backend.h"
#include "translators/core/limits.h"
#include "translators/core/profile.h"
#include "translators/core/report.h"

namespace jobglot::batch::slurm {

bool IsScontrolOutput(absl::string_view text);

// One file's records, for JoinScontrolOutput.
std::shared_ptr<const Settings> ReadScontrolOutput(absl::string_view text, const Limits& limits,
                                                   Report& report);

std::shared_ptr<const Cluster> JoinScontrolOutput(absl::Span<const ClusterPart> parts);

}  // namespace jobglot::batch::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_PARTITIONS_SCONTROL_H_
