// Whether each LocalQueue admits jobs, and what it offers.
#ifndef JOBGLOT_TRANSLATORS_KUBE_KUEUE_QUEUES_H_
#define JOBGLOT_TRANSLATORS_KUBE_KUEUE_QUEUES_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "jobglot/v1/queue.pb.h"
#include "translators/core/backend.h"
#include "translators/kube/kueue/cluster.h"

namespace jobglot::kueue {

// Whether a workload fits and, if not, why.
struct Verdict {
  v1::AdmissionState state = v1::ADMISSION_STATE_FITS;
  std::string reason;
};

// Whether a LocalQueue admits jobs now. `reason` is named as in the conditions of Kueue's objects.
struct QueueStatus {
  bool active = false;
  absl::string_view reason;
  std::string message;
};

// Whether the ClusterQueue takes jobs from the namespace. The route must have a ClusterQueue.
Verdict CheckNamespace(const Cluster& cluster, const Route& route);

// The route must have a LocalQueue.
QueueStatus StatusOf(const Cluster& cluster, const Route& route);

// Sorted by namespace and name. An empty namespace means all.
std::vector<v1::Queue> ListQueues(const Context& context, absl::string_view name_space);

}  // namespace jobglot::kueue

#endif  // JOBGLOT_TRANSLATORS_KUBE_KUEUE_QUEUES_H_
