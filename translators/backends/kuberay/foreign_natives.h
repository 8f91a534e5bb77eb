// Applies a job's native settings for Kubernetes and for Ray to a RayJob, where it has a place for
// them.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_FOREIGN_NATIVES_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_FOREIGN_NATIVES_H_

#include "jobglot/v1/job.pb.h"
#include "translators/core/report.h"
#include "translators/document/node.h"

namespace jobglot::kuberay {

// Applies native_configs.kubernetes, whose paths are those of a batch Job.
void ApplyJobSettings(const v1::Job& job, document::Node& ray_job, Report& report);

// Applies native_configs.ray, a part of a Jobs API request. `env_vars` are added to its
// runtime_env.
void ApplyRequestSettings(const v1::Job& job, document::Node env_vars, document::Node& spec,
                          Report& report);

}  // namespace jobglot::kuberay

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_FOREIGN_NATIVES_H_
