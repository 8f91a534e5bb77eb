// A container's startup and liveness probes. A readiness probe only steers a Service, so it is
// always a native setting.
#ifndef JOBGLOT_TRANSLATORS_KUBE_POD_PROBES_H_
#define JOBGLOT_TRANSLATORS_KUBE_POD_PROBES_H_

#include "jobglot/v1/job.pb.h"
#include "translators/core/job_fields.h"
#include "translators/core/report.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"

namespace jobglot::pod {

// Takes the probes that WriteProbes would write again. The container has its variables and ports.
void ReadProbes(const document::Cursor& source, v1::Container& container);

void WriteProbes(const v1::Container& container, ContainerId id, document::Node& out,
                 Report& report);

// Moves each probe whose check the model can hold from the container's native `fragment` to its
// field, also if it would not be written in the same form again.
void LiftProbes(document::Node& fragment, v1::Container& container);

}  // namespace jobglot::pod

#endif  // JOBGLOT_TRANSLATORS_KUBE_POD_PROBES_H_
