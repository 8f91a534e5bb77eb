#include "translators/backends/slurm/status.h"

#include <algorithm>
#include <array>
#include <climits>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "translators/backends/slurm/labels.h"
#include "translators/batch/header/values.h"
#include "translators/document/parse.h"
#include "translators/status/statuses.h"

namespace jobglot::batch::slurm {
namespace {

using document::Node;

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

// What scontrol prints for the elements that were cancelled together before they had started.
constexpr const char* kNoIndices = "4294967294";

struct Exit {
  int32_t code = 0;
  int32_t signal = 0;
};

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
  status::Times times;
  std::vector<std::string> logs;
  // For the logs' names: an element's own number, and the node that runs the script.
  std::string own_id;
  std::string host;
  int line = 0;
};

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

// Slurm then gives the signal 53, which is the rest of its own code for the fault.
bool CouldNotOpenLogs(const JobRecord& record) {
  constexpr int kSignal = 53;
  return record.state == "FAILED" && record.exit && record.exit->signal == kSignal;
}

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
  // A job that Slurm has ended may have the code 0.
  if (record.exit && status::IsFinal(job.phase())) {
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

// "3:0", where the second number is a signal.
std::optional<Exit> ParseExitCode(absl::string_view text) {
  const std::pair<absl::string_view, absl::string_view> parts = absl::StrSplit(text, ':');
  const std::optional<int32_t> code = ParseCount(parts.first);
  return code ? std::optional(Exit{*code, ParseCount(parts.second).value_or(0)}) : std::nullopt;
}

// As Slurm prints it by default, or with SLURM_TIME_FORMAT=%s.
int64_t SecondsIn(absl::string_view text, status::Collector& out) {
  int64_t seconds = 0;
  return absl::SimpleAtoi(text, &seconds) ? seconds : out.ParseTime("%Y-%m-%dT%H:%M:%S", text);
}

// A user's text may look like further fields. So a value is looked for only where scontrol prints
// it: after the name's line, or for the name itself before " UserId=". If a text imitates that mark
// too, the state is not known.
void ReadScontrolJob(absl::string_view text, int line, status::Collector& out) {
  const size_t name = std::min(text.find(" JobName="), text.size());
  const char* mark = absl::StrContains(text, "\n   UserId=") ? "\n   UserId=" : " UserId=";
  const size_t user = std::min(text.find(mark), text.size());
  const absl::string_view rest = text.rfind(mark) == user ? text.substr(user) : "";
  const auto value = [](absl::string_view part, absl::string_view key,
                        absl::string_view ends = " \n") {
    const size_t found = part.find(absl::StrCat(" ", key, "="));
    if (found == absl::string_view::npos) return std::string();
    part.remove_prefix(found + key.size() + 2);
    return std::string(part.substr(0, part.find_first_of(ends)));
  };
  const std::string head = absl::StrCat(" ", text.substr(0, name));
  if (ParseCount(value(head, "HetJobOffset")) > 0) return;
  const bool is_array = !value(head, "ArrayJobId").empty();
  const absl::string_view path_ends = absl::StrContains(rest, "\n   StdOut=") ? "\n" : " \n";
  AddJobRecord(
      {.id = value(head, is_array ? "ArrayJobId" : "JobId"),
       .indices = value(head, "ArrayTaskId"),
       .name = value(text.substr(0, user), "JobName", ""),
       .state = value(rest, "JobState"),
       .reason = value(rest, "Reason"),
       .comment = value(rest, "Comment"),
       .exit = ParseExitCode(value(rest, "ExitCode")),
       .times = {SecondsIn(value(rest, "SubmitTime"), out),
                 SecondsIn(value(rest, "StartTime"), out), SecondsIn(value(rest, "EndTime"), out)},
       .logs = {value(rest, "StdOut", path_ends), value(rest, "StdErr", path_ends)},
       .own_id = value(head, "JobId"),
       .host = value(rest, "BatchHost"),
       .line = line},
      out);
}

void ReadScontrolJobs(absl::string_view text, status::Collector& out) {
  for (int line = 1; !text.empty();) {
    const absl::string_view record =
        text.substr(0, std::min(text.find("\nJobId="), text.size() - 1) + 1);
    if (absl::StartsWith(record, "JobId=")) ReadScontrolJob(record, line, out);
    line += static_cast<int>(absl::c_count(record, '\n'));
    text.remove_prefix(record.size());
  }
}

// The cells of one of sacct's lines. `ruler` is the line of dashes, or empty for --parsable.
std::vector<std::string> CellsOf(absl::string_view line, absl::string_view ruler) {
  if (ruler.empty()) return absl::StrSplit(line, '|');
  std::vector<std::string> cells;
  for (const absl::string_view dashes : absl::StrSplit(ruler, ' ', absl::SkipEmpty())) {
    const size_t start = std::min<size_t>(dashes.data() - ruler.data(), line.size());
    cells.emplace_back(absl::StripAsciiWhitespace(line.substr(start, dashes.size())));
  }
  return cells;
}

// "CANCELLED by 1000", or "OUT_OF_ME+" in a narrow column.
std::string WholeState(absl::string_view cell) {
  const bool is_cut = absl::ConsumeSuffix(&cell, "+");
  cell = cell.substr(0, cell.find(' '));
  const auto starts_so = [&](const status::State& each) {
    return absl::StartsWith(each.name, cell);
  };
  return std::string(is_cut && absl::c_count_if(kJobStates, starts_so) == 1
                         ? absl::c_find_if(kJobStates, starts_so)->name
                         : cell);
}

// The column Reason is not read, since it stays as it was when the job first had to wait.
void ReadAccountingRow(const std::function<std::string(absl::string_view)>& cell, int line,
                       status::Collector& out) {
  const std::string id = cell("JobID");
  // Steps have a dot, and the later components of a job a number after "+".
  if (absl::StrContains(id, '.')) {
    v1::JobStatus* job = out.Find(id.substr(0, id.find('.')));
    if (job != nullptr && job->state() == "FAILED" && WholeState(cell("State")) == "OUT_OF_MEMORY")
      job->set_reason(v1::REASON_OUT_OF_MEMORY);
    return;
  }
  const size_t end = std::min(id.find_first_of("_+"), id.size());
  if (absl::EndsWith(id, "+") || !IsDigits(id.substr(0, end))) {
    return out.report().AddAt(Code::kSyntaxError, {"JobID", line},
                              absl::StrCat(Quoted(id), " is not a whole job number"),
                              "give sacct --parsable2");
  }
  if (id[end] == '+' && id.substr(end) != "+0") return;
  AddJobRecord({.id = id.substr(0, end),
                .indices = id[end] == '_' ? id.substr(end + 1) : "",
                .name = cell("JobName"),
                .state = WholeState(cell("State")),
                .comment = cell("Comment"),
                .exit = ParseExitCode(cell("ExitCode")),
                .times = {SecondsIn(cell("Submit"), out), SecondsIn(cell("Start"), out),
                          SecondsIn(cell("End"), out)},
                .line = line},
               out);
}

void ReadAccounting(absl::string_view text, status::Collector& out) {
  const std::vector<absl::string_view> lines = absl::StrSplit(text, '\n');
  const absl::string_view ruler =
      lines.size() > 1 && absl::StartsWith(lines[1], "-") ? lines[1] : "";
  const std::vector<std::string> header = CellsOf(lines[0], ruler);
  for (int i = ruler.empty() ? 1 : 2;
       i < std::ssize(lines) && out.report().Spend(std::ssize(header)); ++i) {
    if (absl::StripAsciiWhitespace(lines[i]).empty()) continue;
    const std::vector<std::string> cells = CellsOf(lines[i], ruler);
    if (cells.size() != header.size()) {
      out.report().AddAt(Code::kSyntaxError, {"", i + 1},
                         "this line has other columns than the header",
                         "leave out the columns that hold users' text, such as JobName");
      continue;
    }
    ReadAccountingRow(
        [&](absl::string_view name) {
          const auto column = absl::c_find(header, name);
          return column == header.end() ? "" : cells[column - header.begin()];
        },
        i + 1, out);
  }
}

// Since Slurm 23.02, a number may be {"set": true, "number": 3}.
std::optional<int64_t> JsonNumberAt(const Node& map, absl::string_view key) {
  const Node& value = Below(map, {key});
  if (!value.is_map()) return status::NumberAt(map, key);
  return value.TextAt("set") == "true" ? status::NumberAt(value, "number") : std::nullopt;
}

// Since then, a state is also a list: the base state, and flags that say more.
std::string JsonStateOf(const Node& state) {
  for (const Node& flag : absl::MakeConstSpan(state.children()).subspan(state.empty() ? 0 : 1)) {
    const status::State* known = status::FindState(kJobStates, flag.text());
    if (known != nullptr && (known->phase == v1::PHASE_SUSPENDED || known->name == "COMPLETING" ||
                             known->name == "CONFIGURING"))
      return flag.text();
  }
  return state.empty() ? state.text() : state.children().front().text();
}

std::optional<Exit> JsonExitCodeOf(const Node& job) {
  const Node& code = Below(job, {"exit_code"});
  const auto byte = [](std::optional<int64_t> number) {
    return static_cast<int32_t>(number.value_or(0) & 0xff);
  };
  if (code.Find("status") == nullptr) {
    // The number is the one that wait() gives.
    const std::optional<int64_t> raw = JsonNumberAt(job, "exit_code");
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
       .exit = JsonExitCodeOf(job),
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

bool IsAccountingHeader(absl::string_view text) {
  const std::vector<absl::string_view> words =
      absl::StrSplit(text.substr(0, text.find('\n')), absl::ByAnyChar(" |"), absl::SkipEmpty());
  // JobIDRaw would not do, since an array's last element has the array's own number there.
  return absl::c_linear_search(words, "State") && absl::c_linear_search(words, "JobID");
}

bool IsScontrolJob(absl::string_view text) {
  return absl::StartsWith(absl::StripLeadingAsciiWhitespace(text), "JobId=") ||
         absl::StartsWith(text, "No jobs in the system");
}

bool RecognizeJobStatuses(const Sample& sample) {
  return IsScontrolJob(sample.text) || IsAccountingHeader(sample.text) ||
         absl::c_any_of(sample.objects, [](const Sample::Object& each) {
           return absl::c_linear_search(each.keys, "jobs");
         });
}

bool HasFailed(const v1::JobStatus& job) { return job.phase() == v1::PHASE_FAILED; }

std::vector<v1::JobStatus> ReadJobStatuses(absl::string_view text, const Context& context,
                                           Report& report) {
  status::Collector out(report);
  if (IsScontrolJob(text)) {
    ReadScontrolJobs(text, out);
  } else if (IsAccountingHeader(text)) {
    ReadAccounting(text, out);
  } else if (!absl::StartsWith(absl::StripLeadingAsciiWhitespace(text), "{")) {
    report.AddAt(
        Code::kSyntaxError, {"", 1},
        "this is not the output of `scontrol show job`, `squeue --json` or `sacct`",
        "give one of them unchanged; sacct's needs its header, with the columns JobID and State");
  } else {
    for (const Node& reply : document::ParseOnce(text, context, report, document::Dialect::kPlain)
                                 .value_or(std::vector<Node>())) {
      if (!Below(reply, {"jobs"}).is_list() || !Below(reply, {"errors"}).empty())
        report.AddAt(Code::kSyntaxError, {"jobs"}, "Slurm's answer has errors, or no list of jobs",
                     "run the command again");
      for (const Node& job : Below(reply, {"jobs"}).children()) ReadJsonJob(job, out);
    }
  }
  std::vector<v1::JobStatus> jobs = std::move(out).Finish();
  if (IsAccountingHeader(text) && absl::c_any_of(jobs, HasFailed)) {
    report.AddAt(Code::kAssumed, {},
                 "sacct's table takes 128 off an exit code that is larger, and without --jobs it "
                 "shows a job that waits to run again as failed",
                 "give sacct --jobs, or ask scontrol while it knows the job");
  }
  for (const v1::JobStatus& job : jobs) {
    if (job.phase() != v1::PHASE_SUCCEEDED || job.elements().empty()) continue;
    report.AddAt(
        Code::kAssumed, {},
        absl::StrCat("the array ", Quoted(job.id()), " is taken to have only the ",
                     job.elements_size(), " elements that are listed"),
        "compare them with an earlier status: Slurm forgets those that ended long ago or were "
        "cancelled while they waited, and sacct needs --jobs to show those that wait");
  }
  return jobs;
}

}  // namespace

Statuses NewStatuses() { return {RecognizeJobStatuses, ReadJobStatuses}; }

}  // namespace jobglot::batch::slurm
