#include <optional>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "translators/backends/skyshift/pasted_text.h"
#include "translators/backends/skyshift/schema.h"
#include "translators/backends/skyshift/spec_parts.h"
#include "translators/core/command_line.h"
#include "translators/core/encoding.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/names.h"
#include "translators/shell/blocks.h"
#include "translators/shell/container_call.h"
#include "translators/shell/quoting.h"

namespace jobglot::skyshift {
namespace {

using Words = std::vector<std::string>;

constexpr absl::string_view kRunShell = "/bin/sh";
constexpr absl::string_view kThen = " && ";

// Around text in base64. With no splitting and no globbing, the decoded text needs no quotes.
constexpr absl::string_view kDecodeStart = "set -f; IFS=; eval $(echo ";
constexpr absl::string_view kDecodeEnd = " | base64 -d)";
constexpr absl::string_view kResetShell = "set +f; unset IFS\n";
constexpr absl::string_view kEncodedSpelling = "skyshift:encoded-run";

std::optional<std::string> DecodedRun(absl::string_view run) {
  std::string text;
  if (!absl::ConsumePrefix(&run, kDecodeStart) || !absl::ConsumeSuffix(&run, kDecodeEnd) ||
      !absl::Base64Unescape(run, &text) || !absl::StartsWith(text, kResetShell) || !IsUtf8(text) ||
      absl::StrContains(text, '\0')) {
    return std::nullopt;
  }
  return text.substr(kResetShell.size());
}

// To `sh -c` and to `exec`, such a program would be an option.
bool LooksLikeOption(const std::string& program) { return program.find_first_of("-+") == 0; }

// Whether the shell would do with the words what starting them as a program does.
bool ActsAsProgram(const Words& words) {
  return !words.empty() && !LooksLikeOption(words[0]) && !shell::BuiltinHidesProgram(words);
}

// Whether the words are what SkyShift itself makes of `run`.
bool IsShellCall(const Words& words) {
  return words.size() == 3 && (words[0] == kRunShell || words[0] == "sh") && words[1] == "-c" &&
         !words[2].empty();
}

// The words, if the text is how shell::QuoteWords spells them.
std::optional<Words> PlainWords(absl::string_view text) {
  std::optional<Words> words = shell::SplitLiteralWords(text);
  return words && !words->empty() && shell::QuoteWords(*words) == text ? words : std::nullopt;
}

bool ParseExport(absl::string_view step, v1::EnvVar& variable) {
  if (!absl::ConsumePrefix(&step, "export ")) return false;
  for (const v1::Fact fact : {v1::FACT_RANK, v1::FACT_REPLICA_NAME}) {
    if (!variable.has_fact() && absl::ConsumeSuffix(&step, ShellWordOf(fact)))
      variable.set_fact(fact);
  }
  if (!variable.has_fact() || !absl::ConsumeSuffix(&step, "=") || !IsShellName(step)) return false;
  variable.set_name(std::string(step));
  return true;
}

// Takes the steps that WriteRun puts before "exec" into `parsed`, and returns the command.
std::optional<Words> ParseSteps(absl::string_view run, v1::Container& parsed) {
  const bool has_steps = !absl::StartsWith(run, "exec ");
  while (!absl::ConsumePrefix(&run, "exec ")) {
    const size_t end = run.find(kThen);
    if (end == absl::string_view::npos) return std::nullopt;
    absl::string_view step = run.substr(0, end);
    run.remove_prefix(end + kThen.size());
    if (absl::ConsumePrefix(&step, "cd ")) {
      const std::optional<Words> path = PlainWords(step);
      if (!path || path->size() > 1 || parsed.ByteSizeLong() > 0) return std::nullopt;
      if (!absl::StartsWith(path->front(), "/")) return std::nullopt;
      parsed.set_working_directory(path->front());
      continue;
    }
    if (!ParseExport(step, *parsed.add_env())) return std::nullopt;
  }
  std::optional<Words> words = PlainWords(run);
  if (words && LooksLikeOption(words->front())) return std::nullopt;
  return words && (has_steps || !ActsAsProgram(*words)) ? words : std::nullopt;
}

// A script's own arguments follow its text, or the name that it is given as $0.
void SetCommandLine(Words words, v1::Container& container) {
  auto end =
      absl::c_find_if(words, [](const std::string& word) { return absl::StartsWith(word, "#!"); });
  if (end != words.end()) ++end;
  if (end != words.end() && *end == "jobglot-script") ++end;
  container.mutable_command()->Assign(words.begin(), end);
  container.mutable_args()->Assign(end, words.end());
  shell::ReadBackCommandLine(container);
}

struct Steps {
  Words lines;
  // Whether ReadRun would find the command again behind them.
  bool plain = true;
};

Steps StepsOf(const v1::Container& container, const Variables& variables) {
  Steps steps;
  if (const std::string& path = container.working_directory(); !path.empty()) {
    steps.plain = absl::StartsWith(path, "/") && !absl::StrContains(path, kThen);
    // The dot keeps cd from taking the path for an option.
    steps.lines.push_back(
        absl::StrCat("cd ", shell::Quote(absl::StartsWith(path, "-") ? "./" + path : path)));
  }
  for (const Variable& each : variables.all()) {
    const std::string& word = each.value.text;
    if (each.required) {
      steps.lines.push_back(absl::StrCat(": ${", each.name, ":?add this secret to envs}"));
      steps.plain = false;
    } else if (each.value.expands && !each.secret &&
               (each.name != kRankVariable || word != ShellWordOf(v1::FACT_RANK))) {
      steps.lines.push_back(absl::StrCat("export ", each.name, "=", word));
      steps.plain = steps.plain && (word == ShellWordOf(v1::FACT_RANK) ||
                                    word == ShellWordOf(v1::FACT_REPLICA_NAME));
    }
  }
  return steps;
}

// Without a command of the job's own, nothing can be put before or after it.
void ReportEntrypoint(const v1::Container& container, const Variables& variables, Report& report) {
  constexpr absl::string_view kHint = "set command to the image's entrypoint";
  if (!container.args().empty()) {
    report.Add(Code::kUnsupported, ContainerId().Field("args"),
               "SkyShift cannot pass arguments to an image's entrypoint", std::string(kHint));
  }
  if (!container.working_directory().empty()) {
    report.Add(Code::kFieldDropped, ContainerId().Field("working_directory"),
               "SkyShift starts an image's entrypoint in the image's directory",
               std::string(kHint));
  }
  for (const Variable& each : variables.all()) {
    if (!each.value.expands || each.secret || each.name == kRankVariable) continue;
    report.Add(Code::kFieldDropped, each.field,
               absl::StrCat("only a shell can set ", Quoted(each.name),
                            ", and none runs before an image's entrypoint"),
               std::string(kHint));
  }
}

void ReportShellText(const v1::Container& container, Report& report) {
  for (const char* field :
       FieldsSetIn(container, {"command", "args", "script", "wrapper", "working_directory"})) {
    report.Add(Code::kConverted, ContainerId().Field(field),
               "this becomes a part of the shell text in run");
  }
  // The engine has put the job's included files into the wrapper.
  if (shell::HasMark(container.wrapper(), "files-inline")) {
    report.Add(Code::kConverted, "files", "these become a part of the shell text in run");
  }
}

}  // namespace

std::string WriteRun(const v1::Container& container, Variables& variables, Report& report) {
  Words words = shell::CommandLineOf(container);
  if (words.empty()) {
    ReportEntrypoint(container, variables, report);
    return "";
  }
  words.insert(words.end(), container.args().begin(), container.args().end());
  Steps steps = StepsOf(container, variables);
  // Behind a wrapper alone, the arguments would be read back as the command.
  steps.plain = steps.plain && (!container.command().empty() || !container.script().empty());
  const std::string field = ContainerId().Field("command");
  Words quoted;
  bool expands = false;
  for (std::string& word : words) {
    Value value = variables.Expand(word, field);
    quoted.push_back(value.Word());
    expands = expands || value.expands;
    steps.plain = steps.plain && value.text == word;
    word = std::move(value.text);
  }
  if (LooksLikeOption(words[0])) {
    report.Add(Code::kInvalidValue, field,
               absl::StrCat("a shell would take the program ", Quoted(words[0]), " for an option"),
               "put the program first, or name it by its path");
  }
  const bool alone = steps.lines.empty();
  const bool is_shell = alone && !expands && IsShellCall(words);
  if (!steps.plain || (is_shell && words[0] != kRunShell)) ReportShellText(container, report);
  if (is_shell) return words[2];
  steps.lines.push_back(
      absl::StrCat(alone && ActsAsProgram(words) ? "" : "exec ", absl::StrJoin(quoted, " ")));
  return absl::StrJoin(steps.lines, kThen);
}

std::string ProtectRun(const v1::Job& job, std::string run, absl::string_view field,
                       Report& report) {
  const bool is_own =
      IsReadFrom(job, kManager) && !HasSpelling(job.groups(0).containers(0), kEncodedSpelling);
  if (is_own || SurvivesQuotes(run) || absl::StrContains(run, '\0')) return run;
  std::string encoded =
      absl::StrCat(kDecodeStart, absl::Base64Escape(absl::StrCat(kResetShell, run)), kDecodeEnd);
  if (encoded.size() > kMaxArgumentBytes) return run;
  report.Add(Code::kHostDependency, field,
             "SkyShift would alter this text's quotes or line breaks, so it travels in base64",
             "make sure that the image has the program base64");
  return encoded;
}

void ReadRun(const std::string& stated, v1::Container& container) {
  const std::optional<std::string> decoded = DecodedRun(stated);
  if (decoded) container.add_spellings(std::string(kEncodedSpelling));
  const std::string& run = decoded ? *decoded : stated;
  if (run.empty()) return;
  std::optional<Words> words = PlainWords(run);
  if (words && ActsAsProgram(*words) && !IsShellCall(*words)) {
    return SetCommandLine(*std::move(words), container);
  }
  v1::Container steps;
  words = ParseSteps(run, steps);
  if (words) container.MergeFrom(steps);
  SetCommandLine(words.value_or(Words{std::string(kRunShell), "-c", run}), container);
}

}  // namespace jobglot::skyshift
