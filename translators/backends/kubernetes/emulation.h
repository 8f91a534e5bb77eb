// What a pod's programs expect of Kubernetes, for when they run elsewhere.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_EMULATION_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_EMULATION_H_

#include "jobglot/v1/job.pb.h"
#include "translators/core/backend.h"
#include "translators/core/report.h"

namespace jobglot::kubernetes {

// See Emulation, in core/backend.h.
void PackEnvironment(v1::Job& job, const BackendTraits& target, const Context& context,
                     Report& report);
bool UnpackEnvironment(v1::Job& job, Report& report);

}  // namespace jobglot::kubernetes

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_EMULATION_H_
