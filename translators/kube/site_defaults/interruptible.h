// The node selectors and tolerations with which a site keeps jobs on or off its preemptible nodes.
#ifndef JOBGLOT_TRANSLATORS_KUBE_SITE_DEFAULTS_INTERRUPTIBLE_H_
#define JOBGLOT_TRANSLATORS_KUBE_SITE_DEFAULTS_INTERRUPTIBLE_H_

#include <optional>

#include "translators/document/node.h"
#include "translators/kube/site_defaults/section.h"
#include "translators/kube/site_defaults/workload.h"

namespace jobglot::site_defaults {

bool KnowsInterruptible(const Section& section);

// Adds the node selector, affinity and tolerations for an interruptible pod, or else for an
// ordinary one. If the job does not say which, a pod that already looks interruptible is left so.
// `own_affinity` says that the job gave the pod an affinity.
void ApplyInterruptible(const Section& section, std::optional<bool> interruptible,
                        bool own_affinity, document::Node& spec, const Notes& notes);

// Whether the pod has all that an interruptible one gets.
bool IsInterruptible(const Section& section, document::Node& spec);
void RemoveInterruptible(const Section& section, document::Node& spec);

}  // namespace jobglot::site_defaults

#endif  // JOBGLOT_TRANSLATORS_KUBE_SITE_DEFAULTS_INTERRUPTIBLE_H_
