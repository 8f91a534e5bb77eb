// Gives a site's generic resources the names that they have elsewhere, such as amd.com/gpu.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SITE_GRES_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SITE_GRES_H_

#include <string>

#include "jobglot/v1/job.pb.h"
#include "translators/core/profile.h"
#include "translators/core/report.h"

namespace jobglot::batch::slurm {

// For a group that has just been read. `gpu_type` is the one that its directives name.
void RecognizeGres(v1::Job& job, int group, const std::string& gpu_type, const Profile& profile,
                   Report& report);

}  // namespace jobglot::batch::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SITE_GRES_H_
