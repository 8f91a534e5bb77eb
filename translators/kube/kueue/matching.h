// Kubernetes' rules for selectors and taints, and Kueue's for which flavors a pod may have.
#ifndef JOBGLOT_TRANSLATORS_KUBE_KUEUE_MATCHING_H_
#define JOBGLOT_TRANSLATORS_KUBE_KUEUE_MATCHING_H_

#include <string>
#include <vector>

#include "translators/kube/kueue/objects.h"
#include "translators/kube/kueue/pod_sets.h"

namespace jobglot::kueue {

bool Satisfies(const Labels& labels, const Requirement& requirement);

// Whether the taint keeps off a pod with these tolerations.
bool Repels(const Taint& taint, const std::vector<Toleration>& tolerations);

// Why the pods' node selector or affinity excludes the flavor. Empty: neither does.
std::string WhyNotSelected(const PodSet& pods, const ResourceFlavor& flavor);

// The same, with taints and topology. In a queue whose flavors all have a topology, pods need not
// ask for one.
std::string WhyNotMatched(const PodSet& pods, const ResourceFlavor& flavor, bool topology_implied);

// A key to which the two give different values, or null.
const std::string* FindDisagreement(const Labels& a, const Labels& b);

}  // namespace jobglot::kueue

#endif  // JOBGLOT_TRANSLATORS_KUBE_KUEUE_MATCHING_H_
