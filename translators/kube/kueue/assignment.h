// Looks for flavors that give every pod set its resources at the same time.
#ifndef JOBGLOT_TRANSLATORS_KUBE_KUEUE_ASSIGNMENT_H_
#define JOBGLOT_TRANSLATORS_KUBE_KUEUE_ASSIGNMENT_H_

#include <vector>

#include "jobglot/v1/queue.pb.h"
#include "translators/kube/kueue/cluster.h"
#include "translators/kube/kueue/pod_sets.h"
#include "translators/kube/kueue/queues.h"

namespace jobglot::kueue {

// Decides whether all pod sets fit together. Adds to `admission` how each flavor suits each set
// alone.
Verdict AssignFlavors(const ResolvedQueue& resolved, const std::vector<PodSet>& sets,
                      v1::Admission& admission);

}  // namespace jobglot::kueue

#endif  // JOBGLOT_TRANSLATORS_KUBE_KUEUE_ASSIGNMENT_H_
