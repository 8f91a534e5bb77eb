#include "translators/core/command_line.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "translators/core/chars.h"

namespace jobglot {
namespace {

constexpr absl::string_view kPosixShell = "/bin/sh";
constexpr auto kShells =
    std::to_array<absl::string_view>({"sh", "bash", "dash", "ash", "ksh", "zsh"});

absl::string_view BaseName(absl::string_view path) { return path.substr(path.rfind('/') + 1); }

bool IsShell(absl::string_view program) {
  return std::find(kShells.begin(), kShells.end(), BaseName(program)) != kShells.end();
}

}  // namespace

std::vector<std::string> InterpreterOf(absl::string_view script) {
  absl::string_view line = script.substr(0, script.find('\n'));
  if (!absl::ConsumePrefix(&line, "#!")) return {std::string(kPosixShell)};
  line = absl::StripAsciiWhitespace(line);
  if (line.empty()) return {std::string(kPosixShell)};
  // Linux passes all that follows the program as one argument.
  static constexpr CharSet kBlanks(" \t");
  const size_t end = kBlanks.RunOutside(line);
  std::vector<std::string> words = {std::string(line.substr(0, end))};
  if (end < line.size()) {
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

bool RunsAsArgument(absl::string_view script) {
  for (const absl::string_view own_file : {"$0", "${0", "BASH_SOURCE"}) {
    if (absl::StrContains(script, own_file)) return false;
  }
  const std::vector<std::string> interpreter = InterpreterOf(script);
  if (interpreter.size() == 1) return IsShell(interpreter[0]);
  const std::string& argument = interpreter[1];
  if (BaseName(interpreter[0]) == "env") return IsShell(argument);
  const bool plain_flags = argument.size() > 1 && argument[0] == '-' &&
                           argument.find_first_not_of("elux", 1) == std::string::npos;
  return IsShell(interpreter[0]) && (plain_flags || argument == "--login");
}

}  // namespace jobglot
