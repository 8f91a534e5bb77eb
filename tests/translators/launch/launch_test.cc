// The layer as a manager other than Slurm would use it.
#include "translators/launch/launch.h"

#include <optional>
#include <string>

#include "gmock/gmock.h"
#include "tests/support/testing.h"
#include "translators/launch/lift.h"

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
  EXPECT_THAT(script, EndsWith("export R=\"${WORKER}\"  # fact=rank\nexec work \\\n  \"${R}\"\n"));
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

TEST(NamePool, KeepsNamesApartThatLookAlike) {
  NamePool pool;
  EXPECT_EQ(pool.Take("a-b"), "a_b");
  EXPECT_EQ(pool.Take("a.b"), "a_b_2");
  EXPECT_EQ(pool.Take("a_b_2"), "a_b_2_2");
}

}  // namespace
}  // namespace jobglot::launch
