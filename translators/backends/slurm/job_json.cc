#include "translators/backends/slurm/job_json.h"

#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "translators/backends/slurm/job_record.h"
#include "translators/document/parse.h"
#include "translators/status/statuses.h"

namespace jobglot::batch::slurm {
namespace {

using document::Node;

// Since Slurm 23.02, a number may be {"set": true, "number": 3}.
std::optional<int64_t> JsonNumberAt(const Node& map, absl::string_view key) {
  const Node& value = Below(map, {key});
  if (!value.is_map()) return status::NumberAt(map, key);
  return value.TextAt("set") == "true" ? status::NumberAt(value, "number") : std::nullopt;
}

// Since then, a state is also a list: the base state, and flags that say more.
std::string JsonStateOf(const Node& state) {
  for (const Node& flag : absl::MakeConstSpan(state.children()).subspan(state.empty() ? 0 : 1)) {
    const status::State* known = status::FindState(JobStates(), flag.text());
    if (known != nullptr && (known->phase == v1::PHASE_SUSPENDED || known->name == "COMPLETING" ||
                             known->name == "CONFIGURING"))
      return flag.text();
  }
  return state.empty() ? state.text() : state.children().front().text();
}

std::optional<Exit> JsonExitAt(const Node& job, absl::string_view key) {
  const Node& code = Below(job, {key});
  const auto byte = [](std::optional<int64_t> number) {
    return static_cast<int32_t>(number.value_or(0) & 0xff);
  };
  if (code.Find("status") == nullptr) {
    // The number is the one that wait() gives.
    const std::optional<int64_t> raw = JsonNumberAt(job, key);
    return raw ? std::optional(Exit{byte(*raw >> 8), byte(*raw & 0x7f)}) : std::nullopt;
  }
  const Node& signal = Below(code, {"signal"});
  return Exit{byte(JsonNumberAt(code, "return_code")),
              byte(JsonNumberAt(signal, signal.Find("id") != nullptr ? "id" : "signal_id"))};
}

// sacct gives the elements that wait as a mask, such as 0xA for "1,3". Other text stays.
std::string IndicesInMask(absl::string_view text, Report& report) {
  if (!absl::ConsumePrefix(&text, "0x")) return std::string(text);
  std::string indices;
  for (size_t place = 0; place < text.size(); ++place) {
    int digit = 0;
    if (!absl::SimpleHexAtoi(text.substr(text.size() - 1 - place, 1), &digit))
      return absl::StrCat("0x", text);
    for (int bit = 0; bit < 4; ++bit) {
      if ((digit >> bit & 1) != 0 && report.Spend(status::kElementBytes))
        absl::StrAppend(&indices, indices.empty() ? "" : ",", 4 * place + bit);
    }
  }
  return indices;
}

}  // namespace

// The first name of each pair is squeue's, and the second sacct's.
void ReadJsonJob(const Node& job, status::Collector& out) {
  const auto number = [&](absl::string_view name, absl::string_view part, absl::string_view key) {
    return job.Find(name) != nullptr ? JsonNumberAt(job, name)
                                     : JsonNumberAt(Below(job, {part}), key);
  };
  const auto text = [&](absl::string_view name, absl::string_view part, absl::string_view key) {
    return std::string(job.TextAt(name).empty() ? Below(job, {part}).TextAt(key)
                                                : job.TextAt(name));
  };
  if (number("het_job_offset", "het", "job_offset") > 0) return;
  const int64_t array = number("array_job_id", "array", "job_id").value_or(0);
  const std::optional<int64_t> index = number("array_task_id", "array", "task_id");
  const std::string indices =
      index ? absl::StrCat(*index)
            : IndicesInMask(text("array_task_string", "array", "task"), out.report());
  AddJobRecord(
      {.id = array > 0 ? absl::StrCat(array) : std::string(job.TextAt("job_id")),
       .indices = array == 0        ? ""
                  : indices.empty() ? kNoIndices
                                    : indices,
       .name = std::string(job.TextAt("name")),
       .state = JsonStateOf(job.Find("job_state") != nullptr ? Below(job, {"job_state"})
                                                             : Below(job, {"state", "current"})),
       .reason = std::string(job.TextAt("state_reason")),
       .comment = text("comment", "comment", "job"),
       .exit = JsonExitAt(job, "exit_code"),
       .step_ran_out_of_memory = StepRanOutOfMemory(JsonExitAt(job, "derived_exit_code"),
                                                    JsonNumberAt(job, "restart_cnt")),
       .times = {number("submit_time", "time", "submission").value_or(0),
                 number("start_time", "time", "start").value_or(0),
                 number("end_time", "time", "end").value_or(0)},
       .logs = {std::string(job.TextAt("standard_output")),
                std::string(job.TextAt("standard_error"))},
       .own_id = std::string(job.TextAt("job_id")),
       .host = std::string(job.TextAt("batch_host")),
       .line = job.line()},
      out);
}

}  // namespace jobglot::batch::slurm
