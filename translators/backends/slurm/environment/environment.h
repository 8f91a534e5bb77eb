// Lets a batch script run unchanged on another manager.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_ENVIRONMENT_ENVIRONMENT_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_ENVIRONMENT_ENVIRONMENT_H_

#include "jobglot/v1/job.pb.h"
#include "translators/backends/slurm/environment/survey.h"
#include "translators/core/profile.h"
#include "translators/core/report.h"

namespace jobglot::slurm {

// Applies the profile's maps of modules and paths to a batch script.
void MapBatchSoftware(v1::Job& job, const Profile& profile, Report& report);

// The job's own SLURM_ variables that contradict its fields, as are left behind when a generated
// manifest's resources are edited.
void ReportStaleVariables(const v1::Job& job, Report& report);

// See Backend::PackEnvironment and Backend::UnpackEnvironment.
void PackBatchEnvironment(v1::Job& job, const SurveyTarget& target, Report& report);
bool UnpackBatchEnvironment(v1::Job& job);

}  // namespace jobglot::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_ENVIRONMENT_ENVIRONMENT_H_
