#include "translators/kube/site_defaults/workload.h"

#include <array>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "translators/core/codes.h"
#include "translators/core/profile.h"
#include "translators/document/node.h"
#include "translators/kube/pod/kind_table.h"

namespace jobglot::site_defaults {
namespace {

using document::Node;

// Keys that are not listed stand in the place of "", by name.
// clang-format off
constexpr auto kKeyOrder = std::to_array<absl::string_view>({
    "apiVersion", "kind", "name", "generateName", "namespace", "groupName", "labels", "annotations",
    "metadata", "key", "operator", "value", "values", "image", "imagePullPolicy", "restartPolicy",
    "schedule", "entrypoint", "command", "args", "workingDir", "env", "envFrom", "replicas", "cpu",
    "memory", "requests", "", "initContainers", "containers", "volumes", "template", "jobTemplate",
    "replicatedJobs", "rayClusterSpec", "headGroupSpec", "workerGroupSpecs", "tasks", "spec"});
// clang-format on

std::pair<size_t, absl::string_view> PlaceOfKey(const Node& entry) {
  static const auto* const kRanks = [] {
    auto* ranks = new absl::flat_hash_map<absl::string_view, size_t>;
    for (const absl::string_view key : kKeyOrder) ranks->emplace(key, ranks->size());
    return ranks;
  }();
  const auto found = kRanks->find(entry.key());
  return {found == kRanks->end() ? kRanks->at("") : found->second, entry.key()};
}

}  // namespace

std::vector<PodSlot> PodsOf(Node& workload, bool driven) {
  std::vector<PodSlot> pods;
  int next = driven ? kNoGroup : 0;
  for (const pod::PodGroup& each : pod::PodGroupsOf(workload)) {
    const int group = each.is_helper ? kNoGroup : next++;
    if (Below(*each.pod, {"spec", "containers"}).empty()) continue;
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): it is a part of `workload`.
    pods.push_back({const_cast<Node*>(each.pod), group});
  }
  return pods;
}

void PutKeysInOrder(Node& workload) {
  std::vector<Node>& children = workload.children();
  const auto before = [](const Node& a, const Node& b) { return PlaceOfKey(a) < PlaceOfKey(b); };
  if (workload.is_map() && !absl::c_is_sorted(children, before)) {
    absl::c_sort(children, before);
  }
  for (Node& child : children) PutKeysInOrder(child);
  // These are all required, so their order means nothing.
  if (workload.key() == "matchExpressions") {
    absl::c_stable_sort(
        children, [](const Node& a, const Node& b) { return a.TextAt("key") < b.TextAt("key"); });
  }
}

void Notes::Added(absl::string_view key, absl::string_view what) const {
  report_.Add(Code::kDefaultApplied, field_,
              absl::StrCat(key, " adds ", what, ByProfile(profile_)));
}

}  // namespace jobglot::site_defaults
