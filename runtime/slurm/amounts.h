// The CPUs, memory and GPUs that a step asks for.
#ifndef JOBGLOT_RUNTIME_SLURM_AMOUNTS_H_
#define JOBGLOT_RUNTIME_SLURM_AMOUNTS_H_

#include "runtime/job/state.h"
#include "runtime/slurm/options.h"
#include "runtime/slurm/placement.h"

namespace jobglot::run::slurm {

// Refuses options that exclude each other, drops the inherited ones that a typed one replaces, and
// spreads --tres-per-task over the options that it stands for.
bool ResolveAmounts(Options& options, Report& report);

// Fills in the amounts of a request that already has its tasks and nodes. --ntasks-per-gpu may
// raise the tasks.
bool RequestAmounts(const Options& options, const JobState& job, Request& request, Report& report);

}  // namespace jobglot::run::slurm

#endif  // JOBGLOT_RUNTIME_SLURM_AMOUNTS_H_
