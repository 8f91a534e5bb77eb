// A pod's volumes and its containers' mounts.
#ifndef JOBGLOT_TRANSLATORS_KUBE_POD_VOLUMES_H_
#define JOBGLOT_TRANSLATORS_KUBE_POD_VOLUMES_H_

#include "jobglot/v1/job.pb.h"
#include "translators/core/job_fields.h"
#include "translators/core/report.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"

namespace jobglot::pod {

void ReadVolumes(const document::Cursor& pod_spec, v1::TaskGroup& group);
void ReadMounts(const document::Cursor& source, v1::Container& container);

// The pod's `volumes` and a container's `volumeMounts`. Either list may be empty.
document::Node WriteVolumes(const v1::Job& job, int group, Report& report);
document::Node WriteMounts(const v1::TaskGroup& group, const v1::Container& container,
                           ContainerId id, Report& report);

}  // namespace jobglot::pod

#endif  // JOBGLOT_TRANSLATORS_KUBE_POD_VOLUMES_H_
