#include "translators/kube/site_defaults/interruptible.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "translators/document/edit.h"
#include "translators/kube/site_defaults/scheduling.h"

namespace jobglot::site_defaults {
namespace {

using document::Node;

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
