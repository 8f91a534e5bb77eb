// What Volcano's plugins and policies do for a job, for when it runs without Volcano.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_KINDS_VOLCANO_EXPECTATIONS_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_KINDS_VOLCANO_EXPECTATIONS_H_

#include "jobglot/v1/job.pb.h"
#include "translators/backends/kubernetes/kinds/expectations.h"
#include "translators/core/report.h"
#include "translators/document/node.h"

namespace jobglot::kubernetes {

// OperatorKind::expect.
Expectations ExpectOfVolcanoJob(v1::Job& job, document::Node& spec, Report& report);

}  // namespace jobglot::kubernetes

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_KINDS_VOLCANO_EXPECTATIONS_H_
