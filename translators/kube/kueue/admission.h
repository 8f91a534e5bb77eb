// Says whether Kueue could ever admit a workload.
#ifndef JOBGLOT_TRANSLATORS_KUBE_KUEUE_ADMISSION_H_
#define JOBGLOT_TRANSLATORS_KUBE_KUEUE_ADMISSION_H_

#include <vector>

#include "jobglot/v1/job.pb.h"
#include "jobglot/v1/queue.pb.h"
#include "translators/core/backend.h"
#include "translators/document/node.h"
#include "translators/kube/kueue/cluster.h"
#include "translators/kube/kueue/pod_sets.h"
#include "translators/kube/kueue/queues.h"

namespace jobglot::kueue {

// `workload` is the finished object that was written for `job`. Says nothing if the context has no
// Kueue objects, or the workload goes to no queue.
void CheckAdmission(const v1::Job& job, const document::Node& workload, const Context& context,
                    Report& report);

// Looks for flavors that give all pod sets their resources at the same time, in assignment.cc. Adds
// to `admission` how each flavor suits each set alone.
Verdict AssignFlavors(const ResolvedQueue& resolved, const std::vector<PodSet>& sets,
                      v1::Admission& admission);

}  // namespace jobglot::kueue

#endif  // JOBGLOT_TRANSLATORS_KUBE_KUEUE_ADMISSION_H_
