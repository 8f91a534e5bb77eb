// Points at what a batch script cannot take along to another manager.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_ENVIRONMENT_PORTABILITY_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_ENVIRONMENT_PORTABILITY_H_

#include <vector>

#include "jobglot/v1/job.pb.h"
#include "translators/backends/slurm/environment/script_lines.h"
#include "translators/core/profile.h"
#include "translators/core/report.h"

namespace jobglot::slurm {

// `lines` are those of the first container's script. With `several_nodes`, each runs all of them.
// `site` is the target's section of the profile, or null.
void ReportPortability(const v1::Job& job, const std::vector<ScriptLine>& lines, bool several_nodes,
                       const Settings* site, Report& report);

}  // namespace jobglot::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_ENVIRONMENT_PORTABILITY_H_
