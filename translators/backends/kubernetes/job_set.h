// A JobSet: one replicated job for each of the job's groups.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_JOB_SET_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_JOB_SET_H_

#include "jobglot/v1/job.pb.h"
#include "translators/backends/kubernetes/layout.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"
#include "translators/kube/pod/native.h"

namespace jobglot::kubernetes {

// As WorkloadKind describes them, but without the JobSet's own labels.
void ReadReplicatedJobs(const document::Cursor& object, v1::Job& job, SourceMap& origins);
document::Node WriteJobSetSpec(const v1::Job& job, const Layout& layout, document::Node& metadata,
                               Report& report);

// The job's native_configs, made to fit groups that were renamed, resized or removed.
pod::NativeConfigs FitJobSetConfigs(const v1::Job& job, const Layout& layout, Report& report);

}  // namespace jobglot::kubernetes

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_JOB_SET_H_
