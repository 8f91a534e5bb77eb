// Reads what `kubectl get` prints of workloads and their pods, as JSON or YAML.
#ifndef JOBGLOT_TRANSLATORS_KUBE_STATUS_WORKLOADS_H_
#define JOBGLOT_TRANSLATORS_KUBE_STATUS_WORKLOADS_H_

#include "translators/core/backend.h"

namespace jobglot::kube_status {

Statuses NewStatuses();

}  // namespace jobglot::kube_status

#endif  // JOBGLOT_TRANSLATORS_KUBE_STATUS_WORKLOADS_H_
