// What a group asks of each node, in the whole numbers that batch managers count.
#ifndef JOBGLOT_TRANSLATORS_BATCH_NODE_REQUEST_H_
#define JOBGLOT_TRANSLATORS_BATCH_NODE_REQUEST_H_

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "jobglot/v1/job.pb.h"
#include "translators/batch/site/other_resources.h"
#include "translators/batch/site/request.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"

namespace jobglot::batch {

struct NodeRequest {
  // The CPUs that a manager which counts slots must reserve on a node.
  int64_t slots() const { return std::max(cpus, tasks_per_node); }
  std::string Field(absl::string_view amount) const { return JoinPath(resources_field, amount); }

  int64_t nodes = 1;
  int64_t tasks_per_node = 1;
  // The tasks may go anywhere. Each then counts as a node here.
  bool spreads = false;
  // Zero where the job states none. Sizes are in bytes.
  int64_t cpus = 0;
  int64_t memory = 0;
  int64_t gpus = 0;
  int64_t disk = 0;
  // As the site calls it. The dialect clears it if it has a place for it.
  std::string gpu_model;
  GresCounts other;
  std::vector<std::string> features;
  bool exclusive = false;
  std::string resources_field;
};

// Reports each amount that changes its form. `is_own`: the job was read from this manager's format.
NodeRequest NodeRequestOf(const v1::Job& job, int index, const Destination& to, bool is_own,
                          Report& report);

// For a manager that has only one kind of node in a job: as many as all groups have, each as large
// as the largest.
NodeRequest UniformRequest(absl::Span<const NodeRequest> groups, Report& report);

// The same request, for a partition to judge.
Request RequestOf(const NodeRequest& nodes);

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_NODE_REQUEST_H_
