#include "translators/batch/header/script.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "translators/core/backend.h"
#include "translators/core/codes.h"
#include "translators/core/command_line.h"
#include "translators/core/job_fields.h"
#include "translators/core/look_alikes.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/shell/code_lines.h"

namespace jobglot::batch {
namespace {

std::optional<absl::string_view> DirectiveTextOf(const HeaderSyntax& syntax,
                                                 absl::string_view line) {
  if (syntax.allows_indentation) line = absl::StripLeadingAsciiWhitespace(line);
  if (absl::ConsumePrefix(&line, syntax.prefix) ||
      (!syntax.older_prefix.empty() && absl::ConsumePrefix(&line, syntax.older_prefix)))
    return line;
  return std::nullopt;
}

bool IsCommandLine(const HeaderSyntax& syntax, absl::string_view line) {
  if (syntax.skips_colon_lines && absl::StartsWith(line, ":")) return false;
  line = absl::StripLeadingAsciiWhitespace(line);
  return !line.empty() && line.front() != '#';
}

// Tells a script's comments from lines that only look so, inside quotes or a here-document. In a
// script that is no shell's, any line may be such text.
class CommentFinder {
 public:
  explicit CommentFinder(absl::string_view script)
      : reader_(script), is_shell_(!absl::StartsWith(script, "#!") || IsShellScript(script)) {}

  // `line` points into the script, and comes after the line of the previous call.
  bool IsComment(absl::string_view line) {
    while (is_shell_ && !reader_.done() &&
           (current_.whole.empty() || current_.whole.data() < line.data()))
      current_ = reader_.Next();
    return current_.whole.data() == line.data() && current_.code.empty() && !current_.continues;
  }

 private:
  shell::CodeLineReader reader_;
  bool is_shell_;
  shell::CodeLine current_;
};

// The word that ends the here-document which this command opens, or empty.
absl::string_view HereDocumentEnd(absl::string_view line) {
  const size_t opening = line.find("<<");
  if (opening == absl::string_view::npos) return "";
  line.remove_prefix(std::min(line.find_first_not_of("- \t'\"\\", opening + 2), line.size()));
  const absl::string_view word = line.substr(0, line.find_first_of(" \t'\"<>|&;)"));
  return word.empty() || absl::ascii_isdigit(word.front()) ? "" : word;
}

// Follows the lines that stay in the body, and warns of those that were meant as directives.
class DeadDirectiveFinder {
 public:
  DeadDirectiveFinder(const HeaderSyntax& syntax, Report& report)
      : syntax_(syntax), report_(report) {}

  bool past_header() const { return first_command_ != 0; }

  void See(absl::string_view line, int number) {
    const absl::string_view stripped = absl::StripAsciiWhitespace(line);
    if (!past_header()) WarnOfLookAlike(line, number);
    seen_line_ = true;
    // A here-document may hold a script for another job.
    if (!here_document_end_.empty()) {
      if (stripped == here_document_end_) here_document_end_ = "";
    } else if (IsCommandLine(syntax_, line)) {
      if (first_command_ == 0) first_command_ = number;
      here_document_end_ = HereDocumentEnd(line);
    } else if (absl::StartsWithIgnoreCase(stripped, syntax_.prefix)) {
      Warn(stripped, number);
    }
  }

 private:
  // For a line of the header that only looks like a directive, a comment, a blank line or a "#!".
  void WarnOfLookAlike(absl::string_view line, int number) {
    const std::optional<LookAlike> odd = FindLookAlike(line);
    if (!odd) return;
    const std::string looks = AsItLooks(line);
    std::string effect;
    if (!syntax_.reads_whole_file && IsCommandLine(syntax_, line) &&
        !IsCommandLine(syntax_, looks)) {
      effect = absl::StrCat("makes this line a command, and ", syntax_.submit_command,
                            " reads no directives from here on");
    } else if (DirectiveTextOf(syntax_, looks)) {
      effect = absl::StrCat("makes ", syntax_.submit_command, " take this line for a comment");
    } else if (absl::StartsWith(line, "#!") && !seen_line_) {
      effect = "is read as a part of the interpreter's name or of its argument";
    } else {
      return;
    }
    report_.AddAt(Code::kSuspiciousValue, {"script", number}, absl::StrCat(odd->name, " ", effect),
                  odd->Fix());
  }

  void Warn(absl::string_view line, int number) {
    const absl::string_view words =
        absl::StripLeadingAsciiWhitespace(line.substr(syntax_.prefix.size()));
    const absl::string_view option = words.substr(0, words.find_first_of("= \t"));
    if (!absl::StartsWith(option, "-") && option != "hetjob") return;
    constexpr size_t kLongestPath = 40;
    const Place place = {std::string(option.size() > kLongestPath ? syntax_.prefix : option),
                         number};
    if (past_header() && !syntax_.reads_whole_file) {
      report_.AddAt(Code::kDirectiveIgnored, place,
                    absl::StrCat(syntax_.submit_command,
                                 " ignores this directive, as it follows the command on line ",
                                 first_command_),
                    "move it above the first command, or delete it");
    } else {
      report_.AddAt(Code::kDirectiveIgnored, place,
                    absl::StrCat(syntax_.submit_command, " takes this line for a comment"),
                    absl::StrCat("start the line with ", syntax_.prefix,
                                 ", in capitals and with nothing before it"));
    }
  }

