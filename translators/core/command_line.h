// A container's script and wrapper as plain arguments, for managers that take only those.
#ifndef JOBGLOT_TRANSLATORS_CORE_COMMAND_LINE_H_
#define JOBGLOT_TRANSLATORS_CORE_COMMAND_LINE_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"

namespace jobglot {

// Linux refuses to start a program with a longer argument or variable.
inline constexpr size_t kMaxArgumentBytes = 128 * 1024 - 1;

// The program and the optional argument of the script's "#!" line; /bin/sh if it has none.
std::vector<std::string> InterpreterOf(absl::string_view script);

// Whether the script's interpreter is sh, bash or another that reads POSIX shell syntax.
bool IsShellScript(absl::string_view script);

// What comes before the container's `args`: the wrapper's call, then the script's or the command.
// Empty if the image's entrypoint runs. The words are literal, or use references if the container
// does; script and wrapper are then escaped.
std::vector<std::string> CommandLineOf(const v1::Container& container);

// The inverse: moves a wrapper and a script out of `command`, if it is exactly what CommandLineOf
// makes of them.
void LiftCommandLine(v1::Container& container);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_CORE_COMMAND_LINE_H_
