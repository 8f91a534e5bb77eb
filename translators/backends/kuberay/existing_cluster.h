// Reduces a RayJob to a request for a manager that has a Ray cluster already.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_EXISTING_CLUSTER_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_EXISTING_CLUSTER_H_

#include "jobglot/v1/job.pb.h"
#include "translators/core/backend.h"
#include "translators/core/report.h"
#include "translators/document/node.h"

namespace jobglot::kuberay {

// Keeps only the entrypoint, with the variables, volumes and other containers of the head's pod,
// which the target's writer carries or refuses. `request` holds the RayJob's fields for the Jobs
// API.
void ReduceToRequest(v1::Job& job, document::Node request, const BackendTraits& target,
                     Report& report);

}  // namespace jobglot::kuberay

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_EXISTING_CLUSTER_H_
