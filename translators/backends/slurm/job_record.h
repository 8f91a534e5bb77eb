// What Slurm records of a job, whichever command has printed it, and what that means.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_JOB_RECORD_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_JOB_RECORD_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "translators/status/statuses.h"

namespace jobglot::batch::slurm {

// What scontrol prints for the elements that were cancelled together before they had started.
inline constexpr const char* kNoIndices = "4294967294";

struct Exit {
  int32_t code = 0;
  int32_t signal = 0;
};

// The derived exit code is the worst among the steps of all runs, so after a requeue it tells
// nothing of the last.
bool StepRanOutOfMemory(const std::optional<Exit>& derived, std::optional<int64_t> restarts);

// One job, element or component, in the words of `scontrol show job`.
struct JobRecord {
  std::string id;
  // Of an array: one index, those that still wait, or kNoIndices.
  std::string indices;
  std::string name;
  std::string state;
  std::string reason;
  std::string comment;
  std::optional<Exit> exit;
  // In the job's last run.
  bool step_ran_out_of_memory = false;
  status::Times times;
  std::vector<std::string> logs;
  // For the logs' names: an element's own number, and the node that runs the script.
  std::string own_id;
  std::string host;
  int line = 0;
};

absl::Span<const status::State> JobStates();

void AddJobRecord(const JobRecord& record, status::Collector& out);

}  // namespace jobglot::batch::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_JOB_RECORD_H_
