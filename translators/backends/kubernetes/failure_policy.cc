#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "translators/backends/kubernetes/job_spec.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/kube/pod/failure_rules.h"
#include "translators/kube/pod/fields.h"

namespace jobglot::kubernetes {
namespace {

using document::Cursor;
using document::Node;

// The job's spelling: the rule for lost nodes comes after the exit rules.
constexpr absl::string_view kLostNodesLast = "kubernetes:lost-nodes-last";

// The API server takes 20 rules, and the writer may need three of its own.
constexpr int kMostExitRules = 17;

bool RuleAppliesTo(const v1::ExitRule& rule, const v1::TaskGroup& group) {
  const auto is_named = [&](const v1::Container& each) { return each.name() == rule.container(); };
  return rule.container().empty() || AnyContainer(group, is_named);
}

// Without a count for each index, Kubernetes can only fail the whole Job.
void ReportFailedElement(const Layout& layout, const std::string& field, Report& report) {
  if (layout.split || (layout.pods == 1 && layout.workload != Workload::kJobSet)) {
    report.Add(Code::kConverted, field, "the Job has one element, so the rule fails the Job");
    return;
  }
  report.Add({Code::kBehaviorDiffers, v1::IMPACT_RESULT}, field,
             "where all share one count of failures, this rule stops the others too",
             "set retries.scope to RETRY_SCOPE_ELEMENT");
}

}  // namespace

bool TakeFailurePolicy(const Cursor& spec, v1::Job& job) {
  const Cursor policy = spec.Map("podFailurePolicy");
  const std::vector<Cursor> rules = policy.Items("rules");
  if (rules.empty() || policy.node().children().size() > 1) return false;
  const bool first = pod::IgnoresLostNodes(rules.front().node());
  const bool last = !first && pod::IgnoresLostNodes(rules.back().node());
  const absl::Span<const Cursor> exit_rules =
      absl::MakeSpan(rules).subspan(first ? 1 : 0, rules.size() - (first || last ? 1 : 0));
  if (std::ssize(exit_rules) > kMostExitRules) return false;
  v1::Retries retries = job.retries();
  for (const Cursor& each : exit_rules) {
    std::optional<v1::ExitRule> rule = pod::ExitRuleOf(each.node());
    if (!rule) return false;
    *retries.add_exit_rules() = *std::move(rule);
  }
  for (int i = 0; i < retries.exit_rules_size(); ++i) {
    exit_rules[i].Take(JoinPath("retries", "exit_rules", i));
  }
  if (!exit_rules.empty()) policy.Take("retries.exit_rules");
  if (first || last) {
    policy.Take("retries.count_lost_nodes");
    retries.set_count_lost_nodes(false);
  }
  if (last) job.add_spellings(std::string(kLostNodesLast));
  *job.mutable_retries() = std::move(retries);
  return true;
}

void AddFailurePolicy(const v1::Job& job, const v1::TaskGroup& group, Node own_rules,
                      bool per_index, Node& spec) {
  // ReportExitRules refuses such a job.
  if (job.retries().exit_rules_size() > kMostExitRules) return;
  Node rules = std::move(own_rules);
  const bool lost_nodes_last = rules.children().size() == 1 && HasSpelling(job, kLostNodesLast);
  for (v1::ExitRule rule : job.retries().exit_rules()) {
    if (job.retries().in_place() || !RuleAppliesTo(rule, group)) continue;
    if (rule.action() == v1::EXIT_ACTION_FAIL_ELEMENT && !per_index) {
      rule.set_action(v1::EXIT_ACTION_FAIL_JOB);
    }
    rules.Append(pod::ExitRuleNode(rule));
  }
  if (lost_nodes_last) absl::c_rotate(rules.children(), rules.children().begin() + 1);
  if (!rules.empty()) spec.Add("podFailurePolicy", pod::MapOf("rules", std::move(rules)));
}

void ReportExitRules(const v1::Job& job, const Layout& layout, bool per_index, Report& report) {
  const auto& rules = job.retries().exit_rules();
  if (rules.empty()) return;
  if (job.retries().in_place()) {
    return report.Add({Code::kFieldDropped, v1::IMPACT_RESULT}, "retries.exit_rules",
                      "where containers restart in place, Kubernetes does so for any exit code",
                      "unset retries.in_place");
  }
  if (rules.size() > kMostExitRules) {
    return report.Add(Code::kLimitExceeded, "retries.exit_rules",
                      absl::StrCat("a Job has room for ", kMostExitRules, " rules on exit codes"),
                      "join the rules that have the same action");
  }
  const auto gets_all = [&](const v1::TaskGroup& group) {
    return absl::c_all_of(rules,
                          [&](const v1::ExitRule& rule) { return RuleAppliesTo(rule, group); });
  };
  if (!absl::c_all_of(job.groups(), gets_all)) {
    report.Add(Code::kConverted, "retries", "each Job gets the rules for its own containers");
  }
  for (int i = 0; i < rules.size(); ++i) {
    const v1::ExitRule& rule = rules[i];
    const std::string field = JoinPath("retries", "exit_rules", i);
    if (rule.action() == v1::EXIT_ACTION_FAIL_ELEMENT && !per_index) {
      ReportFailedElement(layout, field, report);
    } else if (rule.action() == v1::EXIT_ACTION_FAIL_JOB && layout.split) {
      report.Add(Code::kBehaviorDiffers, field,
                 "each element is a workload of its own, so the rule stops no other",
                 "make the action EXIT_ACTION_FAIL_ELEMENT");
    }
  }
}

}  // namespace jobglot::kubernetes
