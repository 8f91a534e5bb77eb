#include "translators/kube/pod/leave_kubernetes.h"

#include <optional>
#include <utility>

#include "absl/algorithm/container.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/kube/pod/carry_natives.h"
#include "translators/kube/pod/container_parts.h"
#include "translators/kube/pod/downward_api.h"
#include "translators/kube/pod/failure_rules.h"
#include "translators/kube/pod/metadata.h"
#include "translators/kube/pod/native.h"
#include "translators/kube/pod/schema.h"

namespace jobglot::pod {
namespace {

using document::Node;

void MoveFailureRulesToFields(Node& rules, v1::Job& job) {
  if (!job.retries().exit_rules().empty()) return;
  std::erase_if(rules.children(), [&](const Node& rule) {
    if (std::optional<v1::ExitRule> parsed = ExitRuleOf(rule)) {
      *job.mutable_retries()->add_exit_rules() = *std::move(parsed);
      return true;
    }
    if (!rule.is_map() || !IgnoresLostNodes(rule)) return false;
    job.mutable_retries()->set_count_lost_nodes(false);
    return true;
  });
}

// In a queue, `suspend` is Kueue's own, and what holds a job back is an admission gate.
void CarryKueueHold(v1::Job& job) {
  if (job.queue().empty()) return;
  if (HasAdmissionGate(job)) job.set_suspended(true);
  EditFragment(*job.mutable_native_configs(), {"spec", "jobTemplate", "spec"},
               [](Node& spec) { spec.Erase("suspend"); });
}

void CarryPodValues(v1::Job& job, int index, const BackendTraits& target, Report& report) {
  v1::TaskGroup& group = *job.mutable_groups(index);
  DownwardApi values(job, group, report);
  for (const bool init : {true, false}) {
    auto& containers = init ? *group.mutable_init_containers() : *group.mutable_containers();
    for (int i = 0; i < containers.size(); ++i) {
      CarryVariables(values, containers[i], {index, i, init}, report);
    }
  }
  CarryVolumes(values, target, job, index, report);
}

}  // namespace

void MoveNativesToFields(v1::Job& job) {
  const auto lift_rules = [&](Node& rules) { MoveFailureRulesToFields(rules, job); };
  NativeConfigs& configs = *job.mutable_native_configs();
  EditFragment(configs, {"spec", "podFailurePolicy", "rules"}, lift_rules);
  EditFragment(configs, {"spec", "jobTemplate", "spec", "podFailurePolicy", "rules"}, lift_rules);
  ForEachMutableContainer(job, [](v1::Container& container, ContainerId /*id*/) {
    EditFragment(*container.mutable_native_configs(), {},
                 [&](Node& fragment) { MoveProbesToFields(fragment, container); });
  });
}

void LeaveKubernetes(v1::Job& job, const BackendTraits& target, Report& report) {
  if (target.Includes(kManager)) return;
  CarryKueueHold(job);
  // A target that keeps native settings hands host paths to Kubernetes again.
  if (job.written_for() == kManager && target.UseOfNatives(kManager) != NativeUse::kKept)
    absl::c_for_each(*job.mutable_groups(), CreateUntypedHostPaths);
  bool has_natives = false;
  ForEachNativeConfig(job, kManager, [&](auto&&...) { has_natives = true; });
  if (!has_natives) return;
  MoveNativesToFields(job);
  for (int i = 0; i < job.groups_size(); ++i) CarryPodValues(job, i, target, report);
  ReportLossesByValue(job, target.name, report);
}

}  // namespace jobglot::pod
