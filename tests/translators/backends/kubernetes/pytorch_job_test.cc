// Kubeflow's PyTorchJob.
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

TEST(PyTorchJob, GivesAPlainJobItsVariablesAndItsRules) {
  const Translated job = Convert(
      TorchJob(Pods(), Pods(),
               "nprocPerNode: '4', runPolicy: {backoffLimit: 2, ttlSecondsAfterFinished: 9}"),
      "kubernetes:job");
  EXPECT_EQ(ValueOf(job, "WORLD_SIZE"), R"("12")");
  EXPECT_EQ(ValueOf(job, "PET_NNODES"), R"("3")");
  EXPECT_EQ(ValueOf(job, "MASTER_ADDR"), R"("j-0.j")");
  EXPECT_EQ(job.At("spec.backoffLimit"), "2");
  EXPECT_EQ(job.At("spec.ttlSecondsAfterFinished"), "9");
  EXPECT_EQ(job.At("spec.template.spec.restartPolicy"), R"("OnFailure")");
}

TEST(PyTorchJob, ElasticWorkersMeetAtTheFirst) {
  const Translated job = Convert(
      TorchJob("", Pods(), "elasticPolicy: {maxReplicas: 4, rdzvConf: [{key: a, value: b}]}"),
      "kubernetes:job");
  EXPECT_EQ(ValueOf(job, "PET_RDZV_ENDPOINT"), R"("j-0.j:23456")");
  EXPECT_EQ(ValueOf(job, "PET_NNODES"), R"("4:4")");
  EXPECT_EQ(ValueOf(job, "PET_RDZV_CONF"), R"("a=b")");
  EXPECT_EQ(ValueOf(job, "RANK"), "no such variable");
}

// The successPolicy of the plain Job, in which the workers run this script.
std::string SuccessRules(absl::string_view script, absl::string_view spec = "",
                         absl::string_view master = "command: [train]") {
  const std::string workers = Pods(absl::StrCat("command: [sh, -c, '", script, "']"));
  const Translated job =
      Convert(TorchJob(master.empty() ? "" : Pods(master), workers, spec), "kubernetes:job");
  EXPECT_THAT(job.names, Not(IsEmpty())) << script;
  return job.At("spec.successPolicy.rules");
}

TEST(PyTorchJob, WaitsForWorkersThatTheOperatorWouldLetRunOn) {
  for (const char* script : {"train", "sleep 5; echo done", "sleep 8; cp -r out /mnt/sshfs/",
                             "echo 1 > /data/seen; sleep 5", "./wait.sh", "ssh host work",
                             "train || sleep inf", "command train; sleep 5"}) {
    EXPECT_EQ(SuccessRules(script), "unset") << script;
  }
  EXPECT_EQ(SuccessRules("train", "elasticPolicy: {}", ""), "unset");
}

TEST(PyTorchJob, StopsWorkersThatOnlyWaitOrThatTheOperatorStops) {
  const std::string with_master = R"([{"succeededIndexes": "0"}])";
  for (const char* script :
       {"sleep infinity", "echo up; while true; do sleep 9; done", "exec tail -f /dev/null",
        "mkdir -p /run/sshd && /usr/sbin/sshd -D", "/etc/init.d/ssh start; sleep 1d",
        "hostname; ulimit -l unlimited; sleep 600"}) {
    EXPECT_EQ(SuccessRules(script), with_master) << script;
  }
  EXPECT_EQ(SuccessRules("train", "runPolicy: {cleanPodPolicy: Running}"), with_master);
  EXPECT_EQ(SuccessRules("train", "elasticPolicy: {}, runPolicy: {cleanPodPolicy: All}", ""),
            R"([{"succeededCount": 1}])");
}

