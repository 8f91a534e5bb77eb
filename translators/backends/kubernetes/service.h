// The Service that gives replicas their names and exposes a job's ports.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_SERVICE_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_SERVICE_H_

#include "jobglot/v1/job.pb.h"
#include "translators/backends/kubernetes/layout.h"
#include "translators/document/node.h"

namespace jobglot::kubernetes {

document::Node WriteService(const v1::Job& job, const Layout& layout);

// If `service` is exactly what WriteService makes of some form of the job, changes the job to that
// form and returns true.
bool LiftService(const document::Node& service, v1::Job& job);

}  // namespace jobglot::kubernetes

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_SERVICE_H_
