#include "translators/backends/gridengine/status.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "translators/backends/gridengine/options.h"
#include "translators/batch/header/values.h"
#include "translators/core/array.h"
#include "translators/status/statuses.h"

namespace jobglot::batch::gridengine {
namespace {

// From the manual of qstat. A "d" before any of them means that the job is being deleted.
constexpr auto kQueueStates = std::to_array<status::State>({
    {"qw", v1::PHASE_PENDING},
    {"Rq", v1::PHASE_PENDING},
    {"hqw", v1::PHASE_SUSPENDED},
    {"hRq", v1::PHASE_SUSPENDED},
    {"hRwq", v1::PHASE_SUSPENDED},
    {"Eqw", v1::PHASE_SUSPENDED, v1::REASON_CANNOT_START},
    {"Ehqw", v1::PHASE_SUSPENDED, v1::REASON_CANNOT_START},
    {"ERq", v1::PHASE_SUSPENDED, v1::REASON_CANNOT_START},
    {"r", v1::PHASE_RUNNING},
    {"t", v1::PHASE_RUNNING},
    {"Rr", v1::PHASE_RUNNING},
    {"Rt", v1::PHASE_RUNNING},
    {"hr", v1::PHASE_RUNNING},
    {"s", v1::PHASE_SUSPENDED},
    {"S", v1::PHASE_SUSPENDED},
    {"T", v1::PHASE_SUSPENDED},
    {"ts", v1::PHASE_SUSPENDED},
    {"tS", v1::PHASE_SUSPENDED},
    {"tT", v1::PHASE_SUSPENDED},
    {"Rs", v1::PHASE_SUSPENDED},
    {"RS", v1::PHASE_SUSPENDED},
    {"RT", v1::PHASE_SUSPENDED},
});

// The numbers of qacct's "failed", from the manual of sge_status.
constexpr auto kFailures = std::to_array<status::State>({
    {"0", v1::PHASE_FAILED, v1::REASON_PROGRAM_FAILED},
    {"100", v1::PHASE_FAILED},
    {"37", v1::PHASE_FAILED},
    {"1", v1::PHASE_FAILED, v1::REASON_CANNOT_START},
    {"8", v1::PHASE_FAILED, v1::REASON_CANNOT_START},
    {"10", v1::PHASE_FAILED, v1::REASON_CANNOT_START},
    {"11", v1::PHASE_FAILED, v1::REASON_CANNOT_START},
    {"26", v1::PHASE_FAILED, v1::REASON_CANNOT_START},
    {"27", v1::PHASE_FAILED, v1::REASON_CANNOT_START},
    {"28", v1::PHASE_FAILED, v1::REASON_CANNOT_START},
    {"30", v1::PHASE_FAILED, v1::REASON_PROGRAM_FAILED},
    {"21", v1::PHASE_FAILED, v1::REASON_NODE_LOST},
});

constexpr absl::string_view kRecordRule = "==========";

// A job, or some of its tasks, in qstat's list.
struct Listed {
  std::string id;
  std::string name;
  std::string state;
  std::string tasks;
  int64_t time = 0;
  bool has_predecessor = false;
  int line = 0;
};

// The lines of a record of qacct or of `qstat -j`, by their first words.
struct Fields {
  absl::string_view operator[](absl::string_view key) const {
    const auto found = values.find(key);
    return found == values.end() ? "" : found->second;
  }

