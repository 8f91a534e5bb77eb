// Single rules of a Job's podFailurePolicy.
#ifndef JOBGLOT_TRANSLATORS_KUBE_POD_FAILURE_RULES_H_
#define JOBGLOT_TRANSLATORS_KUBE_POD_FAILURE_RULES_H_

#include <optional>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/document/node.h"

namespace jobglot::pod {

// Whether the job states that losing a node does not count as one of its failures.
inline bool LostNodesAreFree(const v1::Job& job) {
  return job.retries().has_count_lost_nodes() && !job.retries().count_lost_nodes();
}

// A list with one rule, which takes `action` when a pod loses its node.
document::Node LostNodeRules(absl::string_view action);

// Whether the rule says that losing a node is no failure.
bool IgnoresLostNodes(document::Node rule);

document::Node ExitRuleNode(const v1::ExitRule& rule);

// Reads a rule on exit codes. Nothing if ExitRuleNode would not write it in this form.
std::optional<v1::ExitRule> ExitRuleOf(document::Node rule);

}  // namespace jobglot::pod

#endif  // JOBGLOT_TRANSLATORS_KUBE_POD_FAILURE_RULES_H_
