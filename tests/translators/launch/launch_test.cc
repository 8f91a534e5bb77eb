// The layer as a manager other than Slurm would use it.
#include "translators/launch/launch.h"

#include <optional>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "tests/support/testing.h"
#include "translators/launch/linter.h"
#include "translators/launch/read_back.h"

namespace jobglot::launch {
namespace {

using ::jobglot::testing::Briefs;
using ::jobglot::testing::JobOf;
using ::jobglot::testing::YamlOf;
using ::testing::Contains;
using ::testing::EndsWith;

std::string ScriptOf(const v1::Job& job, Report& report) {
  const Site site = {.runtime = Runtime::kNone};
  Manager manager;
  manager.facts[v1::FACT_RANK] = "${WORKER}";
  Launcher launcher(job, site, report);
  const Replica replica = launcher.Write(0, manager);
  return launcher.Finish(replica.definitions + replica.command + "\n");
}

TEST(Launch, SpellsFactsAsTheManagerSaysAndLiftsThem) {
  const v1::Job job = JobOf(R"(
    groups:
      - containers:
          - {command: [work], args: [$(R)], expand_references: true, env: [{name: R, fact: rank}]})");
  Report report;
  const std::string script = ScriptOf(job, report);
  EXPECT_THAT(script, EndsWith("export R=\"${WORKER}\"  #: fact=rank\nexec work \\\n  \"${R}\"\n"));
  const std::optional<Lifted> lifted = Lift(script);
  ASSERT_TRUE(lifted.has_value());
  EXPECT_EQ(YamlOf(lifted->job), YamlOf(job));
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

TEST(Launch, NotesOnlyARetryScopeThatIsNotTheUsualOne) {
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

TEST(Linter, IsToldOnlyOfWhatTheScriptHolds) {
  const auto codes = [](absl::string_view statements) {
    const std::string line = LinterLineFor(statements);
    return line.empty() ? line : line.substr(line.find('=') + 1);
  };
  EXPECT_EQ(codes("# it's\nexec perl -e 'print f(2) ~ 1$' \"caf\u00e9\" \"${HOME}\"\n"), "");
  EXPECT_EQ(codes("exec sh -c 'echo $HOME' '~/a'\n"), "SC2016,SC2088\n");
  EXPECT_EQ(codes("exec echo 'a\\' '\u2019' \"it's \u201c\"\n"), "SC1003,SC1111,SC1112\n");
  EXPECT_EQ(codes("export A=\"$(a \"${B}\" | awk '{print $1}')\"\n"), "SC2155\n");
  EXPECT_EQ(codes("data=/a\nexec ls \"${data}\"\n"), "");
  EXPECT_EQ(codes("new_folder data\nexec ls \"${data}\"\n"), "SC2154\n");
}

TEST(NamePool, KeepsNamesApartThatLookAlike) {
  NamePool pool;
  EXPECT_EQ(pool.Take("a-b"), "a_b");
  EXPECT_EQ(pool.Take("a.b"), "a_b_2");
  EXPECT_EQ(pool.Take("a_b_2"), "a_b_2_2");
}

}  // namespace
}  // namespace jobglot::launch
