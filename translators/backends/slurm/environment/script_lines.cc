#include "translators/backends/slurm/environment/script_lines.h"

#include <algorithm>
#include <array>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace jobglot::slurm {
namespace {

constexpr absl::string_view kWordEnds = " \t\"';&|()`<>";
constexpr absl::string_view kCommandStarts = ";&|(`";
// After these, the next word is a command too.
constexpr auto kPrefixWords =
    std::to_array<absl::string_view>({"if", "then", "else", "elif", "while", "until", "do", "!",
                                      "{", "time", "exec", "nohup", "eval"});

absl::string_view WithoutComment(absl::string_view line) {
  char quote = '\0';
  for (size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (c == '\\') {
      ++i;
    } else if (quote != '\0') {
      if (c == quote) quote = '\0';
    } else if (c == '"' || c == '\'') {
      quote = c;
    } else if (c == '#' && (i == 0 || absl::ascii_isblank(line[i - 1]))) {
      return line.substr(0, i);
    }
  }
  return line;
}

void SplitWords(ScriptLine& line, bool expects_command) {
  absl::string_view rest = line.text;
  while (!rest.empty()) {
    const size_t size = std::min(rest.find_first_of(kWordEnds), rest.size());
    if (size == 0) {
      expects_command |= absl::StrContains(kCommandStarts, rest.front());
      rest.remove_prefix(1);
      continue;
    }
    const absl::string_view word = rest.substr(0, size);
    rest.remove_prefix(size);
    line.words.push_back(word);
    if (!expects_command || absl::c_linear_search(kPrefixWords, word)) continue;
    if (absl::StrContains(word, '=')) {
      // What follows a quoted value is more of that value.
      expects_command = !absl::StartsWith(rest, "\"") && !absl::StartsWith(rest, "'");
      continue;
    }
    line.commands.push_back(word.substr(word.rfind('/') + 1));
    expects_command = false;
  }
}

}  // namespace

bool ScriptLine::Runs(absl::string_view command) const {
  return absl::c_linear_search(commands, command);
}

bool ScriptLine::HasWord(absl::string_view word) const {
  return absl::c_linear_search(words, word);
}

std::vector<ScriptLine> ScriptLinesOf(absl::string_view script) {
  std::vector<ScriptLine> lines;
  int number = 0;
  bool continued = false;
  for (const absl::string_view whole : absl::StrSplit(script, '\n')) {
    ++number;
    const absl::string_view text = absl::StripAsciiWhitespace(WithoutComment(whole));
    if (!text.empty()) SplitWords(lines.emplace_back(ScriptLine{number, text}), !continued);
    continued = absl::EndsWith(text, "\\");
  }
  return lines;
}

std::vector<absl::string_view> ModulesLoadedBy(const ScriptLine& line) {
  static constexpr auto kOtherVerbs = std::to_array<absl::string_view>(
      {"purge", "list", "avail", "use", "reset", "restore", "unload", "spider", "show"});
  std::vector<absl::string_view> modules;
  if (!line.Runs("module") && !line.Runs("ml")) return modules;
  for (const absl::string_view command : absl::StrSplit(line.text, absl::ByAnyChar(";&|"))) {
    const std::vector<absl::string_view> words =
        absl::StrSplit(command, absl::ByAnyChar(" \t\"'"), absl::SkipEmpty());
    auto word = absl::c_find_if(words, [](auto each) { return each == "module" || each == "ml"; });
    if (word == words.end()) continue;
    bool loading = *word == "ml";
    for (++word; word != words.end() && word->find_first_of("<>") == absl::string_view::npos;
         ++word) {
      if (absl::c_linear_search(kOtherVerbs, *word)) break;
      if (*word == "load" || *word == "add") {
        loading = true;
      } else if (loading && word->front() != '-' && *word != "\\") {
        modules.push_back(*word);
      }
    }
  }
  return modules;
}

}  // namespace jobglot::slurm
