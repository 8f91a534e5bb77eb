// Stands in for a cluster's modules and folders, as far as a profile maps them.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_ENVIRONMENT_SITE_SOFTWARE_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_ENVIRONMENT_SITE_SOFTWARE_H_

#include <vector>

#include "jobglot/v1/job.pb.h"
#include "translators/backends/slurm/environment/script_lines.h"
#include "translators/core/profile.h"
#include "translators/core/report.h"

namespace jobglot::slurm {

// Gives the first container the image for its script's modules, and mounts the claims that hold
// its paths. `lines` are that script's.
void MapSiteSoftware(v1::Job& job, const std::vector<ScriptLine>& lines, const Profile& profile,
                     Report& report);

}  // namespace jobglot::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_ENVIRONMENT_SITE_SOFTWARE_H_
