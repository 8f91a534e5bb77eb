#include "translators/kube/kueue/cluster.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "translators/kube/pod/schema.h"

namespace jobglot::kueue {
namespace {

template <typename T>
ByName<T> Collect(absl::Span<const ClusterPart> parts, absl::string_view kind,
                  std::vector<Defined<T>> Objects::*list) {
  ByName<T> all;
  ByName<std::pair<const ClusterPart*, const Place*>> origins;
  for (const ClusterPart& part : parts) {
    const auto* objects = dynamic_cast<const Objects*>(part.content.get());
    if (objects == nullptr) continue;
    for (const Defined<T>& each : objects->*list) {
      const auto earlier = all.try_emplace(each.name, each.value).first;
      const auto [first, place] = origins.try_emplace(each.name, &part, &each.place).first->second;
      if (earlier->second == each.value) continue;
      const auto flag = [&](const ClusterPart& own, const Place& at, const ClusterPart& other) {
        own.report->AddAt(
            Code::kConflict, at,
            absl::StrCat("the ", kind, " ", Quoted(each.name), " is defined differently in ",
                         other.file),
            "remove one, or give each cluster's files to its profile with cluster_files");
      };
      if (first != &part) flag(*first, *place, part);
      flag(part, each.place, *first);
    }
  }
  return all;
}

ResolvedQueue Resolve(const ClusterQueue& queue, const Cluster& cluster,
                      const CohortForest& cohorts) {
  ResolvedQueue resolved{.spec = &queue, .in_cycle = cohorts.InCycle(queue)};
  for (const ResourceGroup& group : queue.quota.groups) {
    for (const std::string& resource : group.covered) {
      resolved.group_of[resource] = static_cast<int>(resolved.offers.size());
    }
    std::vector<QueueFlavor>& offers = resolved.offers.emplace_back();
    for (const FlavorQuotas& quotas : group.flavors) {
      QueueFlavor offer{&quotas, FindNamed(cluster.flavors, quotas.name)};
      for (const auto& [resource, quota] : quotas.quotas) {
        offer.capacity[resource] = cohorts.CapacityOf(queue, quotas.name, resource, quota);
      }
      if (offer.flavor != nullptr && offer.flavor->topology.empty())
        resolved.topology_implied = false;
      offers.push_back(std::move(offer));
    }
  }
  return resolved;
}

}  // namespace

std::shared_ptr<const Cluster> Join(absl::Span<const ClusterPart> parts) {
  auto cluster = std::make_shared<Cluster>();
  cluster->local_queues = Collect(parts, "LocalQueue", &Objects::local_queues);
  cluster->cluster_queues = Collect(parts, "ClusterQueue", &Objects::cluster_queues);
  cluster->flavors = Collect(parts, "ResourceFlavor", &Objects::flavors);
  cluster->namespaces = Collect(parts, "Namespace", &Objects::namespaces);
  const CohortForest cohorts(Collect(parts, "Cohort", &Objects::cohorts), cluster->cluster_queues);
  for (const auto& [name, queue] : cluster->cluster_queues) {
    cluster->resolved_queues.emplace(name, Resolve(queue, *cluster, cohorts));
  }
  return cluster;
}

const Cluster* ClusterOf(const Context& context) {
  const auto* cluster = SettingsIn<Cluster>(context.cluster, pod::kManager);
  const bool empty =
      cluster == nullptr || (cluster->local_queues.empty() && cluster->resolved_queues.empty() &&
                             cluster->flavors.empty());
  return empty ? nullptr : cluster;
}

Route RouteOf(const Cluster& cluster, absl::string_view name_space, absl::string_view queue) {
  Route route{std::string(name_space.empty() ? kDefaultName : name_space),
              std::string(queue.empty() ? kDefaultName : queue)};
  route.local = FindNamed(cluster.local_queues, absl::StrCat(route.name_space, "/", route.queue));
  if (route.local != nullptr) {
    route.resolved = FindNamed(cluster.resolved_queues, route.local->cluster_queue);
  } else if (queue.empty()) {
    route.queue.clear();
  }
  return route;
}

}  // namespace jobglot::kueue
