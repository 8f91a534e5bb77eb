// What it does to a job that one of Kubernetes' native settings, or a companion, is not applied.
#ifndef JOBGLOT_TRANSLATORS_KUBE_POD_NATIVE_LOSSES_H_
#define JOBGLOT_TRANSLATORS_KUBE_POD_NATIVE_LOSSES_H_

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/backend.h"
#include "translators/core/report.h"

namespace jobglot::pod {

// See Emulation, in core/backend.h. `key` is a setting's path, or a companion's kind.
NativeLoss LossOfNative(absl::string_view key, const Context& context);

// Reports and removes each native setting whose value has another impact than its key suggests, as
// `runAsUser: 0` has. One that only states Kubernetes' default is removed in silence.
void ReportLossesByValue(v1::Job& job, absl::string_view target, Report& report);

}  // namespace jobglot::pod

#endif  // JOBGLOT_TRANSLATORS_KUBE_POD_NATIVE_LOSSES_H_
