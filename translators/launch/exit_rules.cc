#include "translators/launch/exit_rules.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "translators/core/shape.h"
#include "translators/launch/differences.h"

namespace jobglot::launch {
namespace {

constexpr absl::string_view kActionPrefix = "EXIT_ACTION_";
// Each rule lists the functions of its container, of which each group may have one.
constexpr size_t kLongestFailureNames = size_t{16} << 10;

// The warning's message and hint. Both are empty if the rules can be applied.
std::pair<absl::string_view, absl::string_view> WhyRulesCannotApply(const v1::Job& job) {
  if (job.kind() == v1::JOB_KIND_SERVICE || job.retries().in_place()) {
    return {"containers that restart in place do so whatever their exit code",
            "make it a batch job without retries.in_place"};
  }
  const bool names_container =
      absl::c_any_of(job.retries().exit_rules(),
                     [](const v1::ExitRule& rule) { return !rule.container().empty(); });
  const bool hides_status = absl::c_any_of(job.groups(), [](const v1::TaskGroup& group) {
    return !group.auxiliary() && ShapeOf(group).replicas > 1;
  });
  if (RetriesAllGroups(job) && (names_container || hides_status)) {
    return {"all groups restart together, and it is not known then which container failed how",
            "set retries.scope to element"};
  }
  return {};
}

}  // namespace

bool AppliesExitRules(const v1::Job& job) {
  return !job.retries().exit_rules().empty() && WhyRulesCannotApply(job).first.empty();
}

std::string WriteExitRules(const v1::Job& job, const FailureNames& names, Report& report) {
  if (job.retries().exit_rules().empty()) return "";
  if (const auto [cause, hint] = WhyRulesCannotApply(job); !cause.empty()) {
    report.Add({Code::kFieldDropped, v1::IMPACT_RESULT}, "retries.exit_rules", std::string(cause),
               std::string(hint));
    return "";
  }
  Lines lines("  ");
  for (const v1::ExitRule& rule : job.retries().exit_rules()) {
    const auto found = names.find(rule.container());
    absl::string_view who = found == names.end() ? absl::string_view("none") : found->second;
    if (rule.container().empty()) who = "any";
    if (who.size() > kLongestFailureNames) {
      report.Add(Code::kLimitExceeded, "retries.exit_rules",
                 "too many groups have the container that a rule names", "split the job");
      return "";
    }
    std::string text = absl::StrCat(
        "on_exit ",
        absl::AsciiStrToLower(absl::StripPrefix(v1::ExitAction_Name(rule.action()), kActionPrefix)),
        " ", who, rule.others() ? " not_in" : " in");
    for (const int32_t code : rule.codes()) absl::StrAppend(&text, " ", code);
    lines.Add(text,
              rule.container().empty() ? Annotation() : Annotation("rule_for", rule.container()));
  }
  return absl::StrCat("exit_rules() {\n", lines.text(), "}\n\n");
}

v1::ExitRule ReadExitRule(absl::Span<const Word> words) {
  constexpr size_t kFirstCode = 4;
  v1::ExitRule rule;
  v1::ExitAction action = v1::EXIT_ACTION_UNSPECIFIED;
  if (words.size() < kFirstCode ||
      !v1::ExitAction_Parse(absl::StrCat(kActionPrefix, absl::AsciiStrToUpper(words[1].Text())),
                            &action)) {
    return rule;
  }
  rule.set_action(action);
  rule.set_others(words[3].Text() == "not_in");
  for (const Word& word : words.subspan(kFirstCode)) {
    if (int32_t code = 0; absl::SimpleAtoi(word.Text(), &code)) rule.add_codes(code);
  }
  return rule;
}

}  // namespace jobglot::launch
