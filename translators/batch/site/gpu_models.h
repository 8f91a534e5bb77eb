// A site's names for GPU models.
#ifndef JOBGLOT_TRANSLATORS_BATCH_SITE_GPU_MODELS_H_
#define JOBGLOT_TRANSLATORS_BATCH_SITE_GPU_MODELS_H_

#include "jobglot/v1/job.pb.h"
#include "translators/core/profile.h"
#include "translators/core/report.h"

namespace jobglot::batch {

// For a group that has just been read: names the model that its GPUs' type or its features stand
// for.
void RecognizeGpuModel(v1::TaskGroup& group, int index, const Profile& profile, Report& report);

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_SITE_GPU_MODELS_H_
