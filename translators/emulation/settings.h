// The words that tell a stand-in for a batch manager about its job: variables, as NAME=VALUE, and
// options. runtime/contract.h gives their syntax, which a shell reads in the same way.
#ifndef JOBGLOT_TRANSLATORS_EMULATION_SETTINGS_H_
#define JOBGLOT_TRANSLATORS_EMULATION_SETTINGS_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/shell/blocks.h"

namespace jobglot::emulation {

using Words = std::vector<std::string>;

// The words, quoted, in whole lines of a readable length. Each line starts with `lead`.
std::string FormatSettings(absl::Span<const std::string> words, absl::string_view lead = "");

// The inverse of FormatSettings. Returns nothing if a quote is not closed.
std::optional<Words> ParseSettings(absl::string_view text);

// The rest of the last word that starts with `start`, such as "--time=".
std::optional<absl::string_view> FindSetting(absl::Span<const std::string> words,
                                             absl::string_view start);

// The settings in the lines that start with ": " at the top of a marked block.
Words NotesIn(const shell::Block& block);

// The number of the job's nodes, as either command of the runtime is told it. Empty if it is not.
absl::string_view NodeCountIn(absl::Span<const std::string> settings);

}  // namespace jobglot::emulation

#endif  // JOBGLOT_TRANSLATORS_EMULATION_SETTINGS_H_
