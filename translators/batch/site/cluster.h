// What is known of a site's partitions and their nodes.
#ifndef JOBGLOT_TRANSLATORS_BATCH_SITE_CLUSTER_H_
#define JOBGLOT_TRANSLATORS_BATCH_SITE_CLUSTER_H_

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/string_view.h"
#include "jobglot/v1/queue.pb.h"
#include "translators/core/profile.h"

namespace jobglot::batch {

inline constexpr int64_t kNoLimit = std::numeric_limits<int64_t>::max();

inline constexpr absl::string_view kGpuGres = "gpu";

struct Gres {
  std::string name;
  // Empty: a node's has no type, and a job takes any.
  std::string type;
  int64_t count = 0;

  // "gpu" or "gpu:a100".
  std::string Label() const;
};

// What jobs can have of one node. Sizes are in Slurm's megabytes.
struct Hardware {
  int64_t cpus = 0;
  int64_t memory = 0;
  // These are unset where the description does not say.
  std::optional<int64_t> tmp;
  std::optional<int64_t> sockets;
  std::optional<int64_t> cores_per_socket;
  std::optional<int64_t> threads_per_core;
  std::vector<Gres> gres;
  // Whether `gres` is all that the node has, and not only its GPUs.
  bool lists_all_gres = true;
  // Sorted.
  std::vector<std::string> features;

  // An empty type counts every type.
  int64_t CountOf(absl::string_view name, absl::string_view type) const;
  bool Has(absl::string_view feature) const;
  // The same for nodes that are alike.
  std::string Key() const;
};

struct NodeFlavor {
  std::string name;
  Hardware hardware;
  int64_t nodes = 0;
};

// An Allow list and its Deny list. Slurm ignores the second where there is a first.
struct AccessList {
  std::vector<std::string> allowed;
  std::vector<std::string> denied;

  bool Admits(absl::string_view name) const;
};

struct Partition {
  static constexpr int kUndescribed = -1;

  std::string name;
  std::string state = "UP";
  bool is_default = false;
  int64_t max_minutes = kNoLimit;
  int64_t min_nodes = 0;
  int64_t max_nodes = kNoLimit;
  int64_t max_cpus_per_node = kNoLimit;
  int64_t max_memory_per_cpu = kNoLimit;
  int64_t max_memory_per_node = kNoLimit;
  std::optional<int64_t> default_memory_per_cpu;
  std::optional<int64_t> default_memory_per_node;
  AccessList accounts;
  AccessList qos;
  int64_t total_nodes = kNoLimit;
  int64_t total_cpus = kNoLimit;
  std::vector<NodeFlavor> flavors;
  // Whether the flavors hold all of its nodes.
  bool described = false;
  // Each node's place in `flavors`. A profile's partitions do not name their nodes.
  std::optional<absl::flat_hash_map<std::string, int>> members;
};

// Names each flavor after its hardware, such as "8xa100-64cpu-512g".
void NameFlavors(std::vector<NodeFlavor>& flavors);

// The partitions of scontrol's output, or those of a profile.
struct Cluster : Settings {
  std::vector<Partition> partitions;
  absl::flat_hash_map<std::string, size_t> places;
  std::string default_name;
  // Of every node, also of those in no partition.
  absl::flat_hash_set<std::string> hosts;
  absl::flat_hash_set<std::string> features;
  // Whether every partition's nodes are described.
  bool described = true;
  // Slurm's version, such as 2411 for 24.11, and that of the newest node. Zero if it is not known.
  int version = 0;
  int node_version = 0;
  std::optional<int64_t> max_array_size;
  // The most elements that one array should have, whatever their indices.
  int64_t max_array_elements = kNoLimit;

  // False if there is one of that name already.
  bool Add(Partition partition);
};

// 2411 for "24.11" or "24.11.5"; zero for any other text.
int ParseVersion(absl::string_view text);

// A profile's partitions, over those of its cluster. Either may be null.
struct Partitions {
  const Cluster* stated = nullptr;
  const Cluster* printed = nullptr;

  bool empty() const;
  // Null if there is none.
  const Partition* Find(absl::string_view name) const;
  // Empty if none is known.
  absl::string_view DefaultName() const;
  std::vector<const Partition*> All() const;
  // Zero if it is not known.
  int Version() const;
  std::optional<int64_t> MaxArraySize() const;
  int64_t MaxArrayElements() const;
};

std::vector<v1::Queue> QueuesOf(const Partitions& partitions);

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_SITE_CLUSTER_H_
