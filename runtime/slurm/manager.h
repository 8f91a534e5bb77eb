// Slurm, as the runtime's core sees it. See docs/behaviour/srun.md.
#ifndef JOBGLOT_RUNTIME_SLURM_MANAGER_H_
#define JOBGLOT_RUNTIME_SLURM_MANAGER_H_

#include "runtime/job/manager.h"

namespace jobglot::run::slurm {

extern const Manager kManager;

}  // namespace jobglot::run::slurm

#endif  // JOBGLOT_RUNTIME_SLURM_MANAGER_H_
