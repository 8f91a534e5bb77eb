// Writes literal text as words of a POSIX shell, and reads such words back.
#ifndef JOBGLOT_TRANSLATORS_SHELL_QUOTING_H_
#define JOBGLOT_TRANSLATORS_SHELL_QUOTING_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/string_view.h"
#include "translators/core/chars.h"

namespace jobglot::shell {

// The characters that need no quotes in an argument.
inline constexpr CharSet kSafeUnquoted = CharSet::AlnumAnd("_-+./:,@%=");

// One word that the shell reads as `text`, anywhere in a command. It has quotes only if it needs
// them. Like SingleQuote, it never holds CR before LF, which sbatch refuses in a file.
std::string Quote(absl::string_view text);
std::string SingleQuote(absl::string_view text);

// The words, each quoted, with spaces between.
template <typename Words>
std::string QuoteWords(const Words& words) {
  return absl::StrJoin(words, " ",
                       [](std::string* out, absl::string_view word) { out->append(Quote(word)); });
}

// What the shell reads as `text` between double quotes.
std::string EscapeInDoubleQuotes(absl::string_view text);

// Whether the command is a builtin that exists as no program, such as `cd`.
bool IsBuiltin(absl::string_view command);

// Whether a shell would run a builtin for these words that acts unlike the program of that name.
bool BuiltinHidesProgram(const std::vector<std::string>& words);

// The words of one simple command, if the shell would only remove quotes from them: nothing in
// `text` is expanded, redirected, assigned or joined to another command.
std::optional<std::vector<std::string>> SplitLiteralWords(absl::string_view text);

}  // namespace jobglot::shell

#endif  // JOBGLOT_TRANSLATORS_SHELL_QUOTING_H_
