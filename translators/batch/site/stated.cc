#include "translators/batch/site/stated.h"

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "translators/batch/header/values.h"
#include "translators/batch/site/cluster.h"
#include "translators/core/codes.h"
#include "translators/core/quantity.h"
#include "translators/core/report.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"

namespace jobglot::batch {
namespace {

using document::Cursor;

void RequireKey(const Cursor& entry, absl::string_view key) {
  if (!entry.At(key)) entry.Add(Code::kMissingField, absl::StrCat(key, " is missing"), "add it");
}

std::optional<int64_t> TakeAtLeast(const Cursor& entry, absl::string_view key, int least) {
  const std::optional<int32_t> number = entry.TakeInt32(key);
  if (!number || *number >= least) return number;
  entry.At(key).Add(Code::kInvalidValue, absl::StrCat(key, " is less than ", least), "raise it");
  return std::nullopt;
}

void CheckPlainName(const Cursor& place, const std::string& name) {
  if (IsPlainName(name)) return;
  place.Add(Code::kInvalidValue, absl::StrCat(Quoted(name), " cannot be a name on a batch manager"),
            "write it as the manager shows it");
}

std::string TakePlainName(const Cursor& entry, absl::string_view key) {
  const std::optional<std::string> name = entry.TakeScalar(key);
  if (name) CheckPlainName(entry.At(key), *name);
  return name.value_or("");
}

std::optional<int64_t> TakeMebibytes(const Cursor& entry, absl::string_view key) {
  const std::optional<std::string> text = entry.TakeScalar(key);
  if (!text) return std::nullopt;
  const int64_t amount = ParseUnits(*text).value_or(Quantity{}).value / kMebibyte;
  if (amount == 0) {
    entry.At(key).Add(Code::kInvalidValue, absl::StrCat(Quoted(*text), " is not a node's ", key),
                      "write an amount such as 500Gi");
  }
  return amount;
}

NodeFlavor LoadStatedNodes(const Cursor& entry) {
  entry.RefuseUnknown({"count", "cpu", "memory", "disk", "gpus", "gpu_type", "features"});
  for (const char* key : {"count", "cpu", "memory"}) RequireKey(entry, key);
  NodeFlavor flavor{.nodes = TakeAtLeast(entry, "count", 1).value_or(0)};
  Hardware& hardware = flavor.hardware;
  hardware.lists_all_gres = false;
  hardware.cpus = TakeAtLeast(entry, "cpu", 1).value_or(0);
  hardware.memory = TakeMebibytes(entry, "memory").value_or(0);
  hardware.tmp = TakeMebibytes(entry, "disk");
  const int64_t gpus = TakeAtLeast(entry, "gpus", 0).value_or(0);
  std::string type = TakePlainName(entry, "gpu_type");
  if (!type.empty()) RequireKey(entry, "gpus");
  if (gpus > 0) hardware.gres.push_back({std::string(kGpuGres), std::move(type), gpus});
  hardware.features = entry.TakeStrings("features");
  for (const std::string& name : hardware.features) CheckPlainName(entry.At("features"), name);
  absl::c_sort(hardware.features);
  return flavor;
}

void LoadStatedFlavors(const Cursor& entry, Partition& partition) {
  absl::flat_hash_map<std::string, size_t> places;
  int64_t nodes = 0;
  int64_t cpus = 0;
  for (const Cursor& item : entry.Items("nodes")) {
    if (!item.Expect(document::Node::Kind::kMap)) continue;
    const NodeFlavor flavor = LoadStatedNodes(item);
    nodes += flavor.nodes;
    cpus = SaturatingAdd(cpus, flavor.nodes * flavor.hardware.cpus);
    const auto [place, is_new] = places.emplace(flavor.hardware.Key(), partition.flavors.size());
    if (is_new) partition.flavors.push_back({.hardware = flavor.hardware});
    partition.flavors[place->second].nodes += flavor.nodes;
  }
  if (partition.flavors.empty()) return;
  partition.described = true;
  partition.total_nodes = nodes;
  partition.total_cpus = cpus;
  NameFlavors(partition.flavors);
}

Partition LoadStatedPartition(const Cursor& entry) {
  entry.RefuseUnknown({"name", "default", "max_time", "max_nodes", "nodes"});
  RequireKey(entry, "name");
  Partition partition;
  partition.name = TakePlainName(entry, "name");
  partition.is_default = entry.TakeBool("default").value_or(false);
  partition.max_nodes = TakeAtLeast(entry, "max_nodes", 1).value_or(kNoLimit);
  if (const std::optional<std::string> time = entry.TakeScalar("max_time")) {
    const std::optional<int64_t> seconds = ParseSeconds(*time);
    if (!seconds) {
      entry.At("max_time")
          .Add(Code::kInvalidValue, absl::StrCat(Quoted(*time), " is not a time"),
               R"(write it as for sbatch's --time, such as "2-00:00:00")");
    } else if (*seconds > 0) {
      partition.max_minutes = DivideUp(*seconds, 60);
    }
  }
  LoadStatedFlavors(entry, partition);
  return partition;
}

}  // namespace

void LoadStatedPartitions(const Cursor& section, Cluster& cluster) {
  for (const Cursor& entry : section.Items("partitions")) {
    if (!entry.Expect(document::Node::Kind::kMap)) continue;
    Partition partition = LoadStatedPartition(entry);
    if (partition.is_default && !cluster.default_name.empty()) {
      entry.At("default").Add(Code::kConflict,
                              absl::StrCat(Quoted(cluster.default_name), " is the default already"),
                              "keep one default");
    }
    if (!cluster.Add(std::move(partition))) {
      entry.At("name").Add(Code::kConflict, "this partition is listed already", "keep one entry");
    }
  }
}

}  // namespace jobglot::batch
