// The defaults for a pod's own containers: variables, CPUs, memory and the security context.
#ifndef JOBGLOT_TRANSLATORS_KUBE_SITE_DEFAULTS_CONTAINERS_H_
#define JOBGLOT_TRANSLATORS_KUBE_SITE_DEFAULTS_CONTAINERS_H_

#include "jobglot/v1/job.pb.h"
#include "translators/document/node.h"
#include "translators/kube/site_defaults/section.h"
#include "translators/kube/site_defaults/workload.h"

namespace jobglot::site_defaults {

// `group` is null for a pod that only helps the job to run.
void ApplyToContainers(const Section& section, const v1::Job& job, const v1::TaskGroup* group,
                       document::Node& spec, const Notes& notes);

}  // namespace jobglot::site_defaults

#endif  // JOBGLOT_TRANSLATORS_KUBE_SITE_DEFAULTS_CONTAINERS_H_
