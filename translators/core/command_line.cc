#include "translators/core/command_line.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "translators/core/embedded.h"
#include "translators/core/references.h"

namespace jobglot {
namespace {

constexpr absl::string_view kPosixShell = "/bin/sh";
// What the shell gets as $0. They also let a reader tell these calls from a person's.
constexpr absl::string_view kWrapperName = "jobglot-wrapper";
constexpr absl::string_view kScriptName = "jobglot-script";
constexpr auto kShells =
    std::to_array<absl::string_view>({"sh", "bash", "dash", "ash", "ksh", "zsh"});

absl::string_view BaseName(absl::string_view path) { return path.substr(path.rfind('/') + 1); }

bool IsShell(absl::string_view program) {
  return std::find(kShells.begin(), kShells.end(), BaseName(program)) != kShells.end();
}

// Whether `SHELL -c TEXT` does what the file would. It is the shorter form, and needs no folder
// that can be written to.
bool RunsAsArgument(absl::string_view script, const std::vector<std::string>& interpreter) {
  for (const absl::string_view own_file : {"$0", "${0", "BASH_SOURCE"}) {
    if (absl::StrContains(script, own_file)) return false;
  }
  if (interpreter.size() == 1) return IsShell(interpreter[0]);
  const std::string& argument = interpreter[1];
  if (BaseName(interpreter[0]) == "env") return IsShell(argument);
  const bool plain_flags = argument.size() > 1 && argument[0] == '-' &&
                           argument.find_first_not_of("elux", 1) == std::string::npos;
  return IsShell(interpreter[0]) && (plain_flags || argument == "--login");
}

std::vector<std::string> ScriptCall(const v1::Container& container) {
  std::string script = container.script();
  if (!absl::StartsWith(script, "#!")) script = absl::StrCat("#!", kPosixShell, "\n", script);
  std::vector<std::string> words = InterpreterOf(script);
  if (RunsAsArgument(script, words)) {
    words.emplace_back("-c");
    words.push_back(std::move(script));
    if (!container.args().empty()) words.emplace_back(kScriptName);
    return words;
  }
  return {std::string(kPosixShell), "-c",
          std::string(absl::StripSuffix(core::embedded::kRunScriptSh, "\n")),
          std::string(kScriptName), std::move(script)};
}

bool UsesReferenceSyntax(const v1::Container& container) {
  return std::any_of(container.command().begin(), container.command().end(), HasReferenceSyntax) ||
         std::any_of(container.args().begin(), container.args().end(), HasReferenceSyntax) ||
         std::any_of(container.env().begin(), container.env().end(),
                     [](const v1::EnvVar& each) { return HasReferenceSyntax(each.value()); });
}

// Takes the candidate's command, script and wrapper if they stand for the same words.
bool Adopt(v1::Container& candidate, v1::Container& container) {
  if (CommandLineOf(candidate) != CommandLineOf(container)) return false;
  container.mutable_command()->Swap(candidate.mutable_command());
  container.set_script(std::move(*candidate.mutable_script()));
  container.set_wrapper(std::move(*candidate.mutable_wrapper()));
  if (!UsesReferenceSyntax(container)) container.set_expand_references(false);
  return true;
}

v1::Container CandidateFor(const v1::Container& container) {
  v1::Container candidate;
  candidate.set_expand_references(container.expand_references());
  candidate.set_wrapper(container.wrapper());
  if (!container.args().empty()) candidate.add_args();
  return candidate;
}

std::string LiteralOf(const std::string& word, const v1::Container& container) {
  return container.expand_references() ? UnescapeReferences(word) : word;
}

}  // namespace

std::vector<std::string> InterpreterOf(absl::string_view script) {
  absl::string_view line = script.substr(0, script.find('\n'));
  if (!absl::ConsumePrefix(&line, "#!")) return {std::string(kPosixShell)};
  line = absl::StripAsciiWhitespace(line);
  if (line.empty()) return {std::string(kPosixShell)};
  // Linux passes all that follows the program as one argument.
  const size_t end = line.find_first_of(" \t");
  std::vector<std::string> words = {std::string(line.substr(0, end))};
  if (end != absl::string_view::npos) {
    words.emplace_back(absl::StripLeadingAsciiWhitespace(line.substr(end)));
  }
  return words;
}

bool IsShellScript(absl::string_view script) {
  const std::vector<std::string> interpreter = InterpreterOf(script);
  if (interpreter.size() == 1 || BaseName(interpreter[0]) != "env") return IsShell(interpreter[0]);
  const absl::string_view program =
      absl::StripLeadingAsciiWhitespace(absl::StripPrefix(interpreter[1], "-S"));
  return IsShell(program.substr(0, program.find_first_of(" \t")));
}

std::vector<std::string> CommandLineOf(const v1::Container& container) {
  std::vector<std::string> words;
  if (!container.wrapper().empty()) {
    for (const absl::string_view word : {kPosixShell, {"-c"}, {container.wrapper()}, kWrapperName})
      words.emplace_back(word);
  }
  if (!container.script().empty()) {
    for (std::string& word : ScriptCall(container)) words.push_back(std::move(word));
  }
  if (container.expand_references()) {
    for (std::string& word : words) word = EscapeReferences(word);
  }
  words.insert(words.end(), container.command().begin(), container.command().end());
  return words;
}

void LiftCommandLine(v1::Container& container) {
  const auto& command = container.command();
  if (container.wrapper().empty() && command.size() >= 4 && command[3] == kWrapperName) {
    v1::Container candidate = CandidateFor(container);
    candidate.set_wrapper(LiteralOf(command[2], container));
    candidate.mutable_command()->Add(command.begin() + 4, command.end());
    Adopt(candidate, container);
  }
  const auto script = std::find_if(command.begin(), command.end(), [](const std::string& word) {
    return absl::StartsWith(word, "#!");
  });
  if (script != command.end()) {
    v1::Container candidate = CandidateFor(container);
    candidate.set_script(LiteralOf(*script, container));
    Adopt(candidate, container);
  }
}

}  // namespace jobglot
