// How many tasks each node of a job has room for.
#ifndef JOBGLOT_TRANSLATORS_BATCH_STAND_IN_SLOTS_H_
#define JOBGLOT_TRANSLATORS_BATCH_STAND_IN_SLOTS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/report.h"

namespace jobglot::batch {

// Neighbouring nodes with equally many.
struct SlotRun {
  int64_t slots = 1;
  int64_t nodes = 1;
};

// Through all groups, in order.
std::vector<SlotRun> SlotsOf(const v1::Job& job);

// As the runtime's --slots takes them: "4(x2),1".
std::string FormatSlots(absl::Span<const SlotRun> runs);

// A shell command that prints a host's name once for each of its slots. `hosts` prints each once.
std::string PrintSlots(absl::Span<const SlotRun> runs, absl::string_view hosts);

// Makes one group of all the job's nodes, each as large as the largest. Only a job that is one
// allocation lets mpirun reach them all.
void MergeGroups(v1::Job& job, Report& report);

// For a job on one node whose script starts no tasks: asks for the slots as CPUs of a single task.
void CountSlotsAsCpus(v1::TaskGroup& group);

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_STAND_IN_SLOTS_H_
