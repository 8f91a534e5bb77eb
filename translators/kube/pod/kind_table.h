// The kinds of workload that Jobglot reads and writes, and where each keeps its pods. Readers, site
// defaults and Kueue's admission all ask this one table.
#ifndef JOBGLOT_TRANSLATORS_KUBE_POD_KIND_TABLE_H_
#define JOBGLOT_TRANSLATORS_KUBE_POD_KIND_TABLE_H_

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/document/node.h"

namespace jobglot::pod {

// Pods of a workload that are made from one template.
struct PodGroup {
  // As Kueue calls the pod set.
  std::string name;
  // A pod template, or a Pod. A null node if the workload leaves the template to its operator.
  const document::Node* pod = nullptr;
  // How many of them run at once.
  int64_t count = 1;
  // The pods only help the job to run, and are none of its groups.
  bool is_helper = false;
};

struct Kind {
  // The format whose backend reads it.
  absl::string_view format;
  absl::string_view api_version;
  // An earlier version that is read too, or empty.
  absl::string_view older_version;
  absl::string_view kind;
  // Its name in the schema and in messages, since two kinds are called Job.
  absl::string_view type;
  // In the order of the job's groups.
  std::vector<PodGroup> (*pods)(const document::Node& workload);
};

// What `kubernetes:KIND` and a profile's `kind` can ask for.
inline constexpr auto kKindChoices = std::to_array<absl::string_view>(
    {"job", "jobset", "mpijob", "pytorchjob", "trainjob", "volcano"});

absl::Span<const Kind> Kinds();
// Null if that is no workload.
const Kind* FindKind(absl::string_view api_version, absl::string_view kind);
// The type must be in the table.
const Kind& KindCalled(absl::string_view type);

// The pods of a workload that a backend has written or is reading.
std::vector<PodGroup> PodGroupsOf(const document::Node& workload);

// The count at `key`, or `otherwise` if none is stated.
int64_t CountAt(const document::Node& map, absl::string_view key, int64_t otherwise);

}  // namespace jobglot::pod

#endif  // JOBGLOT_TRANSLATORS_KUBE_POD_KIND_TABLE_H_
