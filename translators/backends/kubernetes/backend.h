// The `kubernetes` format: a Job, CronJob, JobSet, Deployment or Pod, and the objects beside it.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_BACKEND_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_BACKEND_H_

#include "translators/core/backend.h"

namespace jobglot::kubernetes {

Backend NewBackend();

// Its Format, in reader.cc and writer.cc.
absl::StatusOr<std::vector<ParsedJob>> ReadManifest(absl::string_view text, const Context& context,
                                                    Report& report);
absl::StatusOr<std::vector<v1::Document>> WriteManifests(const v1::Job& given,
                                                         const Context& context, Report& report);

// Its Emulation, in emulation.cc: what a pod's programs expect of Kubernetes.
void PackEnvironment(v1::Job& job, const BackendTraits& target, const Context& context,
                     Report& report);
bool UnpackEnvironment(v1::Job& job, Report& report);

}  // namespace jobglot::kubernetes

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_BACKEND_H_
