// The kinds of workload, each with the functions that read and write it, and a workload's Service.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_WORKLOADS_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_WORKLOADS_H_

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "jobglot/v1/job.pb.h"
#include "translators/backends/kubernetes/layout.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"

namespace jobglot::kubernetes {

struct WorkloadKind {
  Workload workload;
  absl::string_view api_version;
  absl::string_view kind;
  // Reads an object that has passed pod::CheckObject, and whose type and name are taken already.
  void (*read)(const document::Cursor& object, v1::Job& job, SourceMap& origins);
  // Completes an object that has its type and name.
  void (*write)(const v1::Job& job, const Layout& layout, document::Node& object, Report& report);
};

absl::Span<const WorkloadKind> WorkloadKinds();

// Null if that is no workload.
const WorkloadKind* FindWorkloadKind(absl::string_view api_version, absl::string_view kind);

// The Service that gives replicas their names and exposes a job's ports, in service.cc.
document::Node WriteService(const v1::Job& job, const Layout& layout);

// If WriteService could have written `service` for this job, marks the job's ports as exposed to
// match, and returns true. The Service then need not be kept as a companion.
bool ReadBackService(const document::Node& service, v1::Job& job);

}  // namespace jobglot::kubernetes

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_WORKLOADS_H_