  const HeaderSyntax& syntax_;
  Report& report_;
  bool seen_line_ = false;
  int first_command_ = 0;
  absl::string_view here_document_end_;
};

// Adds the lines that continue the directive, and removes them from `rest`. Returns their number.
int ContinueDirective(DirectiveLine& directive, absl::string_view prefix, absl::string_view& rest) {
  int lines = 0;
  for (; absl::EndsWith(directive.text, "\\") && !rest.empty(); ++lines) {
    directive.text.pop_back();
    absl::StrAppend(&directive.text, absl::StripPrefix(ConsumeScriptLine(rest), prefix));
  }
  return lines;
}

}  // namespace

absl::string_view ConsumeScriptLine(absl::string_view& text) {
  const absl::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

Script SplitScript(const HeaderSyntax& syntax, absl::string_view text, Report& report) {
  Script script;
  script.body.reserve(text.size() + 1);
  int number = 0;
  int body_lines = 0;
  // Blank lines at the start mean nothing, but the first line that is not blank keeps its indent.
  const absl::string_view content = absl::StripLeadingAsciiWhitespace(text);
  while (text.find('\n') < text.size() - content.size()) {
    ConsumeScriptLine(text);
    ++number;
  }
  if (absl::StartsWith(content, "#!")) {
    text = content;
  } else {
    script.lacks_interpreter_at = number + 1;
    script.body = "#!/bin/bash\n";
    ++body_lines;
  }
  DeadDirectiveFinder finder(syntax, report);
  CommentFinder comments(text);
  bool in_run = false;
  while (!text.empty()) {
    const absl::string_view line = ConsumeScriptLine(text);
    ++number;
    const bool is_read = syntax.reads_whole_file || !finder.past_header();
    const auto words = is_read ? DirectiveTextOf(syntax, line) : std::nullopt;
    if (words) script.directives.push_back({std::string(*words), number});
    if (words && (!finder.past_header() || comments.IsComment(line))) {
      if (syntax.continues_lines)
        number += ContinueDirective(script.directives.back(), syntax.prefix, text);
      in_run = false;
      continue;
    }
    if (!words) finder.See(line, number);
    script.body.append(line.data(), line.size()) += '\n';
    ++body_lines;
    if (!in_run) script.runs.push_back({body_lines, number});
    in_run = true;
  }
  return script;
}

void TakeBody(Script& script, ParsedJob& parsed) {
  const std::string field = ContainerId{}.Field("script");
  parsed.origins.Record(field, {"script", script.runs.empty() ? 0 : script.runs.front().file_line});
  for (const Script::Run& run : script.runs) {
    parsed.origins.RecordLines(field, run.body_line, {"script", run.file_line});
  }
  parsed.job.mutable_groups(0)->mutable_containers(0)->set_script(std::move(script.body));
}

Likeness LikenessOfScript(const HeaderSyntax& syntax, const Sample& sample) {
  if (!absl::StrContains(sample.text, syntax.prefix) &&
      (syntax.older_prefix.empty() || !absl::StrContains(sample.text, syntax.older_prefix)))
    return Likeness::kNone;
  const bool is_script = absl::StartsWith(absl::StripLeadingAsciiWhitespace(sample.text), "#!");
  const bool is_manifest = absl::c_any_of(
      sample.objects, [](const Sample::Object& object) { return !object.kind.empty(); });
  bool in_header = true;
  for (absl::string_view text = sample.text;
       !text.empty() && (in_header || syntax.reads_whole_file);) {
    const absl::string_view line = ConsumeScriptLine(text);
    in_header = in_header && !IsCommandLine(syntax, line);
    // With a short prefix, many a comment starts like a directive.
    const absl::string_view words = DirectiveTextOf(syntax, line).value_or("");
    if (!absl::StartsWith(absl::StripLeadingAsciiWhitespace(words), "-")) continue;
    if (is_manifest) return Likeness::kPossible;
    return is_script && in_header ? Likeness::kCertain : Likeness::kLikely;
  }
  return Likeness::kNone;
}

void AppendInertLines(const HeaderSyntax& syntax, absl::string_view manager,
                      absl::string_view lines, std::string& script, Report& report) {
  CommentFinder comments(lines);
  const bool reads_on =
      syntax.reads_whole_file && IsShellScript(script) && absl::StrContains(lines, syntax.prefix);
  bool in_header = true;
  bool changed = false;
  while (!lines.empty() && (in_header || reads_on)) {
    const absl::string_view line = ConsumeScriptLine(lines);
    in_header = in_header && !IsCommandLine(syntax, line);
    const bool is_live = DirectiveTextOf(syntax, line) && (in_header || comments.IsComment(line));
    absl::StrAppend(&script, is_live ? "#" : "", line, "\n");
    changed |= is_live;
  }
  script.append(lines.data(), lines.size());
  if (!changed) return;
  report.Add(
      Code::kConverted, ContainerId{}.Field("script"),
      absl::StrCat(syntax.prefix,
                   " lines in the script's text get a second \"#\", so that they stay comments"),
      absl::StrCat("state such options as fields of the job, or under native_configs.", manager));
}

}  // namespace jobglot::batch
