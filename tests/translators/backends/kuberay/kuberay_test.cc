#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "tests/support/testing.h"
#include "translators/backends/kuberay/entrypoint.h"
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

Output Convert(absl::string_view text, const std::string& target, const char* allow = nullptr) {
  v1::TranslateRequest request;
  if (allow != nullptr) request.add_allow(allow);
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

TEST(KubeRayWriter, RefusesWhatKueueWould) {
  const std::string stays = "native_configs: {kuberay: {spec: {shutdownAfterJobFinishes: false}}}";
  EXPECT_THAT(Convert(JobWith("queue: q, " + stays), "kuberay").briefs,
              Contains("SUSPICIOUS_VALUE queue:1"));
  EXPECT_EQ(Convert(JobWith("queue: q, " + stays), "kuberay").text, "");
  EXPECT_THAT(Convert(JobWith("queue: q"), "kuberay").briefs,
              Not(Contains(StartsWith("SUSPICIOUS_VALUE"))));
}

std::string JobOf(absl::string_view container, absl::string_view group = "",
                  absl::string_view job = "") {
  return absl::StrCat("{", job, "groups: [{", group, "containers: [{name: a, image: ray, ",
                      "command: [fit], ", container, "}]}]}");
}

std::string OfHead(absl::string_view path) {
  return absl::StrCat("spec.rayClusterSpec.headGroupSpec.template.spec.containers.0.", path);
}

std::string OfWorker(absl::string_view path) {
  return absl::StrCat("spec.rayClusterSpec.workerGroupSpecs.0.template.spec.containers.0.", path);
}

TEST(KubeRayWriter, AddsRaysMemoryOnce) {
  const char* const memory = "resources: {memory: 100Mi}, limits: {memory: 1Gi}";
  const Output alone = Convert(JobOf(memory), "kuberay");
  EXPECT_EQ(alone.At(OfHead("resources.requests.memory")), "2148Mi");
  EXPECT_EQ(alone.At(OfHead("resources.limits.memory")), "3Gi");
  EXPECT_EQ(Convert(alone.text, "kuberay").text, alone.text);

  const Output driven = Convert(JobOf(memory, "replicas: 2, "), "kuberay");
  EXPECT_EQ(driven.At(OfWorker("resources.limits.memory")), "2Gi");
  EXPECT_EQ(Convert(driven.text, "jobglot").At("groups.0.containers.0.resources.memory"), "100Mi");
  EXPECT_EQ(Convert(driven.text, "kuberay").text, driven.text);
}

TEST(KubeRayReader, TakesWhatRayNeedsOffABatchScript) {
  v1::TranslateRequest request;
  request.mutable_source()->set_content("#!/bin/sh\n#SBATCH --mem=100M\nserve --port 8080\n");
  request.set_target("kuberay");
  request.set_image("ray");
  v1::TranslateResponse response;
  ASSERT_EQ(Engine().Translate(request, response), absl::OkStatus());
  const std::string written = testing::Joined(response, "---\n");
  EXPECT_THAT(written, HasSubstr("memory: 2148Mi"));
  EXPECT_EQ(Convert(written, "kuberay").text, written);
  const std::string back = Convert(written, "slurm").text;
  EXPECT_THAT(back, HasSubstr("--mem=100M"));
  EXPECT_THAT(back, Not(HasSubstr("healthz")));
}

TEST(KubeRayWriter, ProbesRayWithoutWgetAndBeforeTheProgramRuns) {
  const Output written =
      Convert(JobOf("startup_probe: {command: [test, -e, /up]}, "
                    "native_configs: {kubernetes: {readinessProbe: {tcpSocket: {port: 80}}}}",
                    "replicas: 2, "),
              "kuberay");
  EXPECT_EQ(written.At(OfHead("readinessProbe.httpGet.path")), "/api/gcs_healthz");
  EXPECT_EQ(written.At(OfHead("livenessProbe.httpGet.port")), "52365");
  EXPECT_EQ(written.At(OfWorker("readinessProbe.httpGet.path")), "/api/local_raylet_healthz");
  EXPECT_EQ(written.At(OfWorker("livenessProbe.httpGet.path")), "/api/local_raylet_healthz");
  EXPECT_THAT(written.text, Not(HasSubstr("startupProbe")));
  EXPECT_THAT(written.text, Not(HasSubstr("tcpSocket")));
  EXPECT_THAT(Convert(RayJobWith("entrypoint: fit"), "kuberay").text, Not(HasSubstr("Probe")));
}

TEST(KubeRayWriter, LetsTheSubmitterRunWhereTheHeadDoes) {
  const char* const pod =
      "placement: {node_selector: {pool: a}, tolerations: [{key: b, any_value: true}]}, "
      "native_configs: {kubernetes: {spec: {imagePullSecrets: [{name: c}]}}}, ";
  for (const char* replicas : {"", "replicas: 2, "}) {
    const Output written = Convert(JobOf("", absl::StrCat(pod, replicas)), "kuberay");
    EXPECT_EQ(written.At("spec.submitterPodTemplate.spec.nodeSelector.pool"), "a");
    EXPECT_EQ(written.At("spec.submitterPodTemplate.spec.tolerations.0.key"), "b");
    EXPECT_EQ(written.At("spec.submitterPodTemplate.spec.imagePullSecrets.0.name"), "c");
    EXPECT_EQ(written.At("spec.submitterPodTemplate.spec.containers.0.image"), "ray");
    EXPECT_EQ(Convert(written.text, "kuberay").text, written.text);
  }
  EXPECT_THAT(Convert(JobOf(""), "kuberay").text, Not(HasSubstr("submitterPodTemplate")));
  const char* const sidecar = "native_configs: {kuberay: {spec: {submissionMode: SidecarMode}}}, ";
  EXPECT_THAT(Convert(JobOf("", pod, sidecar), "kuberay").text,
              Not(HasSubstr("submitterPodTemplate")));
}

TEST(KubeRayWriter, MovesRaysPortsOutOfTheJobsWay) {
  const Output alone = Convert(JobOf("ports: [{port: 8080}, {port: 6379}]"), "kuberay");
  EXPECT_EQ(alone.At("spec.rayClusterSpec.headGroupSpec.rayStartParams.metrics-export-port"),
            "28080");
  EXPECT_EQ(alone.At("spec.rayClusterSpec.headGroupSpec.rayStartParams.port"), "26379");
  EXPECT_EQ(alone.At(OfHead("ports.2.name")), "metrics");
  EXPECT_EQ(alone.At(OfHead("ports.2.containerPort")), "28080");

  const Output driven = Convert(JobOf("args: [--port=8080]", "replicas: 2, "), "kuberay");
  EXPECT_EQ(driven.At(OfWorker("ports.0.containerPort")), "28080");
  EXPECT_THAT(Convert(driven.text, "jobglot").text, Not(HasSubstr("28080")));
}

TEST(KubeRayWriter, RetriesATimeoutAsTheSourceWould) {
  const Output written =
      Convert(JobOf("", "", "time_limit: 90s, retries: {limit: 2}, "), "kuberay");
  EXPECT_EQ(written.At("spec.backoffLimit"), "2");
  EXPECT_EQ(written.At("spec.activeDeadlineSeconds"), "");
  EXPECT_THAT(written.text, HasSubstr("timeout -k 30 90 "));
}

TEST(KubeRayWriter, KeepsARequestsThreadCount) {
  const Output written = Convert(
      R"({"entrypoint": "fit", "entrypoint_num_cpus": 4, "runtime_env": {"image_uri": "ray"}})",
      "kuberay");
  EXPECT_EQ(written.At("spec.entrypoint"), "fit");
  EXPECT_EQ(written.At("spec.entrypointNumCpus"), "4");
  EXPECT_EQ(written.At("spec.rayClusterSpec.headGroupSpec.rayStartParams.num-cpus"), "8");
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

TEST(KubeRayReader, LeavesSuspendToKueue) {
  const std::string queued = absl::StrReplaceAll(
      RayJobWith("entrypoint: fit, suspend: true, shutdownAfterJobFinishes: true"),
      {{"{name: a}", "{name: a, labels: {kueue.x-k8s.io/queue-name: q}}"}});
  EXPECT_THAT(Convert(queued, "slurm").text, HasSubstr("--partition=q"));
  EXPECT_THAT(Convert(queued, "slurm").text, Not(HasSubstr("--hold")));
  EXPECT_EQ(Convert(queued, "kuberay").At("spec.suspend"), "true");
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

TEST(KubeRayEnvironment, RetriesNoTimeout) {
  const std::string job = RayJobWith("entrypoint: fit, activeDeadlineSeconds: 90, backoffLimit: 2");
  const Output pods = Convert(job, "kubernetes");
  EXPECT_EQ(pods.At("spec.podFailurePolicy.rules.0.action"), "FailJob");
  EXPECT_EQ(pods.At("spec.podFailurePolicy.rules.0.onExitCodes.values.0"), "124");
  EXPECT_THAT(pods.text, HasSubstr("time_limit=90 "));
  const Output back = Convert(pods.text, "kuberay");
  EXPECT_EQ(back.At("spec.activeDeadlineSeconds"), "90");
  EXPECT_EQ(back.At("spec.backoffLimit"), "2");
  EXPECT_THAT(Convert(job, "ray").At("entrypoint"), HasSubstr("fail_job"));
}

TEST(KubeRayEnvironment, RefusesARayWithoutTokens) {
  const auto with = [](const char* version) {
    return RayJobWith("entrypoint: fit", absl::StrCat(kHead, ", rayVersion: '", version, "'"));
  };
  for (const char* target : {"slurm", "kubernetes"}) {
    EXPECT_THAT(Convert(with("2.52.0"), target).text, HasSubstr("RAY_AUTH_MODE=token"));
    EXPECT_EQ(Convert(with("2.9.3"), target).text, "");
    EXPECT_NE(Convert(with("2.9.3"), target, "BEHAVIOR_DIFFERS").text, "");
  }
}

TEST(KubeRayEnvironment, LosesNoVolumeOrContainerOnAnExistingCluster) {
  const auto with = [](absl::string_view container, absl::string_view pod) {
    return Convert(
        RayJobWith("entrypoint: fit",
                   absl::StrCat("headGroupSpec: {template: {spec: {", pod,
                                "containers: [{name: a, image: ray", container, "}]}}}")),
        "ray");
  };
  const char* const claim = "volumes: [{name: v, persistentVolumeClaim: {claimName: c}}], ";
  EXPECT_EQ(with(", volumeMounts: [{name: v, mountPath: /data}]", claim).text, "");
  EXPECT_EQ(with(", volumeMounts: [{name: v, mountPath: /tmp/ray}]", claim).At("entrypoint"),
            "fit");
  EXPECT_EQ(with("", "initContainers: [{name: b, image: other, command: [get]}], ").text, "");
}

TEST(KubeRayEnvironment, RefusesAJobWithoutAnEntrypoint) {
  EXPECT_THAT(Convert(RayJobWith("submissionMode: InteractiveMode"), "slurm").briefs,
              Contains(StartsWith("UNSUPPORTED spec.entrypoint")));
}

}  // namespace
}  // namespace jobglot::kuberay
