#include "translators/config/configuration.h"

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "gmock/gmock.h"
#include "tests/support/testing.h"
#include "translators/config/hidden_backends.h"
#include "translators/engine/engine.h"

namespace jobglot::config {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using SourcePointer = std::shared_ptr<const Source>;
using TextMap = std::map<std::string, std::string>;

constexpr const char* kBroken = "profiles:\n  - name: [\n";

SourcePointer OwnFile(std::string name, std::string text, bool from_team = false) {
  Source source = SourceOfFile({std::move(name), std::move(text)});
  source.from_team = from_team;
  return std::make_shared<const Source>(std::move(source));
}

// `name` is "namespace/name".
SourcePointer ConfigMap(const std::string& name, const TextMap& data, int second = 0) {
  document::Node object = document::Node::Map();
  document::Node& metadata = object.At("metadata");
  metadata.Add("namespace", name.substr(0, name.find('/')));
  metadata.Add("name", name.substr(name.find('/') + 1));
  metadata.Add("creationTimestamp", absl::StrCat("2026-01-01T00:00:0", second, "Z"));
  for (const auto& [key, text] : data) object.At("data").Add(key, text);
  return std::make_shared<const Source>(SourceOfConfigMap(object));
}

SourcePointer TeamMap(const std::string& name, const std::string& text, int second = 0) {
  return ConfigMap(name, {{"a.yaml", text}}, second);
}

std::string WithImage(absl::string_view name, absl::string_view image) {
  return absl::StrCat("profiles: [{name: ", name, ", default_image: ", image, "}]");
}

std::string BackendAt(absl::string_view name, absl::string_view endpoint) {
  return absl::StrCat("backends: [{name: ", name, ", endpoint: '", endpoint, "'}]");
}

std::string QueueFile(absl::string_view name, absl::string_view pool = "pool") {
  return absl::StrCat("{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: ",
                      name, "}, spec: {clusterQueue: ", pool, "}}");
}

// "name STATE CODE" for each source, with the code of its first finding.
std::vector<std::string> States(const Configuration& configuration) {
  std::vector<std::string> states;
  for (const v1::ConfigSource& each : configuration.statuses()) {
    const std::string state = v1::SourceState_Name(each.state()).substr(sizeof("SOURCE_STATE"));
    states.push_back(
        absl::StrCat(each.name(), " ", state,
                     each.diagnostics().empty() ? "" : " " + each.diagnostics(0).code()));
  }
  return states;
}

TextMap Images(const Configuration& configuration) {
  TextMap images;
  const auto catalog = configuration.MakeCatalog();
  for (const auto& [name, profile] : catalog->profiles) images[name] = profile->default_image;
  return images;
}

std::string QueueNames(const Configuration& configuration, const std::string& profile = "") {
  v1::ListQueuesRequest request;
  request.set_profile(profile);
  v1::ListQueuesResponse response;
  EXPECT_EQ(Engine(configuration.MakeCatalog()).ListQueues(request, response), absl::OkStatus());
  return absl::StrJoin(response.queues(), " ",
                       [](std::string* out, const v1::Queue& queue) { *out += queue.name(); });
}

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

TEST(Policy, HoldsTeamsToTheVariablesThatItAllows) {
  const auto reading = [](absl::string_view variable) {
    return absl::StrCat(
        "profiles: [{name: p, kubernetes: {default-env-vars-from-env: {A: ", variable, "}}}]");
  };
  std::vector<std::string> read;
  const Policy policy{.allowed_variables = {"SITE_*"}, .environment = [&](const std::string& name) {
                        read.push_back(name);
                        return "value";
                      }};
  EXPECT_THAT(
      States(Configuration(policy).With(
          {OwnFile("f", reading("OWN")), TeamMap("t/a", reading("SITE_NAME")),
           TeamMap("u/a", reading("TOKEN")), TeamMap("v/a", "profiles: [{name: q, extends: p}]")})),
      ElementsAre("f CURRENT", "t/a CURRENT", "u/a REJECTED NOT_ALLOWED", "v/a CURRENT"));
  EXPECT_THAT(read, ::testing::Not(::testing::Contains("TOKEN")));
}

TEST(Policy, HoldsTeamsToTheEndpointsThatItAllows) {
  const Configuration empty({.allowed_endpoints = {"*.{namespace}.svc:*", "192.0.2.*:7001"}});
  for (const auto& [endpoint, state] :
       TextMap{{"x.t.svc:1", "CURRENT"},
               {"X.T.svc.:1", "CURRENT"},
               {"192.0.2.9:7001", "CURRENT"},
               {"x.u.svc:1", "REJECTED NOT_ALLOWED"},
               {"x.t.svc.example.com:1", "REJECTED NOT_ALLOWED"},
               {"192.0.2.9.example.com:7001", "REJECTED NOT_ALLOWED"},
               {"192.0.2.9:7002", "REJECTED NOT_ALLOWED"},
               {"unix:/x.t.svc:1", "REJECTED INVALID_VALUE"},
               {"x.t.svc", "REJECTED INVALID_VALUE"},
               {"x.t.svc:0", "REJECTED INVALID_VALUE"}}) {
    EXPECT_THAT(States(empty.With({TeamMap("t/a", BackendAt("b", endpoint))})),
                ElementsAre("t/a " + state))
        << endpoint;
  }
  EXPECT_THAT(States(Configuration().With({TeamMap("t/a", BackendAt("b", "x.t.svc:1"))})),
              ElementsAre("t/a REJECTED NOT_ALLOWED"));
}

TEST(Policy, LimitsEachSource) {
  const Configuration empty(
      {.allowed_endpoints = {"*"},
       .limits = {
           .team_bytes = 2000, .profiles = 20, .backends = 1, .config_maps_per_namespace = 1}});
  const auto profiles = [](int count, absl::string_view each) {
    std::string text =
        absl::StrCat("profiles:\n- {name: base, default_image: ", std::string(1200, 'x'), "}\n");
    for (int i = 0; i < count; ++i) absl::StrAppend(&text, "- {name: p", i, each, "}\n");
    return text;
  };
  EXPECT_THAT(States(empty.With({TeamMap("t/a", profiles(19, ""))})), ElementsAre("t/a CURRENT"));
  for (const std::string& text :
       {std::string(2001, '#'), profiles(20, ""), profiles(19, ", extends: base"),
        std::string("backends: [{name: a, endpoint: 'h:1'}, {name: b, endpoint: 'h:1'}]"),
        std::string(
            "a: &a [1,1,1,1,1,1,1,1]\nb: &b [*a,*a,*a,*a,*a,*a]\nc: [*b,*b,*b,*b,*b,*b]")}) {
    EXPECT_THAT(States(empty.With({TeamMap("t/a", text)})),
                ElementsAre("t/a REJECTED LIMIT_EXCEEDED"))
        << text;
  }
  EXPECT_THAT(States(empty.With(
                  {TeamMap("t/a", "{}", 2), TeamMap("t/b", "{}", 1), TeamMap("u/a", "{}", 3)})),
              ElementsAre("t/a REJECTED LIMIT_EXCEEDED", "t/b CURRENT", "u/a CURRENT"));
}

TEST(Policy, LeavesASmallKeyRoomBesideALargeOne) {
  const SourcePointer both = ConfigMap("t/a", {{"large.yaml", "{} #" + std::string(1900, 'x')},
                                               {"small.yaml", WithImage("p", "i")}});
  EXPECT_THAT(States(Configuration({.limits = {.team_bytes = 2000}}).With({both})),
              ElementsAre("t/a CURRENT"));
}

TEST(Policy, LimitsWhatListsOfHostsGrowTo) {
  const auto state = [](const std::string& hosts, int keys, int claims) {
    TextMap data = {{"p.yaml", "profiles:\n"}};
    for (int i = 0; i < keys; ++i) {
      data[absl::StrCat(i, ".txt")] =
          absl::StrCat("PartitionName=p", i, " MaxTime=UNLIMITED State=UP Nodes=", hosts, "\n");
    }
    for (int i = 0; i < claims; ++i) {
      absl::StrAppend(&data["p.yaml"], "- {name: p", i, ", slurm: {}, cluster_files: [");
      for (int key = 0; key <= i; ++key) absl::StrAppend(&data["p.yaml"], key, ".txt, ");
      data["p.yaml"] += "]}\n";
    }
    return States(Configuration().With({ConfigMap("t/a", data)})).front();
  };
  EXPECT_EQ(state("n[1-20000]", 1, 1), "t/a CURRENT");
  EXPECT_EQ(state("n[1-20000]", 20, 1), "t/a REJECTED INVALID_VALUE");
  EXPECT_EQ(state(std::string(240, 'n') + "[1-20000]", 1, 1), "t/a REJECTED INVALID_VALUE");
  EXPECT_EQ(state("n[1-9]", 50, 50), "t/a REJECTED LIMIT_EXCEEDED");
}

TEST(Policy, ServesAConfigMapOnceItsNamespaceHasRoom) {
  const SourcePointer young = TeamMap("t/a", WithImage("p", "i"), 2);
  const Configuration full = Configuration({.limits = {.config_maps_per_namespace = 1}})
                                 .With({young, TeamMap("t/b", "{}", 1)});
  EXPECT_THAT(Images(full), IsEmpty());
  EXPECT_EQ(Images(full.With({young})), (TextMap{{"t/p", "i"}}));
}

TEST(Policy, LimitsNamesAndATeamsMappings) {
  const auto queues = [](int count) {
    std::string text = "profiles: [{name: p, slurm: {}, queues: {";
    for (int i = 0; i < count; ++i) absl::StrAppend(&text, "q", i, ": s", i, ", ");
    return text + "}}]";
  };
  EXPECT_THAT(States(Configuration().With({OwnFile("f", queues(1001)), TeamMap("t/a", queues(1000)),
                                           TeamMap("u/a", queues(1001)),
                                           TeamMap("v/a", WithImage(std::string(63, 'n'), "i")),
                                           TeamMap("w/a", WithImage(std::string(64, 'n'), "i"))})),
              ElementsAre("f CURRENT", "t/a CURRENT", "u/a REJECTED LIMIT_EXCEEDED", "v/a CURRENT",
                          "w/a REJECTED INVALID_VALUE"));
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
