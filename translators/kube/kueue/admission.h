// Says whether Kueue could ever admit a workload, and keeps a group on the flavor that it asks for.
#ifndef JOBGLOT_TRANSLATORS_KUBE_KUEUE_ADMISSION_H_
#define JOBGLOT_TRANSLATORS_KUBE_KUEUE_ADMISSION_H_

#include <optional>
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

// Kueue has no field that asks for a flavor, so a node selector does it, in pin.cc. This gives the
// job with its flavors' node labels and tolerations; a flavor that cannot be pinned is reported
// and cleared. Nothing if the job asks for none.
std::optional<v1::Job> PinFlavors(const v1::Job& job, const Context& context, Report& report);

// Reports each flavor that the finished pods rule out, or that Kueue may pass over for an earlier
// one.
void CheckPins(const v1::Job& job, const ResolvedQueue& resolved, const std::vector<PodSet>& sets,
               Report& report);

}  // namespace jobglot::kueue

#endif  // JOBGLOT_TRANSLATORS_KUBE_KUEUE_ADMISSION_H_
