// What the training operators' kinds share. tests/e2e/test_kinds.py runs them, and has the API
// server judge.
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/string_view.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/translators/backends/kubernetes/helpers.h"
#include "tests/translators/backends/kubernetes/kind_manifests.h"

namespace jobglot::kubernetes {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::StartsWith;

TEST(Kinds, ComeBackAsTheyWere) {
  const std::string zeros = Pods(
      "volumeMounts: [{name: v, mountPath: /v, readOnly: false}], env: [{name: POD, valueFrom: "
      "{fieldRef: {apiVersion: v1, fieldPath: metadata.name}}}]",
      "volumes: [{name: v, hostPath: {path: /v, type: ''}}]");
  const std::string never = Pods("", "restartPolicy: Never");
  for (const std::string& manifest : {
           TorchJob(Pods(), zeros,
                    "nprocPerNode: '2', runPolicy: {backoffLimit: 3, suspend: true}"),
           TorchJob("restartPolicy: Never, " + Pods(), Pods(), "runPolicy: {backoffLimit: 3}"),
           TorchJob("replicas: 1, restartPolicy: ExitCode, " + Pods(),
                    "restartPolicy: Never, " + Pods()),
           TorchJob(
               "", Pods(),
               "elasticPolicy: {minReplicas: 1}, runPolicy: {schedulingPolicy: {minAvailable: 2}}"),
           MpiJob("restartPolicy: OnFailure, " + Pods(""),
                  "slotsPerWorker: 4, runPolicy: {backoffLimit: 6}"),
           VolcanoJob(absl::StrCat("{replicas: 2, maxRetry: 1, ", Pods(),
                                   "}, {name: b, replicas: 0, ", never, "}"),
                      "queue: default, minAvailable: 1, plugins: {ssh: []}"),
           VolcanoJob(absl::StrCat("{name: a, replicas: 2, ", never, "}"),
                      "maxRetry: 2, policies: [{event: PodFailed, action: RestartJob}]"),
           TrainJob("suspend: true, trainer: {image: i}"),
           Runtime("torch: {}") +
               TrainJob("trainer: {numNodes: 2, numProcPerNode: 3, image: i, command: "
                        "[a], resourcesPerNode: {limits: {cpu: '2'}}}"),
       }) {
    ExpectRoundTrip(manifest);
  }
}

TEST(Kinds, AreNamedWhenAnotherIsNotRead) {
  EXPECT_THAT(Convert(Kind("kubeflow.org/v1", "TFJob", "")).diagnostics,
              ElementsAre(StartsWith("NO_JOB")));
  EXPECT_THAT(Convert(JobManifest(""), "kubernetes:tfjob").diagnostics,
              ElementsAre("UNKNOWN_FORMAT target"));
}

TEST(Kinds, ATemplateIsRefusedAloneAndTravelsBesideAJob) {
  const std::string unfilled =
      absl::StrReplaceAll(TorchJob("", Pods()), {{"replicas: 2", "replicas: $NODES"}});
  EXPECT_THAT(Convert(unfilled).diagnostics,
              ElementsAre("WRONG_TYPE spec.pytorchReplicaSpecs.Worker.replicas:1"));
  const std::string both = absl::StrCat(unfilled, "\n---\n", JobManifest(""));
  EXPECT_THAT(Convert(both).names, ElementsAre("j.pytorchjob.yaml", "j.job.yaml"));
  for (const char* target : {"slurm", "kubernetes:job"})
    EXPECT_THAT(Convert(both, target).names, IsEmpty());
}

TEST(Kinds, StopTheAuxiliaryGroupOfAnotherJob) {
  const std::string job =
      "{name: j, groups: [{containers: [{command: [a]}]}, {replicas: 2, auxiliary: true, "
      "containers: [{command: [b]}]}]}";
  for (const char* kind : {"kubernetes:pytorchjob", "kubernetes:mpijob"})
    EXPECT_EQ(Convert(job, kind).At("spec.runPolicy.cleanPodPolicy"), R"("Running")") << kind;
}

TEST(Kinds, KeepTheirPodsOwnHostNamesFromOneScriptToTheNext) {
  const std::string job =
      absl::StrReplaceAll(MpiJob(Pods("")), {{"mpirun, x", "mpirun, hostname"}});
  const Translated script = Convert(job, "slurm");
  EXPECT_THAT(script.text, HasSubstr("name_pod \""));
  EXPECT_EQ(Convert(script.text, "slurm").text, script.text);
}

TEST(Kinds, GroupsThatWouldBeMixedUpDoNotBecomeOne) {
  const std::string from = "command: [train], envFrom: [{secretRef: {name: s}}]";
  const std::string by_name = Pods("command: [sh, -c, 'train ${HOSTNAME##*-}']");
  for (const std::string& job :
       {TorchJob(Pods(from), Pods()), TorchJob(by_name, by_name),
        absl::StrReplaceAll(MpiJob(Pods("")), {{"command: [mpirun, x]", from}})}) {
    EXPECT_THAT(Convert(job, "kubernetes:job").diagnostics, Contains(StartsWith("UNSUPPORTED")))
        << job;
    EXPECT_THAT(Convert(job, "slurm").text, HasSubstr("#SBATCH hetjob")) << job;
  }
  for (const std::string& alike :
       {Pods(from), Pods(R"(command: [sh, -c, 'echo "HOSTNAME = $HOSTNAME"; hostname | tee h'])")})
    EXPECT_THAT(Convert(TorchJob(alike, alike), "kubernetes:job").names, Not(IsEmpty())) << alike;
}

TEST(Kinds, AConfigMapKeepsGroupsApartOnlyIfItCutsTheHostName) {
  const std::string pods = Pods("command: [train], envFrom: [{configMapRef: {name: c}}]");
  const auto merges = [&](absl::string_view line) {
    const std::string map =
        "\n---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\ndata:\n  run: |\n    ";
    return !Convert(absl::StrCat(TorchJob(pods, pods), map, line, "\n"), "kubernetes:job")
                .names.empty();
  };
  for (const char* line : {"train ${HOSTNAME##*-}", "i=$(hostname | cut -d'-' -f3)",
                           "int(socket.gethostname().split('-')[-1])"})
    EXPECT_FALSE(merges(line)) << line;
  for (const char* line :
       {"echo $HOSTNAME; m=${MODEL##*-}", "getent hosts $(hostname) | awk '{print $1}'"})
    EXPECT_TRUE(merges(line)) << line;
}

TEST(Kinds, AJobSetsPodNamesAreCarriedOrRefused) {
  const auto volcano = [](absl::string_view container) {
    return Convert(OneJobSet("parallelism: 2, completions: 2", container), "kubernetes:volcano");
  };
  EXPECT_THAT(volcano("command: [a], env: [{name: FIRST, value: j-w-0-0.j}]").text,
              HasSubstr(R"sh(export FIRST="$$(peer_host 0)")sh"));
  EXPECT_THAT(volcano("command: [a, j-w-0-0.j]").names, IsEmpty());
  const Translated doubtful = volcano("command: [a, --prefix=j-w-]");
  EXPECT_THAT(doubtful.names, Not(IsEmpty()));
  EXPECT_THAT(doubtful.diagnostics, Contains(HasSubstr("containers[0].command")));
}

TEST(Kinds, AJobsOwnServiceMakesWayForTheOperators) {
  const auto volcano = [](absl::string_view spec) {
    return Convert(
        absl::StrCat("{apiVersion: v1, kind: Service, metadata: {name: own}, spec: {selector: "
                     "{job-name: j}, ",
                     spec, "}}\n---\n",
                     JobManifest("completionMode: Indexed, completions: 2, parallelism: 2",
                                 "subdomain: own")),
        "kubernetes:volcano");
  };
  const Translated job = volcano("clusterIP: None");
  EXPECT_THAT(job.names, ElementsAre("j.job.yaml"));
  EXPECT_THAT(job.text, Not(HasSubstr("subdomain")));
  EXPECT_THAT(job.diagnostics, Contains(HasSubstr("subdomain")));
  EXPECT_THAT(volcano("ports: [{port: 80}]").names, IsEmpty());
}

TEST(Kinds, WhatWouldSilentlyChangeIsRefused) {
  const std::string label = Pods(
      "command: [train], env: [{name: ROLE, valueFrom: {fieldRef: {fieldPath: "
      "\"metadata.labels['training.kubeflow.org/replica-type']\"}}}]");
  const std::string twice = Pods(
      "command: [train], env: [{name: MASTER_PORT, value: '1'}, {name: B, value: "
      "$(MASTER_PORT)}]");
  const std::string helper = absl::StrCat(
      "{name: a, replicas: 1, policies: [{event: TaskCompleted, action: CompleteJob}], ",
      Pods("command: [a]", "restartPolicy: Never"), "}, {name: b, replicas: 1, ",
      Pods("command: [b]", "restartPolicy: OnFailure"), "}");
  for (const std::string& job :
       {TorchJob(label, label), TorchJob(twice, twice), VolcanoJob(helper),
        MpiJob(Pods("command: [sh, -c, 'cp -r /data /dev/shm/data; sshd -D']"))}) {
    EXPECT_THAT(Convert(job).names, Not(IsEmpty())) << job;
    EXPECT_THAT(Convert(job, "kubernetes:jobset").names, IsEmpty()) << job;
  }
}

TEST(Kinds, PodsThatNeverRestartAreNotRestartedWithOthers) {
  const std::string tasks =
      absl::StrCat("{name: a, replicas: 1, ", Pods("", "restartPolicy: OnFailure"),
                   "}, {name: b, replicas: 1, ", Pods("", "restartPolicy: Never"), "}");
  for (const std::string& job :
       {VolcanoJob(tasks), TorchJob(Pods(), "restartPolicy: Never, " + Pods())}) {
    EXPECT_THAT(Convert(job, "slurm").names, IsEmpty()) << job;
    EXPECT_THAT(Convert(job, "kubernetes:jobset").names, IsEmpty()) << job;
  }
}

TEST(Kinds, TakeAnyReplicasAsAGang) {
  const std::string job = NeutralJob("retries: {limit: 0}", "replicas: 3", "command: [run]");
  const Translated torch = Convert(job, "kubernetes:pytorchjob");
  EXPECT_EQ(torch.At("spec.runPolicy.schedulingPolicy.minAvailable"), "3");
  EXPECT_EQ(torch.At("spec.pytorchReplicaSpecs.Worker.template.spec.containers.0.name"),
            R"("pytorch")");
  const Translated mpi = Convert(job, "kubernetes:mpijob");
  EXPECT_EQ(mpi.At("spec.mpiReplicaSpecs.Worker.replicas") + mpi.At("spec.runLauncherAsWorker"),
            "2true");
  EXPECT_EQ(Convert(job, "kubernetes:volcano").At("spec.minAvailable"), "3");
  EXPECT_THAT(Convert(job, "kubernetes:trainjob").text, HasSubstr("podGroupPolicy"));
}

TEST(Kinds, WhatIsWrittenAsOneIsReadBack) {
  const std::string script = "#!/bin/bash\n#SBATCH --job-name=j --nodes=3\nsrun hostname\n";
  for (const char* kind : {"pytorchjob", "mpijob", "trainjob", "volcano", "jobset"}) {
    for (const std::string& source : {script, NeutralJob("", "replicas: 3", "command: [run]")}) {
      const Translated written = Convert(source, absl::StrCat("kubernetes:", kind));
      ASSERT_THAT(written.names, Not(IsEmpty())) << kind;
      EXPECT_TRUE(Convert(written.text).documents == written.documents)
          << kind << " from " << source;
    }
    const std::string back =
        Convert(Convert(script, absl::StrCat("kubernetes:", kind)).text, "slurm").text;
    EXPECT_THAT(back, HasSubstr("#SBATCH --nodes=3\n")) << kind;
    EXPECT_THAT(back, HasSubstr("srun hostname")) << kind;
  }
}

}  // namespace
}  // namespace jobglot::kubernetes
