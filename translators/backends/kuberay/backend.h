// KubeRay's RayJob.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_BACKEND_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_BACKEND_H_

#include <memory>

#include "translators/core/backend.h"

namespace jobglot::kuberay {

std::shared_ptr<const Backend> NewBackend();

}  // namespace jobglot::kuberay

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_BACKEND_H_
