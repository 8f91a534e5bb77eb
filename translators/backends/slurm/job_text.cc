#include "translators/backends/slurm/job_text.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"
#include "translators/backends/slurm/job_record.h"
#include "translators/batch/header/values.h"
#include "translators/status/statuses.h"

namespace jobglot::batch::slurm {
namespace {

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
       .step_ran_out_of_memory = StepRanOutOfMemory(ParseExitCode(value(rest, "DerivedExitCode")),
                                                    ParseCount(value(rest, "Restarts"))),
       .times = {SecondsIn(value(rest, "SubmitTime"), out),
                 SecondsIn(value(rest, "StartTime"), out), SecondsIn(value(rest, "EndTime"), out)},
       .logs = {value(rest, "StdOut", path_ends), value(rest, "StdErr", path_ends)},
       .own_id = value(head, "JobId"),
       .host = value(rest, "BatchHost"),
       .line = line},
      out);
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
  const absl::Span<const status::State> states = JobStates();
  const auto starts_so = [&](const status::State& each) {
    return absl::StartsWith(each.name, cell);
  };
  return std::string(is_cut && absl::c_count_if(states, starts_so) == 1
                         ? absl::c_find_if(states, starts_so)->name
                         : cell);
}

// A job's record, which the rows of its steps still add to. They follow the job's own.
struct AccountedJob {
  std::string row_id;
  JobRecord record;
};

// The column Reason is not read, since it stays as it was when the job first had to wait.
void ReadAccountingRow(const std::function<std::string(absl::string_view)>& cell, int line,
                       std::optional<AccountedJob>& last, status::Collector& out) {
  const std::string id = cell("JobID");
  // Steps have a dot, and the later components of a job a number after "+".
  if (absl::StrContains(id, '.')) {
    if (last && id.substr(0, id.find('.')) == last->row_id &&
        WholeState(cell("State")) == "OUT_OF_MEMORY")
      last->record.step_ran_out_of_memory = true;
    return;
  }
  const size_t end = std::min(id.find_first_of("_+"), id.size());
  if (absl::EndsWith(id, "+") || !IsDigits(id.substr(0, end))) {
    return out.report().AddAt(Code::kSyntaxError, {"JobID", line},
                              absl::StrCat(Quoted(id), " is not a whole job number"),
                              "give sacct --parsable2");
  }
  if (id[end] == '+' && id.substr(end) != "+0") return;
  if (last) AddJobRecord(last->record, out);
  last = {id,
          {.id = id.substr(0, end),
           .indices = id[end] == '_' ? id.substr(end + 1) : "",
           .name = cell("JobName"),
           .state = WholeState(cell("State")),
           .comment = cell("Comment"),
           .exit = ParseExitCode(cell("ExitCode")),
           .step_ran_out_of_memory = StepRanOutOfMemory(ParseExitCode(cell("DerivedExitCode")),
                                                        ParseCount(cell("Restarts"))),
           .times = {SecondsIn(cell("Submit"), out), SecondsIn(cell("Start"), out),
                     SecondsIn(cell("End"), out)},
           .line = line}};
}

}  // namespace

void ReadScontrolJobs(absl::string_view text, status::Collector& out) {
  for (int line = 1; !text.empty();) {
    const absl::string_view record =
        text.substr(0, std::min(text.find("\nJobId="), text.size() - 1) + 1);
    if (absl::StartsWith(record, "JobId=")) ReadScontrolJob(record, line, out);
    line += static_cast<int>(absl::c_count(record, '\n'));
    text.remove_prefix(record.size());
  }
}

void ReadAccounting(absl::string_view text, status::Collector& out) {
  const std::vector<absl::string_view> lines = absl::StrSplit(text, '\n');
  const absl::string_view ruler =
      lines.size() > 1 && absl::StartsWith(lines[1], "-") ? lines[1] : "";
  const std::vector<std::string> header = CellsOf(lines[0], ruler);
  std::optional<AccountedJob> last;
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
        i + 1, last, out);
  }
  if (last) AddJobRecord(last->record, out);
}

}  // namespace jobglot::batch::slurm
