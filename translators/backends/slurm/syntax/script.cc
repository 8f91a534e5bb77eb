#include "translators/backends/slurm/syntax/script.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "translators/core/look_alikes.h"

namespace jobglot::slurm {
namespace {

constexpr absl::string_view kDirectivePrefix = "#SBATCH";

// Removes the first line from `text`, and returns it without its end.
absl::string_view ConsumeScriptLine(absl::string_view& text) {
  const absl::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

std::optional<absl::string_view> DirectiveTextOf(absl::string_view line) {
  if (absl::ConsumePrefix(&line, kDirectivePrefix) || absl::ConsumePrefix(&line, "#SLURM")) {
    return line;
  }
  return std::nullopt;
}

bool IsCommandLine(absl::string_view line) {
  line = absl::StripLeadingAsciiWhitespace(line);
  return !line.empty() && line.front() != '#';
}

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
  explicit DeadDirectiveFinder(Report& report) : report_(report) {}

  bool past_header() const { return first_command_ != 0; }

  void See(absl::string_view line, int number) {
    const absl::string_view stripped = absl::StripAsciiWhitespace(line);
    if (!past_header()) WarnOfLookAlike(line, number);
    seen_line_ = true;
    // A here-document may hold a script for another call of sbatch.
    if (!here_document_end_.empty()) {
      if (stripped == here_document_end_) here_document_end_ = "";
    } else if (IsCommandLine(line)) {
      if (first_command_ == 0) first_command_ = number;
      here_document_end_ = HereDocumentEnd(line);
    } else if (absl::StartsWithIgnoreCase(stripped, kDirectivePrefix)) {
      Warn(stripped, number);
    }
  }

 private:
  // For a line of the header that only looks like a directive, a comment, a blank line or a "#!".
  void WarnOfLookAlike(absl::string_view line, int number) {
    const std::optional<LookAlike> odd = FindLookAlike(line);
    if (!odd) return;
    const std::string looks = AsItLooks(line);
    absl::string_view effect;
    if (IsCommandLine(line) && !IsCommandLine(looks)) {
      effect = "makes this line a command, and sbatch reads no directives from here on";
    } else if (DirectiveTextOf(looks)) {
      effect = "makes sbatch take this line for a comment";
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
        absl::StripLeadingAsciiWhitespace(line.substr(kDirectivePrefix.size()));
    const absl::string_view option = words.substr(0, words.find_first_of("= \t"));
    if (!absl::StartsWith(option, "-") && option != "hetjob") return;
    constexpr size_t kLongestPath = 40;
    const Place place = {std::string(option.size() > kLongestPath ? kDirectivePrefix : option),
                         number};
    if (past_header()) {
      report_.AddAt(
          Code::kDirectiveIgnored, place,
          absl::StrCat("sbatch ignores this directive, as it follows the command on line ",
                       first_command_),
          "move it above the first command, or delete it");
    } else {
      report_.AddAt(Code::kDirectiveIgnored, place, "sbatch takes this line for a comment",
                    "start the line with #SBATCH, in capitals and with nothing before it");
    }
  }

  Report& report_;
  bool seen_line_ = false;
  int first_command_ = 0;
  absl::string_view here_document_end_;
};

}  // namespace

Script SplitScript(absl::string_view text, Report& report) {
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
    report.AddAt(Code::kAssumed, {"#!", number + 1},
                 "the script names no interpreter, so /bin/bash is taken",
                 "start it with #!/bin/bash, as sbatch demands");
    script.body = "#!/bin/bash\n";
    ++body_lines;
  }

  DeadDirectiveFinder finder(report);
  bool in_run = false;
  while (!text.empty()) {
    const absl::string_view line = ConsumeScriptLine(text);
    ++number;
    if (const auto words = finder.past_header() ? std::nullopt : DirectiveTextOf(line)) {
      script.directives.push_back({*words, number});
      in_run = false;
      continue;
    }
    finder.See(line, number);
    absl::StrAppend(&script.body, line, "\n");
    ++body_lines;
    if (!in_run) script.runs.push_back({body_lines, number});
    in_run = true;
  }
  return script;
}

bool HasLiveDirective(absl::string_view text) {
  while (!text.empty()) {
    const absl::string_view line = ConsumeScriptLine(text);
    if (DirectiveTextOf(line)) return true;
    if (IsCommandLine(line)) break;
  }
  return false;
}

int FirstForeignDirective(absl::string_view text) {
  constexpr int kOtherLinesRead = 100;
  for (int number = 1, others = 0; !text.empty() && others <= kOtherLinesRead; ++number) {
    const absl::string_view line = ConsumeScriptLine(text);
    if (absl::StartsWith(line, "#PBS") || absl::StartsWith(line, "#BSUB")) return number;
    if (!absl::StartsWith(line, "#")) ++others;
  }
  return 0;
}

bool AppendInertLines(absl::string_view lines, std::string& script) {
  bool changed = false;
  for (absl::string_view rest = lines; !rest.empty(); lines = rest) {
    const absl::string_view line = ConsumeScriptLine(rest);
    if (IsCommandLine(line)) break;
    const bool live = DirectiveTextOf(line).has_value();
    absl::StrAppend(&script, live ? "#" : "", line, "\n");
    changed |= live;
  }
  absl::StrAppend(&script, lines);
  return changed;
}

}  // namespace jobglot::slurm
