#include "translators/kube/kueue/cluster.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/node_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/core/backend.h"
#include "translators/core/codes.h"
#include "translators/core/profile.h"
#include "translators/core/quantity.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/kube/kueue/objects.h"
#include "translators/kube/pod/schema.h"

namespace jobglot::kueue {
namespace {

int64_t Lent(const Quota& quota) {
  return std::min(quota.nominal, quota.lending_limit.value_or(kUnlimited));
}

int64_t WithBorrowing(const Quota& quota) {
  return SaturatingAdd(quota.nominal, quota.borrowing_limit.value_or(kUnlimited));
}

template <typename Visit>
void ForEachQuota(const QuotaHolder& holder, Visit visit) {
  for (const ResourceGroup& group : holder.groups) {
    for (const FlavorQuotas& flavor : group.flavors) {
      for (const auto& [resource, quota] : flavor.quotas) {
        visit(std::pair(flavor.name, resource), quota);
      }
    }
  }
}

void Lend(const Quota& member, Quota& pool) {
  pool.nominal = SaturatingAdd(pool.nominal, Lent(member));
}

// The trees that cohorts form, with the quota that the members of each lend to it.
class CohortForest {
 public:
  CohortForest(const ByName<QuotaHolder>& cohorts, const ByName<ClusterQueue>& queues) {
    for (const auto& [name, holder] : cohorts) {
      Cohort& cohort = cohorts_[name];
      cohort.has_object = true;
      cohort.lenders = holder.groups.empty() ? 0 : 1;
      ForEachQuota(holder, [&](const auto& key, const Quota& quota) { cohort.pool[key] = quota; });
      if (holder.parent.empty()) continue;
      cohort.parent = &cohorts_[holder.parent];
      ++cohort.parent->members;
      ++cohort.parent->cohorts_to_add;
    }
    for (const auto& [name, queue] : queues) {
      if (queue.quota.parent.empty()) continue;
      Cohort& cohort = cohorts_[queue.quota.parent];
      ++cohort.members;
      ++cohort.lenders;
      ForEachQuota(queue.quota,
                   [&](const auto& key, const Quota& quota) { Lend(quota, cohort.pool[key]); });
    }
    AddUpTrees();
  }

  // Whether the queue's cohorts lead back to one of themselves. Kueue then admits nothing.
  bool InCycle(const ClusterQueue& queue) const {
    return !queue.quota.parent.empty() && cohorts_.at(queue.quota.parent).root == nullptr;
  }

  Capacity CapacityOf(const ClusterQueue& queue, const std::string& flavor,
                      const std::string& resource, const Quota& quota) const {
    if (queue.quota.parent.empty()) return {quota.nominal, quota.nominal};
    if (InCycle(queue)) return {quota.nominal, WithBorrowing(quota)};
    const Cohort& own = cohorts_.at(queue.quota.parent);
    std::vector<const Quota*> path = {&quota};
    for (const Cohort* cohort = &own; cohort != nullptr; cohort = cohort->parent) {
      path.push_back(&cohort->pool.at({flavor, resource}));
    }
    // Each level has what it keeps back and what the one above can give, within its borrowing
    // limit.
    int64_t known = path.back()->nominal;
    for (auto level = path.rbegin() + 1; level != path.rend(); ++level) {
      const Quota& each = **level;
      known = std::min(WithBorrowing(each), SaturatingAdd(each.nominal - Lent(each), known));
    }
    // Nothing lists a cohort's members. One that is named and has nobody to share with shows that
    // only a part of the cluster was supplied.
    const Cohort& root = *own.root;
    const bool partial = root.lenders == 1 || (!root.has_object && root.members == 1);
    return {known, partial ? WithBorrowing(quota) : known};
  }

 private:
  struct Cohort {
    Cohort* parent = nullptr;
    // Null in or below a cycle.
    const Cohort* root = nullptr;
    // A cohort exists as soon as something names it, also without an object.
    bool has_object = false;
    int members = 0;
    int cohorts_to_add = 0;
    // The queues at or below it, and the cohorts with quota of their own.
    int lenders = 0;
    // By flavor and resource. `nominal` includes what its members lend.
    std::map<std::pair<std::string, std::string>, Quota> pool;
  };

  // From the leaves up, so that a cohort in a cycle is never reached.
  void AddUpTrees() {
    std::vector<Cohort*> order;
    for (auto& [name, cohort] : cohorts_) {
      if (cohort.cohorts_to_add == 0) order.push_back(&cohort);
    }
    for (size_t i = 0; i < order.size(); ++i) {
      const Cohort& cohort = *order[i];
      if (cohort.parent == nullptr) continue;
      for (const auto& [key, quota] : cohort.pool) Lend(quota, cohort.parent->pool[key]);
      cohort.parent->lenders += cohort.lenders;
      if (--cohort.parent->cohorts_to_add == 0) order.push_back(cohort.parent);
    }
    absl::c_reverse(order);
    for (Cohort* cohort : order) {
      cohort->root = cohort->parent == nullptr ? cohort : cohort->parent->root;
    }
  }

  absl::node_hash_map<std::string, Cohort> cohorts_;
};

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
  cluster->runtimes = Collect(parts, "runtime", &Objects::runtimes);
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
