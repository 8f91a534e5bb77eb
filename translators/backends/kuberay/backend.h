// KubeRay's RayJob.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_BACKEND_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_BACKEND_H_

#include "translators/core/backend.h"

namespace jobglot::kuberay {

Backend NewBackend();

}  // namespace jobglot::kuberay

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_BACKEND_H_
