#include "translators/kube/kueue/pod_sets.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/numbers.h"
#include "translators/core/quantity.h"
#include "translators/kube/pod/metadata.h"

namespace jobglot::kueue {
namespace {

using document::Node;

int64_t CountAt(const Node& map, absl::string_view key, int64_t otherwise) {
  const Node& value = Below(map, {key});
  int64_t count = 0;
  const bool stated = value.is_scalar() && absl::SimpleAtoi(value.CanonicalText(), &count);
  return stated && count >= 0 ? count : otherwise;
}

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

int64_t PodsAtOnce(const Node& job_spec) {
  return std::min(CountAt(job_spec, "parallelism", 1),
                  CountAt(job_spec, "completions", kUnlimited));
}

PodSet JobPods(const Node& job) {
  const Node& spec = Below(job, {"spec"});
  const int64_t fewest = CountAt(Below(job, {"metadata", "annotations"}),
                                 "kueue.x-k8s.io/job-min-parallelism", kUnlimited);
  return PodSetOf("main", std::min(PodsAtOnce(spec), std::max<int64_t>(fewest, 1)),
                  Below(spec, {"template"}));
}

std::vector<PodSet> JobSetPods(const Node& spec) {
  std::vector<PodSet> sets;
  for (const Node& job : Below(spec, {"replicatedJobs"}).children()) {
    const Node& job_spec = Below(job, {"template", "spec"});
    sets.push_back(PodSetOf(job.TextAt("name"),
                            SaturatingMultiply(CountAt(job, "replicas", 1), PodsAtOnce(job_spec)),
                            Below(job_spec, {"template"})));
  }
  return sets;
}

std::vector<PodSet> RayJobPods(const Node& spec) {
  const Node& cluster = Below(spec, {"rayClusterSpec"});
  if (cluster.is_null() || !Below(spec, {"clusterSelector"}).empty()) return {};
  // What KubeRay gives the containers that it adds.
  const Amounts submitter = {{"cpu", 500}, {"memory", 200 * kMebibyte}};
  const Amounts autoscaler = {{"cpu", 500}, {"memory", 512 * kMebibyte}};

  const absl::string_view mode = spec.TextAt("submissionMode");
  Amounts beside_head = mode == "SidecarMode" ? submitter : Amounts();
  if (Below(cluster, {"enableInTreeAutoscaling"}).as_bool()) {
    const Node& own = Below(cluster, {"autoscalerOptions", "resources"});
    AddTo(beside_head, own.is_null() ? autoscaler : RequestsOf(own));
  }
  std::vector<PodSet> sets = {
      PodSetOf("head", 1, Below(cluster, {"headGroupSpec", "template"}), std::move(beside_head))};
  for (const Node& group : Below(cluster, {"workerGroupSpecs"}).children()) {
    const int64_t hosts = std::max<int64_t>(CountAt(group, "numOfHosts", 1), 1);
    sets.push_back(PodSetOf(group.TextAt("groupName"),
                            SaturatingMultiply(CountAt(group, "replicas", 0), hosts),
                            Below(group, {"template"})));
  }
  if (mode.empty() || mode == "K8sJobMode") {
    const Node& own = Below(spec, {"submitterPodTemplate"});
    sets.push_back(PodSetOf("submitter", 1, own, own.is_null() ? submitter : Amounts()));
  }
  return sets;
}

}  // namespace

std::vector<PodSet> PodSetsOf(const Node& workload) {
  const absl::string_view kind = workload.TextAt("kind");
  const Node& spec = Below(workload, {"spec"});
  if (kind == "Job") return {JobPods(workload)};
  if (kind == "CronJob") return {JobPods(Below(spec, {"jobTemplate"}))};
  // Each pod of a Deployment is admitted by itself.
  if (kind == "Deployment") return {PodSetOf("main", 1, Below(spec, {"template"}))};
  if (kind == "Pod") return {PodSetOf("main", 1, workload)};
  if (kind == "JobSet") return JobSetPods(spec);
  if (kind == "RayJob") return RayJobPods(spec);
  return {};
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
