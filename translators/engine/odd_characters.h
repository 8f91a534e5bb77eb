// Names the invisible and look-alike characters that a file's reader has passed over.
#ifndef JOBGLOT_TRANSLATORS_ENGINE_ODD_CHARACTERS_H_
#define JOBGLOT_TRANSLATORS_ENGINE_ODD_CHARACTERS_H_

#include "absl/strings/string_view.h"
#include "translators/core/backend.h"

namespace jobglot {

// For a file that was refused: names such a character on each line that has an error.
void PointAtLookAlikes(absl::string_view text, Report& report);

// Warns of the first one in each container's program that stands where a space or an option's dash
// must have been meant. The report's origins must be the job's.
void WarnOfLookAlikesInPrograms(const ParsedJob& parsed, Report& report);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_ENGINE_ODD_CHARACTERS_H_
