// The spec of a batch Job: how many pods it runs, and what follows a failure.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_JOB_SPEC_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_JOB_SPEC_H_

#include "jobglot/v1/job.pb.h"
#include "translators/backends/kubernetes/layout.h"
#include "translators/core/report.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"

namespace jobglot::kubernetes {

// Takes all that the model knows but `suspend` and the pod's own settings. The job has one group.
void ReadJobSpec(const document::Cursor& spec, v1::Job& job);

// The spec without its template. Adds to `pod_spec` what the Job needs there.
document::Node WriteJobSpec(const v1::Job& job, const Layout& layout, document::Node& pod_spec,
                            Report& report);

}  // namespace jobglot::kubernetes

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_JOB_SPEC_H_
