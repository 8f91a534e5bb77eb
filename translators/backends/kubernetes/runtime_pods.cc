#include "translators/backends/kubernetes/runtime_pods.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <optional>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "runtime/contract.h"
#include "translators/backends/kubernetes/array_index.h"
#include "translators/backends/kubernetes/job_spec.h"
#include "translators/backends/kubernetes/kinds/operator_kind.h"
#include "translators/backends/kubernetes/layout.h"
#include "translators/core/array.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/report.h"
#include "translators/core/shape.h"
#include "translators/document/cursor.h"
#include "translators/document/edit.h"
#include "translators/document/merge.h"
#include "translators/document/node.h"
#include "translators/emulation/delivery.h"
#include "translators/emulation/runtime_call.h"
#include "translators/emulation/settings.h"
#include "translators/kube/pod/facts.h"
#include "translators/kube/pod/failure_rules.h"
#include "translators/kube/pod/fields.h"
#include "translators/kube/pod/native.h"

namespace jobglot::kubernetes {
namespace {

using document::Below;
using document::Node;

// The Job controller counts here how often it has replaced an index's pod for free.
constexpr absl::string_view kRestartsPath =
    "metadata.annotations['batch.kubernetes.io/job-index-ignored-failure-count']";

bool IsReplicaFact(const v1::EnvVar& variable) {
  return variable.fact() >= v1::FACT_RANK && variable.fact() <= v1::FACT_ARRAY_INDEX;
}

bool CountsFailuresPerPod(const v1::Job& job, const Layout& layout) {
  return job.retries().has_limit() && !job.retries().in_place() &&
         layout.pods <= kMaxTrackedIndices &&
         RetryScopeOf(job) == (job.has_array() ? v1::RETRY_SCOPE_ELEMENT : v1::RETRY_SCOPE_JOB);
}

bool RestartsWithNewPods(const v1::Job& job, const Layout& layout) {
  return CountsFailuresPerPod(job, layout) && pod::LostNodesAreFree(job) &&
         pod::FindNative(job.native_configs(), {"spec", "podFailurePolicy"}) == nullptr;
}

Node StatusRule(v1::ExitAction action, int status) {
  v1::ExitRule rule;
  rule.set_action(action);
  rule.add_codes(status);
  return pod::ExitRuleNode(rule);
}

// A pod that was deleted by hand is not replaced, so its peers must not wait for it. In an array
// they do, since failing the Job would end the other elements too.
Node RestartRules(bool stops_peers) {
  Node rules = pod::LostNodeRules("Ignore");
  rules.Append(StatusRule(v1::EXIT_ACTION_IGNORE, contract::kRestartStatus));
  if (stops_peers) rules.Append(StatusRule(v1::EXIT_ACTION_FAIL_JOB, contract::kStoppedStatus));
  return rules;
}

// The runtime's part of a container's command, behind any wrapper.
std::optional<emulation::Words> SettingsInCommand(const Node& container) {
  const std::vector<Node>& words = Below(container, {"command"}).children();
  v1::Container call;
  call.set_expand_references(true);
  for (auto word = absl::c_find(words, Node::String(contract::kPath));
       word != words.end() && !emulation::RunsUnderRuntime(call); ++word) {
    call.add_command(word->text());
  }
  return emulation::RuntimeSettingsOf(call);
}

const Node* FindVariable(const Node& container, absl::string_view name) {
  const std::vector<Node>& env = Below(container, {"env"}).children();
  const auto found =
      absl::c_find_if(env, [&](const Node& each) { return each.TextAt("name") == name; });
  return found == env.end() ? nullptr : &*found;
}

// The nodes of one element, and the array, as a Job's counts and the runtime's settings give them.
struct RuntimeShape {
  int64_t nodes = 1;
  std::optional<v1::Array> array;
};

std::optional<RuntimeShape> RuntimeShapeOf(const Node& spec, const emulation::Words& settings) {
  const int64_t completions = IntegerAt(spec, {"completions"});
  const int64_t parallelism = IntegerAt(spec, {"parallelism"});
  if (spec.TextAt("completionMode") != "Indexed" || completions < 1 || parallelism < 1 ||
      !std::in_range<int32_t>(completions) || !std::in_range<int32_t>(parallelism)) {
    return std::nullopt;
  }
  const auto indices = emulation::FindSetting(settings, contract::kArrayOption);
  const bool has_peers = Below(spec, {"template", "spec", "subdomain"}).is_string();
  if (!indices) {
    const bool together = completions == parallelism && (completions == 1 || has_peers);
    return together ? std::optional(RuntimeShape{completions}) : std::nullopt;
  }
  RuntimeShape shape;
  absl::StatusOr<v1::Array> array = ParseIndices(*indices);
  if (!array.ok() || !absl::SimpleAtoi(emulation::NodeCountIn(settings), &shape.nodes) ||
      shape.nodes < 1 || completions % shape.nodes != 0 || parallelism % shape.nodes != 0 ||
      (shape.nodes > 1 && !has_peers) || !FitToCompletions(completions / shape.nodes, *array)) {
    return std::nullopt;
  }
  if (parallelism != completions) {
    array->set_max_running(static_cast<int32_t>(parallelism / shape.nodes));
  }
  shape.array = *std::move(array);
  return shape;
}

// Removes the rules for the runtime's statuses. False, with nothing removed, unless the Job has the
// restart count and these rules as they were written, with at most the job's exit rules after them.
bool RemoveRestartRules(const Node& restarts, const RuntimeShape& shape, Node& spec) {
  Node* stated = NodeAt(spec, {"podFailurePolicy", "rules"});
  if (Below(restarts, {"valueFrom", "fieldRef"}).TextAt("fieldPath") != kRestartsPath ||
      stated == nullptr || spec.Find("backoffLimitPerIndex") == nullptr) {
    return false;
  }
  // The API server's copy of a policy has nulls.
  document::DropNulls(*stated);
  std::vector<Node>& rules = stated->children();
  const Node own = RestartRules(/*stops_peers=*/!shape.array);
  const auto rest =
      std::mismatch(rules.begin(), rules.end(), own.children().begin(), own.children().end()).first;
  const auto is_exit_rule = [](const Node& rule) { return pod::ExitRuleOf(rule).has_value(); };
  if (rest - rules.begin() < std::ssize(RestartRules(/*stops_peers=*/false).children()) ||
      !std::all_of(rest, rules.end(), is_exit_rule)) {
    return false;
  }
  rules.erase(rules.begin() + 1, rest);
  return true;
}

void RemoveRuntimeVariables(Node& container) {
  const bool names_owner = absl::StrContains(
      FindVariable(container, contract::kPodsVariable)->TextAt("value"), pod::kOwnerReference);
  std::erase_if(container.At("env").children(), [&](const Node& variable) {
    const absl::string_view name = variable.TextAt("name");
    return name == contract::kPodsVariable || name == contract::kRestartsVariable ||
           (names_owner && name == pod::kOwnerVariable);
  });
}

}  // namespace

bool TakesPodsVariable(const v1::Job& job) {
  if (!emulation::RunsUnderRuntime(job) || IsJobSet(job) || job.kind() == v1::JOB_KIND_SERVICE ||
      HasSpelling(job, kBarePod) || OperatorKindOf(job) != nullptr) {
    return false;
  }
  const v1::TaskGroup& group = job.groups(0);
  const int64_t elements = job.has_array() ? SizeOf(job.array()) : 1;
  // Only the runtime could give these facts, and only to the programs that it starts.
  bool needs_facts = !std::in_range<int32_t>(elements * ShapeOf(group).replicas);
  ForEachContainer(job, [&](const v1::Container& container, ContainerId id) {
    needs_facts |= absl::c_any_of(container.env(), [&](const v1::EnvVar& variable) {
      return variable.name() == contract::kPodsVariable ||
             (IsReplicaFact(variable) &&
              (id.init || id.index > 0 || !absl::StartsWith(variable.name(), "JOBGLOT_")));
    });
  });
  return !needs_facts;
}

void AddPodsVariable(v1::Job& job) {
  v1::Container& first = *job.mutable_groups(0)->mutable_containers(0);
  EraseIf(*first.mutable_env(), IsReplicaFact);
  AppendVariable(first, contract::kPodsVariable).set_fact(v1::FACT_HOSTS);
}

bool HasPodsVariable(const v1::Job& job) {
  if (!emulation::RunsUnderRuntime(job)) return false;
  const auto& env = job.groups(0).containers(0).env();
  return !env.empty() && env.rbegin()->name() == contract::kPodsVariable &&
         env.rbegin()->fact() == v1::FACT_HOSTS;
}

void WriteRuntimeCounts(const v1::Job& job, const Layout& layout, Node& spec) {
  int64_t parallelism =
      std::min(layout.pods, kMaxTrackedIndices / layout.replicas * layout.replicas);
  if (job.array().has_max_running()) {
    parallelism = std::min(parallelism, job.array().max_running() * layout.replicas);
  }
  spec.Add("completions", Node::Int(layout.pods));
  spec.Add("parallelism", Node::Int(parallelism));
}

bool WriteRuntimeRetries(const v1::Job& job, const Layout& layout, Node& spec, Report& report) {
  if (!CountsFailuresPerPod(job, layout)) return false;
  spec.Add("backoffLimitPerIndex", Node::Int(job.retries().limit()));
  AddFailurePolicy(job, job.groups(0),
                   RestartsWithNewPods(job, layout) ? RestartRules(layout.gang && !job.has_array())
                                                    : Node::List(),
                   /*per_index=*/true, spec);
  ReportExitRules(job, layout, /*per_index=*/true, report);
  return true;
}

void FinishRuntimePods(const v1::Job& job, const Layout& layout, Node& pod_spec) {
  // A native setting may have deleted the container.
  if (ChildrenAt(pod_spec, "containers").empty()) return;
  Node& container = ChildrenAt(pod_spec, "containers").front();
  if (RestartsWithNewPods(job, layout)) {
    Node& restarts = container.At("env").Append(pod::MapOf("name", contract::kRestartsVariable));
    restarts.Add("valueFrom", pod::FieldReference(kRestartsPath));
  }
}

std::optional<v1::Array> ReduceRuntimeJob(Node& object) {
  Node* spec = object.TextAt("kind") == "CronJob" ? NodeAt(object, {"spec", "jobTemplate", "spec"})
                                                  : NodeAt(object, {"spec"});
  Node* containers = spec == nullptr ? nullptr : NodeAt(*spec, {"template", "spec", "containers"});
  if (containers == nullptr || containers->empty()) return std::nullopt;
  Node& container = containers->children().front();
  const Node* pods = FindVariable(container, contract::kPodsVariable);
  const auto settings = pods == nullptr ? std::nullopt : SettingsInCommand(container);
  std::optional<RuntimeShape> shape = settings ? RuntimeShapeOf(*spec, *settings) : std::nullopt;
  const Node* restarts = FindVariable(container, contract::kRestartsVariable);
  if (!shape || (restarts != nullptr && !RemoveRestartRules(*restarts, *shape, *spec))) {
    return std::nullopt;
  }
  RemoveRuntimeVariables(container);
  if (spec->Find("backoffLimitPerIndex") != nullptr)
    spec->Set("backoffLimit", Extract(*spec, "backoffLimitPerIndex"));
  spec->Set("completions", Node::Int(shape->nodes));
  spec->Set("parallelism", Node::Int(shape->nodes));
  if (shape->nodes == 1) spec->Erase("completionMode");
  return std::move(shape->array);
}

}  // namespace jobglot::kubernetes
