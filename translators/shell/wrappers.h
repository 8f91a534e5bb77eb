// Programs that start the command which follows their own options.
#ifndef JOBGLOT_TRANSLATORS_SHELL_WRAPPERS_H_
#define JOBGLOT_TRANSLATORS_SHELL_WRAPPERS_H_

#include <cstdint>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/shell/words.h"

namespace jobglot::shell {

// Where the wrapped command runs. With kInShell, its words up to a ":::" are text for a shell.
enum class Wrapping : uint8_t { kInPlace, kInTasks, kInContainer, kInShell };

struct WrapperCall {
  // How many words are the wrapper's own. All of them, if the program is no wrapper.
  size_t size = 0;
  Wrapping wrapping = Wrapping::kInPlace;
};

// `words` start with the program.
WrapperCall FindWrapperCall(absl::Span<const Word> words);

// The value of the last use of a long option, written as "--name=VALUE" or "--name VALUE".
// Empty if there is none.
absl::string_view OptionValue(absl::Span<const Word> words, absl::string_view option);

}  // namespace jobglot::shell

#endif  // JOBGLOT_TRANSLATORS_SHELL_WRAPPERS_H_
