#include "translators/kube/kueue/pod_sets.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/core/quantity.h"
#include "translators/core/shape.h"
#include "translators/document/node.h"
#include "translators/kube/kueue/objects.h"
#include "translators/kube/pod/kind_table.h"
#include "translators/kube/pod/metadata.h"

namespace jobglot::kueue {
namespace {

using document::Node;

// A limit stands in for a request that is left out.
Amounts RequestsOf(const Node& resources) {
  Amounts amounts;
  for (const absl::string_view key : {"limits", "requests"}) {
    for (const Node& entry : Below(resources, {key}).children()) {
      const auto amount = ParseAmount(entry.key(), entry.CanonicalText());
      if (amount.ok()) amounts[entry.key()] = *amount;
    }
  }
  return amounts;
}

void AddTo(Amounts& sum, const Amounts& amounts) {
  for (const auto& [name, amount] : amounts) sum[name] = SaturatingAdd(sum[name], amount);
}

void RaiseTo(Amounts& peak, const Amounts& amounts) {
  for (const auto& [name, amount] : amounts) peak[name] = std::max(peak[name], amount);
}

// The most that the pod needs at any time. `running` is for containers that an operator adds.
Amounts PodRequests(const Node& spec, Amounts running) {
  Amounts sidecars;
  Amounts peak;
  for (const Node& container : Below(spec, {"initContainers"}).children()) {
    Amounts during = RequestsOf(Below(container, {"resources"}));
    AddTo(during, sidecars);
    RaiseTo(peak, during);
    if (container.TextAt("restartPolicy") == "Always") sidecars = std::move(during);
  }
  AddTo(running, sidecars);
  for (const Node& container : Below(spec, {"containers"}).children()) {
    AddTo(running, RequestsOf(Below(container, {"resources"})));
  }
  RaiseTo(peak, running);
  // The pod's own request replaces its containers'; its limit counts only where they have none.
  const Node& whole_pod = Below(spec, {"resources"});
  for (const auto& [name, amount] : RequestsOf(whole_pod)) {
    if (!peak.contains(name) || !Below(whole_pod, {"requests", name}).is_null())
      peak[name] = amount;
  }
  for (const Node& entry : Below(spec, {"overhead"}).children()) {
    AddTo(peak, {{entry.key(), ParseAmount(entry.key(), entry.CanonicalText()).value_or(0)}});
  }
  return peak;
}

std::vector<Requirement> RequirementsOf(const Node& term) {
  std::vector<Requirement> requirements;
  for (const Node& item : Below(term, {"matchExpressions"}).children()) {
    Requirement each{std::string(item.TextAt("key")), std::string(item.TextAt("operator"))};
    for (const Node& value : Below(item, {"values"}).children())
      each.values.push_back(value.text());
    requirements.push_back(std::move(each));
  }
  return requirements;
}

bool WantsTopology(const Node& annotations) {
  return absl::c_any_of(annotations.children(), [](const Node& entry) {
    return entry.key() == "kueue.x-k8s.io/podset-required-topology" ||
           entry.key() == "kueue.x-k8s.io/podset-preferred-topology" ||
           entry.key() == "kueue.x-k8s.io/podset-unconstrained-topology" ||
           entry.key() == "kueue.x-k8s.io/podset-slice-required-topology";
  });
}

PodSet PodSetOf(absl::string_view name, int64_t count, const Node& pod, Amounts added = {}) {
  const Node& spec = Below(pod, {"spec"});
  PodSet set{std::string(name), count, PodRequests(spec, std::move(added))};
  for (const Node& label : Below(spec, {"nodeSelector"}).children()) {
    set.node_selector[label.key()] = label.text();
  }
  const Node& required =
      Below(spec, {"affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution"});
  for (const Node& term : Below(required, {"nodeSelectorTerms"}).children()) {
    set.affinity.push_back(RequirementsOf(term));
  }
  for (const Node& item : Below(spec, {"tolerations"}).children()) {
    set.tolerations.push_back(
        {std::string(item.TextAt("key")), std::string(item.TextAt("operator")),
         std::string(item.TextAt("value")), std::string(item.TextAt("effect"))});
  }
  set.wants_topology = WantsTopology(Below(pod, {"metadata", "annotations"}));
  return set;
}

// A Job that states a least parallelism may be admitted with only that many pods.
int64_t FewestPods(const Node& workload) {
  const absl::string_view kind = workload.TextAt("kind");
  if (kind != "Job" && kind != "CronJob") return kUnlimited;
  const Node& job = kind == "Job" ? workload : Below(workload, {"spec", "jobTemplate"});
  return std::max<int64_t>(pod::CountAt(Below(job, {"metadata", "annotations"}),
                                        "kueue.x-k8s.io/job-min-parallelism", kUnlimited),
                           1);
}

// Counts the containers and the pod that KubeRay adds. `groups` are the RayJob's.
std::vector<PodSet> RayJobPods(const Node& spec, absl::Span<const pod::PodGroup> groups) {
  const Node& cluster = Below(spec, {"rayClusterSpec"});
  if (cluster.is_null() || !Below(spec, {"clusterSelector"}).empty()) return {};
  const Amounts submitter = {{"cpu", 500}, {"memory", 200 * kMebibyte}};
  const Amounts autoscaler = {{"cpu", 500}, {"memory", 512 * kMebibyte}};
  const absl::string_view mode = spec.TextAt("submissionMode");
  Amounts added = mode == "SidecarMode" ? submitter : Amounts();
  if (Below(cluster, {"enableInTreeAutoscaling"}).as_bool()) {
    const Node& own = Below(cluster, {"autoscalerOptions", "resources"});
    AddTo(added, own.is_null() ? autoscaler : RequestsOf(own));
  }
  std::vector<PodSet> sets;
  for (const pod::PodGroup& group : groups) {
    if (group.is_helper && !mode.empty() && mode != "K8sJobMode") continue;
    if (group.is_helper && group.pod->is_null()) added = submitter;
    sets.push_back(PodSetOf(group.name, group.count, *group.pod, std::exchange(added, {})));
  }
  return sets;
}

}  // namespace

std::vector<PodSet> PodSetsOf(const Node& workload) {
  const std::vector<pod::PodGroup> groups = pod::PodGroupsOf(workload);
  if (workload.TextAt("kind") == "RayJob") return RayJobPods(Below(workload, {"spec"}), groups);
  const int64_t fewest = FewestPods(workload);
  std::vector<PodSet> sets;
  sets.reserve(groups.size());
  for (const pod::PodGroup& group : groups) {
    sets.push_back(PodSetOf(group.name, std::min(group.count, fewest), *group.pod));
  }
  return sets;
}

absl::string_view QueueLabelOf(const Node& workload) {
  const absl::string_view kind = workload.TextAt("kind");
  const Node& queued = kind == "CronJob" ? Below(workload, {"spec", "jobTemplate"}) : workload;
  const absl::string_view own = Below(queued, {"metadata", "labels"}).TextAt(pod::kQueueLabel);
  if (!own.empty() || kind != "Deployment") return own;
  return Below(workload, {"spec", "template", "metadata", "labels"}).TextAt(pod::kQueueLabel);
}

absl::string_view NamespaceOf(const Node& workload) {
  return Below(workload, {"metadata"}).TextAt("namespace");
}

}  // namespace jobglot::kueue
