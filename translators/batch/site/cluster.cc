#include "translators/batch/site/cluster.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "translators/batch/header/values.h"
#include "translators/core/names.h"
#include "translators/core/quantity.h"

namespace jobglot::batch {
namespace {

std::string NameOfSize(const Hardware& hardware) {
  std::string name;
  for (const Gres& gres : hardware.gres) {
    if (gres.name != kGpuGres) continue;
    absl::StrAppend(&name, gres.count, "x", gres.type.empty() ? gres.name : gres.type, "-");
  }
  return absl::StrCat(name, hardware.cpus, "cpu-", hardware.memory / 1024, "g");
}

std::vector<std::vector<NodeFlavor*>> NamesakesIn(std::vector<NodeFlavor>& flavors) {
  std::map<std::string, std::vector<NodeFlavor*>> by_name;
  for (NodeFlavor& flavor : flavors) by_name[flavor.name].push_back(&flavor);
  std::vector<std::vector<NodeFlavor*>> groups;
  for (auto& [name, group] : by_name) {
    if (group.size() > 1) groups.push_back(std::move(group));
  }
  return groups;
}

void AppendTellingFeatures(const std::vector<NodeFlavor*>& namesakes) {
  absl::flat_hash_map<std::string, size_t> holders;
  for (const NodeFlavor* flavor : namesakes) {
    for (const std::string& feature : flavor->hardware.features) ++holders[feature];
  }
  for (NodeFlavor* flavor : namesakes) {
    for (const std::string& feature : flavor->hardware.features) {
      if (holders[feature] < namesakes.size()) absl::StrAppend(&flavor->name, "-", feature);
    }
  }
}

void DescribeFlavor(const NodeFlavor& flavor, v1::Flavor& out) {
  const Hardware& hardware = flavor.hardware;
  out.set_name(flavor.name);
  out.set_nodes(static_cast<int32_t>(flavor.nodes));
  out.mutable_features()->Assign(hardware.features.begin(), hardware.features.end());
  const auto add = [&](const std::string& resource, int64_t amount, bool is_size) {
    if (amount == 0 || out.node_size().contains(resource)) return;
    const auto text = [&](int64_t value) {
      return is_size ? FormatBytes(SaturatingMultiply(value, kMebibyte)) : absl::StrCat(value);
    };
    out.add_resources(resource);
    (*out.mutable_node_size())[resource] = text(amount);
    (*out.mutable_quota())[resource].set_nominal(text(SaturatingMultiply(amount, flavor.nodes)));
  };
  add("cpu", hardware.cpus, false);
  add("memory", hardware.memory, true);
  for (const Gres& gres : hardware.gres) {
    add(gres.Label(), hardware.CountOf(gres.name, gres.type), false);
  }
  add("tmp", hardware.tmp.value_or(0), true);
}

void DescribeState(const Partition& partition, v1::Queue& queue) {
  const std::string& state = partition.state;
  queue.set_active(state == "UP");
  if (queue.active()) {
    queue.set_reason("Ready");
    return;
  }
  queue.set_reason(
      absl::StrCat("PartitionIs", state.substr(0, 1), absl::AsciiStrToLower(state.substr(1))));
  queue.set_message(absl::StrCat("the partition's state is ", state));
}

}  // namespace

std::string Gres::Label() const { return absl::StrCat(name, type.empty() ? "" : ":", type); }

int64_t Hardware::CountOf(absl::string_view name, absl::string_view type) const {
  int64_t count = 0;
  for (const Gres& each : gres) {
    if (each.name == name && (type.empty() || each.type == type)) {
      count = SaturatingAdd(count, each.count);
    }
  }
  return count;
}

bool Hardware::Has(absl::string_view feature) const {
  return std::binary_search(features.begin(), features.end(), feature);
}

std::string Hardware::Key() const {
  std::string key = absl::StrJoin({cpus, memory, tmp.value_or(0), sockets.value_or(0),
                                   cores_per_socket.value_or(0), threads_per_core.value_or(0)},
                                  " ");
  for (const Gres& each : gres) absl::StrAppend(&key, " ", each.Label(), "=", each.count);
  return absl::StrCat(key, " ", absl::StrJoin(features, ","));
}

bool AccessList::Admits(absl::string_view name) const {
  const auto is_it = [&](const std::string& each) { return absl::EqualsIgnoreCase(each, name); };
  return allowed.empty() ? absl::c_none_of(denied, is_it) : absl::c_any_of(allowed, is_it);
}

void NameFlavors(std::vector<NodeFlavor>& flavors) {
  for (NodeFlavor& flavor : flavors) flavor.name = NameOfSize(flavor.hardware);
  for (const auto& namesakes : NamesakesIn(flavors)) AppendTellingFeatures(namesakes);
  for (const auto& namesakes : NamesakesIn(flavors)) {
    for (NodeFlavor* flavor : namesakes) {
      absl::StrAppend(&flavor->name, "-", StableHash(flavor->hardware.Key(), 6));
    }
  }
}

bool Cluster::Add(Partition partition) {
  if (!places.emplace(partition.name, partitions.size()).second) return false;
  if (partition.is_default && default_name.empty()) default_name = partition.name;
  described &= partition.described;
  partitions.push_back(std::move(partition));
  return true;
}

bool Partitions::empty() const {
  return (stated == nullptr || stated->partitions.empty()) &&
         (printed == nullptr || printed->partitions.empty());
}

const Partition* Partitions::Find(absl::string_view name) const {
  for (const Cluster* cluster : {stated, printed}) {
    if (cluster == nullptr) continue;
    const auto found = cluster->places.find(name);
    if (found != cluster->places.end()) return &cluster->partitions[found->second];
  }
  return nullptr;
}

absl::string_view Partitions::DefaultName() const {
  for (const Cluster* cluster : {stated, printed}) {
    if (cluster != nullptr && !cluster->default_name.empty()) return cluster->default_name;
  }
  return "";
}

std::vector<const Partition*> Partitions::All() const {
  std::vector<const Partition*> all;
  for (const Cluster* cluster : {stated, printed}) {
    if (cluster == nullptr) continue;
    for (const Partition& partition : cluster->partitions) {
      if (Find(partition.name) == &partition) all.push_back(&partition);
    }
  }
  return all;
}

int Partitions::Version() const {
  if (stated != nullptr && stated->version != 0) return stated->version;
  return printed == nullptr ? 0 : printed->version;
}

std::optional<int64_t> Partitions::MaxArraySize() const {
  if (stated != nullptr && stated->max_array_size) return stated->max_array_size;
  return printed == nullptr ? std::nullopt : printed->max_array_size;
}

int64_t Partitions::MaxArrayElements() const {
  return printed == nullptr ? kNoLimit : printed->max_array_elements;
}

int ParseVersion(absl::string_view text) {
  constexpr size_t kDigits = 2;
  constexpr int kMonths = 12;
  const std::vector<absl::string_view> parts = absl::StrSplit(text, '.');
  if (parts.size() < 2 || parts[0].size() != kDigits || parts[1].size() != kDigits) return 0;
  const int year = ParseCount(parts[0]).value_or(0);
  const int month = ParseCount(parts[1]).value_or(0);
  return year > 0 && month > 0 && month <= kMonths ? year * 100 + month : 0;
}

std::vector<v1::Queue> QueuesOf(const Partitions& partitions) {
  std::vector<v1::Queue> queues;
  for (const Partition* partition : partitions.All()) {
    v1::Queue& queue = queues.emplace_back();
    queue.set_name(partition->name);
    queue.set_is_default(partition->name == partitions.DefaultName());
    DescribeState(*partition, queue);
    if (partition->max_minutes != kNoLimit) {
      queue.mutable_max_time()->set_seconds(partition->max_minutes * 60);
    }
    if (partition->max_nodes != kNoLimit) {
      queue.set_max_replicas(static_cast<int32_t>(partition->max_nodes));
    }
    for (const NodeFlavor& flavor : partition->flavors)
      DescribeFlavor(flavor, *queue.add_flavors());
  }
  return queues;
}

}  // namespace jobglot::batch
