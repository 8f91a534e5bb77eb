// Stands in for a cluster's modules and folders, as far as a profile maps them.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_ENVIRONMENT_SITE_SOFTWARE_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_ENVIRONMENT_SITE_SOFTWARE_H_

#include "jobglot/v1/job.pb.h"
#include "translators/core/profile.h"
#include "translators/core/report.h"

namespace jobglot::slurm {

// Gives the first container the image for its script's modules, and mounts the claims that hold the
// paths which the job names.
void MapSiteSoftware(v1::Job& job, const Profile& profile, Report& report);

// Mounts the folders of claims where Pyxis's --container-mounts puts them, for the job and for its
// steps. Removes the job's option if that carries all of it. Call it after MapSiteSoftware.
void CarryContainerMounts(v1::Job& job, const Profile& profile, Report& report);

}  // namespace jobglot::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_ENVIRONMENT_SITE_SOFTWARE_H_
