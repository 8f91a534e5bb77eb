// A container's script and wrapper as plain arguments, for managers that take only those.
#ifndef JOBGLOT_TRANSLATORS_SHELL_CONTAINER_CALL_H_
#define JOBGLOT_TRANSLATORS_SHELL_CONTAINER_CALL_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/job_fields.h"
#include "translators/core/report.h"

namespace jobglot::shell {

// What comes before the container's `args`: the wrapper's call, then the script's or the command.
// Empty if the image's entrypoint runs. The words are literal, or use references if the container
// does; script and wrapper are then escaped.
std::vector<std::string> CommandLineOf(const v1::Container& container);

// The inverse: moves a wrapper and a script out of `command`, if it is what CommandLineOf makes of
// them, in this or another release.
void ReadBackCommandLine(v1::Container& container);

// Whether the text is the unedited helper that puts a script in a file and runs that.
bool IsScriptRunner(absl::string_view text);

// Warns of each edited block in the container's wrapper and command. A script is the user's own.
void ReportEditedHelpers(const v1::Container& container, ContainerId id, Report& report);

}  // namespace jobglot::shell

#endif  // JOBGLOT_TRANSLATORS_SHELL_CONTAINER_CALL_H_
