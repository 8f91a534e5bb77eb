// A JobSet: one replicated job for each of the job's groups.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_JOB_SET_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_JOB_SET_H_

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "jobglot/v1/job.pb.h"
#include "translators/backends/kubernetes/layout.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"
#include "translators/kube/pod/native.h"

namespace jobglot::kubernetes {

// Read and write a JobSet's spec. workloads.cc sees to its name and labels.
void ReadReplicatedJobs(const document::Cursor& object, v1::Job& job, SourceMap& origins);
document::Node WriteJobSetSpec(const v1::Job& job, const Layout& layout, document::Node& metadata,
                               Report& report);

// The job's native_configs, made to fit groups that were renamed, resized or removed.
pod::NativeConfigs FitJobSetConfigs(const v1::Job& job, const Layout& layout, Report& report);

// A group's spelling: its retries differ from the job's, and are native settings.
inline constexpr absl::string_view kOwnRetries = "kubernetes:own-retries";

// `job_specs` has the Job spec of each of the job's groups.
void ReadJobSetRetries(const document::Cursor& spec, absl::Span<const document::Cursor> job_specs,
                       v1::Job& job);

// Writes what follows a failure in a JobSet. Either the whole set starts again (maxRestarts, with a
// backoffLimit of 0), or each Job replaces its own pods.
void WriteJobSetFailurePolicy(const v1::Job& job, const Layout& layout, document::Node& spec,
                              Report& report);
void WriteGroupRetries(const v1::Job& job, const Layout& layout, int index,
                       document::Node& job_spec, document::Node& pod_spec, Report& report);

}  // namespace jobglot::kubernetes

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_JOB_SET_H_
