// Between spec.resources and a container's.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_RESOURCES_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_RESOURCES_H_

#include "jobglot/v1/job.pb.h"
#include "translators/core/report.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"

namespace jobglot::skyshift {

// `spec` is for the container's field. A second GPU model is left where it is.
void ReadResources(const document::Cursor& spec, v1::Container& container);

// Those of the group's first container; empty if it states none.
document::Node WriteResources(const v1::TaskGroup& group, Report& report);

}  // namespace jobglot::skyshift

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_RESOURCES_H_
