// Reads what `scontrol show job`, `squeue --json` and `sacct` print.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_STATUS_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_STATUS_H_

#include "translators/core/backend.h"

namespace jobglot::batch::slurm {

Statuses NewStatuses();

}  // namespace jobglot::batch::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_STATUS_H_
