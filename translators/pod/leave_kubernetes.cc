#include "translators/pod/leave_kubernetes.h"

#include <optional>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "translators/core/job_fields.h"
#include "translators/pod/failure_rules.h"
#include "translators/pod/fragments.h"
#include "translators/pod/probes.h"
#include "translators/pod/schema.h"

namespace jobglot::pod {
namespace {

using document::Node;

void LiftFailureRules(Node& rules, v1::Job& job) {
  if (!job.retries().exit_rules().empty()) return;
  std::erase_if(rules.children(), [&](const Node& rule) {
    if (std::optional<v1::ExitRule> lifted = ExitRuleOf(rule)) {
      *job.mutable_retries()->add_exit_rules() = *std::move(lifted);
      return true;
    }
    if (!rule.is_map() || !IgnoresLostNodes(rule)) return false;
    job.mutable_retries()->set_count_lost_nodes(false);
    return true;
  });
}

}  // namespace

void LiftNativeFields(v1::Job& job) {
  const auto lift_rules = [&](Node& rules) { LiftFailureRules(rules, job); };
  NativeConfigs& configs = *job.mutable_native_configs();
  EditFragment(configs, {"spec", "podFailurePolicy", "rules"}, lift_rules);
  EditFragment(configs, {"spec", "jobTemplate", "spec", "podFailurePolicy", "rules"}, lift_rules);
  ForEachMutableContainer(job, [](v1::Container& container, ContainerId /*id*/) {
    EditFragment(*container.mutable_native_configs(), {},
                 [&](Node& fragment) { LiftProbes(fragment, container); });
  });
}

void LeaveKubernetes(v1::Job& job, const BackendTraits& target, Report& /*report*/) {
  if (target.name == kManager || absl::c_linear_search(target.borrowed_native_configs, kManager)) {
    return;
  }
  LiftNativeFields(job);
}

}  // namespace jobglot::pod
