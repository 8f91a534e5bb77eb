#include "translators/batch/write_script.h"

#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "translators/batch/body/launcher.h"
#include "translators/batch/dialect.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/header/option_table.h"
#include "translators/batch/header/script.h"
#include "translators/batch/read_script.h"
#include "translators/batch/write_directives.h"
#include "translators/core/backend.h"
#include "translators/core/codes.h"
#include "translators/core/command_line.h"
#include "translators/core/job_fields.h"
#include "translators/core/report.h"
#include "translators/core/status_macros.h"

namespace jobglot::batch {
namespace {

// One use of an option, such as "-l walltime=60".
struct OptionUse {
  absl::string_view option;
  std::optional<std::string> value;
  const Directive* source;
};

std::vector<OptionUse> UsesOf(const Dialect& dialect, const Directives& directives) {
  std::vector<OptionUse> uses;
  for (const Directive& directive : directives.all()) {
    const absl::string_view option = OptionOf(directive.name);
    const Form form = dialect.options.Find(option)->form;
    if (HasLines(form)) {
      for (const absl::string_view line : absl::StrSplit(*directive.value, '\n'))
        uses.push_back({option, std::string(line), &directive});
    } else if (HasEntries(form)) {
      const std::string entry =
          absl::StrCat(directive.name.substr(option.size() + 1), directive.value ? "=" : "",
                       directive.value.value_or(""));
      // Some managers take only the last list of variables.
      const auto earlier = absl::c_find_if(uses, [&](const OptionUse& use) {
        return form == Form::kEntries && use.option == option;
      });
      if (earlier == uses.end())
        uses.push_back({option, entry, &directive});
      else
        absl::StrAppend(&*earlier->value, ",", entry);
    } else {
      uses.insert(option == dialect.bindings.reset ? uses.begin() : uses.end(),
                  {option, directive.value, &directive});
    }
  }
  return uses;
}

std::string WordsOf(const Dialect& dialect, const OptionUse& use, Report& report) {
  std::string text = absl::StrCat(" -", use.option);
  if (!use.value) return text;
  const Form form = dialect.options.Find(use.option)->form;
  const bool has_words =
      form == Form::kTwoWords || form == Form::kOneOrTwoWords || form == Form::kSoftRequests;
  const std::vector<absl::string_view> words =
      has_words ? std::vector<absl::string_view>(absl::StrSplit(*use.value, ' ', absl::SkipEmpty()))
                : std::vector<absl::string_view>{*use.value};
  for (const absl::string_view word : words) {
    const std::optional<std::string> quoted = FitsOnLine(word) ? dialect.quote(word) : std::nullopt;
    if (quoted) {
      absl::StrAppend(&text, " ", *quoted);
    } else {
      report.Add(Code::kInvalidValue, use.source->field,
                 absl::StrCat(dialect.header.submit_command, " cannot read the value of ",
                              use.source->flag(), " from a directive"),
                 "remove its line breaks, quotes, backslashes and \"#\"");
    }
  }
  return text;
}

// Each option has a line of its own, unless the job's file had it on another's.
std::string HeaderOf(const Dialect& dialect, const v1::Job& job, const Directives& directives,
                     Report& report) {
  const std::vector<OptionUse> uses = UsesOf(dialect, directives);
  const auto is_used = [&](absl::string_view option) {
    return absl::c_any_of(uses, [&](const OptionUse& use) { return use.option == option; });
  };
  absl::flat_hash_map<absl::string_view, absl::string_view> leaders;
  for (absl::string_view spelling : job.spellings()) {
    if (!dialect.options.joins_values ||
        !absl::ConsumePrefix(&spelling, absl::StrCat(dialect.name, kLineSpelling)))
      continue;
    const std::vector<absl::string_view> names = absl::StrSplit(spelling, ',');
    for (size_t i = 1; i < names.size() && is_used(names[0]); ++i)
      leaders.emplace(names[i], names[0]);
  }
  const auto follows = [&](absl::string_view option) {
    return leaders.contains(option) && !leaders.contains(leaders.at(option));
  };
  std::string header;
  absl::flat_hash_set<absl::string_view> started;
  for (const OptionUse& use : uses) {
    if (follows(use.option)) continue;
    absl::StrAppend(&header, dialect.header.prefix, WordsOf(dialect, use, report));
    const bool is_first = started.insert(use.option).second;
    for (size_t i = 0; is_first && !leaders.empty() && i < uses.size(); ++i) {
      if (follows(uses[i].option) && leaders.at(uses[i].option) == use.option)
        header += WordsOf(dialect, uses[i], report);
    }
    header += '\n';
  }
  return header;
}

// What the submit command reads in the text, as a set. Nothing if it refuses a line.
std::optional<std::set<std::string>> OptionsIn(const Dialect& dialect, absl::string_view text) {
  Report report(/*capacity=*/0);
  std::vector<std::string> shared_lines;
  const Directives directives = DirectivesOf(
      dialect, SplitScript(dialect.header, text, report).directives, shared_lines, report);
  std::set<std::string> options;
  for (const Directive& directive : directives.all()) {
    for (const absl::string_view item :
         absl::StrSplit(directives.ValueOf(directive.name), absl::ByAnyChar(",\n")))
      options.insert(absl::StrCat(directive.name, "=", item));
  }
  return report.has_errors() ? std::nullopt : std::optional(std::move(options));
}

// Without the lines that `body` repeats, of which the submit command would warn.
std::string WithoutRepeats(const Dialect& dialect, absl::string_view header,
                           const std::string& body) {
  const std::set<std::string> late = OptionsIn(dialect, body).value_or(std::set<std::string>());
  std::string kept;
  while (!header.empty()) {
    const std::string line = absl::StrCat(ConsumeScriptLine(header), "\n");
    const std::optional<std::set<std::string>> own = OptionsIn(dialect, line);
    if (!own || own->empty() || !absl::c_includes(late, *own)) kept += line;
  }
  return kept;
}

// A line inside quotes or a here-document must stay as it is, though the submit command reads it.
void OverruleLateDirectives(const Dialect& dialect, const std::string& header, std::string& script,
                            Report& report) {
  const std::optional<std::set<std::string>> found = OptionsIn(dialect, script);
  if (found == OptionsIn(dialect, header)) return;
  const std::string field = ContainerId().Field("script");
  const std::string cause =
      absl::StrCat(dialect.header.submit_command, " also reads the ", dialect.header.prefix,
                   " lines in the script's quoted text");
  if (!found || dialect.bindings.reset.empty()) {
    return report.Add({Code::kBehaviorDiffers, v1::IMPACT_RESULT}, field, cause,
                      "indent those lines");
  }
  absl::StrAppend(&script, dialect.header.prefix, " -", dialect.bindings.reset, "\n", header);
  report.Add(Code::kBehaviorDiffers, field,
             absl::StrCat(cause,
                          ", so the script's end clears all options, the site's defaults too, and "
                          "states the job's own again"),
             "indent those lines");
}

}  // namespace

absl::StatusOr<std::string> WriteScript(const Dialect& dialect, const Launcher& launcher,
                                        const v1::Job& job, const Context& context,
                                        Report& report) {
  Written written = WriteDirectives(dialect, launcher, job, /*with_body=*/true, context, report);
  JOBGLOT_RETURN_IF_ERROR(report.status());
  absl::string_view body = written.body.text;
  const absl::string_view interpreter = ConsumeScriptLine(body);
  const bool is_own =
      IsReadFrom(job, dialect.name) && job.written_for() == dialect.name && !written.body.is_launch;
  if (!dialect.start.shell_option.empty() && !is_own)
    written.directives.Set(dialect.start.shell_option, InterpreterOf(interpreter).front(), "");
  const std::string header = HeaderOf(dialect, job, written.directives, report);
  std::string script = absl::StrCat(interpreter, "\n", header);
  const size_t header_end = script.size();
  AppendInertLines(dialect.header, dialect.name, body, script, report);
  if (dialect.header.reads_whole_file &&
      script.find(absl::StrCat("\n", dialect.header.prefix), header_end) != std::string::npos) {
    script.replace(header_end - header.size(), header.size(),
                   WithoutRepeats(dialect, header, script.substr(header_end)));
    OverruleLateDirectives(dialect, header, script, report);
  }
  // The reader only assumed this line, and the manager may choose another shell without it.
  if (is_own && HasSpelling(job, absl::StrCat(dialect.name, kNoInterpreterSpelling)) &&
      interpreter == "#!/bin/bash" && !header.empty() && !absl::StartsWith(body, "#!"))
    script.erase(0, interpreter.size() + 1);
  JOBGLOT_RETURN_IF_ERROR(report.status());
  return script;
}

}  // namespace jobglot::batch
