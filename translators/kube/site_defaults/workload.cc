#include "translators/kube/site_defaults/workload.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"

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
    "replicatedJobs", "rayClusterSpec", "headGroupSpec", "workerGroupSpecs", "spec"});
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
  const auto add = [&](Node* pod, int group) {
    Node* containers = pod == nullptr ? nullptr : NodeAt(*pod, {"spec", "containers"});
    if (containers != nullptr && !containers->empty()) pods.push_back({pod, group});
  };
  add(&workload, 0);
  Node* spec = workload.Find("spec");
  if (spec == nullptr) return pods;
  add(spec->Find("template"), 0);
  add(NodeAt(*spec, {"jobTemplate", "spec", "template"}), 0);
  int group = 0;
  for (Node& item : ChildrenAt(*spec, "replicatedJobs")) {
    add(NodeAt(item, {"template", "spec", "template"}), group++);
  }
  if (Node* cluster = spec->Find("rayClusterSpec")) {
    add(NodeAt(*cluster, {"headGroupSpec", "template"}), driven ? kNoGroup : group++);
    for (Node& item : ChildrenAt(*cluster, "workerGroupSpecs")) add(item.Find("template"), group++);
  }
  add(spec->Find("submitterPodTemplate"), kNoGroup);
  return pods;
}

Node* NodeAt(Node& root, std::initializer_list<absl::string_view> path) {
  Node* node = &root;
  for (const absl::string_view key : path) {
    node = node->Find(key);
    if (node == nullptr || node->is_null()) return nullptr;
  }
  return node;
}

absl::Span<Node> ChildrenAt(Node& map, absl::string_view key) {
  Node* found = map.Find(key);
  return found == nullptr ? absl::Span<Node>() : absl::MakeSpan(found->children());
}

void EraseIfEmpty(Node& map, absl::string_view key) {
  if (ChildrenAt(map, key).empty()) map.Erase(key);
}

void PutKeysInOrder(Node& workload) {
  std::vector<Node>& children = workload.children();
  const auto before = [](const Node& a, const Node& b) { return PlaceOfKey(a) < PlaceOfKey(b); };
  if (workload.is_map() && !std::is_sorted(children.begin(), children.end(), before)) {
    std::sort(children.begin(), children.end(), before);
  }
  for (Node& child : children) PutKeysInOrder(child);
  // These are all required, so their order means nothing.
  if (workload.key() == "matchExpressions") {
    std::stable_sort(children.begin(), children.end(), [](const Node& a, const Node& b) {
      return a.TextAt("key") < b.TextAt("key");
    });
  }
}

void Notes::Added(absl::string_view key, absl::string_view what) const {
  report_.Add(Code::kDefaultApplied, field_,
              absl::StrCat(key, " adds ", what, ByProfile(profile_)));
}

}  // namespace jobglot::site_defaults
