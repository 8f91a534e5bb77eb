// The job's native settings for Kubernetes and for Ray, as far as a RayJob has a place for them.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_BORROWED_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_BORROWED_H_

#include "jobglot/v1/job.pb.h"
#include "translators/core/report.h"
#include "translators/document/node.h"

namespace jobglot::kuberay {

// native_configs.kubernetes, which is rooted at a Job.
void ApplyJobSettings(const v1::Job& job, document::Node& ray_job, Report& report);

// native_configs.ray, which is rooted at a Jobs API request. `env_vars` join its runtime_env.
void ApplyRequestSettings(const v1::Job& job, document::Node env_vars, document::Node& spec,
                          Report& report);

}  // namespace jobglot::kuberay

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_BORROWED_H_
