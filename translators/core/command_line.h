// How Linux starts a script: its interpreter, and the limit on arguments.
#ifndef JOBGLOT_TRANSLATORS_CORE_COMMAND_LINE_H_
#define JOBGLOT_TRANSLATORS_CORE_COMMAND_LINE_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace jobglot {

// Linux refuses to start a program with a longer argument or variable.
inline constexpr size_t kMaxArgumentBytes = 128 * 1024 - 1;

// The program and the optional argument of the script's "#!" line; /bin/sh if it has none.
std::vector<std::string> InterpreterOf(absl::string_view script);

// Whether the script's interpreter is sh, bash or another that reads POSIX shell syntax.
bool IsShellScript(absl::string_view script);

// Whether `SHELL -c TEXT` does what the script's file would.
bool RunsAsArgument(absl::string_view script);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_CORE_COMMAND_LINE_H_
