// The words of a script as far as a scan can expand them, and the paths that they name.
#ifndef JOBGLOT_TRANSLATORS_SHELL_WORDS_H_
#define JOBGLOT_TRANSLATORS_SHELL_WORDS_H_

#include <string>

#include "absl/strings/string_view.h"
#include "translators/shell/word_list.h"

namespace jobglot::shell {

// An "unknown part" of an expanded word is one whose value the scan cannot know. It stands between
// two of these marks: the name of an unset variable, or a number for a value that is computed.
inline constexpr char kUnknownMark = '\0';

struct Word {
  // Without quotes, and with variables replaced. It may hold a secret: messages use Shown().
  std::string value;
  // The word as the script spells it. A word from a variable or from text for another shell has the
  // source of the word that held it.
  absl::string_view source;
  // In the script, from 1.
  int line = 0;
};

// The unknown part with this name.
std::string UnknownPart(absl::string_view name);

// The name of the unknown part that `text` starts with, or empty.
absl::string_view UnknownRootOf(absl::string_view text);

// How a message can name `part` of the word's value without giving away a variable's: the part
// itself if the script spells it out, or else the word as it is written. Empty if neither will do.
std::string TextForMessage(const Word& word, absl::string_view part);

// The size of the variable's name that `text` starts with, or zero.
size_t NameSize(absl::string_view text);

// As basename and dirname. The folder of a path without a slash is empty.
absl::string_view FileNameOf(absl::string_view path);
absl::string_view FolderOf(absl::string_view path);

// Whether `path` is `folder` or lies below it. Both are resolved.
bool IsWithin(absl::string_view path, absl::string_view folder);

// Where a command's relative paths and its "~" start. Each is a resolved path.
struct Folders {
  absl::string_view current;
  absl::string_view home;

  // Starts with a slash or an unknown part, and has no ".", "..", or repeated or final slashes.
  std::string Resolve(absl::string_view path) const;
};

}  // namespace jobglot::shell

#endif  // JOBGLOT_TRANSLATORS_SHELL_WORDS_H_
