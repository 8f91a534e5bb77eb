// How many tasks each node of a job has room for.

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
