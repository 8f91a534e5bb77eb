#include "translators/kube/pod/schema.h"

#include "gmock/gmock.h"
#include "tests/support/testing.h"

namespace jobglot::pod {
namespace {

TEST(Schema, KnowsMergeKeys) {
  EXPECT_EQ(FieldOf("Container", "volumeMounts").merge_key, "mountPath");
  EXPECT_EQ(FieldOf("PodSpec", "tolerations").merge_key, "");
  EXPECT_EQ(FieldOf("JobSpec", "template").type, "PodTemplateSpec");
  EXPECT_EQ(FieldOf("JobSpec", "templates").type, "any");
}

TEST(Schema, CustomResourcesReferToBuiltInTypes) {
  EXPECT_EQ(FieldOf("JobSetSpec", "replicatedJobs").merge_key, "name");
  EXPECT_EQ(FieldOf("JobSetReplicatedJob", "template").type, "JobTemplateSpec");
  EXPECT_EQ(FieldOf("RayJobWorkerGroupSpec", "template").type, "PodTemplateSpec");
}

TEST(Schema, ReportsEveryMismatchAtItsLine) {
  document::Node container = testing::ParseOne(R"(name: main
command: sleep
args: [60]
env:
  - {name: A, value: 007}
  - {name: B, value: no}
  - null
resources: {limits: {cpu: 1, memory: [1Gi]}}
livenessProbe: {tcpSocket: {port: http}, periodSeconds: 2.0, timeoutSeconds: 2.5}
imagePullPolcy: Always
)");
  Report report;
  EXPECT_FALSE(CheckObject(container, "Container", "", report));
  EXPECT_THAT(testing::Briefs(report.diagnostics()),
              ::testing::ElementsAre("WRONG_TYPE command:2", "WRONG_TYPE args[0]:3",
                                     "WRONG_TYPE env[0].value:5", "WRONG_TYPE env[1].value:6",
                                     "WRONG_TYPE env[2]:7", "WRONG_TYPE resources.limits.memory:8",
                                     "WRONG_TYPE livenessProbe.timeoutSeconds:9",
                                     "NATIVE_UNKNOWN imagePullPolcy:10"));
  EXPECT_THAT(report.diagnostics().back().hint(), ::testing::HasSubstr("imagePullPolicy"));
}

}  // namespace
}  // namespace jobglot::pod
