#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "tests/support/testing.h"
#include "translators/backends/kuberay/submitter.h"
#include "translators/engine/engine.h"

namespace jobglot::kuberay {
namespace {

using document::Node;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

constexpr absl::string_view kHead =
    "headGroupSpec: {template: {spec: {containers: [{name: a, image: ray}]}}}";

struct Output {
  // The text at a path such as "spec.entrypoint" in the last document.
  std::string At(absl::string_view path) const {
    if (text.empty()) return absl::StrJoin(briefs, "; ");
    Node node = testing::ParseAll(text).back();
    for (const absl::string_view key : absl::StrSplit(path, '.')) {
      node = Node(node.is_list() ? node.children().at(key[0] - '0') : node.At(key));
    }
    return node.text();
  }

  std::string text;
  std::vector<std::string> briefs;
};

Output Convert(absl::string_view text, const std::string& target) {
  v1::TranslateRequest request;
  request.mutable_source()->set_content(std::string(text));
  request.set_target(target);
  v1::TranslateResponse response;
  Engine().Translate(request, response).IgnoreError();
  return {testing::Joined(response, "---\n"), testing::Briefs(response.diagnostics())};
}

std::string RayJobWith(absl::string_view spec, absl::string_view cluster = kHead) {
  return absl::StrCat("{apiVersion: ray.io/v1, kind: RayJob, metadata: {name: a}, spec: {", spec,
                      ", rayClusterSpec: {", cluster, "}}}");
}

std::string WithWorkers(absl::string_view settings) {
  return absl::StrCat(kHead, ", workerGroupSpecs: [{groupName: w, ", settings,
                      ", template: {spec: {containers: [{name: b, image: ray}]}}}]");
}

std::string JobWith(absl::string_view job, absl::string_view group = "") {
  return absl::StrCat("{", job, ", groups: [{", group,
                      "containers: [{image: ray, command: [fit]}]}]}");
}

TEST(Submitter, KnowsWhatSurvivesBothShells) {
  for (const char* text : {"python a.py --n=3", "python -c 'print(1); x'", "echo ''", "a.sh\n"}) {
    EXPECT_TRUE(SurvivesSubmitter(text)) << text;
  }
  for (const char* text : {"a && b", "a; b", "a\nb", "echo '$A b'", "echo 'a;b'", "echo '*'",
                           R"(echo "it's")", "A=1 fit", "'A=1' fit", "echo `a`", ""}) {
    EXPECT_FALSE(SurvivesSubmitter(text)) << text;
  }
}

TEST(KubeRayWriter, ReadsBackAScriptThatItPutInAVariable) {
  const Output written =
      Convert("{groups: [{containers: [{image: ray, script: 'a $$ && b'}]}]}", "kuberay");
  EXPECT_TRUE(SurvivesSubmitter(written.At("spec.entrypoint")));
  EXPECT_EQ(Convert(written.text, "jobglot").At("groups.0.containers.0.script"), "a $$ && b");
}

TEST(KubeRayWriter, LeavesRoomInTheName) {
  const std::string name = absl::StrCat("name: ", std::string(60, 'a'));
  EXPECT_EQ(Convert(JobWith(name), "kuberay").At("metadata.name").size(), 47U);
  const std::string generated = JobWith(name + ", spellings: ['kubernetes:generate-name']");
  EXPECT_EQ(Convert(generated, "kuberay").At("metadata.generateName").size(), 42U);
}

TEST(KubeRayWriter, SizesTheWorkersForAnArrayAndReadsItBack) {
  const Output written = Convert(
      JobWith("array: {indices: [{last: 99}], max_running: 3}", "replicas: 2, "), "kuberay");
  EXPECT_EQ(written.At("spec.rayClusterSpec.workerGroupSpecs.0.replicas"), "6");
  const Output read = Convert(written.text, "jobglot");
  EXPECT_EQ(read.At("array.indices.0.last"), "99");
  EXPECT_EQ(read.At("groups.0.replicas"), "2");
}

TEST(KubeRayWriter, TakesWhatAJobAndARayJobShare) {
  const Output written =
      Convert(JobWith("native_configs: {kubernetes: {spec: {managedBy: a.b/c, completions: 2}}}"),
              "kuberay");
  EXPECT_EQ(written.At("spec.managedBy"), "a.b/c");
  EXPECT_THAT(written.briefs,
              Contains("NATIVE_NOT_APPLIED native_configs.kubernetes.spec.completions:1"));
}

TEST(KubeRayWriter, WarnsOfWhatKueueRefuses) {
  const std::string stays = "native_configs: {kuberay: {spec: {shutdownAfterJobFinishes: false}}}";
  EXPECT_THAT(Convert(JobWith("queue: q, " + stays), "kuberay").briefs,
              Contains("SUSPICIOUS_VALUE queue:1"));
  EXPECT_THAT(Convert(JobWith("queue: q"), "kuberay").briefs,
              Not(Contains(StartsWith("SUSPICIOUS_VALUE"))));
}

TEST(KubeRayReader, KeepsTheTwoKindsOfVariablesAndCommandsApart) {
  const Output again =
      Convert(RayJobWith("entrypoint: fit, runtimeEnvYAML: 'env_vars: {A: b}'",
                         "headGroupSpec: {template: {spec: {containers: [{name: a, image: ray, "
                         "command: [first], env: [{name: A, value: c}]}]}}}"),
              "kuberay");
  const std::string container = "spec.rayClusterSpec.headGroupSpec.template.spec.containers.0.";
  EXPECT_EQ(again.At("spec.entrypoint"), "fit");
  EXPECT_EQ(again.At(container + "command.0"), "first");
  EXPECT_EQ(again.At(container + "env.0.value"), "c");
  EXPECT_EQ(testing::ParseOne(again.At("spec.runtimeEnvYAML")),
            testing::ParseOne("env_vars: {A: b}"));
}

TEST(KubeRayReader, ReportsAnotherWorkloadThatIsNotWritten) {
  const std::string file = RayJobWith("entrypoint: fit") +
                           "\n---\n{apiVersion: batch/v1, kind: Job, metadata: {name: b}}";
  EXPECT_THAT(Convert(file, "slurm").briefs, Contains("NATIVE_NOT_APPLIED kind:3"));
  EXPECT_THAT(Convert(file, "kuberay").text, HasSubstr("kind: Job\n"));
}

TEST(KubeRayEnvironment, StartsAsManyWorkersAsTheOperatorWould) {
  const auto script = [](absl::string_view settings) {
    return Convert(RayJobWith("entrypoint: fit", WithWorkers(settings)), "slurm").text;
  };
  EXPECT_THAT(script("replicas: 2, numOfHosts: 3"), HasSubstr("workers=6 "));
  EXPECT_THAT(script("minReplicas: 2"), HasSubstr("workers=2 "));
  EXPECT_THAT(script("replicas: 5, maxReplicas: 4"), HasSubstr("workers=4 "));
  EXPECT_THAT(script("replicas: 5, suspend: true"), HasSubstr("workers=0 "));
  EXPECT_THAT(script("replicas: 0"), Not(HasSubstr("hetjob")));
}

TEST(KubeRayEnvironment, ComesOffAgain) {
  const std::string job = RayJobWith("entrypoint: fit, runtimeEnvYAML: 'pip: [a]'",
                                     WithWorkers("replicas: 2, rayStartParams: {num-cpus: '3'}"));
  for (const char* target : {"slurm", "kubernetes"}) {
    const Output back = Convert(Convert(job, target).text, "kuberay");
    EXPECT_EQ(back.At("spec.entrypoint"), "fit") << target;
    EXPECT_THAT(back.At("spec.runtimeEnvYAML"), HasSubstr("pip")) << target;
    EXPECT_EQ(back.At("spec.rayClusterSpec.workerGroupSpecs.0.rayStartParams.num-cpus"), "3");
  }
}

TEST(KubeRayEnvironment, RefusesAJobWithoutAnEntrypoint) {
  EXPECT_THAT(Convert(RayJobWith("submissionMode: InteractiveMode"), "slurm").briefs,
              Contains(StartsWith("UNSUPPORTED spec.entrypoint")));
}

}  // namespace
}  // namespace jobglot::kuberay
