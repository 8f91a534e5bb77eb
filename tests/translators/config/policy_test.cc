// The limits that an operator sets on teams' sources.
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "tests/support/testing.h"
#include "tests/translators/config/config_testing.h"
#include "translators/config/configuration.h"

namespace jobglot::config {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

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

}  // namespace
}  // namespace jobglot::config
