// The part of a batch script that runs: all but its directives.
#ifndef JOBGLOT_TRANSLATORS_BATCH_BODY_BODY_H_
#define JOBGLOT_TRANSLATORS_BATCH_BODY_BODY_H_

#include "jobglot/v1/job.pb.h"
#include "translators/batch/body/launch_script.h"
#include "translators/batch/body/launcher.h"
#include "translators/core/backend.h"
#include "translators/core/limits.h"
#include "translators/core/report.h"
#include "translators/launch/container_settings.h"

namespace jobglot::batch {

// Writes all that directives cannot say: commands, images, variables, volumes, retries, several
// containers, and one start on each replica. A job that is only a script for this manager stays as
// it is. Empty for a job with more than kMostGroups groups, which the caller must refuse.
Body WriteBody(const v1::Job& job, const Launcher& launcher, const launch::ContainerSettings& site,
               Report& report);

// The inverse. The directives have been read, and the first container's script is the whole body.
// If WriteBody could have written that, it becomes the fields that it stands for. Returns whether
// it did. `site` is that of the source's profile.
bool LiftBody(ParsedJob& parsed, const Launcher& launcher, const launch::ContainerSettings& site,
              const Limits& limits, Report& report);

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_BODY_BODY_H_
