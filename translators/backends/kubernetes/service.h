// The Service that gives replicas their names and exposes a job's ports.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_SERVICE_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_SERVICE_H_

#include "jobglot/v1/job.pb.h"
#include "translators/backends/kubernetes/layout.h"
#include "translators/document/node.h"

namespace jobglot::kubernetes {

document::Node WriteService(const v1::Job& job, const Layout& layout);

// If WriteService could have written `service` for this job, marks the job's ports as exposed to
// match, and returns true. The Service then need not be kept as a companion.
bool ReadBackService(const document::Node& service, v1::Job& job);

}  // namespace jobglot::kubernetes

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_SERVICE_H_
