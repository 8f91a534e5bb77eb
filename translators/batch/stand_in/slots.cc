#include "translators/batch/stand_in/slots.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/quantity.h"
#include "translators/core/report.h"
#include "translators/core/shape.h"

namespace jobglot::batch {

std::vector<SlotRun> SlotsOf(const v1::Job& job) {
  std::vector<SlotRun> runs;
  for (const v1::TaskGroup& group : job.groups()) {
    const Shape shape = ShapeOf(group);
    const int64_t nodes = std::max<int64_t>(shape.replicas, 1);
    const int64_t tasks = std::max(shape.tasks, nodes);
    // Nodes that take a stated number are filled in turn. Otherwise all get an even share.
    const bool fills =
        group.has_tasks_per_replica() && DivideUp(tasks, shape.tasks_per_replica) == nodes;
    const int64_t most = fills ? shape.tasks_per_replica : DivideUp(tasks, nodes);
    const int64_t full = fills ? tasks / most : nodes - (most * nodes - tasks);
    if (full > 0) runs.push_back({most, full});
    if (full < nodes) runs.push_back({fills ? tasks % most : most - 1, nodes - full});
  }
  return runs;
}

std::string FormatSlots(absl::Span<const SlotRun> runs) {
  return absl::StrJoin(runs, ",", [](std::string* out, const SlotRun& run) {
    absl::StrAppend(out, run.slots, run.nodes > 1 ? absl::StrCat("(x", run.nodes, ")") : "");
  });
}

std::string PrintSlots(absl::Span<const SlotRun> runs, absl::string_view hosts) {
  if (runs.size() == 1 && runs[0].slots == 1) return std::string(hosts);
  std::string choices;
  int64_t nodes = 0;
  for (const SlotRun& run : runs.first(runs.size() - 1))
    absl::StrAppend(&choices, "_node <= ", nodes += run.nodes, " ? ", run.slots, " : ");
  const std::string count = choices.empty() ? absl::StrCat(runs[0].slots)
                                            : absl::StrCat("$((", choices, runs.back().slots, "))");
  return absl::StrCat(choices.empty() ? "" : "_node=0; ", "for _host in $(", hosts, "); do ",
                      choices.empty() ? "" : "_node=$((_node + 1)); ", "seq ", count,
                      " | sed \"s/.*/$_host/\"; done");
}

void MergeGroups(v1::Job& job, Report& report) {
  Amounts most;
  int64_t nodes = 0;
  int64_t tasks = 1;
  for (const v1::TaskGroup& group : job.groups()) {
    const Amounts own = AmountsOf(group);
    for (const auto amount :
         {&Amounts::millicores, &Amounts::memory_cap_bytes, &Amounts::milligpus})
      most.*amount = std::max(most.*amount, own.*amount);
    nodes += std::max<int64_t>(ShapeOf(group).replicas, 1);
    tasks = std::max(tasks, ShapeOf(group).tasks_per_replica);
  }
  for (int i = 1; i < job.groups_size(); ++i) {
    report.Add({Code::kBehaviorDiffers,
                HasProgram(job.groups(i).containers(0)) ? v1::IMPACT_RESULT : v1::IMPACT_HANDLING},
               GroupField(i),
               "so that mpirun reaches these nodes too, they join the first group, and every node "
               "gets what the largest asks for",
               "ask for nodes of one kind");
  }
  job.mutable_groups()->DeleteSubrange(1, job.groups_size() - 1);
  v1::TaskGroup& group = *job.mutable_groups(0);
  group.clear_tasks();
  group.set_replicas(
      static_cast<int32_t>(std::min<int64_t>(nodes, std::numeric_limits<int32_t>::max())));
  group.set_tasks_per_replica(static_cast<int32_t>(tasks));
  v1::Resources& resources = *group.mutable_containers(0)->mutable_resources();
  v1::Resources merged;
  merged.mutable_other()->swap(*resources.mutable_other());
  merged.set_disk(resources.disk());
  if (most.millicores) merged.set_cpu(FormatMillis(*most.millicores));
  if (most.memory_cap_bytes) merged.set_memory(FormatBytes(*most.memory_cap_bytes));
  if (most.milligpus) merged.set_gpus(FormatMillis(*most.milligpus));
  merged.set_memory_is_limit(most.memory_cap_bytes.has_value());
  resources = std::move(merged);
}

void CountSlotsAsCpus(v1::TaskGroup& group) {
  const Shape shape = ShapeOf(group);
  const Amounts amounts = AmountsOf(group.containers(0), shape);
  v1::Resources& resources = *group.mutable_containers(0)->mutable_resources();
  if (resources.cpu_per_gpu().empty())
    resources.set_cpu(FormatMillis(amounts.millicores.value_or(shape.tasks * kMilli)));
  if (!resources.gpus_per_task().empty()) resources.set_gpus(FormatMillis(*amounts.milligpus));
  resources.clear_cpu_per_task();
  resources.clear_gpus_per_task();
  group.clear_tasks();
  group.clear_tasks_per_replica();
}

}  // namespace jobglot::batch
