// What it means at a site that a job may, or may not, lose its node.
#ifndef JOBGLOT_TRANSLATORS_KUBE_SITE_DEFAULTS_INTERRUPTIBLE_H_
#define JOBGLOT_TRANSLATORS_KUBE_SITE_DEFAULTS_INTERRUPTIBLE_H_

#include <optional>

#include "translators/document/node.h"
#include "translators/kube/site_defaults/section.h"
#include "translators/kube/site_defaults/workload.h"

namespace jobglot::site_defaults {

bool KnowsInterruptible(const Section& section);

// Adds the node selector, requirement and tolerations for the one kind of pod or the other. Where
// the job does not say, a pod that has an interruptible one's settings is left as it is.
// `own_affinity`: the pod came with one.
void ApplyInterruptible(const Section& section, std::optional<bool> interruptible,
                        bool own_affinity, document::Node& spec, const Notes& notes);

// Whether the pod has all that an interruptible one gets.
bool IsInterruptible(const Section& section, document::Node& spec);
void RemoveInterruptible(const Section& section, document::Node& spec);

}  // namespace jobglot::site_defaults

#endif  // JOBGLOT_TRANSLATORS_KUBE_SITE_DEFAULTS_INTERRUPTIBLE_H_
