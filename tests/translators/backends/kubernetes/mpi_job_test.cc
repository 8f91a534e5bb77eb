// Kubeflow's MPIJob.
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

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::StartsWith;

TEST(MpiJob, TheFirstVersionIsWrittenAsTheSecond) {
  const Translated job = Convert(MpiJob(Pods(""), "cleanPodPolicy: Running", "kubeflow.org/v1"));
  EXPECT_EQ(job.At("apiVersion"), R"("kubeflow.org/v2beta1")");
  EXPECT_EQ(job.At("spec.runPolicy"), R"({"backoffLimit": 0, "cleanPodPolicy": "Running"})");
  EXPECT_THAT(job.diagnostics, ElementsAre(StartsWith("BEHAVIOR_DIFFERS")));
}

TEST(MpiJob, OnlyAnSshServerIsLeftOutOfTheWorkers) {
  const auto job_with = [](absl::string_view command) {
    return Convert(MpiJob(Pods(absl::StrCat("command: [sh, -c, '", command, "']"))),
                   "kubernetes:job");
  };
  for (const char* command :
       {"mkdir -p /run/sshd; /usr/sbin/sshd -De", "exec $(which sshd) -D", "tini -- sshd -De",
        "apt-get update && apt-get install -y openssh-server && sshd -D; echo done",
        "[ -f /etc/ssh/key ] || ssh-keygen -A; rm -f /run/nologin; sshd -E log; tail -f log"}) {
    EXPECT_EQ(job_with(command).At("spec.completions"), "2") << command;
  }
  for (const char* command :
       {"pip install x && sshd -De", "apt-get install openssh-server hdf5; sshd -D",
        "mkdir -p /scratch/out /run/sshd; sshd -D", "echo A=1 > ~/.ssh/environment; sshd -D",
        "sshd -D -o SetEnv=A=1"}) {
    EXPECT_THAT(job_with(command).names, IsEmpty()) << command;
  }
}

TEST(MpiJob, TheLauncherKeepsAPodIfItsVariablesMustNotReachARank) {
  const auto pods_with = [](absl::string_view command) {
    const std::string launcher = absl::StrCat(command, ", env: [{name: LIMIT, value: '1'}]");
    return Convert(absl::StrReplaceAll(MpiJob(Pods("")), {{"command: [mpirun, x]", launcher}}),
                   "kubernetes:job")
        .At("spec.completions");
  };
  EXPECT_EQ(pods_with("command: [mpirun, x]"), "3");
  EXPECT_EQ(pods_with("command: [mpirun, -x, LIMIT, x]"), "2");
  EXPECT_EQ(pods_with("command: [sh, -c, 'mpirun x $LIMIT']"), "3");
  EXPECT_EQ(pods_with("command: [sh, -c, 'mpirun -np $LIMIT x']"), "2");
  EXPECT_EQ(pods_with("command: [sh, -c, 'export A=1; mpirun -x LIMIT x']"), "3");
  EXPECT_EQ(pods_with("command: [sh, -c, 'export A=1 PATH=/a; mpirun -x A -x LIMIT x']"), "2");
}

TEST(MpiJob, TheLauncherKeepsAPodIfWhatCallsMpirunCannotBeSeen) {
  const auto pods_with = [](absl::string_view command) {
    return Convert(absl::StrReplaceAll(MpiJob(Pods("")), {{"mpirun, x", command}}),
                   "kubernetes:job")
        .At("spec.completions");
  };
  for (const char* command :
       {"/app/run.sh", "/entrypoint.sh, mpirun, x", "bash, run.sh", "python, launch.py",
        "sh, -c, '. /app/env.sh; mpirun x'", "env, A=1, mpirun, x", "sh, -c, 'A=1 deepspeed x'",
        "sh, -c, 'export $(cat .env); mpirun x'", "sh, -c, 'A=1; export A; mpirun x'",
        "bash, -c, 'declare -x A=1; mpirun x'", "sh, -c, 'set -ea; A=1; mpirun x'",
        "sh, -c, 'eval $(cat e); mpirun x'", "sh, -c, 'mpicc a.c; python launch.py'",
        "bash, -c, 'source venv/bin/activate; mpirun x'", "bash, -c, 'conda activate a; mpirun x'",
        "sh, -c, 'mpirun --version; python launch.py'",
        "sh, -c, 'echo mpirun starts; python launch.py'", "python, launch.py, --with, mpirun",
        "bash, -c, 'spack load a; mpirun x'"})
    EXPECT_EQ(pods_with(command), "3") << command;
  for (const char* command :
       {"mpirun, bash, rank.sh", "sh, -c, 'set -eux; sh fetch.sh; mpirun x; ./upload.sh'",
        "tini, --, mpirun, x", "env, A=1, mpirun, -x, A, x", "mpirun.openmpi, ./rank.sh",
        "horovodrun, -np, '2', python, train.py"})
    EXPECT_EQ(pods_with(command), "2") << command;
}

TEST(MpiJob, AsAPlainJobKeepsTheRuntimesKeyWhenItIsReadAgain) {
  const Translated job = Convert(MpiJob(Pods("")), "kubernetes:job");
  EXPECT_THAT(job.text, HasSubstr("name: JOBGLOT_JOB_ID"));
  EXPECT_EQ(Convert(Convert(job.text, "jobglot").text).text, job.text);
}

TEST(MpiJob, MayMountTheOperatorsVolumesOnlyWhereThatRuns) {
  const std::string job = absl::StrReplaceAll(
      MpiJob(Pods("")), {{"command: [mpirun, x]}], ",
                          "command: [mpirun, x]}], initContainers: [{name: wait, image: i, "
                          "volumeMounts: [{name: mpi-job-config, mountPath: /etc/mpi}]}]"}});
  ExpectRoundTrip(job);
  EXPECT_THAT(
      Convert(job, "slurm").diagnostics,
      Contains(StartsWith("FIELD_DROPPED spec.mpiReplicaSpecs.Launcher.template.spec.init")));
}

TEST(MpiJob, TheWorkersDoNotGetTheLaunchersSecrets) {
  const std::string job = absl::StrReplaceAll(
      MpiJob(Pods("")),
      {{"[mpirun, x]}], ",
        "[mpirun, x], envFrom: [{secretRef: {name: key}}], volumeMounts: [{name: key, mountPath: "
        "/key}]}], volumes: [{name: key, secret: {secretName: key}}]"}});
  const Translated set = Convert(job, "kubernetes:jobset");
  const std::string launcher = "spec.replicatedJobs.0.template.spec.template.spec.containers.0";
  EXPECT_THAT(set.At(launcher + ".envFrom"), HasSubstr(R"("key")"));
  EXPECT_THAT(set.At(launcher + ".volumeMounts"), HasSubstr(R"("/key")"));
  EXPECT_THAT(set.At("spec.replicatedJobs.1"), AllOf(HasSubstr("image"), Not(HasSubstr("key\""))));
}

}  // namespace
}  // namespace jobglot::kubernetes
