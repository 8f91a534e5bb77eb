// How a configuration follows its sources as they change.
#include <string>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "tests/translators/config/config_testing.h"
#include "translators/config/configuration.h"

namespace jobglot::config {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST(Sources, KeepTheirLastGoodVersionWhileOthersUpdate) {
  const Configuration first = Configuration().With(
      {OwnFile("a", WithImage("a", "one")), OwnFile("b", WithImage("b", "one"))});
  const Configuration second = first.With(
      {OwnFile("a", kBroken), OwnFile("b", WithImage("b", "two")), OwnFile("c", kBroken)});
  EXPECT_THAT(States(second),
              ElementsAre("a STALE SYNTAX_ERROR", "b CURRENT", "c REJECTED SYNTAX_ERROR"));
  EXPECT_EQ(Images(second), (TextMap{{"a", "one"}, {"b", "two"}}));
  EXPECT_EQ(second.statuses()[0].revision(), first.statuses()[0].revision());
  EXPECT_NE(second.statuses()[0].latest_revision(), first.statuses()[0].revision());
  EXPECT_THAT(second.statuses()[0].reason(), HasSubstr("line "));

  // Deleted, it is forgotten.
  EXPECT_THAT(Images(second.With({}).With({OwnFile("a", kBroken)})), IsEmpty());
  EXPECT_EQ(Images(first), (TextMap{{"a", "one"}, {"b", "one"}}));
}

TEST(Sources, AreTakenWholeOrNotAtAll) {
  const Configuration first = Configuration().With({OwnFile("a", WithImage("p", "one"))});
  for (const char* bad :
       {"profiles: [{name: p, default_image: two}, {name: q, nod: {}}]",
        "profiles: [{name: p, default_image: two}, {name: p}]",
        "profiles: [{name: p, default_image: two}]\nbackends: [{name: x}]", " \n"}) {
    EXPECT_EQ(Images(first.With({OwnFile("a", bad)})), (TextMap{{"p", "one"}})) << bad;
  }
}

TEST(Sources, MadeAgainHaveNoPast) {
  const Configuration first = Configuration().With({TeamMap("t/a", WithImage("p", "one"), 1)});
  EXPECT_THAT(States(first.With({TeamMap("t/a", kBroken, 1)})),
              ElementsAre("t/a STALE SYNTAX_ERROR"));
  EXPECT_THAT(States(first.With({TeamMap("t/a", kBroken, 2)})),
              ElementsAre("t/a REJECTED SYNTAX_ERROR"));
}

TEST(Sources, ThatHaveNotChangedAreNotLoadedAgain) {
  const Configuration first = Configuration().With({OwnFile("a", WithImage("a", "one"))});
  const Configuration second =
      first.With({OwnFile("a", WithImage("a", "one")), OwnFile("b", WithImage("b", "one"))});
  EXPECT_EQ(first.MakeCatalog()->profiles.at("a"), second.MakeCatalog()->profiles.at("a"));
}

// Each load of a profile with this reads the variable, so loads can be counted.
constexpr const char* kReadsVariable = "kubernetes: {default-env-vars-from-env: {A: A}}";

Policy CountingPolicy(int& loads) {
  return {.allowed_variables = {"*"}, .environment = [&loads](const std::string& /*name*/) {
            ++loads;
            return "value";
          }};
}

TEST(Sources, AreNotLoadedAgainWhileTheirParentIsStale) {
  int loads = 0;
  const SourcePointer child =
      TeamMap("t/a", absl::StrCat("profiles: [{name: p, extends: base, ", kReadsVariable, "}]"));
  const SourcePointer bad = OwnFile("f", "profiles: [{name: base}, {name: x, nod: 1}]");
  const Configuration stale = Configuration(CountingPolicy(loads))
                                  .With({OwnFile("f", WithImage("base", "one")), child})
                                  .With({bad, child});
  loads = 0;
  EXPECT_THAT(States(stale.With({bad, child, TeamMap("u/a", "{}")})),
              ElementsAre("f STALE UNKNOWN_FIELD", "t/a CURRENT", "u/a CURRENT"));
  EXPECT_EQ(loads, 0);
}

TEST(Sources, ThatArePreparedAreNotLoadedAgain) {
  int loads = 0;
  const SourcePointer base = OwnFile("f", WithImage("base", "one"));
  const SourcePointer child =
      TeamMap("t/a", absl::StrCat("profiles: [{name: p, extends: base, ", kReadsVariable, "}]"));
  const Configuration first = Configuration(CountingPolicy(loads)).With({base});
  const Configuration prepared = first.Prepare({child});
  EXPECT_EQ(loads, 1);
  const Configuration next = first.With({base, child}, {prepared});
  EXPECT_EQ(loads, 1);
  EXPECT_EQ(next.revision(), first.With({base, child}).revision());
}

TEST(Sources, WithManyMistakesAreNotLoadedToTheirEnd) {
  int loads = 0;
  std::string text = "profiles:\n";
  for (int i = 0; i < 500; ++i)
    absl::StrAppend(&text, "- {name: p", i, ", nod: 1, ", kReadsVariable, "}\n");
  const Configuration all = Configuration(CountingPolicy(loads)).With({TeamMap("t/a", text)});
  EXPECT_THAT(States(all), ElementsAre("t/a REJECTED UNKNOWN_FIELD"));
  EXPECT_EQ(all.statuses()[0].diagnostics().rbegin()->code(), "MORE_DIAGNOSTICS");
  EXPECT_LE(loads, 100);
}

TEST(Revision, FollowsWhatIsServed) {
  const SourcePointer good = OwnFile("a", WithImage("p", "one"));
  const Configuration first = Configuration().With({good});
  EXPECT_EQ(first.With({OwnFile("a", kBroken)}).revision(), first.revision());
  EXPECT_EQ(first.With({good, OwnFile("b", kBroken)}).revision(), first.revision());
  EXPECT_EQ(first.With({good, OwnFile("b", WithImage("p", "two"))}).revision(), first.revision());
  EXPECT_EQ(first.With({OwnFile("a", "# Why.\n" + WithImage("p", "one"))}).revision(),
            first.revision());
  for (const std::string& more : {WithImage("q", "one"), BackendAt("x", "h:1"), QueueFile("q")}) {
    EXPECT_NE(first.With({good, OwnFile("b", more)}).revision(), first.revision()) << more;
  }
  EXPECT_EQ(first.With({}).revision(), Configuration().revision());
}

TEST(Probe, RefusesAProfileThatNoJobCouldUse) {
  for (const std::string& keys :
       {absl::StrCat("kubernetes: {default-annotations: {a: ", std::string(300000, 'x'), "}}"),
        std::string("gpu_models: {a100: {node_labels: {a//b: x}}}")}) {
    const Configuration probed =
        Configuration().With({OwnFile("a", absl::StrCat("profiles: [{name: p, ", keys, "}]"))});
    EXPECT_THAT(probed.statuses()[0].reason(), HasSubstr("an ordinary job cannot go to"))
        << keys.substr(0, 60);
  }
}

TEST(Review, RefusesOnlyWhatTheChangeBrings) {
  const Configuration now =
      Configuration({.allowed_endpoints = {"*"}})
          .With({TeamMap("t/a", WithImage("p", "i") + "\n" + BackendAt("b", "h:1")),
                 TeamMap("u/a", BackendAt("b", "h:1")),
                 TeamMap("t/child", "profiles: [{name: c, extends: p}]")});
  EXPECT_THAT(now.ReviewOf(*TeamMap("t/a", "profiles:\n- name: p\n  nod: {}")).refusals,
              ElementsAre(HasSubstr("a.yaml: line 3: profiles[0].nod")));
  EXPECT_THAT(now.ReviewOf(*TeamMap("t/b", WithImage("p", "i"), 1)).refusals,
              ElementsAre(HasSubstr("t/a")));
  EXPECT_THAT(now.ReviewOf(*TeamMap("v/a", BackendAt("b", "h:1"))).refusals,
              ElementsAre(HasSubstr("h:1")));

  const Review update = now.ReviewOf(*TeamMap("t/a", BackendAt("b", "h:1")));
  EXPECT_THAT(update.refusals, IsEmpty());
  EXPECT_THAT(update.warnings,
              ElementsAre(HasSubstr("u/a"), HasSubstr("t/child would no longer load")));
}

}  // namespace
}  // namespace jobglot::config
