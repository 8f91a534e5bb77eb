#include "translators/backends/slurm/partitions/draft.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/string_view.h"
#include "translators/backends/slurm/partitions/scontrol.h"
#include "translators/backends/slurm/syntax/slurm_values.h"
#include "translators/batch/header/values.h"
#include "translators/batch/site/cluster.h"
#include "translators/core/quantity.h"
#include "translators/document/node.h"

namespace jobglot::batch::slurm {
namespace {

using document::Node;

Node DraftNodes(const NodeFlavor& flavor) {
  const Hardware& hardware = flavor.hardware;
  Node nodes;
  nodes.set_on_one_line();
  nodes.Add("count", Node::Int(flavor.nodes));
  nodes.Add("cpu", Node::Int(hardware.cpus));
  nodes.Add("memory", FormatBytes(SaturatingMultiply(hardware.memory, kMebibyte)));
  if (hardware.tmp > 0)
    nodes.Add("disk", FormatBytes(SaturatingMultiply(*hardware.tmp, kMebibyte)));
  if (const int64_t gpus = hardware.CountOf(kGpuGres, ""); gpus > 0)
    nodes.Add("gpus", Node::Int(gpus));
  for (const Gres& gres : hardware.gres) {
    if (gres.name == kGpuGres && !gres.type.empty() && gres.count == hardware.CountOf(kGpuGres, ""))
      nodes.Set("gpu_type", Node::String(gres.type));
  }
  if (!hardware.features.empty()) nodes.Add("features", Node::StringList(hardware.features));
  return nodes;
}

// A profile's nodes have no generic resources but GPUs of one type.
bool HasOtherResources(const Partition& partition) {
  return absl::c_any_of(partition.flavors, [](const NodeFlavor& flavor) {
    const std::vector<Gres>& all = flavor.hardware.gres;
    return absl::c_any_of(all, [&](const Gres& each) {
      return each.name != kGpuGres || each.type != all.front().type;
    });
  });
}

Node DraftPartition(const Partition& partition) {
  Node entry;
  entry.Add("name", partition.name);
  if (partition.is_default) entry.Add("default", Node::Bool(true));
  if (partition.max_minutes != kNoLimit)
    entry.Add("max_time", FormatMinutes(partition.max_minutes));
  if (partition.max_nodes != kNoLimit && partition.max_nodes > 0)
    entry.Add("max_nodes", Node::Int(partition.max_nodes));
  if (!partition.described || HasOtherResources(partition)) return entry;
  for (const NodeFlavor& flavor : partition.flavors) entry.At("nodes").Append(DraftNodes(flavor));
  return entry;
}

bool HasOtherLimits(const Partition& partition) {
  const auto restricts = [](const AccessList& list) {
    return !list.allowed.empty() || !list.denied.empty();
  };
  return partition.state != "UP" || partition.min_nodes > 1 || restricts(partition.accounts) ||
         restricts(partition.qos) ||
         std::min({partition.max_cpus_per_node, partition.max_memory_per_cpu,
                   partition.max_memory_per_node}) != kNoLimit;
}

}  // namespace

bool DraftProfile(absl::string_view text, const Limits& limits, Node& profile, Report& report) {
  if (!IsScontrolOutput(text)) return false;
  const ClusterPart part = {"", ReadScontrolOutput(text, limits, report), &report};
  if (report.has_errors()) return true;
  const std::shared_ptr<const Cluster> cluster = JoinScontrolOutput({part});
  Node section = Node::Map();
  if (const int version = Partitions{.printed = cluster.get()}.Version(); version > 0)
    section.Add("version", absl::StrFormat("%d.%02d", version / 100, version % 100));
  if (cluster->max_array_size) section.Add("max_array_size", Node::Int(*cluster->max_array_size));
  for (const Partition& partition : cluster->partitions) {
    section.At("partitions").Append(DraftPartition(partition));
    if (HasOtherLimits(partition) || HasOtherResources(partition)) {
      report.AddAt(
          Code::kFieldDropped, {},
          absl::StrCat("the partition ", Quoted(partition.name),
                       " has a state, limits or generic resources that a profile cannot hold"),
          "serve scontrol's output itself, in place of `partitions`");
    }
    for (const NodeFlavor& flavor : partition.flavors) {
      for (const Gres& gres : flavor.hardware.gres) {
        if (gres.name == kGpuGres && !gres.type.empty())
          profile.At("gpu_models")
              .At(absl::AsciiStrToLower(gres.type))
              .Set("type", Node::String(gres.type));
      }
    }
  }
  if (cluster->partitions.empty() || !cluster->described) {
    report.AddAt(
        Code::kAdmissionUnknown, {}, "the partitions or their nodes are not all described",
        "give the output of `scontrol show partition`, `show node` and `show config` together");
  }
  profile.Add("slurm", std::move(section));
  return true;
}

}  // namespace jobglot::batch::slurm
