// The layer as a manager other than Slurm would use it.
#include "translators/launch/launch.h"

#include <optional>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "tests/support/testing.h"
#include "translators/launch/read_back.h"

namespace jobglot::launch {
namespace {

using ::jobglot::testing::Briefs;
using ::jobglot::testing::JobOf;
using ::jobglot::testing::YamlOf;
using ::testing::Contains;
using ::testing::EndsWith;

std::string ScriptOf(const v1::Job& job, Report& report) {
  const ContainerSettings site = {.runtime = ContainerRuntime::kNone};
  Manager manager;
  manager.facts[v1::FACT_RANK] = "${WORKER}";
  ScriptWriter writer(job, site, report);
  const Replica replica = writer.WriteReplica(0, manager);
  return writer.Finish(replica.definitions + replica.command + "\n");
}

TEST(Launch, SpellsFactsAsTheManagerSaysAndReadsThemBack) {
  const v1::Job job = JobOf(R"(
    groups:
      - containers:
          - {command: [work], args: [$(R)], expand_references: true, env: [{name: R, fact: rank}]})");
  Report report;
  const std::string script = ScriptOf(job, report);
  EXPECT_THAT(script, EndsWith("export R=\"${WORKER}\"  #: fact=rank\nexec work \\\n  \"${R}\"\n"));
  const std::optional<ScriptFields> fields = ReadBack(script);
  ASSERT_TRUE(fields.has_value());
  EXPECT_EQ(YamlOf(fields->job), YamlOf(job));
}

TEST(Launch, RefusesToCopyAConfigMapWithoutBound) {
  v1::Job job = JobOf("{config_maps: [{name: big}], groups: [{containers: [{command: [a]}]}]}");
  (*job.mutable_config_maps(0)->mutable_data())["K"] = std::string(100'000, 'x');
  for (int i = 0; i < 1000; ++i) {
    job.mutable_groups(0)->mutable_containers(0)->add_env_from()->set_config_map("big");
  }
  Report report;
  EXPECT_LT(ScriptOf(job, report).size(), 10'000'000);
  EXPECT_THAT(Briefs(report.diagnostics()), Contains("LIMIT_EXCEEDED config_maps[0]"));
}

TEST(Launch, AnnotatesOnlyARetryScopeThatIsNotTheUsualOne) {
  const auto noted = [](absl::string_view fields) {
    Report report;
    const v1::Job job =
        JobOf(absl::StrCat("{groups: [{containers: [{command: [a]}]}], ", fields, "}"));
    return absl::StrContains(ScriptOf(job, report), "#: retries");
  };
  EXPECT_FALSE(noted("retries: {scope: job}"));
  EXPECT_FALSE(noted("retries: {scope: element}, array: {indices: [{last: 3}]}"));
  EXPECT_TRUE(noted("retries: {scope: element}"));
  EXPECT_TRUE(noted("retries: {scope: job}, array: {indices: [{last: 3}]}"));
}

TEST(Launch, ReadsBackArgumentsThatLookLikeItsOwnSyntax) {
  const v1::Job job = JobOf(
      R"yaml(groups: [{containers: [{command: [podman, run], args: ['\', '<<<$(a); b']}]}])yaml");
  Report report;
  const std::optional<ScriptFields> fields = ReadBack(ScriptOf(job, report));
  ASSERT_TRUE(fields.has_value());
  EXPECT_EQ(YamlOf(fields->job), YamlOf(job));
}

TEST(NamePool, KeepsNamesApartThatLookAlike) {
  NamePool pool;
  EXPECT_EQ(pool.Take("a-b"), "a_b");
  EXPECT_EQ(pool.Take("a.b"), "a_b_2");
  EXPECT_EQ(pool.Take("a_b_2"), "a_b_2_2");
}

}  // namespace
}  // namespace jobglot::launch
