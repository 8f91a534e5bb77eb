// How the body of a batch script starts containers with srun.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_LAUNCHER_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_LAUNCHER_H_

#include "jobglot/v1/job.pb.h"
#include "translators/backends/slurm/syntax/forms.h"
#include "translators/batch/body/launcher.h"

namespace jobglot::batch::slurm {

const Launcher& SrunLauncher();

inline bool StartsOwnTasks(const v1::Job& job) { return job.written_for() == kManager; }

}  // namespace jobglot::batch::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_LAUNCHER_H_
