#include "translators/kube/kueue/matching.h"

#include <cstdint>

#include "absl/algorithm/container.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "translators/core/report.h"

namespace jobglot::kueue {
namespace {

// For the operators Gt and Lt.
bool Compares(absl::string_view value, absl::string_view operation, absl::string_view bound) {
  int64_t left = 0;
  int64_t right = 0;
  if (!absl::SimpleAtoi(value, &left) || !absl::SimpleAtoi(bound, &right)) return false;
  return operation == "Gt" ? left > right : operation == "Lt" && left < right;
}

bool Tolerates(const Toleration& toleration, const Taint& taint) {
  if (!toleration.effect.empty() && toleration.effect != taint.effect) return false;
  if (!toleration.key.empty() && toleration.key != taint.key) return false;
  if (toleration.operation.empty() || toleration.operation == "Equal") {
    return toleration.value == taint.value;
  }
  return toleration.operation == "Exists" ||
         Compares(taint.value, toleration.operation, toleration.value);
}

std::string QuotedLabel(const Labels& labels, const std::string& key) {
  return Quoted(absl::StrCat(key, "=", labels.at(key)));
}

// Terms are alternatives, and Kueue looks only at the keys that the flavor has.
std::string WhyNoAffinity(const PodSet& pods, const Labels& labels) {
  std::string first;
  for (const std::vector<Requirement>& term : pods.affinity) {
    const auto failed = absl::c_find_if(term, [&](const Requirement& each) {
      return labels.contains(each.key) && !Satisfies(labels, each);
    });
    if (failed == term.end()) return "";
    if (!first.empty()) continue;
    const std::string values =
        failed->values.empty() ? "" : absl::StrCat(" ", absl::StrJoin(failed->values, ","));
    first = absl::StrCat("its label ", QuotedLabel(labels, failed->key),
                         " fails the node affinity ", Quoted(failed->operation + values));
  }
  return first;
}

}  // namespace

bool Satisfies(const Labels& labels, const Requirement& requirement) {
  const auto found = labels.find(requirement.key);
  const std::string& operation = requirement.operation;
  if (found == labels.end()) return operation == "NotIn" || operation == "DoesNotExist";
  if (operation == "Exists") return true;
  if (operation == "In" || operation == "NotIn") {
    return absl::c_linear_search(requirement.values, found->second) == (operation == "In");
  }
  return requirement.values.size() == 1 &&
         Compares(found->second, operation, requirement.values.front());
}

bool Repels(const Taint& taint, const std::vector<Toleration>& tolerations) {
  return taint.effect != "PreferNoSchedule" &&
         absl::c_none_of(tolerations, [&](const auto& each) { return Tolerates(each, taint); });
}

std::string WhyNotSelected(const PodSet& pods, const ResourceFlavor& flavor) {
  if (const std::string* key = FindDisagreement(flavor.node_labels, pods.node_selector)) {
    return absl::StrCat("its label ", QuotedLabel(flavor.node_labels, *key),
                        " fails the node selector, which asks for ",
                        Quoted(pods.node_selector.at(*key)));
  }
  return WhyNoAffinity(pods, flavor.node_labels);
}

std::string WhyNotMatched(const PodSet& pods, const ResourceFlavor& flavor, bool topology_implied) {
  if (!topology_implied && pods.wants_topology == flavor.topology.empty()) {
    return pods.wants_topology ? "the pods ask for a topology, and it has none"
                               : "it takes only pods that ask for a topology";
  }
  for (const Taint& taint : flavor.taints) {
    if (!Repels(taint, pods.tolerations) || !Repels(taint, flavor.tolerations)) continue;
    const std::string text =
        absl::StrCat(taint.key, taint.value.empty() ? "" : "=", taint.value, ":", taint.effect);
    return absl::StrCat("its taint ", Quoted(text), " is not tolerated");
  }
  return WhyNotSelected(pods, flavor);
}

const std::string* FindDisagreement(const Labels& a, const Labels& b) {
  for (const auto& [key, value] : a) {
    if (const auto found = b.find(key); found != b.end() && found->second != value) return &key;
  }
  return nullptr;
}

}  // namespace jobglot::kueue
