// The `kubernetes` format: a Job, CronJob, JobSet, Deployment or Pod, and the objects beside it.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_BACKEND_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_BACKEND_H_

#include "translators/core/backend.h"

namespace jobglot::kubernetes {

Backend NewBackend();

}  // namespace jobglot::kubernetes

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_BACKEND_H_
