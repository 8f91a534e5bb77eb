// Finds the batch script again in a job that PackBatchEnvironment has prepared for another manager.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_EMULATION_UNPACK_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_EMULATION_UNPACK_H_

#include "jobglot/v1/job.pb.h"
#include "translators/core/report.h"

namespace jobglot::batch::slurm {

// See Emulation::unpack.
bool UnpackBatchEnvironment(v1::Job& job, Report& report);

}  // namespace jobglot::batch::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_EMULATION_UNPACK_H_
