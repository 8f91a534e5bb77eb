#include "translators/shell/word_list.h"

#include "absl/strings/match.h"

namespace jobglot::shell {

bool WordList::Search(absl::string_view word) const {
  for (size_t at = words_.find(word.front()); at != absl::string_view::npos;
       at = words_.find(word.front(), at + 1)) {
    const size_t end = at + word.size();
    if ((at == 0 || words_[at - 1] == ' ') && (end >= words_.size() || words_[end] == ' ') &&
        words_.substr(at, word.size()) == word)
      return !absl::StrContains(word, ' ');
  }
  return false;
}

}  // namespace jobglot::shell
