#include "translators/kube/site_defaults/draft.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/core/quantity.h"
#include "translators/document/parse.h"
#include "translators/kube/site_defaults/version.h"

namespace jobglot::site_defaults {
namespace {

using document::Node;

constexpr absl::string_view kGpuName = "nvidia.com/gpu";

// The labels by which NVIDIA's operator and the clouds name a node's GPUs.
constexpr auto kModelLabels =
    std::to_array<absl::string_view>({"nvidia.com/gpu.product", "cloud.google.com/gke-accelerator",
                                      "karpenter.k8s.aws/instance-gpu-name"});

// "a100" for "NVIDIA-A100-SXM4-80GB" and "nvidia-tesla-a100": the first part that has a digit.
// A slice or a share of a GPU must not pass for the whole, and so keeps its long name.
std::string ShortModelName(absl::string_view product) {
  if (absl::StrContains(product, "-MIG-") || absl::EndsWith(product, "-SHARED"))
    return absl::AsciiStrToLower(product);
  for (const absl::string_view part : absl::StrSplit(product, '-')) {
    if (absl::c_any_of(part, absl::ascii_isdigit)) return absl::AsciiStrToLower(part);
  }
  return absl::AsciiStrToLower(product);
}

void DraftGpus(const Node& node, Node& profile, Node& section) {
  for (const absl::string_view label : kModelLabels) {
    const absl::string_view product = Below(node, {"metadata", "labels"}).TextAt(label);
    if (product.empty()) continue;
    // A second product with the same short name goes by its whole one.
    std::string model = ShortModelName(product);
    const Node& taken = Below(profile, {"gpu_models", model, "node_labels"});
    if (!taken.is_null() && taken.TextAt(label) != product) model = absl::AsciiStrToLower(product);
    profile.At("gpu_models").At(model).At("node_labels").Set(label, Node::String(product));
    break;
  }
  // Other taints keep jobs off on purpose, or come and go.
  for (const Node& taint : Below(node, {"spec", "taints"}).children()) {
    if (taint.TextAt("key") == kGpuName)
      section.Set("add-tolerations-for-extended-resources", Node::StringList(std::array{kGpuName}));
  }
}

// A profile has one resource for GPUs, and only the site can choose another than NVIDIA's.
void ReportOtherGpus(absl::Span<const Node* const> nodes, Report& report) {
  for (const Node* node : nodes) {
    for (const Node& resource : Below(*node, {"status", "allocatable"}).children()) {
      if (!absl::EndsWith(resource.key(), "/gpu") || resource.key() == kGpuName) continue;
      return report.AddAt(
          Code::kSettingIgnored, {"status.allocatable", resource.line()},
          absl::StrCat("the profile does not describe the nodes' ", Quoted(resource.key())),
          "for jobs to get these GPUs, set kubernetes.gpu-resource-name to that");
    }
  }
}

bool TakesJobs(const Node* node) {
  return absl::c_none_of(Below(*node, {"spec", "taints"}).children(), [](const Node& taint) {
    return taint.TextAt("key") != kGpuName && absl::StartsWith(taint.TextAt("effect"), "No");
  });
}

bool IsArm(const Node* node) {
  return Below(*node, {"status", "nodeInfo"}).TextAt("architecture") == "arm64";
}

// Daemons take some of what a node can allocate.
void DraftNodeSize(absl::Span<const Node* const> nodes, Node& profile, Report& report) {
  const auto amount = [](const Node* node, absl::string_view name) {
    const absl::string_view text = Below(*node, {"status", "allocatable"}).TextAt(name);
    return (name == "cpu" ? ParseMillis(text) : ParseUnits(text)).value_or(Quantity()).value;
  };
  const Node* largest = *absl::c_max_element(nodes, [&](const Node* a, const Node* b) {
    return std::tuple(amount(a, kGpuName), amount(a, "cpu")) <
           std::tuple(amount(b, kGpuName), amount(b, "cpu"));
  });
  const auto has_more = [&](const Node* other) {
    // Nodes of one kind differ a little in their memory.
    return amount(other, "cpu") > amount(largest, "cpu") ||
           amount(other, "memory") / 10 * 9 > amount(largest, "memory");
  };
  if (absl::c_any_of(nodes, has_more)) {
    return report.AddAt(
        Code::kFieldDropped, {"status.allocatable"},
        "no node has the most of GPUs, CPUs and memory alike, so the profile has no `node`",
        "make a profile for each kind of node, and set its `node`");
  }
  const int64_t cpus = amount(largest, "cpu") / 10 * 9 / kMilli;
  const int64_t gibibytes = amount(largest, "memory") / 10 * 9 / (kMebibyte * 1024);
  if (cpus == 0 || gibibytes == 0) return;
  Node& size = profile.At("node");
  size.Add("cpu", Node::Int(cpus));
  size.Add("memory", absl::StrCat(gibibytes, "Gi"));
  if (amount(largest, kGpuName) > 0) size.Add("gpus", Node::Int(amount(largest, kGpuName)));
}

}  // namespace

bool DraftProfile(absl::string_view text, const Limits& limits, Node& profile, Report& report) {
  if (!absl::StrContains(text, "apiVersion")) return false;
  const std::vector<Node> documents =
      document::Parse(text, limits, report).value_or(std::vector<Node>());
  std::vector<const Node*> nodes;
  for (const Node& each : documents) {
    for (const Node& object : each.Find("items") != nullptr
                                  ? absl::MakeConstSpan(each.Find("items")->children())
                                  : absl::MakeConstSpan(&each, 1)) {
      if (object.TextAt("kind") == "Node") nodes.push_back(&object);
    }
  }
  if (nodes.empty()) {
    if (!report.has_errors())
      report.AddAt(Code::kMissingField, {"kind"}, "none of these objects is a Node",
                   "give the output of `kubectl get nodes --output yaml`");
    return true;
  }
  Node section;
  int oldest = 0;
  for (const Node* node : nodes) {
    Node version = Below(*node, {"status", "nodeInfo", "kubeletVersion"});
    Report unheard(/*capacity=*/0);
    const int minor = MinorVersionOf(document::Cursor(version, "", unheard));
    if (minor > 0 && (oldest == 0 || minor < oldest)) oldest = minor;
    DraftGpus(*node, profile, section);
  }
  ReportOtherGpus(nodes, report);
  if (absl::c_any_of(nodes, TakesJobs)) std::erase_if(nodes, std::not_fn(TakesJobs));
  if (absl::c_all_of(nodes, IsArm)) profile.Add("architecture", "arm64");
  DraftNodeSize(nodes, profile, report);
  // Any key but the version turns on Flyte's defaults, which the site has not asked for.
  if (!section.empty()) section.Add("flyte-defaults", Node::Bool(false));
  if (oldest > 0) section.Add("version", absl::StrCat("1.", oldest));
  if (!section.empty()) profile.Add("kubernetes", std::move(section));
  return true;
}

}  // namespace jobglot::site_defaults
