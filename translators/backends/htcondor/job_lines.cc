#include "translators/backends/htcondor/job_lines.h"

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "translators/backends/htcondor/arguments.h"
#include "translators/backends/htcondor/commands.h"
#include "translators/backends/htcondor/job_values.h"
#include "translators/core/names.h"
#include "translators/core/report.h"
#include "translators/shell/words.h"

namespace jobglot::batch::htcondor {
namespace {

std::vector<std::string> ListOf(absl::string_view text, char separator) {
  std::vector<std::string> items;
  for (const absl::string_view item :
       absl::StrSplit(absl::StripSuffix(absl::StripPrefix(text, "\""), "\""), separator,
                      absl::SkipWhitespace()))
    items.emplace_back(absl::StripAsciiWhitespace(item));
  return items;
}

std::string ProgramLine(JobValues& values, JobLines& job) {
  const std::string program = values.Get("executable");
  const absl::StatusOr<std::vector<std::string>> words = ParseArguments(values.Get("arguments"));
  if (!words.ok()) job.problem.emplace("arguments", words.status().message());
  if (!words.ok() || (program.empty() && words->empty())) return "";
  std::string line = program.empty()
                         ? "set -- \"$@\""
                         : absl::StrCat("shift && set -- ", ShellWordOf(program), " \"$@\"");
  for (const std::string& word : *words) absl::StrAppend(&line, " ", ShellWordOf(word));
  return line;
}

std::string VariablesLine(JobValues& values, JobLines& job) {
  std::string line;
  for (const char* command : {"env", "environment"}) {
    const absl::StatusOr<Variables> variables = ParseEnvironment(values.Get(command));
    if (!variables.ok()) job.problem.emplace(command, variables.status().message());
    for (const auto& [name, value] : variables.value_or(Variables())) {
      if (IsShellName(name))
        absl::StrAppend(&line, line.empty() ? "export " : " ", name, "=", ShellWordOf(value));
      if (!IsShellName(name))
        job.problem.emplace(command,
                            "a variable's name has more than letters, digits and underscores");
    }
  }
  return line;
}

std::string StreamsLine(JobValues& values, const JobPlan& plan, JobLines& job) {
  const std::string input = values.Get("input");
  const std::string output = plan.writes_logs ? values.Get("output") : "";
  const std::string error = plan.writes_logs ? values.Get("error") : "";
  std::string line;
  job.has_standard_input = !input.empty();
  if (!input.empty()) absl::StrAppend(&line, " <", ShellWordOf(job.inputs.emplace_back(input)));
  if (!output.empty()) absl::StrAppend(&line, " >", ShellWordOf(output));
  if (!error.empty()) absl::StrAppend(&line, " 2>", error == output ? "&1" : ShellWordOf(error));
  return line.empty() ? "" : absl::StrCat("jobglot_streams() { exec", line, "; }");
}

std::string InputsLine(JobValues& values, bool keeps_paths, JobLines& job) {
  std::string calls;
  if (const std::string input = values.Get("input");
      !input.empty() && !absl::StartsWith(input, "/dev/"))
    absl::StrAppend(&calls, " jobglot_fetch ", ShellWordOf(input), ";");
  for (const std::string& input : ListOf(values.Get("transfer_input_files"), ',')) {
    const size_t scheme = input.find("://");
    if (scheme == std::string::npos) job.inputs.push_back(input);
    if (scheme != std::string::npos &&
        !shell::IsAmong(input.substr(0, scheme), "file http https ftp"))
      job.problem.emplace(
          "transfer_input_files",
          absl::StrCat("only HTCondor can fetch ", Quoted(input.substr(0, scheme)), " addresses"));
    const bool has_folder = keeps_paths && scheme == std::string::npos && input.front() != '/' &&
                            absl::StrContains(input, '/');
    absl::StrAppend(&calls, " jobglot_fetch ", ShellWordOf(input),
                    has_folder ? " " + ShellWordOf(input.substr(0, input.rfind('/'))) : "", ";");
  }
  return absl::StrCat("jobglot_inputs() {", calls.empty() ? " :;" : calls, " }");
}

std::string OutputsLine(JobValues& values, const JobPlan& plan, bool keeps_paths, JobLines& job) {
  std::map<std::string, std::string> remaps;
  for (const std::string& entry : ListOf(values.Get("transfer_output_remaps"), ';')) {
    const std::pair<absl::string_view, absl::string_view> parts =
        absl::StrSplit(entry, absl::MaxSplits('=', 1));
    remaps[std::string(absl::StripAsciiWhitespace(parts.first))] =
        std::string(absl::StripAsciiWhitespace(parts.second));
    if (absl::StrContains(parts.second, "://"))
      job.problem.emplace("transfer_output_remaps",
                          "only HTCondor can upload a file to an address");
  }
  const std::string listed = values.Get("transfer_output_files");
  std::string calls;
  for (const std::string& output : ListOf(listed, ',')) {
    // A final slash stands for what the folder holds.
    const std::string name = keeps_paths                   ? output
                             : absl::EndsWith(output, "/") ? "."
                                                           : std::string(shell::FileNameOf(output));
    for (auto inner = remaps.lower_bound(name + "/");
         inner != remaps.end() && inner->first.starts_with(name + "/");) {
      absl::StrAppend(&calls, " jobglot_remap ",
                      ShellWordOf(output + inner->first.substr(name.size())), " ",
                      ShellWordOf(inner->second), ";");
      inner = remaps.erase(inner);
    }
    absl::StrAppend(&calls, " jobglot_return ", ShellWordOf(output), " ",
                    ShellWordOf(remaps.contains(name) ? remaps.at(name) : name), ";");
  }
  job.has_outputs = !calls.empty() || !remaps.empty();
  if (listed.empty()) {
    calls = " jobglot_return_new";
    for (const auto& [name, place] : remaps)
      absl::StrAppend(&calls, " ", ShellWordOf(absl::StrCat(name, "=", place)));
    calls += plan.may_run_in_place ? "; jobglot_return_folders;" : ";";
  }
  return absl::StrCat("jobglot_outputs() {", calls.empty() ? " :;" : calls, " }");
}

}  // namespace

JobLines LinesFor(JobValues& values, const JobPlan& plan) {
  JobLines job;
  const std::string folder = values.Get("initialdir");
  const std::string program = values.Get("executable");
  const bool keeps_paths = ParseBoolean(values.Get("preserve_relative_paths")) == true;
  if (plan.program_travels && !program.empty() && program.front() != '/')
    job.inputs.push_back(program);
  job.lines = {folder.empty() ? "" : "_start=" + ShellWordOf(folder),
               ProgramLine(values, job),
               VariablesLine(values, job),
               StreamsLine(values, plan, job),
               plan.transfers ? InputsLine(values, keeps_paths, job) : "",
               plan.transfers ? OutputsLine(values, plan, keeps_paths, job) : ""};
  return job;
}

}  // namespace jobglot::batch::htcondor
