// The parts of Kueue's objects that decide admission, in one form for all API versions.
#ifndef JOBGLOT_TRANSLATORS_KUBE_KUEUE_OBJECTS_H_
#define JOBGLOT_TRANSLATORS_KUBE_KUEUE_OBJECTS_H_

#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "translators/core/backend.h"
#include "translators/core/limits.h"
#include "translators/core/profile.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/document/node.h"

namespace jobglot::kueue {

inline constexpr int64_t kUnlimited = std::numeric_limits<int64_t>::max();

// By resource, as Kueue counts them: CPUs in thousandths, all else in whole units.
using Amounts = std::map<std::string, int64_t>;

absl::StatusOr<int64_t> ParseAmount(absl::string_view resource, absl::string_view text);

std::string FormatAmount(absl::string_view resource, int64_t amount);

// The namespace of an object that states none, and the queue of a job that names none.
inline constexpr absl::string_view kDefaultName = "default";
// Every namespace has this label, with its own name as the value.
inline constexpr absl::string_view kNamespaceNameLabel = "kubernetes.io/metadata.name";

using Labels = std::map<std::string, std::string>;

// One expression of a label selector or of a node affinity.
struct Requirement {
  std::string key;
  std::string operation;
  std::vector<std::string> values;
  bool operator==(const Requirement&) const = default;
};

struct Taint {
  std::string key;
  std::string value;
  std::string effect;
  bool operator==(const Taint&) const = default;
};

struct Toleration {
  std::string key;
  // Empty means Equal.
  std::string operation;
  std::string value;
  std::string effect;
  std::optional<int64_t> seconds;
  bool operator==(const Toleration&) const = default;
};

struct ResourceFlavor {
  Labels node_labels;
  std::vector<Taint> taints;
  std::vector<Toleration> tolerations;
  std::string topology;
  bool operator==(const ResourceFlavor&) const = default;
};

struct Quota {
  int64_t nominal = 0;
  std::optional<int64_t> borrowing_limit;
  std::optional<int64_t> lending_limit;
  bool operator==(const Quota&) const = default;
};

struct FlavorQuotas {
  std::string name;
  // For each resource that its group covers.
  std::map<std::string, Quota> quotas;
  bool operator==(const FlavorQuotas&) const = default;
};

struct ResourceGroup {
  std::vector<std::string> covered;
  std::vector<FlavorQuotas> flavors;
  bool operator==(const ResourceGroup&) const = default;
};

// A Cohort, or a ClusterQueue's place in one.
struct QuotaHolder {
  // The cohort that it belongs to, if any.
  std::string parent;
  std::vector<ResourceGroup> groups;
  bool operator==(const QuotaHolder&) const = default;
};

struct ClusterQueue {
  QuotaHolder quota;
  // Without one, no namespace is admitted.
  std::optional<std::vector<Requirement>> namespace_selector;
  bool stopped = false;
  bool operator==(const ClusterQueue&) const = default;
};

struct LocalQueue {
  std::string cluster_queue;
  bool stopped = false;
  bool operator==(const LocalQueue&) const = default;
};

// An object with its name and its place in a file.
template <typename T>
struct Defined {
  // For a LocalQueue, "namespace/name".
  std::string name;
  Place place;
  T value;
};

// The objects of one file, in its order. They may refer to those of others.
struct Objects final : Settings {
  std::vector<Defined<LocalQueue>> local_queues;
  std::vector<Defined<ClusterQueue>> cluster_queues;
  std::vector<Defined<ResourceFlavor>> flavors;
  std::vector<Defined<QuotaHolder>> cohorts;
  std::vector<Defined<Labels>> namespaces;
  // Kubeflow Trainer's, whole, by their RuntimeKey.
  std::vector<Defined<document::Node>> runtimes;
};

// Recognise and read one file of Kueue's objects, as kubectl prints them.
bool HoldsObjects(const Sample& sample);
std::shared_ptr<const Objects> ReadObjects(absl::string_view text, const Limits& limits,
                                           Report& report);

// "KIND/NAME" for a ClusterTrainingRuntime, and "KIND/NAMESPACE/NAME" for a TrainingRuntime.
std::string RuntimeKey(absl::string_view kind, absl::string_view name_space,
                       absl::string_view name);
bool IsTrainingRuntime(absl::string_view api_version, absl::string_view kind);

}  // namespace jobglot::kueue

#endif  // JOBGLOT_TRANSLATORS_KUBE_KUEUE_OBJECTS_H_
