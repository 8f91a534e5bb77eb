// The directives for one group: its size, resources and placement.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_WRITE_GROUP_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_WRITE_GROUP_H_

#include "jobglot/v1/job.pb.h"
#include "translators/batch/header/directives.h"
#include "translators/core/profile.h"
#include "translators/core/report.h"

namespace jobglot::batch::slurm {

// `inherits_memory`: an earlier component has --mem, which holds here too unless it is restated.
// `profile` may be null.
void WriteGroupDirectives(const v1::Job& job, int index, bool inherits_memory,
                          const Profile* profile, Directives& out, Report& report);

}  // namespace jobglot::batch::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_WRITE_GROUP_H_
