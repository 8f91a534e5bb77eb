// Surveys a script for Slurm: emulation/survey/ does what holds for any batch script, and this adds
// Slurm's own commands, variables and options.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_EMULATION_SCRIPT_SURVEY_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_EMULATION_SCRIPT_SURVEY_H_

#include "jobglot/v1/job.pb.h"
#include "translators/core/backend.h"
#include "translators/core/profile.h"
#include "translators/core/report.h"
#include "translators/emulation/survey/survey.h"

namespace jobglot::batch::slurm {

emulation::ScriptUses SurveyScript(const v1::Job& job, const emulation::SurveyTarget& target,
                                   const Context& context, Report& report);

// Applies the profile's maps of modules and paths to a job that is written for Slurm.
void MapBatchSoftware(v1::Job& job, const Profile& profile, Report& report);

// Mounts the folders of claims where Pyxis's --container-mounts puts them, for the job and for its
// steps. Removes the job's option if that carries all of it. Call it after MapBatchSoftware.
void CarryContainerMounts(v1::Job& job, const Profile& profile, Report& report);

}  // namespace jobglot::batch::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_EMULATION_SCRIPT_SURVEY_H_
