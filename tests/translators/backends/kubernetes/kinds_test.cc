// The training operators' kinds. tests/e2e/test_kinds.py runs them, and has the API server judge.
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/string_view.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "jobglot/v1/diagnostic.pb.h"
#include "tests/translators/backends/kubernetes/helpers.h"

namespace jobglot::kubernetes {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::StartsWith;

// "template: ..." with one container. The arguments are entries of it and of the pod's spec.
std::string Pods(absl::string_view container = "command: [train]", absl::string_view pod = "") {
  return absl::StrCat("template: {spec: {containers: [{name: pytorch, image: i, ", container,
                      "}], ", pod, "}}");
}

std::string Kind(absl::string_view version, absl::string_view kind, absl::string_view spec) {
  return absl::StrCat("{apiVersion: ", version, ", kind: ", kind, ", metadata: {name: j}, spec: {",
                      spec, "}}");
}

std::string TorchJob(absl::string_view master, absl::string_view worker,
                     absl::string_view spec = "") {
  const std::string first = master.empty() ? "" : absl::StrCat("Master: {", master, "}, ");
  return Kind("kubeflow.org/v1", "PyTorchJob",
              absl::StrCat("pytorchReplicaSpecs: {", first, "Worker: {replicas: 2, ", worker,
                           "}}, ", spec));
}

std::string MpiJob(absl::string_view worker, absl::string_view spec = "",
                   absl::string_view version = "kubeflow.org/v2beta1") {
  return Kind(version, "MPIJob",
              absl::StrCat("mpiReplicaSpecs: {Launcher: {", Pods("command: [mpirun, x]"),
                           "}, Worker: {replicas: 2, ", worker, "}}, ", spec));
}

std::string VolcanoJob(absl::string_view tasks, absl::string_view spec = "") {
  return Kind("batch.volcano.sh/v1alpha1", "Job", absl::StrCat("tasks: [", tasks, "], ", spec));
}

std::string TrainJob(absl::string_view spec) {
  return Kind("trainer.kubeflow.org/v1alpha1", "TrainJob",
              absl::StrCat("runtimeRef: {name: shared}, ", spec));
}

std::string Runtime(absl::string_view policy) {
  return absl::StrCat(
      "{apiVersion: trainer.kubeflow.org/v1alpha1, kind: ClusterTrainingRuntime, metadata: {name: "
      "shared}, spec: {mlPolicy: {",
      policy,
      "}, template: {spec: {replicatedJobs: [{name: node, template: {metadata: {labels: "
      "{trainer.kubeflow.org/trainjob-ancestor-step: trainer}}, spec: {template: {spec: "
      "{containers: [{name: node, image: base, "
      "env: [{name: A, value: runtime}, {name: B, value: runtime}]}]}}}}}]}}}}\n---\n");
}

// The compact JSON of the value of a variable in a Job's first container.
std::string ValueOf(const Translated& job, absl::string_view name) {
  for (int i = 0; job.Container(absl::StrCat("env.", i)) != "unset"; ++i) {
    if (job.Container(absl::StrCat("env.", i, ".name")) == absl::StrCat("\"", name, "\""))
      return job.Container(absl::StrCat("env.", i, ".value"));
  }
  return "no such variable";
}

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

TEST(Kinds, StopTheAuxiliaryGroupOfAnotherJob) {
  const std::string job =
      "{name: j, groups: [{containers: [{command: [a]}]}, {replicas: 2, auxiliary: true, "
      "containers: [{command: [b]}]}]}";
  for (const char* kind : {"kubernetes:pytorchjob", "kubernetes:mpijob"})
    EXPECT_EQ(Convert(job, kind).At("spec.runPolicy.cleanPodPolicy"), R"("Running")") << kind;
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

TEST(TrainJob, TakesItsProcessesFromAnOlderRuntime) {
  const std::string job = TrainJob("trainer: {resourcesPerNode: {requests: {cpu: 32}}}");
  EXPECT_EQ(ValueOf(Convert(Runtime("torch: {numProcPerNode: 4}") + job, "kubernetes:job"),
                    "PET_NPROC_PER_NODE"),
            R"("4")");
}

TEST(TrainJob, BecomesAPyTorchJobThatLeavesTheCountsToItsOperator) {
  const Translated job =
      Convert(Runtime("torch: {}") +
                  TrainJob("trainer: {numNodes: 2, numProcPerNode: 3, command: [torchrun, a]}"),
              "kubernetes:pytorchjob");
  EXPECT_EQ(job.At("spec.nprocPerNode"), R"("3")");
  EXPECT_THAT(job.text, Not(HasSubstr("PET_NNODES")));
}

TEST(TrainJob, IsMergedWithItsRuntime) {
  const Translated job =
      Convert(Runtime("numNodes: 3, torch: {}") +
                  TrainJob("trainer: {env: [{name: B, value: own}], resourcesPerNode: {requests: "
                           "{cpu: 1500m}}}, runtimePatches: [{manager: m, "
                           "trainingRuntimeSpec: {template: {spec: {replicatedJobs: [{name: node, "
                           "template: {spec: {template: {spec: {nodeSelector: {a: b}}}}}}]}}}}]"),
              "kubernetes:job");
  EXPECT_THAT(job.names, ElementsAre("j.service.yaml", "j.job.yaml"));
  EXPECT_EQ(job.Container("image"), R"("base")");
  EXPECT_EQ(ValueOf(job, "A") + ValueOf(job, "B"), R"("runtime""own")");
  EXPECT_EQ(ValueOf(job, "PET_NNODES") + ValueOf(job, "PET_NPROC_PER_NODE"), R"("3""2")");
  EXPECT_EQ(job.At("spec.template.spec.nodeSelector"), R"({"a": "b"})");
}

TEST(TrainJob, KeepsItsRuntimesImageInTheNeutralFile) {
  const Translated neutral = Convert(Runtime("torch: {}") + TrainJob(""), "jobglot");
  EXPECT_EQ(Convert(neutral.text, "kubernetes:job").Container("image"), R"("base")");
}

TEST(TrainJob, NeedsItsRuntimeOnlyToLeave) {
  // It only says that the request's image is not used.
  EXPECT_THAT(Convert(TrainJob("")).diagnostics, ElementsAre("ASSUMED spec.trainer.image:1"));
  EXPECT_THAT(Convert(TrainJob(""), "slurm").diagnostics,
              ElementsAre("MISSING_FIELD spec.runtimeRef:1"));
  EXPECT_EQ(Convert(Runtime("flux: {}") + TrainJob(""), "slurm").impacts["spec.runtimeRef"],
            v1::IMPACT_RESULT);
}

TEST(TrainJob, RefusesARuntimeThatKubernetesWould) {
  for (const auto& [right, wrong] : {std::pair{"mlPolicy", "mlpolicy"},
                                     {"numNodes: 2", "numNodes: two"},
                                     {"image: base", "image: [base]"},
                                     {"name: node, image", "name: main, image"}}) {
    const std::string runtime =
        absl::StrReplaceAll(Runtime("numNodes: 2, torch: {}"), {{right, wrong}});
    EXPECT_THAT(Convert(runtime + TrainJob(""), "slurm").diagnostics,
                ElementsAre("INVALID_VALUE spec.runtimeRef:3"))
        << wrong;
  }
}

TEST(Kinds, KeepTheirPodsOwnHostNamesFromOneScriptToTheNext) {
  const std::string job =
      absl::StrReplaceAll(MpiJob(Pods("")), {{"mpirun, x", "mpirun, hostname"}});
  const Translated script = Convert(job, "slurm");
  EXPECT_THAT(script.text, HasSubstr("name_pod \""));
  EXPECT_EQ(Convert(script.text, "slurm").text, script.text);
}

TEST(TrainJob, CountsProcessesFromItsOwnResourcesAlone) {
  const auto processes = [](absl::string_view of_runtime, absl::string_view own) {
    const std::string runtime = absl::StrReplaceAll(
        Runtime("torch: {}"),
        {{"image: base", absl::StrCat("image: base, resources: {", of_runtime, "}")}});
    const std::string job = TrainJob(absl::StrCat("trainer: {resourcesPerNode: {", own, "}}"));
    return ValueOf(Convert(runtime + job, "kubernetes:job"), "PET_NPROC_PER_NODE");
  };
  EXPECT_EQ(processes("requests: {cpu: 100m}", "limits: {cpu: 4}"), R"("4")");
  EXPECT_EQ(processes("limits: {nvidia.com/gpu: 1}", "requests: {cpu: 2}"), R"("2")");
  EXPECT_EQ(processes("", "limits: {cpu: 8, amd.com/gpu: 2}"), R"("auto")");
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

TEST(MpiJob, TheWorkersDoNotGetTheLaunchersSecrets) {
  const std::string job = absl::StrReplaceAll(
      MpiJob(Pods("")), {{"[mpirun, x]", "[mpirun, x], envFrom: [{secretRef: {name: s}}]"}});
  const Translated set = Convert(job, "kubernetes:jobset");
  const std::string sources = ".template.spec.template.spec.containers.0.envFrom";
  EXPECT_NE(set.At("spec.replicatedJobs.0" + sources), "unset");
  EXPECT_EQ(set.At("spec.replicatedJobs.1" + sources), "unset");
}

std::string OneJobSet(absl::string_view counts, absl::string_view container) {
  return Kind("jobset.x-k8s.io/v1alpha2", "JobSet",
              absl::StrCat("replicatedJobs: [{name: w, template: {spec: {", counts, ", ",
                           Pods(container, "restartPolicy: Never"), "}}}]"));
}

TEST(TrainJob, IsNotWrittenWhereTrainerWouldSkipIndices) {
  const auto documents = [](absl::string_view counts) {
    return Convert(OneJobSet(counts, "command: [a]"), "kubernetes:trainjob").names;
  };
  EXPECT_THAT(documents("parallelism: 2, completions: 8"), IsEmpty());
  EXPECT_THAT(documents("parallelism: 2, completions: 2"), Not(IsEmpty()));
}

TEST(Kinds, AJobSetsPodNamesAreCarriedOrRefused) {
  const auto volcano = [](absl::string_view container) {
    return Convert(OneJobSet("parallelism: 2, completions: 2", container), "kubernetes:volcano");
  };
  EXPECT_THAT(volcano("command: [a], env: [{name: FIRST, value: j-w-0-0.j}]").text,
              HasSubstr(R"sh(export FIRST="$$(peer_host 0)")sh"));
  EXPECT_THAT(volcano("command: [a, j-w-0-0.j]").names, IsEmpty());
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

TEST(VolcanoJob, RefusesPluginsAndPoliciesThatNothingStandsInFor) {
  const std::string task =
      absl::StrCat("{name: a, replicas: 2, ", Pods("", "restartPolicy: Never"), "}");
  EXPECT_THAT(Convert(VolcanoJob(task, "plugins: {env: [], svc: []}"), "slurm").names,
              ElementsAre("j.sbatch"));
  for (const char* spec : {"plugins: {tensorflow: []}", "minSuccess: 1",
                           "policies: [{exitCode: 3, action: RestartJob}]"}) {
    EXPECT_THAT(Convert(VolcanoJob(task, spec), "slurm").names, IsEmpty()) << spec;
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

TEST(VolcanoJob, TellsThatItsPodsNoLongerRestartTogether) {
  const std::string task = absl::StrCat(
      "{name: a, replicas: 2, ", Pods("command: [torchrun, a]", "restartPolicy: Never"), "}");
  const Translated job =
      Convert(VolcanoJob(task, "policies: [{events: [PodEvicted, PodFailed], action: RestartJob}]"),
              "kubernetes:job");
  EXPECT_EQ(job.At("spec.backoffLimit"), "2");
  EXPECT_THAT(job.diagnostics, Contains(StartsWith("BEHAVIOR_DIFFERS")));
}

TEST(VolcanoJob, RefusesToRetryAPodAloneWhosePeersWouldRunOn) {
  const std::string job =
      VolcanoJob(absl::StrCat("{name: a, replicas: 2, ", Pods("", "restartPolicy: Never"), "}"),
                 "policies: [{event: PodFailed, action: RestartJob}]");
  for (const char* target : {"slurm", "kubernetes:job"})
    EXPECT_THAT(Convert(job, target).names, IsEmpty()) << target;
  EXPECT_THAT(Convert(job, "kubernetes:jobset").names, ElementsAre("j.jobset.yaml"));
}

TEST(TrainJob, WithoutAPolicyHasTheCountOfItsRuntimesJob) {
  const std::string runtime = absl::StrReplaceAll(
      Runtime(""), {{"mlPolicy: {}, ", ""},
                    {"spec: {template: {spec: {containers",
                     "spec: {parallelism: 3, completions: 3, template: {spec: {containers"}});
  EXPECT_EQ(Convert(runtime + TrainJob(""), "kubernetes:job").At("spec.completions"), "3");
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
