#include "translators/kube/pod/failure_rules.h"

#include <array>
#include <cstdint>
#include <limits>
#include <set>
#include <string>

#include "absl/algorithm/container.h"
#include "translators/document/merge.h"
#include "translators/kube/pod/fields.h"
#include "translators/kube/pod/syntax.h"

namespace jobglot::pod {
namespace {

using document::Node;

// In the order of v1::ExitAction.
constexpr std::array<absl::string_view, 4> kExitActions = {"Count", "Ignore", "FailIndex",
                                                           "FailJob"};

}  // namespace

Node LostNodeRules(absl::string_view action) {
  Node rules;
  Node& rule = rules.Append(MapOf("action", action));
  // The server would fill the status in, but inside a List kubectl insists on it.
  rule.At("onPodConditions").Append(MapOf("type", "DisruptionTarget")).Add("status", "True");
  rule.set_on_one_line();
  return rules;
}

bool IgnoresLostNodes(Node rule) {
  document::DropNulls(rule);
  for (Node& condition : rule.At("onPodConditions").children()) {
    if (condition.is_map() && condition.Find("status") == nullptr) condition.Add("status", "True");
  }
  return rule == LostNodeRules("Ignore").children().front();
}

Node ExitRuleNode(const v1::ExitRule& rule) {
  Node out = MapOf("action", kExitActions.at(rule.action() - 1));
  Node& condition = out.Add("onExitCodes", Node::Map());
  if (!rule.container().empty()) condition.Add("containerName", AsDnsLabel(rule.container()));
  condition.Add("operator", rule.others() ? "NotIn" : "In");
  // The API server wants at least one code, and all in rising order. No failure has the code 0.
  std::set<int32_t> codes(rule.codes().begin(), rule.codes().end());
  if (codes.empty()) codes.insert(0);
  for (const int32_t code : codes) condition.At("values").Append(Node::Int(code));
  out.set_on_one_line();
  return out;
}

std::optional<v1::ExitRule> ExitRuleOf(Node rule) {
  document::DropNulls(rule);
  const auto* action = absl::c_find(kExitActions, rule.TextAt("action"));
  if (action == kExitActions.end()) return std::nullopt;
  const Node& condition = Below(rule, {"onExitCodes"});
  v1::ExitRule parsed;
  parsed.set_action(static_cast<v1::ExitAction>(action - kExitActions.begin() + 1));
  parsed.set_others(condition.TextAt("operator") == "NotIn");
  parsed.set_container(std::string(condition.TextAt("containerName")));
  for (const Node& code : Below(condition, {"values"}).children()) {
    if (code.as_int() < (parsed.others() ? 0 : 1) ||
        code.as_int() > std::numeric_limits<uint8_t>::max()) {
      return std::nullopt;
    }
    parsed.add_codes(static_cast<int32_t>(code.as_int()));
  }
  return ExitRuleNode(parsed) == rule ? std::optional(parsed) : std::nullopt;
}

}  // namespace jobglot::pod
