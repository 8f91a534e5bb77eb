// The kinds of workload whose pods get no variables from an operator, each with the functions that
// read and write it, and a workload's Service.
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
  // Its row of pod::Kinds().
  absl::string_view type;
  // Reads an object that has passed pod::CheckObject, and whose type and name are taken already.
  void (*read)(const document::Cursor& object, v1::Job& job, SourceMap& origins);
  // Completes an object that has its type and name.
  void (*write)(const v1::Job& job, const Layout& layout, document::Node& object, Report& report);
};

// The type or the workload must be one of these kinds. The operators' are in kinds/.
const WorkloadKind& WorkloadKindOf(absl::string_view type);
const WorkloadKind& WorkloadKindOf(Workload workload);

// The Service that gives replicas their names and exposes a job's ports, in service.cc.
document::Node WriteService(const v1::Job& job, const Layout& layout);

// If WriteService could have written `service` for this job, marks the job's ports as exposed to
// match, and returns true. The Service then need not be kept as a companion.
// No port of the job may be exposed yet.
bool ReadBackService(const document::Node& service, v1::Job& job);

}  // namespace jobglot::kubernetes

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_WORKLOADS_H_
