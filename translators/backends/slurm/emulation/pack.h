// Lets a batch script run unchanged on another manager: under the runtime if it needs a launcher,
// and otherwise behind a few lines of shell.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_EMULATION_PACK_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_EMULATION_PACK_H_

#include "jobglot/v1/job.pb.h"
#include "translators/core/backend.h"
#include "translators/core/report.h"

namespace jobglot::batch::slurm {

// The job's own SLURM_ variables that contradict its fields, as are left behind when a generated
// manifest's resources are edited.
void ReportStaleVariables(const v1::Job& job, Report& report);

// See Emulation::pack. unpack.h has the inverse.
void PackBatchEnvironment(v1::Job& job, const BackendTraits& target, const Context& context,
                          Report& report);

}  // namespace jobglot::batch::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_EMULATION_PACK_H_
