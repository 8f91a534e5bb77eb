// Gives other managers the variables and mounts that only native settings define.
#ifndef JOBGLOT_TRANSLATORS_KUBE_POD_CARRY_VARIABLES_H_
#define JOBGLOT_TRANSLATORS_KUBE_POD_CARRY_VARIABLES_H_

#include "jobglot/v1/job.pb.h"
#include "translators/core/job_fields.h"
#include "translators/core/report.h"
#include "translators/kube/pod/downward_api.h"

namespace jobglot::pod {

// Sets each native variable that `values` knows, and then works out each subPathExpr. The native
// settings of the other variables are removed too, since the target's writer reports those.
void CarryVariables(DownwardApi& values, v1::Container& container, ContainerId id, Report& report);

}  // namespace jobglot::pod

#endif  // JOBGLOT_TRANSLATORS_KUBE_POD_CARRY_VARIABLES_H_
