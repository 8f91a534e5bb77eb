#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "tests/support/testing.h"
#include "tests/translators/backends/kubernetes/helpers.h"

namespace jobglot::kubernetes {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::StartsWith;

// Each argument but the name is entries of a flow mapping, with a comma after them.
std::string Replicated(absl::string_view name, absl::string_view item, absl::string_view spec,
                       absl::string_view pod = "", absl::string_view container = "") {
  return absl::StrCat("{name: ", name, ", ", item, "template: {spec: {", spec, "template: {spec: {",
                      pod, "containers: [{", container, "name: c, image: i}]}}}}},");
}

std::string JobSet(absl::string_view spec, absl::string_view items) {
  return absl::StrCat("{apiVersion: jobset.x-k8s.io/v1alpha2, kind: JobSet, metadata: {name: j}, ",
                      "spec: {", spec, "replicatedJobs: [", items, "]}}");
}

std::string TwoGroups(absl::string_view job) {
  return absl::StrCat("{", job, "groups: [{name: a, auxiliary: true, containers: [{}]}, ",
                      "{name: b, replicas: 2, containers: [{}]}]}");
}

Translated AfterEdit(const std::string& manifest, absl::string_view from, absl::string_view to) {
  return Convert(absl::StrReplaceAll(Convert(manifest, "jobglot").text, {{from, to}}));
}

TEST(JobSet, EveryFormReturnsAsItWas) {
  constexpr absl::string_view kOne = "replicas: 1, ";
  for (const std::string& manifest : {
           JobSet("", Replicated("a", "replicas: 3, ", "")),
           JobSet("", Replicated("a", "replicas: 2, ", "parallelism: 2, completions: 6, ")),
           JobSet("", Replicated("a", kOne, "backoffLimit: 6, ", "restartPolicy: Never, ")),
           JobSet("", Replicated("a", kOne, "backoffLimitPerIndex: 1, completions: 1, ")),
           JobSet("failurePolicy: {maxRestarts: 0}, ",
                  Replicated("a", kOne, "backoffLimit: 0, ", "restartPolicy: OnFailure, ")),
           JobSet("failurePolicy: {maxRestarts: 2}, ",
                  Replicated("a", kOne, "backoffLimit: 0, activeDeadlineSeconds: 5, ") +
                      Replicated("b", kOne, "", "priorityClassName: high, ")),
           JobSet(
               "successPolicy: {operator: Any, targetReplicatedJobs: [b]}, ",
               Replicated("a", kOne, "") + Replicated("b", kOne, "completionMode: NonIndexed, ")),
           JobSet("volumeClaimPolicies: [{templates: [{metadata: {name: v}}]}], ",
                  Replicated("a", kOne, "", "", "volumeMounts: [{name: v, mountPath: /v}], ")),
       }) {
    const Translated again = Convert(Convert(manifest, "jobglot").text);
    ASSERT_EQ(again.documents.size(), 1) << manifest;
    EXPECT_TRUE(again.documents[0] == testing::ParseOne(manifest)) << manifest << again.text;
  }
}

TEST(JobSet, AnEditOfTheReplicasWins) {
  const std::string manifest =
      JobSet("", Replicated("a", "replicas: 2, ", "parallelism: 4, completions: 4, "));
  const Translated more = AfterEdit(manifest, "replicas: 8", "replicas: 12");
  EXPECT_EQ(more.At("spec.replicatedJobs.0.replicas"), "3");
  EXPECT_EQ(more.At("spec.replicatedJobs.0.template.spec.parallelism"), "4");
  EXPECT_THAT(more.diagnostics, IsEmpty());

  const Translated odd = AfterEdit(manifest, "replicas: 8", "replicas: 5");
  EXPECT_EQ(odd.At("spec.replicatedJobs.0.replicas"), "1");
  EXPECT_EQ(odd.At("spec.replicatedJobs.0.template.spec.parallelism"), "5");
  EXPECT_EQ(odd.At("spec.replicatedJobs.0.template.spec.completions"), "5");
  EXPECT_THAT(odd.diagnostics, ElementsAre(StartsWith("NATIVE_NOT_APPLIED")));
}

TEST(JobSet, SettingsForAMissingGroupAreReported) {
  const Translated result = Convert(TwoGroups(
      "name: j, native_configs: {kubernetes: {spec: {replicatedJobs: [{name: x, groupName: g}, "
      "{name: b, groupName: h}]}}}, "));
  EXPECT_EQ(result.At("spec.replicatedJobs.1.groupName"), R"("h")");
  EXPECT_EQ(result.At("spec.replicatedJobs.2"), "unset");
  EXPECT_THAT(result.diagnostics,
              ElementsAre("NATIVE_NOT_APPLIED native_configs.kubernetes.spec.replicatedJobs[0]:1"));
}

TEST(JobSet, AFailureRestartsTheWholeSet) {
  const Translated result = Convert(TwoGroups("name: j, retries: {limit: 2}, "));
  EXPECT_EQ(result.At("spec.failurePolicy.maxRestarts"), "2");
  EXPECT_EQ(result.At("spec.replicatedJobs.1.template.spec.backoffLimit"), "0");
  EXPECT_EQ(result.At("spec.successPolicy.targetReplicatedJobs.0"), R"("b")");
  EXPECT_EQ(result.At("spec.replicatedJobs.0.template.spec.template.spec.containers.0.env.0.value"),
            R"("j-a-0-0.j,j-b-0-0.j,j-b-0-1.j")");
  EXPECT_THAT(result.diagnostics, IsEmpty());
}

TEST(JobSet, NamesLeaveRoomForTheControllers) {
  const std::string name(70, 'n');
  const Translated result = Convert(
      absl::StrCat("{name: ", name, ", array: {indices: [{first: 100}]}, groups: [{name: ", name,
                   ", replicas: 11, containers: [{}]}, {containers: [{}]}]}"));
  const std::string pod = absl::StrCat(result.At("metadata.name"), "-",
                                       result.At("spec.replicatedJobs.0.name"), "-0-10-abcde");
  EXPECT_EQ(absl::StrReplaceAll(pod, {{R"(")", ""}}).size(), 63);
}

TEST(JobSet, AnArrayIsSplitAndAScheduleRefused) {
  EXPECT_THAT(Convert(TwoGroups("name: j, array: {indices: [{first: 4, last: 5}]}, ")).names,
              ElementsAre("j-4.jobset.yaml", "j-5.jobset.yaml"));
  EXPECT_THAT(Convert(TwoGroups("name: j, schedule: {cron: '@daily'}, ")).diagnostics,
              ElementsAre("UNSUPPORTED schedule:1"));
}

TEST(JobSet, BadInputIsRefusedAtItsPlace) {
  EXPECT_THAT(Convert(JobSet("", "")).diagnostics,
              ElementsAre("MISSING_FIELD spec.replicatedJobs:1"));
  EXPECT_THAT(
      Convert(JobSet("successPolicy: {targetReplicatedJobs: [x]}, ", Replicated("a", "", "")))
          .diagnostics,
      ElementsAre("INVALID_VALUE spec.successPolicy.targetReplicatedJobs[0]:1"));
  EXPECT_THAT(Convert(JobSet("", "{name: a}")).diagnostics, Contains(StartsWith("MISSING_FIELD")));
}

TEST(JobSet, ReportsWhatChangesElsewhere) {
  const Translated result =
      Convert(JobSet("", Replicated("a", "replicas: 2, ", "parallelism: 2, completions: 2, ", "",
                                    "command: [ping, j-a-1-0.j], ")),
              "slurm");
  EXPECT_THAT(result.diagnostics, Contains("BEHAVIOR_DIFFERS spec.replicatedJobs[0].replicas:1"));
  EXPECT_THAT(result.diagnostics, Contains(StartsWith("HOST_DEPENDENCY")));
}

TEST(Manifest, ABlockAtTheEndOfTheFileEndsItsLine) {
  const Translated result = Convert(
      "apiVersion: v1\nkind: Pod\nspec:\n  containers:\n  - image: i\n    args:\n    - |\n      a");
  EXPECT_EQ(result.At("spec.containers.0.args.0"), R"("a\n")");
}

}  // namespace
}  // namespace jobglot::kubernetes
