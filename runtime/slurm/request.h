// Works out what a step asks for, from its options and from what it inherits of the job.
#ifndef JOBGLOT_RUNTIME_SLURM_REQUEST_H_
#define JOBGLOT_RUNTIME_SLURM_REQUEST_H_

#include "runtime/base/environment.h"
#include "runtime/job/state.h"
#include "runtime/slurm/options.h"
#include "runtime/slurm/step.h"

namespace jobglot::run::slurm {

// Fills in the component's request, and drops the options that others override. With
// `divides_nodes`, the component takes no more of the job's nodes than its tasks need.
bool MakeRequest(const Environment& environment, const JobState& job, bool divides_nodes,
                 Component& component, Report& report);

}  // namespace jobglot::run::slurm

#endif  // JOBGLOT_RUNTIME_SLURM_REQUEST_H_
