// From a script with directives in its comments, and its submit command's line, to a Job.
#ifndef JOBGLOT_TRANSLATORS_BATCH_READ_SCRIPT_H_
#define JOBGLOT_TRANSLATORS_BATCH_READ_SCRIPT_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/batch/body/launcher.h"
#include "translators/batch/dialect.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/header/script.h"
#include "translators/core/backend.h"
#include "translators/core/report.h"

namespace jobglot::batch {

// The options in force after all of the script's directives. `shared_lines` gets, for each line
// that has options which start no line, their names after that of its first.
Directives DirectivesOf(const Dialect& dialect, absl::Span<const DirectiveLine> lines,
                        std::vector<std::string>& shared_lines, Report& report);

// See Format::find_script.
ScriptSource FindScript(const Dialect& dialect, absl::Span<const std::string> command,
                        Report& report);

absl::StatusOr<ParsedJob> ReadScript(const Dialect& dialect, const Launcher& launcher,
                                     absl::string_view text, const Context& context,
                                     Report& report);

// The start of a spelling that lists, with commas between, options that stood on one line.
inline constexpr absl::string_view kLineSpelling = ":line:";
// The end of the spelling for a script that had no "#!" line.
inline constexpr absl::string_view kNoInterpreterSpelling = ":no-interpreter";

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_READ_SCRIPT_H_
