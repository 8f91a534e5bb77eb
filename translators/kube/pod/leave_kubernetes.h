// What becomes of Kubernetes' native settings when a job goes to a manager that has no pods.
#ifndef JOBGLOT_TRANSLATORS_KUBE_POD_LEAVE_KUBERNETES_H_
#define JOBGLOT_TRANSLATORS_KUBE_POD_LEAVE_KUBERNETES_H_

#include "jobglot/v1/job.pb.h"
#include "translators/core/backend.h"
#include "translators/core/report.h"

namespace jobglot::pod {

// Moves probes and the rules of a podFailurePolicy from native_configs to their fields. A job has
// them there if it was stored before the fields existed, or if their form had to be kept.
void LiftNativeFields(v1::Job& job);

// Gives the job's own fields whatever of the native settings they can hold, and reports those whose
// value means another loss than their key. Both are removed, and the engine reports the rest. It
// does nothing if the target applies Kubernetes' settings. Call it once for a job that was written
// for Kubernetes.
void LeaveKubernetes(v1::Job& job, const BackendTraits& target, Report& report);

}  // namespace jobglot::pod

#endif  // JOBGLOT_TRANSLATORS_KUBE_POD_LEAVE_KUBERNETES_H_
