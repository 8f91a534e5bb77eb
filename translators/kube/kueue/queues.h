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

// An answer, with the reason unless it is FITS.
struct Finding {
  v1::AdmissionState state = v1::ADMISSION_STATE_FITS;
  std::string reason;
};

struct Activity {
  bool active = false;
  absl::string_view reason;
  std::string message;
};

// Whether the ClusterQueue takes jobs from the namespace. The route must have a pool.
Finding CheckNamespace(const Cluster& cluster, const Route& route);

// The route must have a LocalQueue.
Activity ActivityOf(const Cluster& cluster, const Route& route);

// Sorted by namespace and name. An empty namespace means all.
std::vector<v1::Queue> ListQueues(const Context& context, absl::string_view name_space);

}  // namespace jobglot::kueue

#endif  // JOBGLOT_TRANSLATORS_KUBE_KUEUE_QUEUES_H_
