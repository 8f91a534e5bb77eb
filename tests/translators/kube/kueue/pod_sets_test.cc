#include "translators/kube/kueue/pod_sets.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "gtest/gtest.h"
#include "tests/support/testing.h"

namespace jobglot::kueue {
namespace {

// Like "main*2 cpu=1".
std::string Charged(const std::string& workload) {
  return absl::StrJoin(PodSetsOf(testing::ParseOne(workload)), "; ",
                       [](std::string* out, const PodSet& set) {
                         absl::StrAppend(out, set.name, "*", set.count);
                         for (const auto& [name, amount] : set.requests) {
                           absl::StrAppend(out, " ", name, "=", FormatAmount(name, amount));
                         }
                       });
}

TEST(PodSets, ChargeAPodAtItsPeak) {
  const std::string one = "{resources: {requests: {cpu: 1}}}";
  const std::string four = "{resources: {limits: {cpu: 4}}}";
  const std::string sidecar = "{restartPolicy: Always, resources: {requests: {cpu: 2}}}";
  const std::string main = "containers: [" + one + "], ";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"containers: [{resources: {requests: {cpu: 0.5}, limits: {cpu: 2, memory: 1Gi}}}]",
       "cpu=500m memory=1Gi"},
      {"containers: [" + one + ", " + four + "]", "cpu=5"},
      {main + "initContainers: [" + four + ", " + four + "]", "cpu=4"},
      {main + "initContainers: [" + sidecar + "]", "cpu=3"},
      {main + "initContainers: [" + sidecar + ", " + four + "]", "cpu=6"},
      {main + "initContainers: [" + four + ", " + sidecar + "]", "cpu=4"},
      {main + "overhead: {cpu: 250m}", "cpu=1250m"},
      {main + "resources: {requests: {cpu: 8}}", "cpu=8"},
      {main + "resources: {limits: {cpu: 8, memory: 1Gi}}", "cpu=1 memory=1Gi"},
  };
  for (const auto& [spec, expected] : cases) {
    EXPECT_EQ(Charged(absl::StrCat("{kind: Pod, spec: {", spec, "}}")), "main*1 " + expected)
        << spec;
  }
}

TEST(PodSets, CountThePodsThatStartTogether) {
  const std::string ray = "kind: RayJob, spec: {rayClusterSpec: {headGroupSpec: {}";
  for (const auto& [workload, expected] : std::vector<std::pair<std::string, std::string>>{
           {"kind: Job, spec: {completions: 9}", "main*1"},
           {"kind: Job, spec: {parallelism: 4, completions: 9}", "main*4"},
           {"kind: Job, spec: {parallelism: 4, completions: 3}", "main*3"},
           {"kind: Job, spec: {parallelism: 4}, "
            "metadata: {annotations: {kueue.x-k8s.io/job-min-parallelism: '2'}}",
            "main*2"},
           {"kind: CronJob, spec: {jobTemplate: {spec: {parallelism: 5}}}", "main*5"},
           {"kind: Deployment, spec: {replicas: 7}", "main*1"},
           {"kind: JobSet, spec: {replicatedJobs: [{name: a}, "
            "{name: b, replicas: 2, template: {spec: {parallelism: 3}}}]}",
            "a*1; b*6"},
           {"kind: PyTorchJob, spec: {pytorchReplicaSpecs: {Worker: {replicas: 3}, Master: {}}}",
            "master*1; worker*3"},
           {"apiVersion: batch.volcano.sh/v1alpha1, kind: Job, "
            "spec: {tasks: [{name: a, replicas: 2}]}",
            "a*2"},
           {ray + ", workerGroupSpecs: [{groupName: w, replicas: 2, numOfHosts: 4}]}}",
            "head*1; w*8; submitter*1 cpu=500m memory=200Mi"},
           {ray +
                "}, submitterPodTemplate: {spec: {containers: [{resources: {limits: {cpu: 2}}}]}}}",
            "head*1; submitter*1 cpu=2"},
           {ray + "}, submissionMode: SidecarMode}", "head*1 cpu=500m memory=200Mi"},
           {ray + ", enableInTreeAutoscaling: true}, submissionMode: HTTPMode}",
            "head*1 cpu=500m memory=512Mi"},
           {"kind: RayJob, spec: {clusterSelector: {ray.io/cluster: c}}", ""},
       }) {
    EXPECT_EQ(Charged("{" + workload + "}"), expected) << workload;
  }
}

}  // namespace
}  // namespace jobglot::kueue
