// A generated script as the arguments of bash, one for each line, so that a description holds it
// whole. HTCondor takes no line break inside a value.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_HTCONDOR_SCRIPT_LINES_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_HTCONDOR_SCRIPT_LINES_H_

#include <optional>
#include <string>

#include "absl/strings/string_view.h"

namespace jobglot::batch::htcondor {

inline constexpr absl::string_view kScriptRunner = "/bin/bash";

// The value of `arguments`, over several lines of the description. The script gets the job's
// numbers in $jobglot_cluster and $jobglot_process.
std::string ArgumentsFor(absl::string_view script);

// The inverse, for the value as one line. Nothing for any other value.
std::optional<std::string> ScriptIn(absl::string_view arguments);

}  // namespace jobglot::batch::htcondor

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_HTCONDOR_SCRIPT_LINES_H_
