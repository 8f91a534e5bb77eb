// A container's requests and limits.
#ifndef JOBGLOT_TRANSLATORS_KUBE_POD_RESOURCES_H_
#define JOBGLOT_TRANSLATORS_KUBE_POD_RESOURCES_H_

#include "jobglot/v1/job.pb.h"
#include "translators/core/job_fields.h"
#include "translators/core/report.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"

namespace jobglot::pod {

void ReadResources(const document::Cursor& resources, v1::Container& container);

// Empty if the container states none.
document::Node WriteResources(const v1::TaskGroup& group, const v1::Container& container,
                              ContainerId id, Report& report);

}  // namespace jobglot::pod

#endif  // JOBGLOT_TRANSLATORS_KUBE_POD_RESOURCES_H_
