// A workload object as Kueue sees it: a queue's name, and sets of pods that are alike.
#ifndef JOBGLOT_TRANSLATORS_KUBE_KUEUE_POD_SETS_H_
#define JOBGLOT_TRANSLATORS_KUBE_KUEUE_POD_SETS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "translators/document/node.h"
#include "translators/kube/kueue/objects.h"

namespace jobglot::kueue {

struct PodSet {
  std::string name;
  // The fewest that Kueue would admit together.
  int64_t count = 1;
  // Of one pod.
  Amounts requests;
  Labels node_selector;
  // The terms of the required node affinity.
  std::vector<std::vector<Requirement>> affinity;
  std::vector<Toleration> tolerations;
  bool wants_topology = false;
};

// Empty for a workload that Kueue does not manage.
std::vector<PodSet> PodSetsOf(const document::Node& workload);

// Each is empty if the workload states none.
absl::string_view QueueLabelOf(const document::Node& workload);
absl::string_view NamespaceOf(const document::Node& workload);

}  // namespace jobglot::kueue

#endif  // JOBGLOT_TRANSLATORS_KUBE_KUEUE_POD_SETS_H_
