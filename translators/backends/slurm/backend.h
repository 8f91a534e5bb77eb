// Slurm's batch scripts, as sbatch reads them.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_BACKEND_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_BACKEND_H_

#include "translators/core/backend.h"
#include "translators/document/node.h"

namespace jobglot::batch::slurm {

Backend NewBackend();

// See KeepOptionsAsWritten.
void KeepSbatchValuesAsWritten(document::Node& options);

}  // namespace jobglot::batch::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_BACKEND_H_
