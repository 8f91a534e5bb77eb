#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "tests/support/testing.h"
#include "tests/translators/backends/kubernetes/helpers.h"
#include "translators/kube/pod/leave_kubernetes.h"

namespace jobglot::kubernetes {
namespace {

constexpr absl::string_view kLostNodes =
    "{action: Ignore, onPodConditions: [{type: DisruptionTarget, status: 'True'}]}";
constexpr absl::string_view kFailOn42 =
    "{action: FailJob, onExitCodes: {containerName: c, operator: In, values: [42]}}";

std::string WithProbe(absl::string_view probe) {
  return JobManifest("", "",
                     absl::StrCat("env: [{name: DIR, value: /d}], ports: [{name: web, "
                                  "containerPort: 80}], livenessProbe: ",
                                  probe));
}

std::string WithRules(absl::string_view rules) {
  return JobManifest(absl::StrCat("podFailurePolicy: {rules: [", rules, "]}"));
}

TEST(Probes, AreReadAndWrittenAgain) {
  for (const auto& [stated, read] : {
           std::pair{
               "{tcpSocket: {port: 81}, initialDelaySeconds: 1, periodSeconds: 2, "
               "timeoutSeconds: 3, failureThreshold: 4}",
               R"({"port": 81, "delay": "1s", "period": "2s", "timeout": "3s", "failures": 4})"},
           {"{httpGet: {path: /up, port: web}}", R"({"port": 80, "http_path": "/up"})"},
           {"{httpGet: {path: up, port: 80}}", R"({"port": 80, "http_path": "/up"})"},
           {"{exec: {command: [a, $$(DIR)]}}", R"-({"command": ["a", "$(DIR)"]})-"},
           {"{exec: {command: [a, $(cat f)]}}", R"-({"command": ["a", "$(cat f)"]})-"},
           {"{exec: {command: [a, $(DIR)]}}", "unset"},
           {"{httpGet: {path: /, port: 80, scheme: HTTPS}}", "unset"},
           {"{httpGet: {path: /, port: 80, httpHeaders: [{name: A, value: b}]}}", "unset"},
           {"{tcpSocket: {port: other}}", "unset"},
           {"{tcpSocket: {port: 80, host: db}}", "unset"},
           {"{tcpSocket: {port: 80}, terminationGracePeriodSeconds: 5}", "unset"},
           {"{grpc: {port: 80}}", "unset"},
       }) {
    EXPECT_EQ(Convert(WithProbe(stated), "jobglot").At("groups.0.containers.0.liveness_probe"),
              read)
        << stated;
    ExpectRoundTrip(WithProbe(stated));
  }
}

TEST(Probes, LoseOnlyTheDefaultsThatTheServerFillsIn) {
  const Translated result = Convert(
      WithProbe("{httpGet: {port: 80, scheme: HTTP}, successThreshold: 1, periodSeconds: 0}"));
  EXPECT_EQ(result.Container("livenessProbe"), R"({"httpGet": {"path": "/", "port": 80}})");
}

TEST(ExitRules, AreReadBesideTheRuleForLostNodes) {
  for (const std::string& rules :
       {absl::StrCat(kLostNodes, ", ", kFailOn42), absl::StrCat(kFailOn42, ", ", kLostNodes)}) {
    const Translated job = Convert(WithRules(rules), "jobglot");
    EXPECT_EQ(job.At("retries.exit_rules"),
              R"([{"action": "EXIT_ACTION_FAIL_JOB", "codes": [42], "container": "c"}])");
    EXPECT_EQ(job.At("retries.count_lost_nodes"), "false");
    ExpectRoundTrip(WithRules(rules));
  }
}

TEST(ExitRules, StayNativeWhereTheirOrderWouldBeLost) {
  for (const std::string& rules :
       {absl::StrCat(kFailOn42, ", ", kLostNodes, ", ", kFailOn42),
        absl::StrCat("{action: FailJob, onPodConditions: [{type: Other}]}, ", kFailOn42)}) {
    EXPECT_EQ(Convert(WithRules(rules), "jobglot").At("retries.exit_rules"), "unset");
    ExpectRoundTrip(WithRules(rules));
  }
}

TEST(ExitRules, FailAnIndexOnlyWhereEachHasACount) {
  const auto convert = [](absl::string_view retries, absl::string_view rest) {
    return Convert(NeutralJob(absl::StrCat(
        "retries: {exit_rules: [{action: fail_element, codes: [9, 3]}], ", retries, "}, ", rest)));
  };
  constexpr absl::string_view kArray = "array: {indices: [{last: 3}]}";
  EXPECT_EQ(convert("", kArray).At("spec.podFailurePolicy.rules"),
            R"([{"action": "FailIndex", "onExitCodes": {"operator": "In", "values": [3, 9]}}])");
  EXPECT_EQ(convert("", "").At("spec.podFailurePolicy.rules.0.action"), R"("FailJob")");
  EXPECT_EQ(convert("scope: job", kArray).impacts["retries.exit_rules[0]"], v1::IMPACT_RESULT);
  EXPECT_EQ(convert("in_place: true", "").impacts["retries.exit_rules"], v1::IMPACT_RESULT);
}

TEST(ExitRules, FollowTheRuntimesOwnAndAreReadBack) {
  std::string job = Convert("#!/bin/bash\n#SBATCH -N2\nsrun hostname\n", "jobglot").text;
  job.insert(job.find("retries:\n") + 9, "  exit_rules: [{action: fail_job, codes: [42]}]\n");
  const Translated manifest = Convert(job);
  EXPECT_EQ(manifest.At("spec.podFailurePolicy.rules.1.onExitCodes.values"), "[199]");
  EXPECT_EQ(manifest.At("spec.podFailurePolicy.rules.3.onExitCodes.values"), "[42]");
  const Translated read = Convert(manifest.text, "jobglot");
  EXPECT_EQ(read.At("retries.exit_rules"),
            R"([{"action": "EXIT_ACTION_FAIL_JOB", "codes": [42]}])");
  EXPECT_EQ(read.At("written_for"), R"("slurm")");
}

TEST(ExitRules, EndAJobSetThatWouldStartAgain) {
  const Translated set = Convert(
      "{name: j, retries: {limit: 2, exit_rules: [{action: fail_job, codes: [124]}]}, groups: "
      "[{containers: [{}]}, {containers: [{}]}]}");
  EXPECT_EQ(set.At("spec.failurePolicy.rules.0.action"), R"("FailJobSet")");
  EXPECT_EQ(set.At("spec.replicatedJobs.1.template.spec.podFailurePolicy.rules"),
            R"([{"action": "FailJob", "onExitCodes": {"operator": "In", "values": [124]}}])");
  EXPECT_EQ(Convert(set.text, "jobglot").At("retries.exit_rules.0.codes"), "[124]");
  ExpectRoundTrip(set.text);
}

TEST(StoredJobs, GetTheFieldsOfTheirNativeSettings) {
  v1::Job stored = testing::JobOf(NeutralJob(
      absl::StrCat("native_configs: {kubernetes: {spec: {podFailurePolicy: {rules: [", kFailOn42,
                   ", ", kLostNodes, "]}}}}"),
      "",
      "name: c, env: [{name: DIR, value: /d}], native_configs: {kubernetes: {startupProbe: {exec: "
      "{command: [test, -e, $(DIR)/up]}, periodSeconds: 2}}}"));
  pod::MoveNativesToFields(stored);
  const v1::Job expected = testing::JobOf(NeutralJob(
      "retries: {count_lost_nodes: false, exit_rules: [{action: fail_job, codes: [42], container: "
      "c}]}",
      "",
      "name: c, env: [{name: DIR, value: /d}], startup_probe: {command: [test, -e, /d/up], period: "
      "2s}"));
  EXPECT_EQ(testing::YamlOf(stored), testing::YamlOf(expected));
}

}  // namespace
}  // namespace jobglot::kubernetes
