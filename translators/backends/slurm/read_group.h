// The directives that describe one group: its size, resources and placement.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_READ_GROUP_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_READ_GROUP_H_

#include "jobglot/v1/job.pb.h"
#include "translators/batch/header/lifter.h"

namespace jobglot::batch::slurm {

// Fills `group`, the job's group number `index`, and gives it one container.
void LiftGroupDirectives(const Lifter& from, int index, v1::TaskGroup& group);

}  // namespace jobglot::batch::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_READ_GROUP_H_
