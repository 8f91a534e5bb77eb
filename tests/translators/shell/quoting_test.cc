#include "translators/shell/quoting.h"

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "translators/shell/lexer.h"

namespace jobglot::shell {
namespace {

using ::testing::ElementsAre;
using ::testing::Optional;

TEST(Quoting, QuoteOnlyWhatNeedsIt) {
  EXPECT_EQ(Quote("--lr=0.1"), "--lr=0.1");
  EXPECT_EQ(Quote(""), "''");
  EXPECT_EQ(Quote("A=b"), "'A=b'");
  EXPECT_EQ(Quote("if"), "'if'");
  EXPECT_EQ(Quote("it's"), "\"it's\"");
  EXPECT_EQ(Quote("it's $x"), R"('it'\''s $x')");
  EXPECT_EQ(Quote("a\r\nb"), "'a\r''\nb'");
}

TEST(Quoting, SplitOnlyLiteralCommands) {
  const std::vector<std::string> words = {"A=b", "",  "a b", "it's", "$(x) `y` \\",
                                          "*",   "#", "~",   "a\nb"};
  EXPECT_EQ(SplitLiteralWords(QuoteWords(words)), words);
  for (const absl::string_view text :
       {"a $b", "a; b", "a \"$b\"", "A=b c", "a *", "a 'b", "if a", "a\nb", "a \"b", "a $'b'",
        "a \"`b`\"", "a \"${b}\"", "a #b", "a \\"}) {
    EXPECT_EQ(SplitLiteralWords(text), std::nullopt) << text;
  }
}

TEST(Quoting, RemovesBackslashesAsAShellDoes) {
  EXPECT_THAT(SplitLiteralWords("a\\ b \"\\x\\$'\" '\\' c\\\nd \\\n \"\" "),
              Optional(ElementsAre("a b", "\\x$'", "\\", "cd", "")));
  const std::string text = R"($a `b` "c" \d 'e')";
  EXPECT_THAT(SplitLiteralWords(absl::StrCat("\"", EscapeInDoubleQuotes(text), "\"")),
              Optional(ElementsAre(text)));
}

TEST(Lexer, ReadsADelimiterUpToAnUnquotedOperator) {
  absl::string_view text = R"(E\ 'N;'"D">out)";
  EXPECT_EQ(ConsumeDelimiter(text), "E N;D");
  EXPECT_EQ(text, ">out");
}

TEST(Lexer, StaysInsideTextThatIsCutOff) {
  const std::string word = R"sh(a\b'c'$'\'d'"${e}$(f)\"")sh";
  for (size_t size = 0; size <= word.size(); ++size) {
    absl::string_view text = absl::string_view(word).substr(0, size);
    ConsumeWord(text, kWordEnds, [](const Token&) {});
    EXPECT_EQ(text, "") << size;
  }
}

}  // namespace
}  // namespace jobglot::shell
