// Slurm's commands, as a job sees them. Each takes its arguments and returns its exit status.
#ifndef JOBGLOT_RUNTIME_SLURM_COMMANDS_H_
#define JOBGLOT_RUNTIME_SLURM_COMMANDS_H_

#include "runtime/base/text.h"

namespace jobglot::run::slurm {

int Srun(const Words& arguments);
int Scontrol(const Words& arguments);
int Squeue(const Words& arguments);
int Scancel(const Words& arguments);
int Sinfo(const Words& arguments);

}  // namespace jobglot::run::slurm

#endif  // JOBGLOT_RUNTIME_SLURM_COMMANDS_H_
