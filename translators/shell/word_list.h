// Lists of words, written with spaces between them: "cd pushd popd".
#ifndef JOBGLOT_TRANSLATORS_SHELL_WORD_LIST_H_
#define JOBGLOT_TRANSLATORS_SHELL_WORD_LIST_H_

#include <cstddef>

#include "absl/strings/string_view.h"
#include "translators/core/word_filter.h"

namespace jobglot::shell {

// NOLINTBEGIN(google-explicit-constructor, *-avoid-c-arrays): a list is written as plain text.
class WordList {
 public:
  constexpr WordList() = default;

  // The compiler prepares a literal, so that most words are ruled out without a search.
  template <size_t kSize>
  consteval WordList(const char (&words)[kSize]) : words_(words, kSize - 1) {
    for (size_t start = 0, end = 0; end < kSize; ++end) {
      if (words[end] != ' ' && words[end] != '\0') continue;
      filter_.Add({words + start, end - start});
      start = end + 1;
    }
  }

  constexpr WordList(absl::string_view words) : words_(words), filter_(WordFilter::ForAnyWord()) {}

  constexpr bool empty() const { return words_.empty(); }
  bool Has(absl::string_view word) const { return filter_.MayHave(word) && Search(word); }

 private:
  bool Search(absl::string_view word) const;

  absl::string_view words_;
  WordFilter filter_;
};
// NOLINTEND(google-explicit-constructor, *-avoid-c-arrays)

inline bool IsAmong(absl::string_view word, const WordList& list) { return list.Has(word); }

}  // namespace jobglot::shell

#endif  // JOBGLOT_TRANSLATORS_SHELL_WORD_LIST_H_
