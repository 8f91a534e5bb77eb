// Makes one group of a job's groups, so that they fit a plain Job or a plain allocation of nodes.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_KINDS_MERGE_GROUPS_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_KINDS_MERGE_GROUPS_H_

#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "jobglot/v1/job.pb.h"
#include "translators/backends/kubernetes/kinds/expectations.h"
#include "translators/core/report.h"

namespace jobglot::kubernetes {

// A part for each group, as the job stands.
std::vector<Part> UnmergedParts(const v1::Job& job);

// Whether all groups' pods are the same but for their labels and annotations.
bool GroupsAreAlike(const v1::Job& job);

// Merges the groups in order, and returns where each has gone. Where they differ in their commands
// or variables, the parts say which words each must run. The error says what keeps them apart, and
// leaves the job as it was.
absl::StatusOr<std::vector<Part>> MergeGroups(v1::Job& job, Report& report);

// Refuses a plain Job, for the reason that a merge has given.
void ReportUnmerged(const absl::Status& reason, Report& report);

enum class LauncherPlace : uint8_t {
  // Its command runs in the first worker's pod.
  kInFirstWorker,
  // It keeps its pod, which runs ranks too.
  kAsWorker,
  // It keeps its pod, which runs no ranks.
  kOwnPod,
};

// Makes one group of an MPI job's launcher and workers, in which the first pod runs the launcher's
// command.
absl::Status MergeLauncher(v1::Job& job, LauncherPlace place, Report& report);

}  // namespace jobglot::kubernetes

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_KINDS_MERGE_GROUPS_H_
