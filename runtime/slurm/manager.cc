#include "runtime/slurm/manager.h"

#include "runtime/job/manager.h"
#include "runtime/slurm/commands.h"
#include "runtime/slurm/job_variables.h"

namespace jobglot::run::slurm {
namespace {

constexpr Command kSlurmCommands[] = {
    {"srun", Srun},       {"scontrol", Scontrol}, {"squeue", Squeue},
    {"scancel", Scancel}, {"sinfo", Sinfo},
};

}  // namespace

constinit const Manager kManager = {PlanJob, PrepareJob, "SLURM_TASK_PID", kSlurmCommands};

}  // namespace jobglot::run::slurm
