#include "translators/launch/shell_text.h"

#include <random>
#include <string>
#include <vector>

#include "gmock/gmock.h"

namespace jobglot::launch {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::SizeIs;

std::string RandomText(std::mt19937& random) {
  constexpr absl::string_view kAwkward = "a= \t\n\r\x01\x7f'\"\\$`!#(){}*~;,0";
  std::string text;
  for (auto size = random() % 8; size > 0; --size) text += kAwkward[random() % kAwkward.size()];
  return text;
}

TEST(ShellText, WordsAndAnnotationsAreReadBackAsTheyWereWritten) {
  std::mt19937 random(1);
  for (int i = 0; i < 5000; ++i) {
    Word word(RandomText(random));
    if (i % 2 == 0) word.Expansion("${A-\\$(A)}").Literal(RandomText(random));
    const std::string remark = RandomText(random);
    Lines lines;
    lines.Add("run " + word.ToShell(), Annotation("name", remark).AddIf(true, "optional"));

    EXPECT_THAT(lines.text(), Not(HasSubstr("\r")));
    const std::vector<Statement> statements = SplitStatements(lines.text());
    ASSERT_EQ(statements.size(), 1) << lines.text();
    ASSERT_EQ(statements[0].lines.at(0).size(), 2) << lines.text();
    EXPECT_EQ(statements[0].lines.at(0)[1].Text(), word.Text());
    EXPECT_EQ(statements[0].lines.at(0)[1].is_literal(), word.is_literal());
    EXPECT_EQ(statements[0].annotation.Get("name"), remark);
    EXPECT_TRUE(statements[0].annotation.Has("optional"));
  }
}

TEST(ShellText, LiteralTextBesideAnExpansionIsEscaped) {
  EXPECT_EQ(Word::Variable("A").Literal(" $B `c` \"d\" \\\r").ToShell(),
            R"("${A} \$B \`c\` \"d\" \\"$'\x0d'"")");
}

TEST(ShellText, ContinuationLinesStayApart) {
  const std::vector<Statement> statements = SplitStatements("exec a \\\n  b c\n");
  ASSERT_EQ(statements.size(), 1);
  EXPECT_THAT(statements[0].lines, ElementsAre(SizeIs(2), SizeIs(2)));
}

TEST(ShellText, EscapesGiveOnlyUtf8) {
  const Statement statement = SplitStatements("a$'\\xff'b  #: name=\\xff\n").at(0);
  EXPECT_EQ(statement.lines.at(0).at(0).Text(), "ab");
  EXPECT_FALSE(statement.annotation.Has("name"));
}

}  // namespace
}  // namespace jobglot::launch
