#include "translators/core/check_job.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "tests/support/testing.h"

namespace jobglot {
namespace {

std::vector<std::string> Findings(v1::Job& job) {
  Report report;
  CheckJob(job, Limits(), report);
  return testing::Briefs(report.diagnostics());
}

void ExpectOneFinding(const std::string& yaml, const std::string& finding) {
  v1::Job job = testing::JobOf(yaml);
  EXPECT_THAT(Findings(job), ::testing::ElementsAre(finding)) << yaml;
}

using Case = std::pair<absl::string_view, absl::string_view>;

TEST(CheckJob, RefusesBadJobFields) {
  for (const auto& [fields, finding] : std::vector<Case>{
           {"time_limit: 0s", "INVALID_VALUE time_limit"},
           {"deadline: -1h", "INVALID_VALUE deadline"},
           {"kind: 9", "INVALID_VALUE kind"},
           {"retries: {limit: -1}", "INVALID_VALUE retries.limit"},
           {"retries: {exit_rules: [{codes: [1]}]}", "MISSING_FIELD retries.exit_rules[0].action"},
           {"retries: {exit_rules: [{action: count}]}",
            "MISSING_FIELD retries.exit_rules[0].codes"},
           {"retries: {exit_rules: [{action: count, codes: [0]}]}",
            "INVALID_VALUE retries.exit_rules[0].codes"},
           {"retries: {exit_rules: [{action: count, codes: [256], others: true}]}",
            "INVALID_VALUE retries.exit_rules[0].codes"},
           {"retries: {exit_rules: [{action: count, codes: [1], container: c}]}",
            "INVALID_VALUE retries.exit_rules[0].container"},
           {"array: {}", "MISSING_FIELD array.indices"},
           {"array: {indices: [{last: 9, step: 0}]}", "INVALID_VALUE array.indices[0].step"},
           {"array: {indices: [{last: 9, step: 3}, {first: 6}]}", "CONFLICT array.indices"},
           {"array: {indices: [{last: 2147483647}]}", "LIMIT_EXCEEDED array.indices"},
           {"kind: service, schedule: {cron: '@daily'}", "CONFLICT schedule"},
           {"schedule: {cron: daily}", "INVALID_VALUE schedule.cron"},
           {"config_maps: [{name: a, data: {../x: y}}]",
            "INVALID_VALUE config_maps[0].data.../x"}}) {
    ExpectOneFinding(absl::StrCat("{groups: [{containers: [{}]}], ", fields, "}"),
                     std::string(finding));
  }
}

TEST(CheckJob, RefusesBadGroups) {
  ExpectOneFinding("{name: a}", "MISSING_FIELD groups");
  for (const auto& [fields, finding] : std::vector<Case>{
           {"replicas: 0", "INVALID_VALUE groups[0].replicas"},
           {"replicas: 100001", "LIMIT_EXCEEDED groups[0].replicas"},
           {"auxiliary: true", "CONFLICT groups[0].auxiliary"},
           {"init_containers: [{name: a}]", "CONFLICT groups[0].containers[0].name"},
           {"volumes: [{name: v}, {name: v}]", "CONFLICT groups[0].volumes[1].name"},
           {"volumes: [{name: v, secret: {name: s, items: [{key: k, path: a/../../b}]}}]",
            "INVALID_VALUE groups[0].volumes[0].secret.items[0].path"}}) {
    ExpectOneFinding(absl::StrCat("{groups: [{containers: [{name: a}], ", fields, "}]}"),
                     std::string(finding));
  }
}

TEST(CheckJob, RefusesBadContainers) {
  for (const auto& [fields, finding] : std::vector<Case>{
           {"command: [a], script: b", "CONFLICT groups[0].containers[0].script"},
           {R"(args: ["a\0b"])", "INVALID_VALUE groups[0].containers[0].args"},
           {"env: [{name: A=b}]", "INVALID_VALUE groups[0].containers[0].env[0].name"},
           {"ports: [{port: 65536}]", "INVALID_VALUE groups[0].containers[0].ports[0].port"},
           {"startup_probe: {}", "MISSING_FIELD groups[0].containers[0].startup_probe.port"},
           {"startup_probe: {command: [a], port: 1}",
            "CONFLICT groups[0].containers[0].startup_probe.command"},
           {"liveness_probe: {port: 1, http_path: /a b}",
            "INVALID_VALUE groups[0].containers[0].liveness_probe.http_path"},
           {"liveness_probe: {port: 1, period: 0s}",
            "INVALID_VALUE groups[0].containers[0].liveness_probe.period"},
           {"liveness_probe: {port: 1, failures: 0}",
            "INVALID_VALUE groups[0].containers[0].liveness_probe.failures"},
           {"mounts: [{volume: v, path: /v}]",
            "INVALID_VALUE groups[0].containers[0].mounts[0].volume"},
           {"resources: {memory: 1Gi, memory_per_cpu: 1Gi}",
            "CONFLICT groups[0].containers[0].resources.memory_per_cpu"},
           {"resources: {cpu: 2}, limits: {cpu: 1}", "CONFLICT groups[0].containers[0].limits.cpu"},
           {"resources: {cpu: 1000, memory_per_cpu: 1Ei}",
            "INVALID_VALUE groups[0].containers[0].resources"},
           {"resources: {memory: 16}",
            "SUSPICIOUS_VALUE groups[0].containers[0].resources.memory"}}) {
    ExpectOneFinding(absl::StrCat("{groups: [{containers: [{", fields, "}]}]}"),
                     std::string(finding));
  }
}

TEST(CheckJob, RoundsFractionsOfAByteUp) {
  struct Rounding {
    absl::string_view given, rounded, code;
  };
  for (const Rounding& each :
       std::vector<Rounding>{{"0.18Gi", "193273529", "VALUE_ROUNDED"},
                             {"0.15Mi", "157287", "VALUE_ROUNDED"},
                             {"1288490188800m", "1288490189", "VALUE_ROUNDED"},
                             {"188743680m", "188744", "SUSPICIOUS_VALUE"},
                             {"512m", "1", "SUSPICIOUS_VALUE"}}) {
    v1::Job job = testing::JobOf(
        absl::StrCat("groups: [{containers: [{resources: {memory: ", each.given, "}}]}]"));
    EXPECT_THAT(Findings(job), ::testing::ElementsAre(absl::StrCat(
                                   each.code, " groups[0].containers[0].resources.memory")));
    EXPECT_EQ(job.groups(0).containers(0).resources().memory(), each.rounded);
  }
}

}  // namespace
}  // namespace jobglot
