// Kubeflow's TrainJob and its runtimes.
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/string_view.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "jobglot/v1/diagnostic.pb.h"
#include "tests/translators/backends/kubernetes/helpers.h"
#include "tests/translators/backends/kubernetes/kind_manifests.h"

namespace jobglot::kubernetes {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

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

TEST(TrainJob, IsNotWrittenWhereTrainerWouldSkipIndices) {
  const auto documents = [](absl::string_view counts) {
    return Convert(OneJobSet(counts, "command: [a]"), "kubernetes:trainjob").names;
  };
  EXPECT_THAT(documents("parallelism: 2, completions: 8"), IsEmpty());
  EXPECT_THAT(documents("parallelism: 2, completions: 2"), Not(IsEmpty()));
}

TEST(TrainJob, WithoutAPolicyHasTheCountOfItsRuntimesJob) {
  const std::string runtime = absl::StrReplaceAll(
      Runtime(""), {{"mlPolicy: {}, ", ""},
                    {"spec: {template: {spec: {containers",
                     "spec: {parallelism: 3, completions: 3, template: {spec: {containers"}});
  EXPECT_EQ(Convert(runtime + TrainJob(""), "kubernetes:job").At("spec.completions"), "3");
}

}  // namespace
}  // namespace jobglot::kubernetes
