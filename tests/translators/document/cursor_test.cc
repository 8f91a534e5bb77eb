#include "translators/document/cursor.h"

#include "gmock/gmock.h"
#include "tests/support/testing.h"
#include "translators/document/emit.h"
#include "translators/document/struct.h"

namespace jobglot::document {
namespace {

TEST(Cursor, LeavesWhatWasNotTaken) {
  Node tree = testing::ParseOne("meta:\n  name: a\nspec: {count: 2.0, extra: {}, unset: null}");
  Report report;
  SourceMap origins;
  const Cursor root(tree, "", report, &origins);
  EXPECT_EQ(root.Map("meta").For("groups[0]").TakeString("name", "title"), "a");
  EXPECT_EQ(root.Map("spec").TakeInt32("count"), 2);
  EXPECT_EQ(root.Map("absent").Map("below").TakeBool("x"), std::nullopt);
  EXPECT_EQ(ToCompactJson(root.Rest().value_or(Node())), R"({"spec": {"extra": {}}})");
  EXPECT_EQ(origins.Find("groups[0].title").path, "meta.name");
  EXPECT_EQ(origins.Find("groups[0].title").line, 2);
  EXPECT_FALSE(report.has_errors());
}

TEST(Cursor, ReportsWrongTypesAndUnknownKeys) {
  Node tree = testing::ParseOne("name: 007\nargs: [a, 1]\ncount: 5000000000\nnmae: b");
  Report report;
  const Cursor root(tree, "job", report);
  EXPECT_EQ(root.TakeString("name"), std::nullopt);
  EXPECT_THAT(root.TakeStrings("args"), ::testing::ElementsAre("a"));
  EXPECT_EQ(root.TakeInt32("count"), std::nullopt);
  root.RefuseUnknown({"name", "args", "count"});
  EXPECT_THAT(testing::Briefs(report.diagnostics()),
              ::testing::ElementsAre("WRONG_TYPE job.name:1", "WRONG_TYPE job.args[1]:2",
                                     "INVALID_VALUE job.count:3", "UNKNOWN_FIELD job.nmae:4"));
}

TEST(Struct, SortsKeysKeepsIntegersAndReportsLostDigits) {
  Report report;
  const auto fields =
      ToStruct(testing::ParseOne("{b: 600, a: [0.5, null], c: 9007199254740993}"), "", report);
  EXPECT_EQ(ToCompactJson(FromStruct(fields)),
            R"({"a": [0.5, null], "b": 600, "c": 9007199254740992})");
  EXPECT_THAT(testing::Briefs(report.diagnostics()),
              ::testing::ElementsAre("BEHAVIOR_DIFFERS c:1"));
}

}  // namespace
}  // namespace jobglot::document
