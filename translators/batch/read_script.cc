#include "translators/batch/read_script.h"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/batch/body/launcher.h"
#include "translators/batch/dialect.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/header/option_parser.h"
#include "translators/batch/header/script.h"
#include "translators/batch/read_directives.h"
#include "translators/core/backend.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/core/status_macros.h"
#include "translators/shell/words.h"

namespace jobglot::batch {
namespace {

struct SubmitLine {
  // The shell command that it runs in the place of a script.
  std::optional<std::string> command;
  // Otherwise the file and its arguments. Empty: the script is standard input.
  absl::Span<const std::string> operands;
};

// Adds the line's options to `directives`.
SubmitLine ParseSubmitLine(const Dialect& dialect, absl::Span<const std::string> words,
                           Directives& directives, Report& report) {
  if (words.empty()) return {};
  words.remove_prefix(1);
  OptionParser(dialect.options, dialect.header, directives, report).Parse(words, kOnCommandLine);
  const SubmitLine line = {words.empty() ? std::nullopt : dialect.command_in(directives, words),
                           words};
  if (!line.command && words.size() > 1 && !dialect.takes_arguments) {
    report.AddAt(
        Code::kSyntaxError, {"arguments", kOnCommandLine},
        absl::StrCat(dialect.header.submit_command, " takes nothing after the script's file"),
        "put options before the file, and give values in variables");
  }
  return line;
}

void LiftOperands(const SubmitLine& line, ParsedJob& parsed) {
  if (line.operands.empty()) return;
  const std::string& first =
      line.operands[line.operands[0] == "--" && line.operands.size() > 1 ? 1 : 0];
  parsed.job.set_name(
      std::string(shell::FileNameOf(absl::string_view(first).substr(0, first.find(' ')))));
  if (line.command) return;
  parsed.origins.Record(ContainerId().Field("args"), {"arguments", kOnCommandLine});
  parsed.job.mutable_groups(0)->mutable_containers(0)->mutable_args()->Add(
      line.operands.begin() + 1, line.operands.end());
}

}  // namespace

Directives DirectivesOf(const Dialect& dialect, absl::Span<const DirectiveLine> lines,
                        std::vector<std::string>& shared_lines, Report& report) {
  Directives directives(dialect.options.dashes);
  OptionParser parser(dialect.options, dialect.header, directives, report);
  std::vector<std::vector<std::string>> crowded;
  absl::flat_hash_set<std::string> placed;
  for (const auto& [text, line] : lines) {
    const std::vector<std::string> all =
        dialect.split_words(text, {std::string(dialect.header.prefix), line}, report);
    absl::Span<const std::string> words = all;
    std::vector<std::string> names = parser.Parse(words, line);
    if (absl::c_linear_search(names, dialect.bindings.reset)) {
      for (const Directive& each : std::vector<Directive>(directives.all())) {
        if (each.line < line) directives.Remove(each.name);
      }
    }
    if (!names.empty()) placed.insert(names.front());
    if (names.size() > 1 && dialect.options.joins_values) crowded.push_back(std::move(names));
  }
  for (const std::vector<std::string>& names : crowded) {
    std::string line = names.front();
    for (const std::string& name : names) {
      if (placed.insert(name).second) absl::StrAppend(&line, ",", name);
    }
    if (line != names.front()) shared_lines.push_back(std::move(line));
  }
  return directives;
}

ScriptSource FindScript(const Dialect& dialect, absl::Span<const std::string> command,
                        Report& report) {
  Directives directives(dialect.options.dashes);
  // Reading the script says all else.
  Report found;
  const SubmitLine line = ParseSubmitLine(dialect, command, directives, found);
  for (v1::Diagnostic& diagnostic : found.Release()) {
    if (IsHardError(diagnostic)) report.Adopt(std::move(diagnostic));
  }
  if (line.command) return {.text = absl::StrCat("#!/bin/bash\n", *line.command, "\n")};
  if (line.operands.empty()) return {};
  return {.file = line.operands.front()};
}

absl::StatusOr<ParsedJob> ReadScript(const Dialect& dialect, const Launcher& launcher,
                                     absl::string_view text, const Context& context,
                                     Report& report) {
  Script script = SplitScript(dialect.header, text, report);
  std::vector<std::string> shared_lines;
  Directives directives = DirectivesOf(dialect, script.directives, shared_lines, report);
  const SubmitLine line = ParseSubmitLine(dialect, context.submit_command, directives, report);
  ParsedJob parsed;
  StartJob(dialect, parsed.job);
  TakeBody(script, parsed);
  LiftOperands(line, parsed);
  for (const std::string& names : shared_lines)
    parsed.job.add_spellings(absl::StrCat(dialect.name, kLineSpelling, names));
  if (script.lacks_interpreter_at > 0)
    parsed.job.add_spellings(absl::StrCat(dialect.name, kNoInterpreterSpelling));
  ReadDirectives(dialect, launcher, std::move(directives), script.lacks_interpreter_at > 0, context,
                 parsed, report);
  JOBGLOT_RETURN_IF_ERROR(report.status());
  return parsed;
}

}  // namespace jobglot::batch
