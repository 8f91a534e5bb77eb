// Lets a script for PBS, LSF or Grid Engine run unchanged on another manager. One marked block of
// shell gives it its own manager's variables, files and launchers. On a batch manager that block
// goes at the top of the script. Elsewhere it is the container's wrapper, under the runtime if need
// be.
#ifndef JOBGLOT_TRANSLATORS_BATCH_STAND_IN_PACK_SCRIPT_H_
#define JOBGLOT_TRANSLATORS_BATCH_STAND_IN_PACK_SCRIPT_H_

#include <string>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "jobglot/v1/job.pb.h"
#include "translators/batch/stand_in/environment.h"
#include "translators/batch/stand_in/log_files.h"
#include "translators/core/backend.h"
#include "translators/core/report.h"

namespace jobglot::batch {

// See Emulation::pack. The block is named after the manager.
void PackScript(absl::string_view manager, const Environment& environment, v1::Job& job,
                const BackendTraits& target, const Context& context, Report& report);

// Shell that sets $_id and $_index for a job that is not under the runtime, from the neutral facts.
std::string IdLinesFor(const v1::Job& job);

// The signs of logs' names, in terms of those variables.
absl::Span<const PatternLetter> IdLetters();

// Puts the job's name in the place of "%x" in the names of its logs.
void SpellOutNameInLogs(v1::Job& job);

// The notes of a script that got a first line for its manager's choice of shell.
inline constexpr absl::string_view kShellNote = "--shell";

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_STAND_IN_PACK_SCRIPT_H_
