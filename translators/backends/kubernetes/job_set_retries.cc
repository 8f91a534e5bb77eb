#include <optional>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "translators/backends/kubernetes/job_set.h"
#include "translators/backends/kubernetes/job_spec.h"
#include "translators/core/job_fields.h"
#include "translators/document/merge.h"
#include "translators/kube/pod/failure_rules.h"
#include "translators/kube/pod/fields.h"
#include "translators/kube/pod/pod_template.h"
#include "translators/kube/pod/schema.h"

namespace jobglot::kubernetes {
namespace {

using document::Cursor;
using document::Node;

// The job's spellings: the limit is each Job's backoffLimit; maxRestarts is written out as 0.
constexpr absl::string_view kPodRetries = "kubernetes:pod-retries";
constexpr absl::string_view kZeroRestarts = "kubernetes:zero-restarts";
// A group's spellings. With a backoffLimit of 0, OnFailure acts as Never does.
constexpr absl::string_view kImpliedBackoff = "kubernetes:implied-backoff-limit";
constexpr absl::string_view kImpliedRestart = "kubernetes:implied-restart-policy";
constexpr absl::string_view kIdleOnFailure = "kubernetes:on-failure";

// The set's rules for a Job that its podFailurePolicy has failed.
Node RulesForPolicyFailure(absl::string_view name, absl::string_view action) {
  Node rules = Node::List();
  Node& rule = rules.Append(pod::MapOf({{"name", name}, {"action", action}}));
  rule.At("onJobFailureReasons").Append(Node::String("PodFailurePolicy"));
  return rules;
}

Node FreeRestartRules() {
  return RulesForPolicyFailure("lostNode", "RestartJobSetAndIgnoreMaxRestarts");
}

Node FailSetRules() { return RulesForPolicyFailure("exitCode", "FailJobSet"); }

// How one Job retries, with the defaults of JobSet filled in.
struct Backoff {
  friend bool operator==(const Backoff&, const Backoff&) = default;
  absl::string_view key() const { return per_index ? "backoffLimitPerIndex" : "backoffLimit"; }

