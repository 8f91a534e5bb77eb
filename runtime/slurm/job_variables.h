// The size of a job, and the variables that Slurm gives its batch script.
#ifndef JOBGLOT_RUNTIME_SLURM_JOB_VARIABLES_H_
#define JOBGLOT_RUNTIME_SLURM_JOB_VARIABLES_H_

#include <string>
#include <string_view>

#include "runtime/base/environment.h"
#include "runtime/base/text.h"
#include "runtime/job/manager.h"
#include "runtime/job/settings.h"
#include "runtime/job/state.h"

namespace jobglot::run::slurm {

// The release of Slurm whose behaviour the commands have. MPI launchers read it.
inline constexpr char kVersionLine[] = "slurm 24.11.5";
// Follows the name of something that the commands cannot do.
inline constexpr char kNeedsSlurm[] = " needs Slurm itself, and this job runs without it";

// See Manager.
bool PlanJob(const Settings& settings, Plan& plan, std::string& error);
void PrepareJob(const Settings& settings, JobState& job);

// A variable of one component of a heterogeneous job. The first also has them without a suffix.
std::string_view GroupVariable(const Environment& variables, std::string_view name, int group);

// Which component of this job has the ID, or -1. An array's element also answers to ARRAY_INDEX.
int GroupWithId(std::string_view id, const JobState& job);

// The value of SLURM_TRES_PER_TASK. Either part may be empty.
std::string TresPerTask(std::string_view cpus, std::string_view gpus);

}  // namespace jobglot::run::slurm

#endif  // JOBGLOT_RUNTIME_SLURM_JOB_VARIABLES_H_
