#include "translators/backends/slurm/environment/script_lines.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "translators/backends/slurm/environment/shell_scanner.h"
#include "translators/core/chars.h"

namespace jobglot::slurm {
namespace {

constexpr CharSet kWordEnds(" \t\"';&|()`<>");

// Takes each word that follows a quote or an operator for a command.
void SplitWords(ScriptLine& line, bool starts_in_text) {
  absl::string_view rest = line.text;
  bool in_text = starts_in_text;
  bool expects_command = starts_in_text;
  while (!rest.empty()) {
    const size_t size = kWordEnds.RunOutside(rest);
    if (size == 0) {
      const bool is_quote = rest.front() == '"' || rest.front() == '\'';
      in_text |= is_quote;
      const bool opens = is_quote && !line.words.empty() && line.words.back().front() == '-' &&
                         line.words.back().back() == 'c';
      expects_command |= opens || (in_text && absl::StrContains(";&|", rest.front()));
      rest.remove_prefix(1);
      continue;
    }
    const absl::string_view word = rest.substr(0, size);
    rest.remove_prefix(size);
    line.words.push_back(word);
    if (!expects_command || LeadsToCommand(word) || absl::StrContains(word, '=')) continue;
    line.quoted_commands.push_back(word.substr(word.rfind('/') + 1));
    expects_command = false;
  }
}

}  // namespace

bool ScriptLine::OnlyPrints() const {
  if (owner != "echo" && owner != "printf") return false;
  const size_t redirection = text.rfind('>');
  return !absl::StrContains(text, '|') &&
         (redirection == absl::string_view::npos || text.substr(redirection, 2) == ">&");
}

bool ScriptLine::Runs(absl::string_view command) const {
  return absl::c_linear_search(commands, command) ||
         (absl::c_linear_search(quoted_commands, command) && !OnlyPrints());
}

bool ScriptLine::HasWord(absl::string_view word) const {
  return absl::c_linear_search(words, word);
}

std::vector<ScriptLine> ScriptLinesOf(absl::string_view script) {
  std::vector<ScriptLine> lines;
  ShellScanner scanner;
  int number = 0;
  for (const absl::string_view whole : absl::StrSplit(script, '\n')) {
    const bool starts_in_text = scanner.InText();
    ScriptLine line = scanner.Scan(whole);
    line.number = ++number;
    if (!line.text.empty()) SplitWords(lines.emplace_back(std::move(line)), starts_in_text);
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
