// Says whether Kueue could ever admit a workload.
#ifndef JOBGLOT_TRANSLATORS_KUBE_KUEUE_ADMISSION_H_
#define JOBGLOT_TRANSLATORS_KUBE_KUEUE_ADMISSION_H_

#include "jobglot/v1/job.pb.h"
#include "translators/core/backend.h"
#include "translators/document/node.h"

namespace jobglot::kueue {

// `workload` is the finished object that was written for `job`. Says nothing if the context has no
// Kueue objects, or the workload goes to no queue.
void CheckAdmission(const v1::Job& job, const document::Node& workload, const Context& context,
                    Report& report);

}  // namespace jobglot::kueue

#endif  // JOBGLOT_TRANSLATORS_KUBE_KUEUE_ADMISSION_H_
