// Turns volumes and variables that only Kubernetes' native settings define into the Job's own
// fields, for a job that goes to another manager.
#ifndef JOBGLOT_TRANSLATORS_KUBE_POD_CARRY_NATIVES_H_
#define JOBGLOT_TRANSLATORS_KUBE_POD_CARRY_NATIVES_H_

#include "jobglot/v1/job.pb.h"
#include "translators/core/backend.h"
#include "translators/core/job_fields.h"
#include "translators/core/report.h"
#include "translators/kube/pod/downward_api.h"

namespace jobglot::pod {

// Marks each of the group's host paths that has no type as one to create. A node's container
// runtime makes a folder for it if nothing is there.
void CreateUntypedHostPaths(v1::TaskGroup& group);

// Turns downwardAPI and projected volumes whose files are all known into config maps, and reports
// what the type of a host path demands. The native settings of the volumes that stay native are
// removed too, since the target's writer reports those.
void CarryVolumes(DownwardApi& values, const BackendTraits& target, v1::Job& job, int group,
                  Report& report);

// Gives each variable from the downward API its value or fact, if `values` knows it, and then turns
// each subPathExpr into a plain path. Removes the native settings of the other variables too, since
// the target's writer reports those as unset.
void CarryVariables(DownwardApi& values, v1::Container& container, ContainerId id, Report& report);

}  // namespace jobglot::pod

#endif  // JOBGLOT_TRANSLATORS_KUBE_POD_CARRY_NATIVES_H_
