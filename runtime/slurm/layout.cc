#include "runtime/slurm/layout.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "runtime/slurm/placement.h"

namespace jobglot::run::slurm {

std::vector<int> CountTasks(int64_t tasks, const std::vector<int>& room, int64_t stride) {
  const int nodes = room.size();
  std::vector<int> counts(nodes);
  int64_t free = 0;
  for (int node = 0; node < nodes; ++node) {
    counts[node] = 1;
    free += room[node] - 1;
  }
  tasks -= nodes;
  for (int64_t dealt = 1; tasks > 0; dealt = 0) {
    const bool full = free <= 0 && dealt == 0;
    for (int node = 0; node < nodes; ++node) {
      const int64_t fitting = full ? tasks : std::min<int64_t>(tasks, room[node] - counts[node]);
      const int64_t more = std::min(stride - dealt, fitting);
      counts[node] += more;
      tasks -= more;
      free -= more;
    }
  }
  return counts;
}

void LayOutTasks(const Request& request, int tasks, std::vector<int>& room, Placement& placement) {
  const int nodes = room.size();
  std::vector<int>& counts = placement.task_counts;
  if (request.order == Order::kArbitrary && !request.launcher) {
    counts = std::vector<int>(nodes);
    for (const int node : request.required) {
      const int at = std::lower_bound(placement.nodes.begin(), placement.nodes.end(), node) -
                     placement.nodes.begin();
      placement.node_of_task.push_back(at);
      ++counts[at];
    }
    return;
  }
  const bool block = request.order == Order::kBlock;
  const int64_t stride = request.order == Order::kPlane ? request.plane : 1;
  int64_t all_room = 0;
  for (const int each : room) all_room += each;
  const bool packs = block && request.pack && tasks <= all_room;
  for (int& each : room) {
    // With planes of one task, Slurm goes round the nodes whatever their room.

    if (request.plane == 1) each = 1;
    // In a cyclic order, each node has its part of the excess from the start.
    if (request.order == Order::kCyclic && tasks > all_room)
      each += (tasks - all_room + nodes - 1) / nodes;
  }
  counts = CountTasks(tasks, room, packs ? tasks : stride);
  std::vector<int> numbered(nodes);
  while (std::ssize(placement.node_of_task) < tasks) {
    for (int node = 0; node < nodes; ++node) {
      for (int run = 0; (block || run < stride) && numbered[node] < counts[node]; ++run) {
        placement.node_of_task.push_back(node);
        ++numbered[node];
      }
    }
  }
}

}  // namespace jobglot::run::slurm
