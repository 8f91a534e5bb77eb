// A body that starts containers: the launch layer's shell, and the srun calls around it.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_BODY_LAUNCH_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_BODY_LAUNCH_H_

#include <string>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/backends/slurm/syntax/forms.h"
#include "translators/core/report.h"
#include "translators/core/shape.h"
#include "translators/launch/container_settings.h"

namespace jobglot::slurm {

inline bool StartsOwnTasks(const v1::Job& job) { return job.written_for() == kManager; }

inline bool HasSeveralNodes(const v1::TaskGroup& group) {
  return ShapeOf(group).replicas > 1 || group.max_replicas() > 1;
}

// With its "#!" line.
std::string WriteLaunch(const v1::Job& job, const launch::ContainerSettings& site, Report& report);

// A body of this job without the options by which its steps take the job's resources. They state
// nothing of their own, and stored scripts may lack them.
std::string WithoutStepResources(absl::string_view body, const v1::Job& job);

}  // namespace jobglot::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_BODY_LAUNCH_H_
