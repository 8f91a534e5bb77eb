// Volcano's Job.
#include <string>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/translators/backends/kubernetes/helpers.h"
#include "tests/translators/backends/kubernetes/kind_manifests.h"

namespace jobglot::kubernetes {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::StartsWith;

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

}  // namespace
}  // namespace jobglot::kubernetes
