// Reads a pod template into a TaskGroup, and writes one. The settings that depend on the kind of
// workload (replicas, restartPolicy, subdomain, time limit, priority) are left to the caller, which
// takes them before reading and passes them in for writing.
#ifndef JOBGLOT_TRANSLATORS_KUBE_POD_POD_TEMPLATE_H_
#define JOBGLOT_TRANSLATORS_KUBE_POD_POD_TEMPLATE_H_

#include <optional>
#include <vector>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"
#include "translators/kube/pod/facts.h"

namespace jobglot::pod {

// Takes all that is left of the template, or of a Pod, into the job's existing group `index`.
// The template has passed CheckObject.
void ReadTemplate(const document::Cursor& source, const Facts& facts, int index, v1::Job& job,
                  SourceMap& origins);

// The template of group `index`, with native_configs applied. It starts from `metadata` and `spec`,
// which are mappings that hold the workload's own settings.
document::Node WriteTemplate(const v1::Job& job, int index, const Facts& facts,
                             document::Node metadata, document::Node spec, Report& report);

// The pod's spec below `owner`, which has a `template`: a Job's spec, or a Ray cluster's group.
inline document::Cursor PodSpecOf(const document::Cursor& owner) {
  return owner.Map("template").Map("spec");
}

// Takes the activeDeadlineSeconds of `owners`, one for each group, as the job's `field`. The model
// has one value for the whole job, so if the groups disagree, each keeps its own as a native
// setting.
std::optional<google::protobuf::Duration> TakeSharedDeadline(
    const std::vector<document::Cursor>& owners, absl::string_view field);
void WriteTimeLimit(const v1::Job& job, document::Node& pod_spec, Report& report);

}  // namespace jobglot::pod

#endif  // JOBGLOT_TRANSLATORS_KUBE_POD_POD_TEMPLATE_H_
