// The `partitions` of a profile's `slurm` section.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_PARTITIONS_STATED_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_PARTITIONS_STATED_H_

#include "translators/backends/slurm/partitions/cluster.h"
#include "translators/document/cursor.h"

namespace jobglot::slurm {

// Reports every problem through the cursor.
void LoadStatedPartitions(const document::Cursor& section, Cluster& cluster);

}  // namespace jobglot::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_PARTITIONS_STATED_H_
