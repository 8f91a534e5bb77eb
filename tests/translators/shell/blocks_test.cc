#include "translators/shell/blocks.h"

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "translators/shell/quoting.h"

namespace jobglot::shell {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

// The blocks' names, each with "!" after it if the block is edited.
std::vector<std::string> BlocksFoundIn(absl::string_view script) {
  std::vector<std::string> names;
  for (const Block& block : FindBlocks(script)) {
    names.push_back(absl::StrCat(block.name, block.edited ? "!" : ""));
  }
  return names;
}

bool CountsAsEdit(absl::string_view name, absl::string_view before, absl::string_view after) {
  const std::string script = absl::StrReplaceAll(MarkBlock(name, before), {{before, after}});
  return BlocksFoundIn(script) != std::vector{std::string(name)};
}

TEST(Blocks, HaveAFormatThatNeverChanges) {
  // The hash is FNV-1a of "echo hi\n", folded to 32 bits.
  EXPECT_EQ(MarkBlock("greet", "  echo hi  # Says hi.\n"),
            "# jobglot: begin greet\n  echo hi  # Says hi.\n# jobglot: end greet 2de9399f\n");
}

TEST(Blocks, AreFoundWithTheirText) {
  const std::string first = MarkBlock("a", "one\n");
  const std::string script = absl::StrCat("before\n", first, "between\n", MarkBlock("ab", ""), "z");
  ASSERT_THAT(BlocksFoundIn(script), ElementsAre("a", "ab"));
  EXPECT_EQ(FindBlocks(script)[0].text, "one\n");
  EXPECT_EQ(FindBlocks(script)[0].whole, first);
  EXPECT_EQ(CodeOutsideBlocks(script), "before\nbetween\nz\n");
  EXPECT_THAT(BlocksFoundIn(first.substr(0, first.size() - 1)), ElementsAre("a"));
}

TEST(Blocks, AreNotEditedByCommentsOrLayout) {
  constexpr absl::string_view kText = "f() {\n  one 'a b' \\\n    two\n}\n";
  for (const absl::string_view text : {
           "# it's mine\n\nf() {\n\t# \"so\n  one 'a b' \\\n    two\n\n}\n",
           "f() { # it's mine\n  one 'a b' \\\n    two\t# <<END\n}  \n",
           "    f() {\none 'a b' \\\ntwo\n}\n",
       }) {
    EXPECT_FALSE(CountsAsEdit("a", kText, text)) << text;
  }
}

TEST(Blocks, AreEditedByWhatOnlyLooksLikeAComment) {
  for (const auto& [before, after] : std::vector<std::pair<const char*, const char*>>{
           {"run x\n", "run x#y\n"},
           {"run ${x:- #a}\n", "run ${x:- #b}\n"},
           {"run \\ #a\n", "run \\ #b\n"},
           {"run \\\n  x\n", "run \\\n# remark\n  x\n"},
           {"run \\\n  x\n", "run \\\n\n  x\n"},
           {"run \\\n  x\n", "run \\ \n  x\n"},
           {"run\\\nx\n", "run\\\n x\n"},
           {"run 'x\ny'\n", "run 'x\n# remark\ny'\n"},
           {"run 'x\ny'\n", "run 'x\n y'\n"},
           {"run \"x\\\"\ny\"\n", "run \"x\\\"\n\ny\"\n"},
           {"run $'x\\'\ny'\n", "run $'x\\'\n#\ny'\n"},
           {"run \"$(x \" #a\")\"\n", "run \"$(x \" #b\")\"\n"},
           {"cat <<'E F'\nx\nE F\n", "cat <<'E F'\n# remark\nx\nE F\n"},
           {"cat <<A <<-B # c\nA\nx\n\tB\n", "cat <<A <<-B # c\nA\n\nx\n\tB\n"},
       }) {
    EXPECT_FALSE(CountsAsEdit("a", before, before)) << before;
    EXPECT_TRUE(CountsAsEdit("a", before, after)) << after;
  }
}

TEST(Blocks, OfPythonAreEditedByIndentation) {
  constexpr absl::string_view kText = "if a << b:\n    \"\"\"It's \" #1.\"\"\"\n    one()\n";
  const auto with = [&](absl::string_view from, absl::string_view to) {
    return CountsAsEdit("a.py", kText, absl::StrReplaceAll(kText, {{from, to}}));
  };
  EXPECT_FALSE(with("    one()", "\n  # it's mine\n    one()  # so"));
  EXPECT_TRUE(with("    one()", "one()"));
  EXPECT_TRUE(with("#1", "#2"));
}

TEST(Blocks, NeedBothMarks) {
  const std::string block = MarkBlock("a", "one\n");
  const std::string script = "# jobglot: end a 0\n# jobglot: begin lost\nkept\n" + block;
  EXPECT_THAT(BlocksFoundIn(script), ElementsAre("a"));
  EXPECT_EQ(CodeOutsideBlocks(script), "kept\n");
  EXPECT_TRUE(HasMark(script, "lost"));
  EXPECT_FALSE(HasMark(script, "kept"));
  EXPECT_THAT(BlocksFoundIn("# jobglot: begin a\none\n# jobglot: end b 0\n"), IsEmpty());
  EXPECT_THAT(BlocksFoundIn("# jobglot: begin a\none\n# jobglot: end a\n"), ElementsAre("a!"));
  EXPECT_THAT(BlocksFoundIn("# jobglot: begin a\nlost\n" + block), ElementsAre("a!"));
}

TEST(Blocks, InAUsersTextStayText) {
  const std::string block = "\n" + MarkBlock("a", "say 'x'\n");
  for (const std::string& text :
       {absl::StrCat("run ", Quote(block), "\n"), absl::StrCat("run \"", block, "\"\n"),
        absl::StrCat("cat <<END", block, "END\n"),
        absl::StrCat("x=\"$(cat <<END\nit's \"", block, "END\n)\"\n")}) {
    EXPECT_THAT(BlocksFoundIn(text), IsEmpty()) << text;
    EXPECT_FALSE(HasMark(text, "a")) << text;
    EXPECT_EQ(CodeOutsideBlocks(text), text);
    EXPECT_THAT(BlocksFoundIn(MarkBlock("a", text)), ElementsAre("a")) << text;
  }
  EXPECT_THAT(BlocksFoundIn(MarkBlock("outer", block)), ElementsAre("outer"));
}

TEST(Blocks, AreFoundAfterAnyClosedConstruct) {
  for (const absl::string_view before :
       {"echo $((1 << n)); ((a <<= (b)))", "cat <<<x", R"(echo "${a:-"it's"}" "${b:-it's}")",
        R"(echo `a "'"` \')", "case $1 in a) b ;; esac", "echo $# ${#a} a#'b'"}) {
    EXPECT_THAT(BlocksFoundIn(absl::StrCat(before, "\n", MarkBlock("a", "x\n"))), ElementsAre("a"))
        << before;
  }
}

TEST(Blocks, CanBeCutOffAnywhere) {
  const std::string script = "a \"$(b <<-'E' `c` ${d} $'\\e' $((1\nE\n)\" \\\n\n";
  const std::string python = MarkBlock("a.py", "'''\\'''' \"\\\"\"\n");
  const std::string both = script + python;
  for (size_t size = 0; size < both.size() - 1; ++size) {
    EXPECT_FALSE(IsOnlyBlocks(both.substr(0, size)));
    EXPECT_EQ(IsOnlyBlocks(python.substr(0, size)), size >= python.size() - 1);
  }
}

TEST(Blocks, StandAloneOnlyAmongComments) {
  const std::string block = MarkBlock("a", "one\n");
  EXPECT_TRUE(IsOnlyBlocks(absl::StrCat("# mine\n", MarkBlock("b", "two\n"), block, "\n"), "a"));
  EXPECT_FALSE(IsOnlyBlocks(block, "b"));
  EXPECT_FALSE(IsOnlyBlocks(block + "more\n"));
  EXPECT_FALSE(IsOnlyBlocks("# mine\n"));
  const std::string emptied = absl::StrReplaceAll(block, {{"one\n", ""}});
  EXPECT_FALSE(IsOnlyBlocks(emptied));
  EXPECT_EQ(CodeOutsideBlocks(emptied), std::nullopt);
}

}  // namespace
}  // namespace jobglot::shell
