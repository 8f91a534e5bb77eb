#include "translators/kube/site_defaults/scheduling.h"

#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "translators/document/edit.h"

namespace jobglot::site_defaults {
namespace {

using document::Node;

constexpr absl::string_view kRequired = "requiredDuringSchedulingIgnoredDuringExecution";

bool IsSameToleration(const Node& a, const Node& b) {
  return a.TextAt("key") == b.TextAt("key") && a.TextAt("value") == b.TextAt("value") &&
         a.TextAt("effect") == b.TextAt("effect") &&
         (a.TextAt("operator") == "Exists") == (b.TextAt("operator") == "Exists");
}

// Whether pods that are not interruptible may get this toleration too.
bool IsForOthers(const Section& section, const Node& toleration) {
  return HasToleration(section.tolerations, toleration) ||
         absl::c_any_of(section.resource_tolerations,
                        [&](const auto& each) { return HasToleration(each.second, toleration); });
}

bool ToleratesAll(const Section& section, Node& spec) {
  return absl::c_all_of(section.interruptible_tolerations, [&](const Node& each) {
    return HasToleration(ChildrenAt(spec, "tolerations"), each);
  });
}

bool LooksInterruptible(const Section& section, Node& spec) {
  if (Requires(spec, section.non_interruptible_requirement)) return false;
  const auto telling_label = [&](const auto& label) {
    return !absl::c_linear_search(section.node_selector, label);
  };
  const auto telling = [&](const Node& each) { return !IsForOthers(section, each); };
  return Requires(spec, section.interruptible_requirement) ||
         (absl::c_any_of(section.interruptible_selector, telling_label) &&
          Selects(spec, section.interruptible_selector)) ||
         (absl::c_any_of(section.interruptible_tolerations, telling) &&
          ToleratesAll(section, spec));
}

bool ConstrainsLabel(Node& spec, absl::string_view key) {
  return absl::c_any_of(TermsOf(spec), [&](const Node& term) {
    return absl::c_any_of(Below(term, {"matchExpressions"}).children(),
                          [&](const Node& each) { return each.TextAt("key") == key; });
  });
}

// A job that says something of this label itself has the last word.
void AddRequirement(const Node& requirement, absl::string_view key, bool own_affinity, Node& spec,
                    const Notes& notes) {
  const absl::string_view label = requirement.TextAt("key");
  if (requirement.is_null() || NodeAt(spec, {"nodeSelector", label}) != nullptr ||
      Requires(spec, requirement) || (own_affinity && ConstrainsLabel(spec, label))) {
    return;
  }
  RequireOneOf({Nodes{requirement}}, spec);
  notes.Added(key, absl::StrCat("a node affinity on ", Quoted(label)));
}

}  // namespace

bool HasToleration(absl::Span<const Node> list, const Node& toleration) {
  return absl::c_any_of(list, [&](const Node& each) { return IsSameToleration(each, toleration); });
}

void AddTolerations(absl::Span<const Node> tolerations, absl::string_view key, Node& spec,
                    const Notes& notes) {
  for (const Node& toleration : tolerations) {
    Node& list = spec.At("tolerations");
    std::vector<Node>& items = list.children();
    const auto other = [&](const Node& each) { return !IsSameToleration(each, toleration); };
    if (absl::c_stable_partition(items, other) != items.end()) continue;
    // A list that spells the operator in one way reads back without a native setting.
    const bool spelled =
        absl::c_any_of(items, [](const Node& each) { return each.TextAt("operator") == "Equal"; });
    Node& added = list.Append(toleration);
    if (spelled && added.Find("operator") == nullptr) added.Add("operator", "Equal");
    notes.Added(key, absl::StrCat("a toleration for ", Quoted(toleration.TextAt("key"))));
  }
}

void RemoveToleration(const Node& toleration, Node& spec) {
  EraseChildren(spec, "tolerations",
                [&](auto& each) { return IsSameToleration(each, toleration); });
}

void AddEntries(const TextMap& entries, absl::string_view key, absl::string_view name, Node& owner,
                const Notes& notes, absl::string_view whose) {
  for (const auto& [entry, value] : entries) {
    Node& map = owner.At(name);
    if (map.Find(entry) != nullptr) continue;
    map.Add(entry, value);
    notes.Added(key, absl::StrCat(Quoted(entry), " to the ", whose, name));
  }
}

bool Selects(Node& spec, const TextMap& labels) {
  return absl::c_all_of(labels, [&](const auto& label) {
    const Node* value = NodeAt(spec, {"nodeSelector", label.first});
    return value != nullptr && value->text() == label.second;
  });
}

void RemoveSelected(const TextMap& labels, Node& spec) {
  EraseChildren(spec, "nodeSelector", [&](const Node& label) {
    return labels.contains(label.key()) && labels.at(label.key()) == label.text();
  });
}

absl::Span<Node> TermsOf(Node& spec) {
  Node* required = NodeAt(spec, {"affinity", "nodeAffinity", kRequired});
  return required == nullptr ? absl::Span<Node>() : ChildrenAt(*required, "nodeSelectorTerms");
}

void SetTerms(Nodes terms, Node& spec) {
  Node& nodes = spec.At("affinity").At("nodeAffinity");
  if (absl::c_any_of(terms, [](const Node& term) { return !term.empty(); })) {
    nodes.At(kRequired).Set("nodeSelectorTerms", Node::List()).children() = std::move(terms);
    return;
  }
  nodes.Erase(kRequired);
  EraseIfEmpty(spec.At("affinity"), "nodeAffinity");
  EraseIfEmpty(spec, "affinity");
}

bool HasExpression(const Node& term, const Node& expression) {
  return absl::c_linear_search(Below(term, {"matchExpressions"}).children(), expression);
}

void RemoveExpression(const Node& expression, Node& term) {
  EraseChildren(term, "matchExpressions", [&](const Node& each) { return each == expression; });
}

bool Requires(Node& spec, const Node& expression) {
  const absl::Span<Node> terms = TermsOf(spec);
  return !terms.empty() &&
         absl::c_all_of(terms, [&](const Node& term) { return HasExpression(term, expression); });
}

void RequireOneOf(absl::Span<const Nodes> alternatives, Node& spec) {
  if (alternatives.empty()) return;
  Nodes old(TermsOf(spec).begin(), TermsOf(spec).end());
  if (old.empty()) old.push_back(Node::Map());
  Nodes terms;
  for (const Node& base : old) {
    for (const Nodes& expressions : alternatives) {
      Node& term = terms.emplace_back(base);
      for (const Node& each : expressions) {
        if (!HasExpression(term, each)) term.At("matchExpressions").Append(each);
      }
    }
  }
  SetTerms(std::move(terms), spec);
}

bool KnowsInterruptible(const Section& section) {
  return !section.interruptible_tolerations.empty() || !section.interruptible_selector.empty() ||
         !section.interruptible_requirement.is_null() ||
         !section.non_interruptible_requirement.is_null();
}

void ApplyInterruptible(const Section& section, std::optional<bool> interruptible,
                        bool own_affinity, Node& spec, const Notes& notes) {
  const bool wanted = interruptible.value_or(false) && KnowsInterruptible(section);
  if (wanted) {
    AddRequirement(section.interruptible_requirement, "interruptible-node-selector-requirement",
                   own_affinity, spec, notes);
    AddEntries(section.interruptible_selector, "interruptible-node-selector", "nodeSelector", spec,
               notes);
  } else if (interruptible.has_value() || !LooksInterruptible(section, spec)) {
    AddRequirement(section.non_interruptible_requirement,
                   "non-interruptible-node-selector-requirement", own_affinity, spec, notes);
    AddEntries(section.node_selector, "default-node-selector", "nodeSelector", spec, notes);
  }
  if (wanted || ToleratesAll(section, spec)) {
    AddTolerations(section.interruptible_tolerations, "interruptible-tolerations", spec, notes);
  }
}

bool IsInterruptible(const Section& section, Node& spec) {
  return LooksInterruptible(section, spec) && ToleratesAll(section, spec) &&
         absl::c_all_of(section.interruptible_selector,
                        [&](const auto& label) {
                          return NodeAt(spec, {"nodeSelector", label.first}) != nullptr;
                        }) &&
         (section.interruptible_requirement.is_null() ||
          Requires(spec, section.interruptible_requirement));
}

void RemoveInterruptible(const Section& section, Node& spec) {
  for (const Node& toleration : section.interruptible_tolerations) {
    if (!IsForOthers(section, toleration)) RemoveToleration(toleration, spec);
  }
  RemoveSelected(section.interruptible_selector, spec);
  Nodes terms(TermsOf(spec).begin(), TermsOf(spec).end());
  if (terms.empty() || section.interruptible_requirement.is_null()) return;
  for (Node& term : terms) RemoveExpression(section.interruptible_requirement, term);
  // A term that asked for nothing else now lets every node through.
  if (absl::c_any_of(terms, [](const Node& term) { return term.empty(); })) terms.clear();
  SetTerms(std::move(terms), spec);
}

}  // namespace jobglot::site_defaults
