// Deals a step's tasks out to its nodes, in the order that --distribution asks for.
#ifndef JOBGLOT_RUNTIME_SLURM_LAYOUT_H_
#define JOBGLOT_RUNTIME_SLURM_LAYOUT_H_

#include <cstdint>
#include <vector>

#include "runtime/slurm/placement.h"

namespace jobglot::run::slurm {

// How many tasks each node gets. Every node gets one. Then they go round, `stride` to a node.
// Tasks beyond all the room are spread evenly.
std::vector<int> CountTasks(int64_t tasks, const std::vector<int>& room, int64_t stride);

// Fills in the task counts and the tasks' nodes. `room` holds, for each of the placement's nodes,
// the tasks that fit there, at least one. It may be changed.
void LayOutTasks(const Request& request, int tasks, std::vector<int>& room, Placement& placement);

}  // namespace jobglot::run::slurm

#endif  // JOBGLOT_RUNTIME_SLURM_LAYOUT_H_
