// One cluster's Kueue objects, joined and indexed once.
#ifndef JOBGLOT_TRANSLATORS_KUBE_KUEUE_CLUSTER_H_
#define JOBGLOT_TRANSLATORS_KUBE_KUEUE_CLUSTER_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/core/backend.h"
#include "translators/core/profile.h"
#include "translators/document/node.h"
#include "translators/kube/kueue/objects.h"

namespace jobglot::kueue {

template <typename T>
using ByName = absl::flat_hash_map<std::string, T>;

// How much a ClusterQueue could have of a resource, if no other queue used any.
struct Capacity {
  // What the objects that were supplied allow.
  int64_t known = 0;
  // What it could be if the cohort has members that were not supplied.
  int64_t possible = 0;
};

// A flavor as one ClusterQueue offers it.
struct QueueFlavor {
  const FlavorQuotas* quotas = nullptr;
  // Null if it was not supplied.
  const ResourceFlavor* flavor = nullptr;
  ByName<Capacity> capacity;

  const std::string& name() const { return quotas->name; }
};

// A ClusterQueue, with its flavors looked up and its cohorts' quota worked out.
struct ResolvedQueue {
  const ClusterQueue* spec = nullptr;
  // For each resource group, in order.
  std::vector<std::vector<QueueFlavor>> offers;
  // The index of the group that covers each resource.
  ByName<int> group_of;
  bool topology_implied = true;
  bool in_cycle = false;
};

// Its members point at each other, so it must not be copied or moved.
struct Cluster final : Settings {
  // By "namespace/name".
  ByName<LocalQueue> local_queues;
  ByName<ClusterQueue> cluster_queues;
  ByName<ResourceFlavor> flavors;
  ByName<Labels> namespaces;
  // By RuntimeKey.
  ByName<document::Node> runtimes;
  ByName<ResolvedQueue> resolved_queues;
};

// The object with this name, or null.
template <typename T>
const T* FindNamed(const ByName<T>& objects, absl::string_view name) {
  const auto found = objects.find(name);
  return found == objects.end() ? nullptr : &found->second;
}

// Makes one cluster of the files that ReadObjects has read.
std::shared_ptr<const Cluster> Join(absl::Span<const ClusterPart> parts);

// Null if no object of Kueue's is loaded for the context.
const Cluster* ClusterOf(const Context& context);

// Where a job goes, as far as the cluster describes it.
struct Route {
  std::string name_space;
  // Empty if the job names no queue, and its namespace has no default one.
  std::string queue;
  const LocalQueue* local = nullptr;
  const ResolvedQueue* resolved = nullptr;
};

// An empty namespace or queue means the default one.
Route RouteOf(const Cluster& cluster, absl::string_view name_space, absl::string_view queue);

}  // namespace jobglot::kueue

#endif  // JOBGLOT_TRANSLATORS_KUBE_KUEUE_CLUSTER_H_
