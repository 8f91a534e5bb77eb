#include "translators/kube/kueue/cohorts.h"

#include <algorithm>
#include <cstddef>
#include <vector>

#include "absl/algorithm/container.h"
#include "translators/core/quantity.h"
#include "translators/kube/kueue/amounts.h"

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

}  // namespace

CohortForest::CohortForest(const ByName<QuotaHolder>& cohorts, const ByName<ClusterQueue>& queues) {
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

// From the leaves up, so that a cohort in a cycle is never reached.
void CohortForest::AddUpTrees() {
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

bool CohortForest::InCycle(const ClusterQueue& queue) const {
  return !queue.quota.parent.empty() && cohorts_.at(queue.quota.parent).root == nullptr;
}

Capacity CohortForest::CapacityOf(const ClusterQueue& queue, const std::string& flavor,
                                  const std::string& resource, const Quota& quota) const {
  if (queue.quota.parent.empty()) return {quota.nominal, quota.nominal};
  if (InCycle(queue)) return {quota.nominal, WithBorrowing(quota)};
  const Cohort& own = cohorts_.at(queue.quota.parent);
  std::vector<const Quota*> path = {&quota};
  for (const Cohort* cohort = &own; cohort != nullptr; cohort = cohort->parent) {
    path.push_back(&cohort->pool.at({flavor, resource}));
  }
  // Each level has what it keeps back and what the one above can give, within its borrowing limit.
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

}  // namespace jobglot::kueue
