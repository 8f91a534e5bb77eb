// One cluster's Kueue objects, joined and indexed once.
#ifndef JOBGLOT_TRANSLATORS_KUBE_KUEUE_CLUSTER_H_
#define JOBGLOT_TRANSLATORS_KUBE_KUEUE_CLUSTER_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/core/backend.h"
#include "translators/kube/kueue/cohorts.h"
#include "translators/kube/kueue/objects.h"

namespace jobglot::kueue {

// A flavor as one ClusterQueue offers it.
struct Offer {
  const FlavorQuotas* quotas = nullptr;
  // Null if it was not supplied.
  const ResourceFlavor* flavor = nullptr;
  ByName<Capacity> capacity;

  const std::string& name() const { return quotas->name; }
};

// A ClusterQueue with what it refers to.
struct Pool {
  const ClusterQueue* spec = nullptr;
  // For each resource group, in order.
  std::vector<std::vector<Offer>> offers;
  // The index of the group that covers each resource.
  ByName<int> group_of;
  bool topology_implied = true;
  bool in_cycle = false;
};

// Its parts point at each other, so it stays where it was made.
struct Cluster final : Settings {
  // By "namespace/name".
  ByName<LocalQueue> local_queues;
  ByName<ClusterQueue> cluster_queues;
  ByName<ResourceFlavor> flavors;
  ByName<Labels> namespaces;
  ByName<Pool> pools;
};

// Null if there is none.
template <typename T>
const T* FindNamed(const ByName<T>& objects, absl::string_view name) {
  const auto found = objects.find(name);
  return found == objects.end() ? nullptr : &found->second;
}

// Each part's content is what ReadObjects gave.
std::shared_ptr<const Cluster> Join(absl::Span<const ClusterPart> parts);

// Null if no object of Kueue's is loaded for the context.
const Cluster* ClusterOf(const Context& context);

// Where a job goes, as far as the cluster describes it.
struct Route {
  std::string name_space;
  // Empty if the job names no queue, and its namespace has no default one.
  std::string queue;
  const LocalQueue* local = nullptr;
  const Pool* pool = nullptr;
};

// An empty namespace or queue means the default one.
Route RouteOf(const Cluster& cluster, absl::string_view name_space, absl::string_view queue);

}  // namespace jobglot::kueue

#endif  // JOBGLOT_TRANSLATORS_KUBE_KUEUE_CLUSTER_H_
