// The lines of shell that stand before a batch script on another manager, whichever it is for.
#ifndef JOBGLOT_TRANSLATORS_BATCH_STAND_IN_WRAPPER_LINES_H_
#define JOBGLOT_TRANSLATORS_BATCH_STAND_IN_WRAPPER_LINES_H_

#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "translators/emulation/settings.h"

namespace jobglot::batch {

// Unsets the variables that the settings name with --unset.
std::string UnsetLine(const emulation::Words& settings);

// Exports the settings' variables. Options stand behind ":", which does nothing with them. They are
// there to be read back.
std::string SettingsLines(const emulation::Words& settings);

// The settings in a wrapper that has only such lines, and then the block `name`, of any release.
// Nothing for other text, or if it was edited.
std::optional<emulation::Words> SettingsInWrapper(absl::string_view wrapper,
                                                  absl::string_view name);

// Provides `module` and `ml`, which only say that they do nothing, where there are no real ones.
absl::string_view ModuleLines();

// Removes the wrapper's temporary folder.
inline constexpr absl::string_view kCleanUp = R"(rm -rf "$jobglot_tmp")";

// Runs "$@" and waits for it, so that the shell can clean up. A signal must reach both.
inline constexpr absl::string_view kRunAndWait = "trap : TERM INT USR1 USR2\n\"$@\"\n";

// Runs "$@" as a container's first process, which alone gets the signal to stop.
absl::string_view FirstProcessLines();

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_STAND_IN_WRAPPER_LINES_H_
