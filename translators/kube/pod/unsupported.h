// What no workload that is made of pods has a place for.
#ifndef JOBGLOT_TRANSLATORS_KUBE_POD_UNSUPPORTED_H_
#define JOBGLOT_TRANSLATORS_KUBE_POD_UNSUPPORTED_H_

#include <vector>

#include "translators/core/field_rules.h"

namespace jobglot::pod {

// Those rules, and a backend's `own`.
FieldRules WithPodRules(const std::vector<FieldRule>& own);

}  // namespace jobglot::pod

#endif  // JOBGLOT_TRANSLATORS_KUBE_POD_UNSUPPORTED_H_
