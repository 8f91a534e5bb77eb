#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "tests/translators/backends/kubernetes/helpers.h"

namespace jobglot::kubernetes {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::StartsWith;

TEST(Writer, APlainJobNeedsNoDiagnostic) {
  const Translated result = Convert(NeutralJob("time_limit: 1h", "", "command: [a]"));
  EXPECT_THAT(result.diagnostics, IsEmpty());
  EXPECT_THAT(result.names, ElementsAre("j.job.yaml"));
}

TEST(Writer, AFailedElementStopsNoOtherUnlessTheScopeIsTheJob) {
  constexpr absl::string_view kArray = "array: {indices: [{last: 3}]}, ";
  const Translated each = Convert(NeutralJob(absl::StrCat(kArray, "retries: {limit: 0}")));
  EXPECT_EQ(each.At("spec.backoffLimitPerIndex"), "0");
  EXPECT_EQ(each.At("spec.backoffLimit"), "unset");
  const Translated all =
      Convert(NeutralJob(absl::StrCat(kArray, "retries: {limit: 0, scope: job}")));
  EXPECT_EQ(all.At("spec.backoffLimitPerIndex"), "unset");
  EXPECT_EQ(all.At("spec.backoffLimit"), "0");
  EXPECT_EQ(Convert(NeutralJob("retries: {limit: 0}", "replicas: 2")).At("spec.backoffLimit"), "0");
}

TEST(Writer, ElementsBecomeJobsWhereNoScriptCanGiveThemTheirIndex) {
  constexpr absl::string_view kArray = "array: {indices: [{first: 5, last: 7, step: 2}]}";
  for (const absl::string_view container :
       {"args: [a]",
        "command: [a, $(I)], expand_references: true, env: [{name: I, fact: array_index}]"}) {
    const Translated result = Convert(NeutralJob(kArray, "", container));
    EXPECT_THAT(result.names, ElementsAre("j-5.job.yaml", "j-7.job.yaml"));
    EXPECT_EQ(result.Container("env.0.value"), R"("7")");
  }
  EXPECT_THAT(Convert(NeutralJob("array: {indices: [{last: 1000}]}", "replicas: 2")).diagnostics,
              ElementsAre("LIMIT_EXCEEDED array:1"));
}

TEST(Writer, NamesLeaveRoomForSuffixes) {
  for (const auto& [job, group, size] :
       {std::tuple{"", "", 63U},
        {"", "replicas: 11", 60U},
        {"schedule: {cron: '@daily'}", "", 52U},
        {"array: {indices: [{first: 100}]}", "replicas: 2", 57U}}) {
    const auto named = [&, job = job, group = group](char last) {
      const std::string name = absl::StrCat("name: ", std::string(70, 'a'), std::string(1, last));
      return Convert(absl::StrReplaceAll(NeutralJob(job, group), {{"name: j", name}}));
    };
    const Translated result = named('b');
    const size_t element_suffix = size == 57 ? 4 : 0;
    EXPECT_EQ(result.At("metadata.name").size() - 2, size + element_suffix);
    EXPECT_NE(result.At("metadata.name"), named('c').At("metadata.name"));
    EXPECT_THAT(result.diagnostics, Contains("RENAMED name:1"));
  }
}

TEST(Writer, ARenamedVolumeOrConfigMapIsRenamedEverywhere) {
  const Translated result = Convert(NeutralJob(
      "config_maps: [{name: My_Map}]", "volumes: [{name: My_Files, config_map: {name: My_Map}}]",
      "mounts: [{volume: My_Files, path: /f}]"));
  EXPECT_THAT(result.Container("volumeMounts.0.name"), StartsWith("\"my-files-"));
  EXPECT_EQ(result.Container("volumeMounts.0.name"),
            result.At("spec.template.spec.volumes.0.name"));
  ASSERT_EQ(result.documents.size(), 2U);
  EXPECT_EQ(absl::StrCat("\"", result.documents[0].Find("metadata")->TextAt("name"), "\""),
            result.At("spec.template.spec.volumes.0.configMap.name"));
}

TEST(Writer, RefusesWhatItCannotRewrite) {
  for (const auto& [job, expected] : {
           std::pair{NeutralJob("namespace: My_Team"), "INVALID_VALUE namespace:1"},
           {NeutralJob("schedule: {cron: '0 25 * * *'}"), "INVALID_VALUE schedule.cron:1"},
           {NeutralJob("", "placement: {node_selector: {a: b c}}"),
            "INVALID_VALUE groups[0].placement.node_selector.a:1"},
           {NeutralJob("", "", "env: [{name: A, secret: {name: My_Secret, key: k}}]"),
            "INVALID_VALUE groups[0].containers[0].env[0]:1"},
           {"{name: j, kind: service, groups: [{containers: [{}]}, {containers: [{}]}]}",
            "UNSUPPORTED groups:1"},
       }) {
    EXPECT_THAT(Convert(job).diagnostics, ElementsAre(expected));
  }
}

TEST(Writer, PriorityGoesToKueueOnlyWithAQueue) {
  const Translated queued = Convert(NeutralJob("queue: q, priority_class: high"));
  EXPECT_EQ(queued.At("metadata.labels"),
            R"({"kueue.x-k8s.io/queue-name": "q", "kueue.x-k8s.io/priority-class": "high"})");
  EXPECT_EQ(queued.At("spec.template.spec.priorityClassName"), "unset");
  EXPECT_EQ(Convert(NeutralJob("priority_class: high")).At("spec.template.spec.priorityClassName"),
            R"("high")");
}

TEST(Kueue, OwnsTheSuspendOfAJobInItsQueue) {
  const std::string manifest =
      absl::StrReplaceAll(JobManifest("suspend: true"),
                          {{"name: j", "name: j, labels: {kueue.x-k8s.io/queue-name: q}"}});
  ExpectRoundTrip(manifest);
  EXPECT_THAT(Convert(manifest, "slurm").text, AllOf(HasSubstr("=q\n"), Not(HasSubstr("--hold"))));
  EXPECT_THAT(Convert(JobManifest("suspend: true"), "slurm").text, HasSubstr("--hold"));
  const std::string gated = absl::StrReplaceAll(
      manifest, {{"name: j", "name: j, annotations: {kueue.x-k8s.io/admission-gated-by: a.b/c}"}});
  EXPECT_THAT(Convert(gated, "slurm").text, HasSubstr("--hold"));
}

TEST(Kueue, WouldStartAHeldJob) {
  EXPECT_EQ(Convert(NeutralJob("suspended: true")).At("spec.suspend"), "true");
  EXPECT_EQ(Convert(NeutralJob("suspended: true, queue: q")).impacts["suspended"],
            v1::IMPACT_RESULT);
  EXPECT_EQ(Convert(NeutralJob("suspended: true, queue: q, schedule: {cron: '@daily'}"))
                .At("spec.suspend"),
            "true");
  EXPECT_EQ(Convert(NeutralJob("suspended: true, kind: service")).impacts["suspended"],
            v1::IMPACT_RESULT);
}

TEST(Kueue, TakesOnlyTheNamesOfObjects) {
  const Translated result = Convert(NeutralJob("queue: GPU_long, priority_class: High"));
  EXPECT_THAT(result.diagnostics,
              ElementsAre("NAME_UNMAPPED queue:1", "NAME_UNMAPPED priority_class:1"));
  EXPECT_THAT(result.At("metadata.labels"), AllOf(HasSubstr("gpu-long-"), HasSubstr("high-")));
}

TEST(Writer, ASpellingGivesWayToAnEdit) {
  constexpr absl::string_view kPod = "spellings: ['kubernetes:pod'], retries: {limit: ";
  EXPECT_EQ(Convert(NeutralJob(absl::StrCat(kPod, "0}"))).At("kind"), R"("Pod")");
  EXPECT_EQ(Convert(NeutralJob(absl::StrCat(kPod, "2}"))).At("kind"), R"("Job")");
  const Translated indexed = Convert(
      NeutralJob("spellings: ['kubernetes:non-indexed'], array: {indices: [{first: 0, last: 2}]}",
                 "", "env: [{name: I, fact: FACT_ARRAY_INDEX}]"));
  EXPECT_EQ(indexed.At("spec.completionMode"), R"("Indexed")");
  EXPECT_THAT(indexed.diagnostics,
              ::testing::Contains(::testing::StartsWith("CONVERTED spellings")));
}

}  // namespace
}  // namespace jobglot::kubernetes
