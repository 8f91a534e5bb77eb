// Gives a RayJob's entrypoint its Ray cluster on another manager.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_EMULATION_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_EMULATION_H_

#include <string>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/backend.h"
#include "translators/core/report.h"

namespace jobglot::kuberay {

void PackEnvironment(v1::Job& job, const BackendTraits& target, const Context& context,
                     Report& report);
bool UnpackEnvironment(v1::Job& job, Report& report);

NativeLoss LossOfNative(absl::string_view key, const Context& context);

}  // namespace jobglot::kuberay

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_EMULATION_H_
