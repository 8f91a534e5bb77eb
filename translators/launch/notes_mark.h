// The line "# jobglot: notes HASH", which stands between a launch script's helpers and the job's
// own statements. Its hash covers the notes below it. They are comments, so a change to one would
// otherwise give another job with no change to the code.
#ifndef JOBGLOT_TRANSLATORS_LAUNCH_NOTES_MARK_H_
#define JOBGLOT_TRANSLATORS_LAUNCH_NOTES_MARK_H_

#include <optional>
#include <string>

#include "absl/strings/string_view.h"

namespace jobglot::launch {

std::string NotesMarkFor(absl::string_view statements);

// What follows the mark, if the script has one and the notes are unedited.
std::optional<absl::string_view> StatementsOf(absl::string_view script);

// Whether the script has the mark or a container's note, and so was written by a Launcher.
bool LooksLaunched(absl::string_view script);

}  // namespace jobglot::launch

#endif  // JOBGLOT_TRANSLATORS_LAUNCH_NOTES_MARK_H_
