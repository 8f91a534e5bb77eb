#include "translators/backends/slurm/job_record.h"

#include <algorithm>
#include <array>
#include <climits>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/string_view.h"
#include "translators/backends/slurm/labels.h"
#include "translators/batch/header/values.h"
#include "translators/status/statuses.h"

namespace jobglot::batch::slurm {
namespace {

constexpr auto kJobStates = std::to_array<status::State>({
    {"PENDING", v1::PHASE_PENDING},
    {"CONFIGURING", v1::PHASE_PENDING},
    {"POWER_UP_NODE", v1::PHASE_PENDING},
    {"REQUEUED", v1::PHASE_PENDING},
    {"REQUEUE_FED", v1::PHASE_PENDING},
    {"REQUEUE_HOLD", v1::PHASE_SUSPENDED},
    {"RESV_DEL_HOLD", v1::PHASE_SUSPENDED},
    {"SPECIAL_EXIT", v1::PHASE_SUSPENDED},
    {"SUSPENDED", v1::PHASE_SUSPENDED},
    {"STOPPED", v1::PHASE_SUSPENDED},
    {"RUNNING", v1::PHASE_RUNNING},
    {"COMPLETING", v1::PHASE_RUNNING},
    {"RESIZING", v1::PHASE_RUNNING},
    {"SIGNALING", v1::PHASE_RUNNING},
    {"STAGE_OUT", v1::PHASE_RUNNING},
    {"COMPLETED", v1::PHASE_SUCCEEDED},
    {"CANCELLED", v1::PHASE_CANCELLED},
    {"FAILED", v1::PHASE_FAILED, v1::REASON_PROGRAM_FAILED},
    {"TIMEOUT", v1::PHASE_FAILED, v1::REASON_TIME_LIMIT},
    {"DEADLINE", v1::PHASE_FAILED, v1::REASON_TIME_LIMIT},
    {"OUT_OF_MEMORY", v1::PHASE_FAILED, v1::REASON_OUT_OF_MEMORY},
    {"PREEMPTED", v1::PHASE_FAILED, v1::REASON_PREEMPTED},
    {"NODE_FAIL", v1::PHASE_FAILED, v1::REASON_NODE_LOST},
    {"BOOT_FAIL", v1::PHASE_FAILED, v1::REASON_NODE_LOST},
});

// What Slurm gives as the reason of a job that is PENDING.
constexpr auto kWaitingReasons = std::to_array<status::State>({
    {"JobHeldUser", v1::PHASE_SUSPENDED},
    {"JobHeldAdmin", v1::PHASE_SUSPENDED},
    {"JobHoldMaxRequeue", v1::PHASE_SUSPENDED},
    {"job_requeued_in_held_state", v1::PHASE_SUSPENDED},
    {"launch_failed_requeued_held", v1::PHASE_SUSPENDED, v1::REASON_CANNOT_START},
    {"Dependency", v1::PHASE_PENDING, v1::REASON_DEPENDENCY},
    {"DependencyNeverSatisfied", v1::PHASE_PENDING, v1::REASON_DEPENDENCY},
    {"Resources", v1::PHASE_PENDING, v1::REASON_RESOURCES},
    {"Priority", v1::PHASE_PENDING, v1::REASON_RESOURCES},
    {"Licenses", v1::PHASE_PENDING, v1::REASON_RESOURCES},
});

// Fills in the patterns that Slurm leaves in a log's name. Nothing if one of them is not known.
std::optional<std::string> LogPathOf(absl::string_view name, const JobRecord& record) {
  constexpr int kWidestNumber = 10;
  const std::string index = IsDigits(record.indices) ? record.indices : "";
  const std::map<char, std::string> values = {
      {'%', "%"}, {'A', record.id},   {'a', index},   {'j', record.own_id}, {'J', record.own_id},
      {'n', "0"}, {'N', record.host}, {'s', "batch"}, {'t', "0"},           {'x', record.name}};
  std::string path;
  for (size_t at = name.find('%'); at != absl::string_view::npos; at = name.find('%')) {
    const size_t letter = name.find_first_not_of("0123456789", at + 1);
    const auto value = letter < name.size() ? values.find(name[letter]) : values.end();
    if (value == values.end() || value->second.empty()) return std::nullopt;
    const int width =
        std::min(ParseCount(name.substr(at + 1, letter - at - 1)).value_or(0), kWidestNumber);
    const int zeros = IsDigits(value->second) ? width - std::ssize(value->second) : 0;
    absl::StrAppend(&path, name.substr(0, at), std::string(std::max(zeros, 0), '0'), value->second);
    if (path.size() > PATH_MAX) return std::nullopt;
    name.remove_prefix(letter + 1);
  }
  return absl::StrCat(path, name);
}

// Slurm then gives the signal 125, which no real signal has.
bool IsOutOfMemory(const std::optional<Exit>& exit) {
  constexpr int kSignal = 125;
  return exit && exit->signal == kSignal;
}

// Slurm then gives the signal 53, which is the rest of its own code for the fault.
bool CouldNotOpenLogs(const JobRecord& record) {
  constexpr int kSignal = 53;
  return record.state == "FAILED" && record.exit && record.exit->signal == kSignal;
}

}  // namespace

bool StepRanOutOfMemory(const std::optional<Exit>& derived, std::optional<int64_t> restarts) {
  return restarts.value_or(0) <= 0 && IsOutOfMemory(derived);
}

absl::Span<const status::State> JobStates() { return kJobStates; }

void AddJobRecord(const JobRecord& record, status::Collector& out) {
  v1::JobStatus job;
  job.set_id(record.id);
  job.set_name(record.name);
  out.SetState(kJobStates, record.state, record.line, job);
  const status::State* waits =
      status::FindState(kWaitingReasons, absl::StrReplaceAll(record.reason, {{" ", "_"}}));
  if (waits != nullptr && record.state == "PENDING") job.set_phase(waits->phase);
  if (waits != nullptr && (record.state == "PENDING" || waits->reason == v1::REASON_DEPENDENCY))
    job.set_reason(waits->reason);
  if (record.reason != "None") job.set_message(record.reason);
  // If a step runs out of memory, the script only sees srun fail.
  if (record.state == "FAILED" && record.step_ran_out_of_memory)
    job.set_reason(v1::REASON_OUT_OF_MEMORY);
  // A job that Slurm has ended may have the code 0.
  if (record.exit && !IsOutOfMemory(record.exit) && status::IsFinal(job.phase())) {
    const int32_t code = status::ExitCodeOf(record.exit->code, record.exit->signal);
    if (code > 0 || job.phase() == v1::PHASE_SUCCEEDED) job.set_exit_code(code);
  }
  status::Times times = record.times;
  if (record.state == "PENDING") times.start = 0;
  status::SetTimes(times, job);
  *job.mutable_labels() = LabelsIn(record.comment);
  for (const std::string& log : record.logs) {
    const std::optional<std::string> path = LogPathOf(log, record);
    if (job.has_start_time() && path && record.indices != kNoIndices) job.add_logs(*path);
  }
  if (CouldNotOpenLogs(record)) {
    job.set_reason(v1::REASON_CANNOT_START);
    job.set_message("Slurm could not start it; check that the folder of the job's log exists");
    job.clear_exit_code();
  }
  if (record.indices == kNoIndices) return out.AddUnnamedElements(std::move(job));
  const std::optional<v1::Array> elements = ParseArray(record.indices);
  if (!elements && !record.indices.empty()) {
    return out.report().AddAt(
        Code::kSyntaxError, {"", record.line},
        absl::StrCat("the indices ", Quoted(record.indices), " are cut short"),
        "set SLURM_BITSTR_LEN=0 for the command, and give sacct --parsable2");
  }
  out.Add(std::move(job), elements);
}

}  // namespace jobglot::batch::slurm
