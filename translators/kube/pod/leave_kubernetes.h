// What becomes of Kubernetes' native settings when a job goes to a manager that has no pods.
#ifndef JOBGLOT_TRANSLATORS_KUBE_POD_LEAVE_KUBERNETES_H_
#define JOBGLOT_TRANSLATORS_KUBE_POD_LEAVE_KUBERNETES_H_

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/backend.h"
#include "translators/core/report.h"

namespace jobglot::pod {

// Moves probes and the rules of a podFailurePolicy from native_configs to their fields. A job has
// them there if it was stored before the fields existed, or if their form had to be kept.
void MoveNativesToFields(v1::Job& job);

// Moves into the job's own fields every native setting that they can hold, and reports the settings
// whose impact depends on their value. Both kinds are removed, and the engine reports the rest by
// key. Does nothing if the target applies Kubernetes' settings. Call it once for each job.
void LeaveKubernetes(v1::Job& job, const BackendTraits& target, Report& report);

// See Emulation, in core/backend.h. `key` is a setting's path, or a companion's kind.
NativeLoss LossOfNative(absl::string_view key, const Context& context);

// Reports and removes each native setting whose value has another impact than its key suggests, as
// `runAsUser: 0` has. One that only states Kubernetes' default is removed in silence.
void ReportLossesByValue(v1::Job& job, absl::string_view target, Report& report);

}  // namespace jobglot::pod

#endif  // JOBGLOT_TRANSLATORS_KUBE_POD_LEAVE_KUBERNETES_H_
