// What one component's directives ask of a partition.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_PARTITIONS_REQUEST_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_PARTITIONS_REQUEST_H_

#include "absl/types/span.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/site/request.h"

namespace jobglot::batch::slurm {

// The last of `components` is the one in question; it inherits from those before it.
Request RequestOf(absl::Span<const Directives> components);

}  // namespace jobglot::batch::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_PARTITIONS_REQUEST_H_
