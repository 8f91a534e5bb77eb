// Literal text as words of a POSIX shell.
#ifndef JOBGLOT_TRANSLATORS_CORE_SHELL_WORDS_H_
#define JOBGLOT_TRANSLATORS_CORE_SHELL_WORDS_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/string_view.h"

namespace jobglot {

// One word that the shell reads back as `text`, anywhere in a command; bare if that is safe.
// It never holds CR before LF, which sbatch refuses.
std::string ShellQuote(absl::string_view text);

// The words, each quoted, with spaces between.
template <typename Words>
std::string ShellJoin(const Words& words) {
  return absl::StrJoin(
      words, " ", [](std::string* out, absl::string_view word) { out->append(ShellQuote(word)); });
}

// Whether a shell runs this itself, and no program of the same name stands in for it.
bool IsBuiltin(absl::string_view command);

// Whether a shell would do with the words something else than the program that they name does.
bool MeetsBuiltin(const std::vector<std::string>& words);

// The words of one simple command, if the shell would only remove quotes from them: nothing in
// `text` is expanded, redirected, assigned or joined to another command.
std::optional<std::vector<std::string>> SplitLiteralWords(absl::string_view text);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_CORE_SHELL_WORDS_H_
