// Keeps launch scripts clean under shellcheck, whatever text a job holds.
#ifndef JOBGLOT_TRANSLATORS_LAUNCH_LINTER_H_
#define JOBGLOT_TRANSLATORS_LAUNCH_LINTER_H_

#include <string>

#include "absl/strings/string_view.h"

namespace jobglot::launch {

// The line that turns off those checks which would take these statements for mistakes. Most
// scripts need none, and get an empty string.
std::string LinterLineFor(absl::string_view statements);

}  // namespace jobglot::launch

#endif  // JOBGLOT_TRANSLATORS_LAUNCH_LINTER_H_