  bool per_index = false;
  int64_t limit = kDefaultBackoffLimit;
  bool in_place = false;
};

Backoff PeekBackoff(const Cursor& job_spec) {
  Backoff backoff{.per_index = static_cast<bool>(job_spec.At("backoffLimitPerIndex"))};
  backoff.limit = PeekCount(job_spec, backoff.key()).value_or(kDefaultBackoffLimit);
  const Cursor policy = pod::PodSpecOf(job_spec).At("restartPolicy");
  backoff.in_place = backoff.limit > 0 && (!policy || policy.node().text() != "Never");
  return backoff;
}

void TakeBackoff(const Cursor& job_spec, const Backoff& backoff, v1::TaskGroup& group) {
  if (!job_spec.TakeInt(backoff.key())) group.add_spellings(std::string(kImpliedBackoff));
  const int policy =
      pod::TakeChoice(pod::PodSpecOf(job_spec), "restartPolicy", kJobRestartPolicies);
  if (policy == 0) group.add_spellings(std::string(kImpliedRestart));
  if (policy == 2 && !backoff.in_place) group.add_spellings(std::string(kIdleOnFailure));
}

bool CountsOrFailsJob(const v1::ExitRule& rule) {
  return rule.action() == v1::EXIT_ACTION_COUNT || rule.action() == v1::EXIT_ACTION_FAIL_JOB;
}

// For a set that starts again as a whole. Its own rule says what a Job means by failing for its
// podFailurePolicy: either a lost node, or an exit code that ends the job.
void TakePolicyOfRestartedSet(const Cursor& failure_policy, const Cursor& job_spec, v1::Job& job) {
  const Cursor policy = job_spec.At("podFailurePolicy");
  const Cursor set_rules = failure_policy.At("rules");
  if (pod::Holds(policy, pod::MapOf("rules", pod::LostNodeRules("FailJob"))) &&
      pod::Holds(set_rules, FreeRestartRules())) {
    job.mutable_retries()->set_count_lost_nodes(false);
    policy.Take();
    return set_rules.Take();
  }
  const bool only_ends = absl::c_all_of(policy.Items("rules"), [](const Cursor& each) {
    const std::optional<v1::ExitRule> rule = pod::ExitRuleOf(each.node());
    return rule && CountsOrFailsJob(*rule);
  });
  if (only_ends && job.retries().limit() > 0 && pod::Holds(set_rules, FailSetRules()) &&
      TakeFailurePolicy(job_spec, job)) {
    set_rules.Take();
  }
}

// Takes the Jobs' podFailurePolicy if all have the same, and the writer would make it again.
void TakeSharedPolicy(const Cursor& failure_policy, absl::Span<const Cursor> job_specs,
                      bool restarts_set, v1::Job& job) {
  const Cursor first = job_specs.front().At("podFailurePolicy");
  if (!first) return;
  document::DropNulls(first.node());
  const bool everywhere = absl::c_all_of(job_specs, [&](const Cursor& each) {
    return pod::Holds(each.At("podFailurePolicy"), first.node()) &&
           pod::Holds(pod::PodSpecOf(each).At("restartPolicy"), Node::String("Never"));
  });
  if (!everywhere) return;
  if (restarts_set) {
    TakePolicyOfRestartedSet(failure_policy, job_specs.front(), job);
  } else {
    TakeFailurePolicy(job_specs.front(), job);
  }
  if (!first.node().taken()) return;
  for (const Cursor& each : job_specs) each.At("podFailurePolicy").Take();
}

// For the exit rules that a set which starts again as a whole is written without.
void ReportRulesOfRestartedSet(const v1::Retries& retries, Report& report) {
  if (retries.exit_rules().empty()) return;
  const bool matters = absl::c_any_of(retries.exit_rules(), [&](const v1::ExitRule& rule) {
    return rule.action() == v1::EXIT_ACTION_IGNORE ||
           (rule.action() != v1::EXIT_ACTION_COUNT && retries.limit() > 0);
  });
  if (!matters) {
    return report.Add(Code::kConverted, "retries.exit_rules",
                      "the JobSet treats every failure as these rules say, so they are left out");
  }
  report.Add({Code::kFieldDropped, v1::IMPACT_RESULT}, "retries.exit_rules",
             "a JobSet that starts again as a whole can only fail for certain exit codes, and only "
             "if lost nodes count as failures",
             "set retries.scope to RETRY_SCOPE_ELEMENT, so that each Job replaces its own pods");
}

struct RetryPlan {
  int32_t limit = kDefaultBackoffLimit;
  bool in_place = false;
  bool per_index = false;
  bool lost_nodes_are_free = false;
  // The whole set starts again after a failure.
  bool restarts_set = false;
  // It does so, except after the exit codes that fail the job.
  bool rules_end_set = false;
};

RetryPlan RetryPlanOf(const v1::Job& job, const Layout& layout) {
  const v1::Retries& retries = job.retries();
  RetryPlan plan{.lost_nodes_are_free = pod::LostNodesAreFree(job)};
  if (retries.has_limit()) plan.limit = retries.limit();
  plan.in_place = retries.in_place() && plan.limit > 0;
  plan.per_index = !layout.split && RetryScopeOf(job) == v1::RETRY_SCOPE_ELEMENT;
  plan.restarts_set = retries.has_limit() && !plan.in_place && !plan.per_index &&
                      (plan.limit == 0 || !HasSpelling(job, kPodRetries));
  plan.rules_end_set = plan.restarts_set && plan.limit > 0 && !plan.lost_nodes_are_free &&
                       !retries.exit_rules().empty() &&
                       absl::c_all_of(retries.exit_rules(), CountsOrFailsJob);
  return plan;
}

void ReportRetryDifferences(const v1::Job& job, const Layout& layout, const RetryPlan& plan,
                            Report& report) {
  ReportSplitRetries(job, layout, report);
  if (layout.split && job.retries().scope() == v1::RETRY_SCOPE_ELEMENT) {
    report.Add(Code::kConverted, "retries.scope", "each element's JobSet has a count of its own");
  }
  if (job.retries().in_place() && !plan.in_place) {
    report.Add(Code::kConverted, "retries.in_place", "with a limit of 0, nothing restarts");
  }
  if (plan.lost_nodes_are_free && plan.in_place) ReportLostNodesCount(report);
  if (plan.restarts_set && !plan.rules_end_set) {
    ReportRulesOfRestartedSet(job.retries(), report);
  } else {
    ReportExitRules(job, layout, plan.per_index, report);
  }
  if (IsReadFrom(job, pod::kManager)) return;
  if (!plan.restarts_set && (plan.per_index || job.retries().limit() > 0)) {
    report.Add(Code::kBehaviorDiffers, "retries.limit",
               "each group counts its own failures, and one that fails for good stops the others",
               "unset retries.in_place and retries.scope, so that the whole job starts again");
  }
  if (plan.restarts_set && job.has_deadline() && (plan.limit > 0 || plan.lost_nodes_are_free)) {
    report.Add(Code::kBehaviorDiffers, "deadline",
               "a JobSet has no deadline of its own, so this one counts anew after each restart",
               "use time_limit, which is for one attempt");
  }
}

}  // namespace

void ReadJobSetRetries(const Cursor& spec, absl::Span<const Cursor> job_specs, v1::Job& job) {
  const auto worker =
      absl::c_find_if(job.groups(), [](const v1::TaskGroup& group) { return !group.auxiliary(); });
  const Cursor& leading = job_specs[worker - job.groups().begin()];
  const Backoff backoff = PeekBackoff(leading);
  leading.At(backoff.key()).For("retries");
  bool alike = true;
  for (int i = 0; i < job.groups_size(); ++i) {
    if (PeekBackoff(job_specs[i]) == backoff) {
      TakeBackoff(job_specs[i], backoff, *job.mutable_groups(i));
    } else {
      job.mutable_groups(i)->add_spellings(std::string(kOwnRetries));
      alike = false;
    }
  }
  v1::Retries& retries = *job.mutable_retries();
  retries.set_limit(static_cast<int32_t>(backoff.limit));
  retries.set_scope(backoff.per_index ? v1::RETRY_SCOPE_ELEMENT : v1::RETRY_SCOPE_JOB);
  retries.set_in_place(backoff.in_place);
  const Cursor policy = spec.Map("failurePolicy");
  const bool restarts_set = backoff.limit == 0 && !backoff.per_index;
  if (!restarts_set) {
    if (!backoff.in_place && !backoff.per_index) job.add_spellings(std::string(kPodRetries));
  } else if (const auto restarts = policy.TakeInt32("maxRestarts", "retries")) {
    retries.set_limit(*restarts);
    if (*restarts == 0) job.add_spellings(std::string(kZeroRestarts));
  }
  retries.set_count_lost_nodes(true);
  if (alike) TakeSharedPolicy(policy, job_specs, restarts_set, job);
}

void WriteJobSetFailurePolicy(const v1::Job& job, const Layout& layout, Node& spec,
                              Report& report) {
  const RetryPlan plan = RetryPlanOf(job, layout);
  ReportRetryDifferences(job, layout, plan, report);
  if (!plan.restarts_set) return;
  Node policy = Node::Map();
  if (plan.limit > 0 || HasSpelling(job, kZeroRestarts))
    policy.Add("maxRestarts", Node::Int(plan.limit));
  if (plan.lost_nodes_are_free) policy.Add("rules", FreeRestartRules());
  if (plan.rules_end_set) policy.Add("rules", FailSetRules());
  pod::AddFilled(spec, "failurePolicy", std::move(policy));
}

void WriteGroupRetries(const v1::Job& job, const Layout& layout, int index, Node& job_spec,
                       Node& pod_spec, Report& report) {
  const RetryPlan plan = RetryPlanOf(job, layout);
  const v1::TaskGroup& group = job.groups(index);
  if (HasSpelling(group, kOwnRetries)) {
    report.Add(Code::kConverted, JoinPath(GroupField(index), "spellings"),
               "this group keeps its own backoffLimit and restartPolicy, whatever retries says");
    return;
  }
  const Backoff backoff{plan.per_index, plan.restarts_set ? 0 : plan.limit, plan.in_place};
  const bool implied = HasSpelling(group, kImpliedBackoff) || !job.retries().has_limit();
  if (plan.per_index || backoff.limit != kDefaultBackoffLimit || !implied) {
    job_spec.Add(backoff.key(), Node::Int(backoff.limit));
  }
  const bool ignores_lost_nodes = plan.lost_nodes_are_free && !plan.in_place;
  if (!plan.restarts_set || plan.rules_end_set) {
    AddFailurePolicy(job, group, ignores_lost_nodes ? pod::LostNodeRules("Ignore") : Node::List(),
                     plan.per_index, job_spec);
  } else if (ignores_lost_nodes) {
    job_spec.Add("podFailurePolicy", pod::MapOf("rules", pod::LostNodeRules("FailJob")));
  }
  const bool either = backoff.limit == 0 && job_spec.Find("podFailurePolicy") == nullptr;
  if ((plan.in_place || either) && HasSpelling(group, kImpliedRestart)) return;
  const bool on_failure = plan.in_place || (either && HasSpelling(group, kIdleOnFailure));
  pod_spec.Add("restartPolicy", on_failure ? "OnFailure" : "Never");
}

}  // namespace jobglot::kubernetes
