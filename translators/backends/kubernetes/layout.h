// Which objects a Job becomes, and what they and their pods are called.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_LAYOUT_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_LAYOUT_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/document/node.h"
#include "translators/kube/pod/facts.h"

namespace jobglot::kubernetes {

// Spellings that record which form of workload a job was read from. The writer ignores one that no
// longer suits the job.
inline constexpr absl::string_view kBarePod = "kubernetes:pod";
inline constexpr absl::string_view kJobSet = "kubernetes:jobset";
inline constexpr absl::string_view kNonIndexed = "kubernetes:non-indexed";
inline constexpr absl::string_view kWorkQueue = "kubernetes:work-queue";

// The replicas' headless Service is a companion, or is defined elsewhere.
inline constexpr absl::string_view kOwnService = "kubernetes:own-service";
inline constexpr absl::string_view kSelectAllLabels = "kubernetes:select-all-labels";

// The annotation, and label, that holds a pod's completion index.
inline constexpr absl::string_view kIndexKey = "batch.kubernetes.io/job-completion-index";
// Tells a workload's pods from others, where no controller adds a label that does.
inline constexpr absl::string_view kInstanceLabel = "app.kubernetes.io/instance";

// kOperated stands for each of the kinds in kinds/.
enum class Workload : uint8_t { kJob, kCronJob, kDeployment, kPod, kJobSet, kOperated };

// A group in a JobSet: `jobs` Jobs with `pods` pods each.
struct ReplicatedJob {
  int64_t replicas() const { return jobs * pods; }

  std::string name;
  int64_t jobs = 1;
  int64_t pods = 1;
};

struct Layout {
  // Whether the pods' Job has a name that only the cluster knows.
  bool name_varies() const { return generate_name || workload == Workload::kCronJob; }

  Workload workload = Workload::kJob;
  std::string name;
  bool generate_name = false;
  int64_t replicas = 1;
  // The pods of one workload: its replicas or its array's elements.
  int64_t pods = 1;
  // The replicas start together and find each other by name.
  bool gang = false;
  bool indexed = false;
  // The pods run under jobglot-run, which works out each one's rank itself. See runtime_pods.h.
  bool runtime = false;
  // Each element of the array is a workload of its own.
  bool split = false;
  // The element that this workload runs, if split.
  std::optional<int32_t> element;
  bool has_service = false;
  // The subdomain that native settings give the pods. Empty: it is `name`.
  std::string own_subdomain;
  // For a JobSet, by group. They stand in for `replicas`, `pods`, `gang` and `indexed`.
  std::vector<ReplicatedJob> parts;
};

// If the array is split, the name leaves room for the index that ElementOf appends to it.
Layout LayoutOf(const v1::Job& job);
Layout ElementOf(Layout layout, int32_t index);

// The length of a name's suffix "-NUMBER", and of the longest such suffix for an array's indices.
size_t SuffixSize(int64_t number);
size_t ElementSuffixSize(const v1::Array& array);

pod::Facts FactsOf(const Layout& layout);

// The downward API's path of a label, and of an index that is both an annotation and a label.
std::string LabelPath(absl::string_view key);
pod::FactSource IndexSource(absl::string_view key);

// The labels that select the workload's pods.
document::Node SelectorOf(const v1::Job& job, const Layout& layout);

// The rest is for JobSets, in which each group is a replicated job: see job_set_layout.cc.

// A group's spellings: its Job spec left this key out. A custom resource is stored without the
// defaults of a Job, so it matters which were written.
inline constexpr absl::string_view kImpliedMode = "kubernetes:implied-completion-mode";
inline constexpr absl::string_view kImpliedParallelism = "kubernetes:implied-parallelism";
inline constexpr absl::string_view kImpliedCompletions = "kubernetes:implied-completions";

inline constexpr absl::string_view kSetUidLabel = "jobset.sigs.k8s.io/jobset-uid";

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

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_LAYOUT_H_
