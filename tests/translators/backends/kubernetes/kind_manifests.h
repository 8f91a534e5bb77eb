// Small manifests of the training operators' kinds, each with a job called "j".
#ifndef JOBGLOT_TESTS_TRANSLATORS_BACKENDS_KUBERNETES_KIND_MANIFESTS_H_
#define JOBGLOT_TESTS_TRANSLATORS_BACKENDS_KUBERNETES_KIND_MANIFESTS_H_

#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "tests/translators/backends/kubernetes/helpers.h"

namespace jobglot::kubernetes {

// "template: ..." with one container. The arguments are entries of it and of the pod's spec.
inline std::string Pods(absl::string_view container = "command: [train]",
                        absl::string_view pod = "") {
  return absl::StrCat("template: {spec: {containers: [{name: pytorch, image: i, ", container,
                      "}], ", pod, "}}");
}

inline std::string Kind(absl::string_view version, absl::string_view kind, absl::string_view spec) {
  return absl::StrCat("{apiVersion: ", version, ", kind: ", kind, ", metadata: {name: j}, spec: {",
                      spec, "}}");
}

inline std::string TorchJob(absl::string_view master, absl::string_view worker,
                            absl::string_view spec = "") {
  const std::string first = master.empty() ? "" : absl::StrCat("Master: {", master, "}, ");
  return Kind("kubeflow.org/v1", "PyTorchJob",
              absl::StrCat("pytorchReplicaSpecs: {", first, "Worker: {replicas: 2, ", worker,
                           "}}, ", spec));
}

inline std::string MpiJob(absl::string_view worker, absl::string_view spec = "",
                          absl::string_view version = "kubeflow.org/v2beta1") {
  return Kind(version, "MPIJob",
              absl::StrCat("mpiReplicaSpecs: {Launcher: {", Pods("command: [mpirun, x]"),
                           "}, Worker: {replicas: 2, ", worker, "}}, ", spec));
}

inline std::string VolcanoJob(absl::string_view tasks, absl::string_view spec = "") {
  return Kind("batch.volcano.sh/v1alpha1", "Job", absl::StrCat("tasks: [", tasks, "], ", spec));
}

inline std::string TrainJob(absl::string_view spec) {
  return Kind("trainer.kubeflow.org/v1alpha1", "TrainJob",
              absl::StrCat("runtimeRef: {name: shared}, ", spec));
}

inline std::string Runtime(absl::string_view policy) {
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
inline std::string ValueOf(const Translated& job, absl::string_view name) {
  for (int i = 0; job.Container(absl::StrCat("env.", i)) != "unset"; ++i) {
    if (job.Container(absl::StrCat("env.", i, ".name")) == absl::StrCat("\"", name, "\""))
      return job.Container(absl::StrCat("env.", i, ".value"));
  }
  return "no such variable";
}

inline std::string OneJobSet(absl::string_view counts, absl::string_view container) {
  return Kind("jobset.x-k8s.io/v1alpha2", "JobSet",
              absl::StrCat("replicatedJobs: [{name: w, template: {spec: {", counts, ", ",
                           Pods(container, "restartPolicy: Never"), "}}}]"));
}

}  // namespace jobglot::kubernetes

#endif  // JOBGLOT_TESTS_TRANSLATORS_BACKENDS_KUBERNETES_KIND_MANIFESTS_H_
