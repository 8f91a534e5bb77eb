#include "translators/shell/word_list.h"

#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "gtest/gtest.h"

namespace jobglot::shell {
namespace {

TEST(WordList, HasItsWordsAndNoPartOfThem) {
  constexpr absl::string_view kText = "cd pushd . [[ é popd";
  constexpr WordList kPrepared = "cd pushd . [[ é popd";
  for (const WordList& list : {kPrepared, WordList(kText)}) {
    for (const absl::string_view word : absl::StrSplit(kText, ' '))
      EXPECT_TRUE(IsAmong(word, list)) << word;
    for (const absl::string_view word : {"", "c", "d", "push", "[", "cd pushd", "popd ", "poqd"})
      EXPECT_FALSE(IsAmong(word, list)) << word;
  }
}

}  // namespace
}  // namespace jobglot::shell
