// Works out how much a ClusterQueue could have of a resource, if no other queue used any.
#ifndef JOBGLOT_TRANSLATORS_KUBE_KUEUE_COHORTS_H_
#define JOBGLOT_TRANSLATORS_KUBE_KUEUE_COHORTS_H_

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_map.h"
#include "translators/kube/kueue/objects.h"

namespace jobglot::kueue {

template <typename T>
using ByName = absl::flat_hash_map<std::string, T>;

struct Capacity {
  // What the objects that were supplied allow.
  int64_t known = 0;
  // What it could be if the cohort has members that were not supplied.
  int64_t possible = 0;
};

class CohortForest {
 public:
  CohortForest(const ByName<QuotaHolder>& cohorts, const ByName<ClusterQueue>& queues);

  // Whether the queue's cohorts lead back to one of themselves. Kueue then admits nothing.
  bool InCycle(const ClusterQueue& queue) const;

  Capacity CapacityOf(const ClusterQueue& queue, const std::string& flavor,
                      const std::string& resource, const Quota& quota) const;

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

  void AddUpTrees();

  absl::node_hash_map<std::string, Cohort> cohorts_;
};

}  // namespace jobglot::kueue

#endif  // JOBGLOT_TRANSLATORS_KUBE_KUEUE_COHORTS_H_
