// Chooses a step's nodes, lays its tasks out over them and gives it resources, as Slurm does.
#ifndef JOBGLOT_RUNTIME_SLURM_PLACEMENT_H_
#define JOBGLOT_RUNTIME_SLURM_PLACEMENT_H_

#include <cstdint>
#include <vector>

#include "runtime/job/state.h"

namespace jobglot::run::slurm {

enum class Order : uint8_t { kBlock, kCyclic, kPlane, kArbitrary };

// What a step asks of one group of nodes. An amount of zero is not stated.
struct Demand {
  bool WantsGpus() const { return gpus + gpus_per_node + gpus_per_task > 0; }

  int64_t group = 0;
  int64_t min_nodes = 1, max_nodes = 1;
  int64_t tasks = 0;  // Zero for as many as the nodes have CPUs for.
  int64_t tasks_per_node = 0, tasks_per_gpu = 0;
  int64_t cpus_per_task = 0, cpus_per_gpu = 0;
  int64_t gpus = 0, gpus_per_node = 0, gpus_per_task = 0;
  int64_t memory_per_node = 0, memory_per_cpu = 0, memory_per_gpu = 0;
  int64_t skipped_nodes = 0;  // The group's first nodes, which are left out.
  int64_t plane = 0;
  Order order = Order::kBlock;
  bool pack = false;        // Fills one node after the other.
  bool whole = true;        // Takes all the CPUs of its nodes.
  bool overlap = false;     // Holds nothing, and ignores what others hold.
  bool overcommit = false;  // May have more tasks than CPUs.
  bool launcher = false;    // Has one task on each node, which gets all the GPUs there.
  uint8_t padding[2] = {};  // So that equal demands have equal bytes.
};

struct Request : Demand {
  std::vector<int> required;  // Nodes. With Order::kArbitrary, the node of each task.
  std::vector<int> excluded;
};

struct Placement {
  std::vector<int> nodes;  // In rising order.
  // For each of `nodes`:
  std::vector<int> task_counts;
  std::vector<Resources> resources;
  // For each task, a position in `nodes`.
  std::vector<int> node_of_task;
};

// Places the step on what is free, or with `on_idle_job` as if no other step ran. It looks for
// nodes from the number `cursor` on, and leaves out those in `taken`. Returns null, or else Slurm's
// words for the obstacle.
const char* Place(const JobState& job, const Request& request, bool on_idle_job, int cursor,
                  const std::vector<int>& taken, Placement& placement);

inline constexpr char kNodesBusy[] = "Requested nodes are busy";
inline constexpr char kNoSuchNodes[] = "Requested node configuration is not available";
inline constexpr char kBadGpus[] = "Invalid generic resource (gres) specification";

bool Contains(const std::vector<int>& numbers, int number);

}  // namespace jobglot::run::slurm

#endif  // JOBGLOT_RUNTIME_SLURM_PLACEMENT_H_
