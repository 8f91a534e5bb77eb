// Who gets a name, a parent or a cluster that several sources want.
#include <string>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "tests/translators/config/config_testing.h"
#include "translators/config/configuration.h"
#include "translators/config/hidden_backends.h"

namespace jobglot::config {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST(Conflicts, AmongFilesGoToTheOneThatServes) {
  const SourcePointer a =
      OwnFile("a", "profiles: [{name: p, default_image: a}, {name: q, default_image: a}]");
  const SourcePointer b = OwnFile("b", WithImage("p", "b"));
  const Configuration cold = Configuration().With({b, a});
  EXPECT_THAT(States(cold), ElementsAre("a CONFLICT CONFLICT", "b CONFLICT CONFLICT"));
  EXPECT_EQ(Images(cold), (TextMap{{"p", "a"}, {"q", "a"}}));

  const Configuration warm =
      Configuration().With({b}).With({a, b}).With({a, OwnFile("b", kBroken)});
  EXPECT_EQ(Images(warm), (TextMap{{"p", "b"}, {"q", "a"}}));
  EXPECT_THAT(warm.statuses()[0].profiles(), ElementsAre("q"));
  EXPECT_THAT(States(warm.With({a})), ElementsAre("a CURRENT"));
  EXPECT_EQ(Images(warm.With({a})).at("p"), "a");
}

TEST(Conflicts, AmongTeamsFilesGoToNobodyWithoutARecord) {
  const SourcePointer a =
      OwnFile("a", "profiles: [{name: p, default_image: a}, {name: q, default_image: a}]",
              /*from_team=*/true);
  const SourcePointer b = OwnFile("b", WithImage("p", "b"), /*from_team=*/true);
  const Configuration cold = Configuration().With({a, b});
  EXPECT_THAT(States(cold), ElementsAre("a CONFLICT CONFLICT", "b CONFLICT CONFLICT"));
  EXPECT_EQ(Images(cold), (TextMap{{"q", "a"}}));
  EXPECT_THAT(cold.statuses()[1].profiles(), IsEmpty());
  EXPECT_EQ(Images(cold.With({a, b})), (TextMap{{"q", "a"}}));
  EXPECT_EQ(Images(cold.With({b})), (TextMap{{"p", "b"}}));
  EXPECT_EQ(Images(Configuration().With({b}).With({a, b})).at("p"), "b");
}

TEST(Conflicts, InANamespaceGoToTheOldest) {
  const SourcePointer young = TeamMap("t/a", WithImage("p", "young"), 2);
  const Configuration both = Configuration().With({young}).With(
      {young, TeamMap("t/z", WithImage("p", "old"), 1), TeamMap("u/a", WithImage("p", "other")),
       OwnFile("f", WithImage("p", "own"))});
  EXPECT_THAT(States(both), ElementsAre("f CURRENT", "t/a CONFLICT CONFLICT",
                                        "t/z CONFLICT CONFLICT", "u/a CURRENT"));
  EXPECT_EQ(Images(both), (TextMap{{"p", "own"}, {"t/p", "old"}, {"u/p", "other"}}));
}

TEST(Conflicts, OverAnEndpointDisableNobody) {
  const Configuration shared = Configuration({.allowed_endpoints = {"*"}})
                                   .With({TeamMap("t/a", BackendAt("slurm", "Host.:07")),
                                          TeamMap("u/a", BackendAt("x", "host:7"))});
  EXPECT_THAT(States(shared), ElementsAre("t/a CONFLICT CONFLICT", "u/a CONFLICT CONFLICT"));
  EXPECT_THAT(shared.statuses()[0].backends(), ElementsAre("t/slurm"));
  EXPECT_THAT(shared.statuses()[1].backends(), ElementsAre("u/x"));
}

TEST(Names, OfOthersCannotBeTaken) {
  EXPECT_THAT(
      States(Configuration().With({OwnFile("a", BackendAt("slurm", "h:1")),
                                   OwnFile("b", WithImage("t/p", "i")),
                                   TeamMap("t/a", WithImage("u/p", "i"))})),
      ElementsAre("a REJECTED CONFLICT", "b REJECTED INVALID_VALUE", "t/a REJECTED INVALID_VALUE"));
  const SourcePointer team = OwnFile("a", WithImage("p", "team"), /*from_team=*/true);
  EXPECT_EQ(Images(Configuration().With({team}).With({team, OwnFile("b", WithImage("p", "own"))}))
                .at("p"),
            "own");
}

TEST(Names, OfTheFirstSixBackendsAreReserved) {
  for (const char* name : {"jobglot", "kuberay", "kubernetes", "ray", "skyshift", "slurm"}) {
    EXPECT_THAT(States(Configuration().With({OwnFile("a", BackendAt(name, "h:1"))})),
                ElementsAre("a REJECTED CONFLICT"))
        << name;
  }
}

TEST(Names, OfLaterBackendsStayWithPluginsThatHaveThem) {
  const Configuration empty({.allowed_endpoints = {"*"}});
  for (const std::string name : {"gridengine", "htcondor", "lsf", "pbs"}) {
    SCOPED_TRACE(name);
    const std::string text =
        absl::StrCat(BackendAt(name, "h:1"), "\nprofiles: [{name: p, ", name, ": {own_key: 1}}]");
    const auto is_built_in = [&](const Configuration& configuration) {
      return configuration.MakeCatalog()->backends.Find(name) != nullptr;
    };
    const auto has_section = [](const Configuration& configuration, const std::string& profile,
                                const std::string& plugin) {
      const auto catalog = configuration.MakeCatalog();
      return SectionOf<PluginSettings>(catalog->profiles.at(profile).get(), plugin) != nullptr;
    };

    const Configuration operators =
        empty.With({OwnFile("a", text), TeamMap("t/a", "profiles: [{name: child, extends: p}]")});
    EXPECT_THAT(States(operators), ElementsAre("a CURRENT", "t/a CURRENT"));
    EXPECT_FALSE(is_built_in(operators));
    EXPECT_TRUE(has_section(operators, "p", name));
    EXPECT_TRUE(has_section(operators, "t/child", name));
    EXPECT_EQ(is_built_in(operators.With({})), is_built_in(empty));

    const Configuration config_map = empty.With({TeamMap("t/a", text)});
    EXPECT_THAT(States(config_map), ElementsAre("t/a CURRENT"));
    EXPECT_EQ(is_built_in(config_map), is_built_in(empty));
    EXPECT_TRUE(has_section(config_map, "t/p", "t/" + name));

    const SourcePointer team_file = OwnFile("a", text, /*from_team=*/true);
    EXPECT_THAT(States(empty.With({team_file})), ElementsAre("a CURRENT SUSPICIOUS_VALUE"));
    EXPECT_FALSE(is_built_in(empty.With({team_file})));
    EXPECT_FALSE(is_built_in(empty.With({team_file, OwnFile("b", text, /*from_team=*/true)})));
    const Configuration not_allowed = Configuration().With({team_file});
    EXPECT_THAT(States(not_allowed), ElementsAre("a REJECTED NOT_ALLOWED"));
    EXPECT_EQ(is_built_in(not_allowed), is_built_in(empty));
  }
}

TEST(Names, OfPluginsHideOnlyLaterBackends) {
  Registry built_in;
  for (const char* name : {"gridengine", "pbs", "slurm"})
    ASSERT_EQ(built_in.Add({.traits = {.name = name}}), absl::OkStatus());
  const Registry visible =
      WithoutHidden(built_in, [](const std::string& name) { return name != "pbs"; });
  EXPECT_THAT(visible.names(), ElementsAre("pbs", "slurm"));
}

TEST(Extends, ReachesTheOperatorAndTheOwnNamespaceOnly) {
  const Configuration all = Configuration().With(
      {OwnFile("f", WithImage("gpu", "own")),
       OwnFile("g", "profiles: [{name: x, extends: t/base}]"),
       TeamMap("t/a", WithImage("base", "team")),
       TeamMap("t/b", "profiles: [{name: gpu, extends: gpu}, {name: p, extends: base}]"),
       TeamMap("u/a", "profiles: [{name: p, extends: t/base}]")});
  EXPECT_EQ(Images(all),
            (TextMap{{"gpu", "own"}, {"t/base", "team"}, {"t/gpu", "own"}, {"t/p", "team"}}));
}

TEST(Extends, SurvivesWhatHappensToTheParent) {
  const SourcePointer child = TeamMap("t/a", "profiles: [{name: p, extends: base}]");
  const Configuration first = Configuration().With({OwnFile("f", WithImage("base", "one")), child});
  for (const char* bad : {kBroken, "profiles: [{name: base, default_image: two, nod: 1}]",
                          "profiles: [{name: renamed, nod: 1}]",
                          "profiles: [{name: base, default_image: two}, {name: x, extends: y}]"}) {
    const Configuration next = first.With({OwnFile("f", bad), child});
    EXPECT_EQ(States(next).back(), "t/a CURRENT") << bad;
    EXPECT_EQ(Images(next).at("t/p"), "one") << bad;
  }
  // A stale child still follows its parent, and an orphan stays as it was.
  EXPECT_EQ(Images(first.With({OwnFile("f", WithImage("base", "two")), TeamMap("t/a", kBroken)}))
                .at("t/p"),
            "two");
  const Configuration orphaned = first.With({child});
  EXPECT_THAT(States(orphaned), ElementsAre("t/a STALE UNKNOWN_PROFILE"));
  EXPECT_EQ(Images(orphaned.With({child})), (TextMap{{"t/p", "one"}}));
  EXPECT_EQ(Images(orphaned.With({OwnFile("f", WithImage("base", "two")), child})).at("t/p"),
            "two");
}

TEST(Clusters, OfATeamNeverReachTheDefaultOne) {
  const Configuration all = Configuration().With(
      {OwnFile("q", QueueFile("common")),
       OwnFile("team", "profiles: [{name: p, cluster_files: [q]}]", /*from_team=*/true),
       ConfigMap("t/a", {{"p.yaml", "profiles: [{name: p, cluster_files: [q.yaml]}]"},
                         {"q.yaml", QueueFile("own")}}),
       TeamMap("u/a", QueueFile("stray")),
       TeamMap("v/a", "profiles: [{name: p, cluster_files: [q]}]")});
  EXPECT_EQ(QueueNames(all), "common");
  EXPECT_EQ(QueueNames(all, "t/p"), "own");
  EXPECT_THAT(States(all),
              ElementsAre("q CURRENT", "team CURRENT", "t/a CURRENT", "u/a CURRENT SETTING_IGNORED",
                          "v/a REJECTED INVALID_VALUE"));
}

TEST(Clusters, OfABrokenProfileStayOutOfTheDefaultOne) {
  const Configuration all = Configuration().With(
      {OwnFile("d/west.yaml", "profiles: [{name: p, cluster_files: [west]}"),
       OwnFile("d/west/q.yaml", QueueFile("western")), OwnFile("d/q.yaml", QueueFile("common"))});
  EXPECT_EQ(QueueNames(all), "common");
}

TEST(Clusters, ThatDisagreeAreFlaggedAndTheServingFileCounts) {
  const SourcePointer serving = OwnFile("b", QueueFile("q", "first"));
  const Configuration both =
      Configuration().With({serving}).With({OwnFile("a", QueueFile("q", "second")), serving});
  EXPECT_THAT(States(both), ElementsAre("a CONFLICT CONFLICT", "b CONFLICT CONFLICT"));
  v1::ListQueuesResponse response;
  ASSERT_EQ(Engine(both.MakeCatalog()).ListQueues({}, response), absl::OkStatus());
  EXPECT_THAT(response.DebugString(), HasSubstr("first"));
}

TEST(Clusters, OfOneTeamCannotBeClaimedByAnother) {
  const auto state = [](absl::string_view claimed) {
    const std::string profiles =
        absl::StrCat("profiles: [{name: p, cluster_files: [", claimed, "]}]");
    return States(Configuration().With({OwnFile("a/p", profiles, /*from_team=*/true),
                                        OwnFile("a/q/own", QueueFile("own"), /*from_team=*/true),
                                        OwnFile("b/q", QueueFile("other"), /*from_team=*/true)}))
        .front();
  };
  EXPECT_EQ(state("q"), "a/p CURRENT");
  EXPECT_EQ(state("../b/q"), "a/p REJECTED INVALID_VALUE");
}

}  // namespace
}  // namespace jobglot::config
