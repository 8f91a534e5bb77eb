// KubeRay's RayJob.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_BACKEND_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_BACKEND_H_

#include "translators/core/backend.h"
#include "translators/document/node.h"
#include "translators/kube/pod/manifest.h"

namespace jobglot::kuberay {

Backend NewBackend();

// Its Format, in reader.cc and writer.cc. The RayJob is written after its companions and config
// maps.
std::vector<ParsedJob> ReadRayJobs(std::vector<pod::Object>& objects, const Context& context,
                                   Report& report);
absl::StatusOr<std::vector<v1::Document>> WriteManifests(const v1::Job& given,
                                                         const Context& context, Report& report);

// The RayJob alone. The reader calls this to confirm what it has read back. `as_released` leaves
// out the additions of ray_additions.h, which earlier releases did not make, so that their output
// is confirmed too.
document::Node WriteRayJob(const v1::Job& given, const Context& context, Report& report,
                           bool as_released = false);

// Its Emulation, in emulation.cc: gives a RayJob's entrypoint a Ray cluster on another manager.
void PackEnvironment(v1::Job& job, const BackendTraits& target, const Context& context,
                     Report& report);
bool UnpackEnvironment(v1::Job& job, Report& report);
NativeLoss LossOfNative(absl::string_view key, const Context& context);

}  // namespace jobglot::kuberay

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_BACKEND_H_
