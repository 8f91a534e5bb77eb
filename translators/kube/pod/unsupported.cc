#include "translators/kube/pod/unsupported.h"

#include <utility>

#include "absl/strings/string_view.h"

namespace jobglot::pod {

FieldRules WithPodRules(const std::vector<FieldRule>& own) {
  constexpr absl::string_view kNoTasks =
      "a pod starts its command once, and the job's own launcher starts the tasks";
  std::vector<FieldRule> rules = {
      {"account", "Kubernetes has no accounts", "use a namespace or a queue, which have quotas"},
      {"priority", "a pod's priority comes only from its class", "set priority_class"},
      {"logs", "Kubernetes keeps a pod's output itself, and writes no log files",
       "read it with `kubectl logs`"},
      {"groups.tasks", kNoTasks, "", Code::kConverted},
      {"groups.tasks_per_replica", kNoTasks, "", Code::kConverted},
      {"groups.placement.features",
       "which node labels stand for these features is not known",
       "set placement.node_selector",
       {Code::kNameUnmapped, v1::IMPACT_HANDLING}},
  };
  rules.insert(rules.end(), own.begin(), own.end());
  return FieldRules(std::move(rules));
}

}  // namespace jobglot::pod