TEST(PyTorchJob, RefusesWorkersThatWorkAndThenNeverEnd) {
  for (const char* script : {"train --ssh-port 22; sleep inf", "train; tail -f /dev/null",
                             "train & while true; do sleep 5; done"}) {
    const std::string workers = Pods(absl::StrCat("command: [sh, -c, '", script, "']"));
    EXPECT_THAT(Convert(TorchJob(Pods(), workers), "kubernetes:job").names, IsEmpty()) << script;
  }
}

TEST(PyTorchJob, NoNameOfItsPodsLeavesInSilence) {
  const std::string settings =
      "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: 'ip: j-master-0'}}\n---\n";
  EXPECT_THAT(Convert(settings + TorchJob(Pods(), Pods()), "slurm").names, IsEmpty());
  for (const char* host : {"j-worker-1", "'j-worker-{0..1}'"}) {
    const std::string pods = Pods(absl::StrCat("command: [train, ", host, "]"));
    EXPECT_THAT(Convert(TorchJob(pods, pods), "slurm").names, IsEmpty()) << host;
  }
  const std::string data = Pods("command: [train, /j-worker-data]");
  EXPECT_THAT(Convert(TorchJob(data, data), "slurm").names, ElementsAre("j.sbatch"));
  const Translated job = Convert(
      TorchJob("", Pods(), "elasticPolicy: {rdzvHost: j-worker-1.team.svc}"), "kubernetes:job");
  EXPECT_EQ(ValueOf(job, "PET_RDZV_ENDPOINT"), R"("j-1.j:23456")");
}

TEST(PyTorchJob, ExitCodeRetriesOnlySignals) {
  const Translated job =
      Convert(TorchJob("", "restartPolicy: ExitCode, " + Pods()), "kubernetes:job");
  EXPECT_EQ(job.At("spec.podFailurePolicy.rules.0.action"), R"("FailJob")");
  EXPECT_EQ(job.At("spec.podFailurePolicy.rules.0.onExitCodes.values.126"), "127");
  EXPECT_EQ(job.At("spec.podFailurePolicy.rules.0.onExitCodes.values.127"), "unset");
}

TEST(PyTorchJob, RefusesWhatCannotTravel) {
  const std::string other_image = absl::StrReplaceAll(Pods(), {{"image: i", "image: other"}});
  EXPECT_THAT(Convert(TorchJob(Pods(), other_image), "kubernetes:job").diagnostics,
              Contains(StartsWith("UNSUPPORTED")));
  EXPECT_THAT(Convert(TorchJob(Pods(), other_image), "kubernetes:jobset").names,
              ElementsAre("j.jobset.yaml"));
  EXPECT_THAT(Convert(TorchJob(Pods(), Pods("command: [train, j-master-0]")), "slurm").names,
              IsEmpty());
  EXPECT_THAT(Convert(TorchJob("", "restartPolicy: Always, " + Pods()), "slurm").names, IsEmpty());
  EXPECT_THAT(Convert(TorchJob("replicas: 2, " + Pods(), Pods())).diagnostics,
              ElementsAre("INVALID_VALUE spec.pytorchReplicaSpecs.Master.replicas:1"));
}

TEST(PyTorchJob, BecomesATrainJobThatLeavesTrainersVariablesToIt) {
  const Translated job =
      Convert(TorchJob(Pods(), Pods(), "nprocPerNode: '4'"), "kubernetes:trainjob");
  EXPECT_THAT(job.names, ElementsAre("j.trainingruntime.yaml", "j.trainjob.yaml"));
  EXPECT_EQ(job.At("spec.trainer"),
            R"({"numNodes": 3, "numProcPerNode": 4, "image": "i", "command": ["train"]})");
  EXPECT_THAT(job.text, Not(HasSubstr("PET_")));
  const Translated again = Convert(job.text, "kubernetes:job");
  EXPECT_EQ(ValueOf(again, "MASTER_ADDR"), R"("j-0.j")");
  EXPECT_EQ(ValueOf(again, "PET_NPROC_PER_NODE"), R"("4")");
}

}  // namespace
}  // namespace jobglot::kubernetes
