#include "translators/kube/pod/kind_table.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/core/quantity.h"
#include "translators/document/node.h"
#include "translators/kube/pod/schema.h"

namespace jobglot::pod {
namespace {

using document::Node;

int64_t PodsAtOnce(const Node& job_spec) {
  return std::min(CountAt(job_spec, "parallelism", 1),
                  CountAt(job_spec, "completions", std::numeric_limits<int64_t>::max()));
}

std::vector<PodGroup> PodsOfPod(const Node& pod) { return {{"main", &pod}}; }

// Each pod of a Deployment is admitted by itself.
std::vector<PodGroup> PodsOfDeployment(const Node& deployment) {
  return {{"main", &Below(deployment, {"spec", "template"})}};
}

std::vector<PodGroup> PodsOfJob(const Node& job) {
  return {{"main", &Below(job, {"spec", "template"}), PodsAtOnce(Below(job, {"spec"}))}};
}

std::vector<PodGroup> PodsOfCronJob(const Node& cron_job) {
  return PodsOfJob(Below(cron_job, {"spec", "jobTemplate"}));
}

std::vector<PodGroup> PodsOfJobSet(const Node& set) {
  std::vector<PodGroup> groups;
  for (const Node& item : Below(set, {"spec", "replicatedJobs"}).children()) {
    const Node& spec = Below(item, {"template", "spec"});
    groups.push_back({std::string(item.TextAt("name")), &Below(spec, {"template"}),
                      SaturatingMultiply(CountAt(item, "replicas", 1), PodsAtOnce(spec))});
  }
  return groups;
}

// The head, the groups of workers, and last the pod that submits the job.
std::vector<PodGroup> PodsOfRayJob(const Node& job) {
  const Node& cluster = Below(job, {"spec", "rayClusterSpec"});
  std::vector<PodGroup> groups = {{"head", &Below(cluster, {"headGroupSpec", "template"})}};
  for (const Node& item : Below(cluster, {"workerGroupSpecs"}).children()) {
    const int64_t hosts = std::max<int64_t>(CountAt(item, "numOfHosts", 1), 1);
    groups.push_back({std::string(item.TextAt("groupName")), &Below(item, {"template"}),
                      SaturatingMultiply(CountAt(item, "replicas", 0), hosts)});
  }
  groups.push_back({"submitter", &Below(job, {"spec", "submitterPodTemplate"}), 1, true});
  return groups;
}

// Kubeflow's kinds list their pods by role. The workers come last.
std::vector<PodGroup> PodsOfRoles(const Node& roles) {
  std::vector<PodGroup> groups;
  for (const Node& role : roles.children()) {
    groups.push_back({absl::AsciiStrToLower(role.key()), &Below(role, {"template"}),
                      CountAt(role, "replicas", 1)});
  }
  absl::c_stable_partition(groups, [](const PodGroup& each) { return each.name != "worker"; });
  return groups;
}

std::vector<PodGroup> PodsOfPyTorchJob(const Node& job) {
  return PodsOfRoles(Below(job, {"spec", "pytorchReplicaSpecs"}));
}

std::vector<PodGroup> PodsOfMpiJob(const Node& job) {
  return PodsOfRoles(Below(job, {"spec", "mpiReplicaSpecs"}));
}

// While a TrainJob is read or written, its trainer's settings stand as a pod template.
std::vector<PodGroup> PodsOfTrainJob(const Node& job) {
  return {{"node", &Below(job, {"spec", "template"}),
           CountAt(Below(job, {"spec", "trainer"}), "numNodes", 1)}};
}

std::vector<PodGroup> PodsOfVolcanoJob(const Node& job) {
  std::vector<PodGroup> groups;
  for (const Node& task : Below(job, {"spec", "tasks"}).children()) {
    groups.push_back({std::string(task.TextAt("name")), &Below(task, {"template"}),
                      CountAt(task, "replicas", 0)});
  }
  return groups;
}

constexpr auto kKinds = std::to_array<Kind>({
    {kManager, "batch/v1", "", "Job", "Job", PodsOfJob},
    {kManager, "batch/v1", "", "CronJob", "CronJob", PodsOfCronJob},
    {kManager, "apps/v1", "", "Deployment", "Deployment", PodsOfDeployment},
    {kManager, "v1", "", "Pod", "Pod", PodsOfPod},
    {kManager, "jobset.x-k8s.io/v1alpha2", "", "JobSet", "JobSet", PodsOfJobSet},
    {kManager, "kubeflow.org/v1", "", "PyTorchJob", "PyTorchJob", PodsOfPyTorchJob},
    {kManager, "kubeflow.org/v2beta1", "kubeflow.org/v1", "MPIJob", "MPIJob", PodsOfMpiJob},
    {kManager, "trainer.kubeflow.org/v1alpha1", "", "TrainJob", "TrainJob", PodsOfTrainJob},
    {kManager, "batch.volcano.sh/v1alpha1", "", "Job", "VolcanoJob", PodsOfVolcanoJob},
    {"kuberay", "ray.io/v1", "ray.io/v1alpha1", "RayJob", "RayJob", PodsOfRayJob},
});

}  // namespace

absl::Span<const Kind> Kinds() { return kKinds; }

const Kind* FindKind(absl::string_view api_version, absl::string_view kind) {
  const auto* found = absl::c_find_if(kKinds, [&](const Kind& each) {
    return each.kind == kind && !api_version.empty() &&
           (each.api_version == api_version || each.older_version == api_version);
  });
  return found == kKinds.end() ? nullptr : found;
}

const Kind& KindCalled(absl::string_view type) {
  return *absl::c_find_if(kKinds, [&](const Kind& each) { return each.type == type; });
}

std::vector<PodGroup> PodGroupsOf(const Node& workload) {
  const absl::string_view name = workload.TextAt("kind");
  if (const Kind* kind = FindKind(workload.TextAt("apiVersion"), name)) return kind->pods(workload);
  // A native setting may have chosen another version of the kind.
  const auto* same = absl::c_find_if(kKinds, [&](const Kind& each) { return each.kind == name; });
  return same == kKinds.end() ? std::vector<PodGroup>() : same->pods(workload);
}

int64_t CountAt(const Node& map, absl::string_view key, int64_t otherwise) {
  const Node& value = Below(map, {key});
  int64_t count = 0;
  const bool stated = value.is_scalar() && absl::SimpleAtoi(value.CanonicalText(), &count);
  return stated && count >= 0 ? count : otherwise;
}

}  // namespace jobglot::pod
