#include "translators/backends/ray/status.h"

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/string_view.h"
#include "translators/document/parse.h"
#include "translators/status/statuses.h"

namespace jobglot::ray {
namespace {

using document::Node;

constexpr auto kJobStates = std::to_array<status::State>({
    {"PENDING", v1::PHASE_PENDING},
    {"RUNNING", v1::PHASE_RUNNING},
    {"STOPPED", v1::PHASE_CANCELLED},
    {"SUCCEEDED", v1::PHASE_SUCCEEDED},
    {"FAILED", v1::PHASE_FAILED},
});

constexpr auto kErrorTypes = std::to_array<std::pair<absl::string_view, v1::Reason>>({
    {"JOB_ENTRYPOINT_COMMAND_ERROR", v1::REASON_PROGRAM_FAILED},
    {"JOB_ENTRYPOINT_COMMAND_START_ERROR", v1::REASON_CANNOT_START},
    {"RUNTIME_ENV_SETUP_FAILURE", v1::REASON_CANNOT_START},
    {"JOB_SUPERVISOR_ACTOR_UNSCHEDULABLE", v1::REASON_RESOURCES},
    {"JOB_SUPERVISOR_ACTOR_START_TIMEOUT", v1::REASON_RESOURCES},
});

// The starts of the first and the last line of Ray's exception. With its list of processes between
// them, it is longer than the ten lines that Ray keeps.
constexpr auto kOutOfMemoryLines = std::to_array<absl::string_view>({
    "\nray.exceptions.OutOfMemoryError: ",
    "\nRefer to the documentation on how to address the out of memory issue",
});

// The message ends with the job's last lines. Among them, Jobglot's own driver gives its verdict,
// and Python the exception that ended the program.
std::optional<v1::Reason> ReasonInLastLines(absl::string_view message) {
  constexpr absl::string_view kLowMemory = "running low on memory";
  if (absl::StrContains(message.substr(0, message.find('\n')), kLowMemory))
    return v1::REASON_OUT_OF_MEMORY;
  if (const size_t start = message.rfind("\njobglot: the job has failed: ");
      start != absl::string_view::npos) {
    const absl::string_view verdict = message.substr(start, message.find('\n', start + 1) - start);
    if (absl::StrContains(verdict, "passed the time limit") ||
        absl::StrContains(verdict, "passed the deadline"))
      return v1::REASON_TIME_LIMIT;
    if (absl::StrContains(verdict, "its node was lost")) return v1::REASON_NODE_LOST;
    return absl::StrContains(verdict, kLowMemory) ? std::optional(v1::REASON_OUT_OF_MEMORY)
                                                  : std::nullopt;
  }
  for (const absl::string_view mark : kOutOfMemoryLines) {
    const size_t raised = message.rfind(mark);
    if (raised != absl::string_view::npos &&
        !absl::StrContains(message.substr(raised), "\nTraceback"))
      return v1::REASON_OUT_OF_MEMORY;
  }
  return std::nullopt;
}

void AddJobRecord(const Node& record, status::Collector& out) {
  v1::JobStatus job;
  job.set_id(std::string(record.TextAt(record.TextAt("submission_id").empty() ||
                                               Below(record, {"submission_id"}).is_null()
                                           ? "job_id"
                                           : "submission_id")));
  job.set_name(job.id());
  if (job.id().empty())
    return out.report().AddAt(Code::kMissingField, {"submission_id", record.line()},
                              "this is not the record of a job",
                              "give the answer to GET /api/jobs/ID");
  out.SetState(kJobStates, record.TextAt("status"), record.line(), job);
  const absl::string_view message =
      Below(record, {"message"}).is_string() ? record.TextAt("message") : "";
  job.set_message(std::string(message.substr(0, message.find('\n'))));
  // Python gives a signal as a negative code.
  if (const std::optional<int64_t> code = status::NumberAt(record, "driver_exit_code");
      code && status::IsFinal(job.phase()))
    job.set_exit_code(*code < 0 ? status::ExitCodeOf(0, static_cast<int32_t>(-(*code % 128)))
                                : static_cast<int32_t>(*code & 0xff));
  if (job.phase() == v1::PHASE_FAILED) {
    const auto* type = absl::c_find_if(
        kErrorTypes, [&](const auto& each) { return each.first == record.TextAt("error_type"); });
    job.set_reason(type != kErrorTypes.end() ? type->second
                   : job.exit_code() > 0     ? v1::REASON_PROGRAM_FAILED
                                             : v1::REASON_UNSPECIFIED);
    job.set_reason(ReasonInLastLines(message).value_or(job.reason()));
  }
  // Ray counts milliseconds, and what it calls the start is the submission.
  constexpr int64_t kMillis = 1000;
  const int64_t start = status::NumberAt(record, "start_time").value_or(0) / kMillis;
  status::SetTimes({start, start, status::NumberAt(record, "end_time").value_or(0) / kMillis}, job);
  for (const Node& entry : Below(record, {"metadata"}).children())
    (*job.mutable_labels())[entry.key()] = entry.text();
  out.Add(std::move(job));
}

bool RecognizeJobStatuses(const Sample& sample) {
  return absl::c_any_of(sample.objects, [](const Sample::Object& each) {
    return absl::c_linear_search(each.keys, "submission_id") &&
           absl::c_linear_search(each.keys, "status");
  });
}

std::vector<v1::JobStatus> ReadJobStatuses(absl::string_view text, const Context& context,
                                           Report& report) {
  if (absl::StartsWith(text, "No resource in the cluster")) return {};
  status::Collector out(report);
  for (const Node& reply : document::ParseOnce(text, context, report, document::Dialect::kPlain)
                               .value_or(std::vector<Node>())) {
    for (const Node& record :
         reply.is_list() ? absl::MakeConstSpan(reply.children()) : absl::MakeConstSpan(&reply, 1))
      AddJobRecord(record, out);
  }
  return std::move(out).Finish();
}

}  // namespace

Statuses NewStatuses() { return {RecognizeJobStatuses, ReadJobStatuses}; }

}  // namespace jobglot::ray
