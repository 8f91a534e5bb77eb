// How a job's groups become a JobSet's replicated jobs, and what their pods are called.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_JOB_SET_LAYOUT_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_JOB_SET_LAYOUT_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/backends/kubernetes/layout.h"
#include "translators/document/node.h"
#include "translators/kube/pod/facts.h"

namespace jobglot::kubernetes {

// A group's spellings: its Job spec left this key out. A custom resource is stored without the
// defaults of a Job, so it matters which were written.
inline constexpr absl::string_view kImpliedMode = "kubernetes:implied-completion-mode";
inline constexpr absl::string_view kImpliedParallelism = "kubernetes:implied-parallelism";
inline constexpr absl::string_view kImpliedCompletions = "kubernetes:implied-completions";

bool IsJobSet(const v1::Job& job);

Layout JobSetLayoutOf(const v1::Job& job);

// For each group, the pods of one Job as the native parallelism of its replicated job has them;
// zero where the replicas were not spread over several Jobs.
std::vector<int64_t> StatedPodsPerJob(const v1::Job& job);

// The names of the claim templates in a JobSet's volumeClaimPolicies. The controller makes a claim
// from each, and gives it as a volume of that name to the pods that mount one.
absl::flat_hash_set<std::string> ClaimTemplateNames(const document::Node& policies);

// How many variables of the group's containers hold the fact.
int CountUses(const v1::TaskGroup& group, v1::Fact fact);

// What the pods of all groups have in common, and from that, the facts of one group. Its list of
// hosts is cut off once it is longer than `longest_value`, since thousands of groups may need none.
pod::Facts JobSetFactsOf(const Layout& layout);
pod::Facts GroupFactsOf(pod::Facts shared, const ReplicatedJob& part, const Layout& layout,
                        size_t longest_value);

}  // namespace jobglot::kubernetes

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_JOB_SET_LAYOUT_H_
