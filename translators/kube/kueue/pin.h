// Keeps a group on the flavor that it asks for. Kueue has no field for that, so a node selector
// does it.
#ifndef JOBGLOT_TRANSLATORS_KUBE_KUEUE_PIN_H_
#define JOBGLOT_TRANSLATORS_KUBE_KUEUE_PIN_H_

#include <optional>
#include <vector>

#include "jobglot/v1/job.pb.h"
#include "translators/core/backend.h"
#include "translators/kube/kueue/cluster.h"
#include "translators/kube/kueue/pod_sets.h"

namespace jobglot::kueue {

// The job with its flavors' node labels and tolerations; a flavor that cannot be pinned is reported
// and cleared. Nothing if the job asks for none.
std::optional<v1::Job> PinFlavors(const v1::Job& job, const Context& context, Report& report);

// Reports each flavor that the finished pods rule out, or that Kueue may pass over for an earlier
// one.
void CheckPins(const v1::Job& job, const ResolvedQueue& resolved, const std::vector<PodSet>& sets,
               Report& report);

}  // namespace jobglot::kueue

#endif  // JOBGLOT_TRANSLATORS_KUBE_KUEUE_PIN_H_