  absl::flat_hash_map<absl::string_view, absl::string_view> values;
  int line = 0;
};

struct Printed {
  std::vector<Listed> listed;
  std::vector<Fields> records;
};

absl::string_view FirstWord(absl::string_view text) { return text.substr(0, text.find(' ')); }

// qstat prints each tag on a line of its own.
void ReadXmlLine(absl::string_view line, int number, Printed& printed, status::Collector& out) {
  if (absl::StartsWith(line, "<job_list")) printed.listed.push_back({.line = number});
  const size_t close = line.find('>');
  if (printed.listed.empty() || close == absl::string_view::npos) return;
  const absl::string_view tag = line.substr(1, close - 1);
  const std::string text = absl::StrReplaceAll(
      line.substr(close + 1, line.rfind('<') - close - 1),
      {{"&lt;", "<"}, {"&gt;", ">"}, {"&amp;", "&"}, {"&apos;", "'"}, {"&quot;", "\""}});
  Listed& job = printed.listed.back();
  if (tag == "JB_job_number") job.id = text;
  if (tag == "JB_name") job.name = text;
  if (tag == "state") job.state = text;
  if (tag == "tasks") job.tasks = text;
  if (tag == "predecessor_jobs" || tag == "ad_predecessor_jobs") job.has_predecessor = true;
  if (tag == "JAT_start_time" || tag == "JB_submission_time")
    job.time = out.ParseTime("%Y-%m-%dT%H:%M:%E*S", text);
}

// The columns are the number, priority, name, user, state, date, time, queue, slots and tasks. A
// job that waits has no queue.
void ReadTableLine(absl::string_view line, int number, Printed& printed, status::Collector& out) {
  constexpr size_t kQueueColumn = 7;
  const std::vector<std::string> words = absl::StrSplit(line, ' ', absl::SkipEmpty());
  if (words.size() <= kQueueColumn || !IsDigits(words[0])) return;
  const size_t tasks = kQueueColumn + (IsDigits(words[kQueueColumn]) ? 1 : 2);
  printed.listed.push_back(
      {.id = words[0],
       .name = words[2],
       .state = words[4],
       .tasks = tasks < words.size() ? words[tasks] : "",
       .time = out.ParseTime("%m/%d/%Y %H:%M:%S", absl::StrCat(words[5], " ", words[6])),
       .line = number});
}

Printed SplitPrinted(absl::string_view text, status::Collector& out) {
  Printed printed;
  int number = 0;
  for (absl::string_view line : absl::StrSplit(text, '\n')) {
    ++number;
    line = absl::StripAsciiWhitespace(line);
    // The predecessors that were asked for stay listed after they have ended.
    if (line.empty() || absl::StartsWith(line, "jid_predecessor_list (req)")) continue;
    if (absl::StartsWith(line, kRecordRule)) {
      printed.records.push_back({.line = number});
    } else if (line.front() == '<') {
      ReadXmlLine(line, number, printed, out);
    } else if (absl::ascii_isdigit(line.front())) {
      ReadTableLine(line, number, printed, out);
    } else if (!printed.records.empty()) {
      const absl::string_view key = FirstWord(line);
      printed.records.back().values.emplace(absl::StripSuffix(key, ":"),
                                            absl::StripAsciiWhitespace(line.substr(key.size())));
    }
  }
  return printed;
}

// Which limit a job has met, by the requests that qacct shows as its category.
v1::Reason LimitReached(const Fields& record) {
  const auto limit = [&](absl::string_view name) {
    const absl::string_view category = record["category"];
    const size_t start = category.find(name);
    const absl::string_view rest =
        start == absl::string_view::npos ? "" : category.substr(start + name.size());
    return rest.substr(0, rest.find_first_of(", "));
  };
  const absl::string_view wallclock = record["ru_wallclock"];
  const std::optional<int64_t> seconds = ParseTime(limit("h_rt="));
  if (seconds > 0 && ParseCount(wallclock.substr(0, wallclock.find_first_of(".s"))) >= seconds)
    return v1::REASON_TIME_LIMIT;
  // At the soft limit, the job gets SIGXCPU. Both limits count for each slot.
  const bool is_soft = FirstWord(record["failed"]) != "37";
  if (is_soft && FirstWord(record["exit_status"]) != "152") return v1::REASON_UNSPECIFIED;
  const std::optional<int64_t> bytes = ParseSize(limit(is_soft ? "s_vmem=" : "h_vmem="));
  const int64_t peak = ParseSize(absl::StripSuffix(record["maxvmem"], "B")).value_or(0);
  const bool is_over =
      bytes > 0 && peak / std::max(ParseCount(record["slots"]).value_or(1), 1) >= bytes;
  // A job on several hosts can be over on one of them, and have a lower peak.
  const bool only_memory_is_left = !is_soft && bytes > 0 && seconds > 0 && limit("h_cpu=").empty();
  return is_over || only_memory_is_left ? v1::REASON_OUT_OF_MEMORY : v1::REASON_UNSPECIFIED;
}

// Such a record says nothing of what has become of the job since.
bool IsOfRescheduledAttempt(const Fields& record) {
  return FirstWord(record["failed"]) == "24" || FirstWord(record["failed"]) == "25";
}

void AddAccounted(const Fields& record, status::Collector& out) {
  v1::JobStatus job;
  job.set_id(std::string(record["jobnumber"]));
  job.set_name(std::string(record["jobname"]));
  const absl::string_view failed = FirstWord(record["failed"]);
  const std::optional<int32_t> code = ParseCount(FirstWord(record["exit_status"]));
  out.SetState(kFailures, failed, record.line, job);
  job.set_state(absl::StrCat("failed ", failed));
  if (failed != "0") job.set_message(std::string(record["failed"]));
  if (failed == "0" && code == 0) {
    job.set_phase(v1::PHASE_SUCCEEDED);
    job.clear_reason();
  } else if (!record["deleted_by"].empty() && record["deleted_by"] != "NONE") {
    job.set_phase(v1::PHASE_CANCELLED);
    job.clear_reason();
  } else if (failed == "37" || failed == "100") {
    job.set_reason(LimitReached(record));
  }
  if (code && status::IsFinal(job.phase()) && (*code > 0 || failed == "0"))
    job.set_exit_code(*code);
  const auto time = [&](absl::string_view key) {
    return out.ParseTime(
        absl::StrContains(record[key], '/') ? "%m/%d/%Y %H:%M:%E*S" : "%a %b %e %H:%M:%S %Y",
        record[key]);
  };
  status::SetTimes({time("qsub_time"), time("start_time"), time("end_time")}, job);
  out.Add(std::move(job), ParseArray(record["taskid"]));
}

void AddListed(const Listed& listed, status::Collector& out) {
  v1::JobStatus job;
  job.set_id(listed.id);
  job.set_name(listed.name);
  out.SetState(kQueueStates, absl::StripPrefix(listed.state, "d"), listed.line, job);
  job.set_state(listed.state);
  const bool waits = absl::StrContains(listed.state, 'q');
  if (absl::StartsWith(listed.state, "d")) job.set_phase(v1::PHASE_CANCELLED);
  if (listed.has_predecessor && absl::StartsWith(listed.state, "h") && waits) {
    job.set_phase(v1::PHASE_PENDING);
    job.set_reason(v1::REASON_DEPENDENCY);
  }
  status::SetTimes({.submit = waits ? listed.time : 0, .start = waits ? 0 : listed.time}, job);
  out.Add(std::move(job), ParseArray(listed.tasks));
}

// The files of one stream. `letter` is "o" or "e".
void AddLogs(const Fields& details, absl::string_view key, absl::string_view letter,
             const std::string& task, v1::JobStatus& job) {
  absl::string_view given = details[key];
  given.remove_prefix(given.rfind(':') + 1);
  std::string path = absl::StrReplaceAll(given, {{"$JOB_ID", job.id()},
                                                 {"$JOB_NAME", details["job_name"]},
                                                 {"$TASK_ID", task.empty() ? "undefined" : task},
                                                 {"$HOME", details["sge_o_home"]},
                                                 {"$USER", details["owner"]}});
  if (path.empty() || path.back() == '/')
    absl::StrAppend(&path, details["job_name"], ".", letter, job.id(), task.empty() ? "" : ".",
                    task);
  job.add_logs(
      path.front() == '/'
          ? path
          : absl::StrCat(details[details["cwd"].empty() ? "sge_o_home" : "cwd"], "/", path));
}

// `qstat -j` gives no state, but knows the logs.
void AddDetails(const Fields& details, v1::JobStatus& job, Report& report) {
  std::vector<std::string> tasks;
  for (const v1::ElementStatus& each : job.elements()) {
    if (each.has_start_time()) tasks.push_back(absl::StrCat(each.index()));
  }
  if (job.elements().empty() && job.has_start_time()) tasks.emplace_back();
  for (const std::string& task : tasks) {
    AddLogs(details, "stdout_path_list", "o", task, job);
    if (details["merge"] != "y") AddLogs(details, "stderr_path_list", "e", task, job);
    if (!report.Spend(2 * std::ssize(*job.logs().rbegin()))) return;
  }
  // qacct learns of each task some seconds after its end.
  const std::optional<v1::Array> all =
      ParseArray(absl::StripAsciiWhitespace(absl::StripPrefix(details["job-array"], "tasks:")));
  if (all && job.elements_size() < SizeOf(*all) && status::IsFinal(job.phase()) &&
      job.phase() != v1::PHASE_CANCELLED)
    status::ForgetOutcome(SizeOf(*all), job, report);
  const absl::string_view error = details["error"];
  if (job.reason() == v1::REASON_CANNOT_START && absl::StrContains(error, "error: "))
    job.set_message(std::string(error.substr(error.find("error: "))));
}

bool RecognizeJobStatuses(const Sample& sample) {
  const absl::string_view text = absl::StripLeadingAsciiWhitespace(sample.text);
  return absl::StartsWith(text, kRecordRule) || absl::StartsWith(text, "job-ID ") ||
         (absl::StartsWith(text, "<") && absl::StrContains(text, "<job_info"));
}

std::vector<v1::JobStatus> ReadJobStatuses(absl::string_view text, const Context& /*context*/,
                                           Report& report) {
  if (!RecognizeJobStatuses({text})) {
    report.AddAt(Code::kSyntaxError, {"", 1}, "this is not the output of qstat or of qacct",
                 "give that of `qstat -xml` and then that of `qacct -j`");
    return {};
  }
  status::Collector out(report);
  const Printed printed = SplitPrinted(text, out);
  absl::flat_hash_map<absl::string_view, const Fields*> details;
  for (const Fields& record : printed.records) {
    if (!record["job_number"].empty()) details[record["job_number"]] = &record;
    // The tasks of a parallel job may have records of their own.
    const bool is_job = record["pe_taskid"].empty() || record["pe_taskid"] == "NONE";
    if (record["jobnumber"].empty() || !is_job) continue;
    if (!IsOfRescheduledAttempt(record)) AddAccounted(record, out);
  }
  // A job that qstat still lists has outlived the attempts that qacct knows.
  for (Listed listed : printed.listed) {
    listed.has_predecessor |=
        details.contains(listed.id) && !(*details[listed.id])["jid_predecessor_list"].empty();
    AddListed(listed, out);
  }
  for (const Fields& record : printed.records) {
    v1::JobStatus job;
    job.set_id(std::string(record[IsOfRescheduledAttempt(record) ? "jobnumber" : "job_number"]));
    if (job.id().empty() || out.Find(job.id()) != nullptr) continue;
    out.SetState({}, "", record.line, job);
    out.Add(std::move(job));
  }
  std::vector<v1::JobStatus> jobs = std::move(out).Finish();
  for (v1::JobStatus& job : jobs) {
    if (details.contains(job.id())) {
      AddDetails(*details[job.id()], job, report);
    } else if (job.phase() == v1::PHASE_SUCCEEDED && !job.elements().empty()) {
      // qacct learns of a task late, and never of one that was deleted while it waited.
      status::ForgetOutcome(std::nullopt, job, report);
    }
  }
  return jobs;
}

}  // namespace

Statuses NewStatuses() { return {RecognizeJobStatuses, ReadJobStatuses}; }

}  // namespace jobglot::batch::gridengine
