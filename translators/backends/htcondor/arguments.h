// The two syntaxes of `arguments` and `environment`. Double quotes around the whole value select
// the new one.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_HTCONDOR_ARGUMENTS_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_HTCONDOR_ARGUMENTS_H_

#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace jobglot::batch::htcondor {

using Variables = std::vector<std::pair<std::string, std::string>>;

inline bool HasNewSyntax(absl::string_view text) { return absl::StartsWith(text, "\""); }

// An error's message says what is wrong.
absl::StatusOr<std::vector<std::string>> ParseArguments(absl::string_view text);
absl::StatusOr<Variables> ParseEnvironment(absl::string_view text);

// One word in the new syntax, without the quotes around the whole value.
std::string QuoteWord(absl::string_view word);

// The whole value. The old syntax is used if it is wanted and can hold the words.
std::string FormatArguments(absl::Span<const std::string> words, bool wants_old_syntax);

}  // namespace jobglot::batch::htcondor

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_HTCONDOR_ARGUMENTS_H_
