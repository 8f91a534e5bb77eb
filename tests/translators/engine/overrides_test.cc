// A request's overrides.
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "tests/translators/engine/requests.h"

namespace jobglot::requests {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

std::string ManifestOf(absl::string_view metadata, absl::string_view spec = "",
                       absl::string_view argument = "a") {
  return absl::StrCat("{apiVersion: batch/v1, kind: Job, metadata: {", metadata, "}, spec: {", spec,
                      " template: {spec: {restartPolicy: Never, subdomain: peers, containers: "
                      "[{name: c, image: i, command: [x, ",
                      argument, "]}]}}}}\n");
}

TEST(Overrides, ReplaceTheJobsOwnValues) {
  const Answer answer = Ask(
      "target: kubernetes, profile: p, overrides: {name: new, namespace: lab, queue: gpu, labels: "
      "{a: z, c: d}}",
      ManifestOf(
          "generateName: old-, namespace: x, labels: {a: b, k: v, kueue.x-k8s.io/queue-name: q}"),
      EngineWith("[{name: p, queues: {gpu: big}, default_namespace: other}]"));
  EXPECT_THAT(answer.text, Not(HasSubstr("generateName")));
  const v1::Job job = ReadBack(answer);
  EXPECT_EQ(absl::StrCat(job.namespace_(), "/", job.name(), " ", job.queue()), "lab/new big");
  EXPECT_EQ(job.labels().at("a") + job.labels().at("c") + job.labels().at("k"), "zdv");
}

TEST(Overrides, ReachEachComponentOfABatchJob) {
  const Answer answer = Ask("target: slurm, strict: true, overrides: {queue: new}",
                            "#!/bin/sh\n#SBATCH -p a\n#SBATCH hetjob\n#SBATCH -p b\ntrue\n");
  EXPECT_EQ(ReadBack(answer).queue(), "new");
}

TEST(Overrides, TakeTheJobsCompanionsAlong) {
  const Answer answer = Ask("target: kubernetes, overrides: {name: new, namespace: lab}",
                            ManifestOf("name: old, namespace: former") + R"(---
{apiVersion: v1, kind: Service, metadata: {name: s, namespace: former},
 spec: {selector: {job-name: old}, ports: [{port: 80}]}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: a}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: b},
 subjects: [{kind: ServiceAccount, name: a, namespace: former}]})");
  EXPECT_THAT(answer.text, HasSubstr("job-name: new"));
  EXPECT_THAT(answer.text, Not(HasSubstr("former")));
  for (const v1::Document& document : answer.response.documents())
    EXPECT_THAT(document.content(), HasSubstr("namespace: lab"));
}

TEST(Overrides, AreRefusedWhereTheyWouldBreakTheJob) {
  const std::string two =
      ManifestOf("name: a, namespace: x1") + "---\n" + ManifestOf("name: a, namespace: x2");
  EXPECT_THAT(Ask("target: kubernetes, overrides: {name: b}", two).Problems(),
              ElementsAre("CONFLICT overrides.name"));
  EXPECT_THAT(Ask("target: kubernetes, overrides: {namespace: b}", two).Problems(),
              ElementsAre("CONFLICT overrides.namespace"));
  const Answer renamed =
      Ask("target: kubernetes, overrides: {name: b}",
          ManifestOf("name: a", "completions: 2, parallelism: 2, completionMode: Indexed,",
                     "a-0.peers"));
  EXPECT_FALSE(renamed.ok);
  EXPECT_THAT(renamed.Problems(), ElementsAre("BEHAVIOR_DIFFERS overrides.name"));
}

TEST(Overrides, CountInValidateAndInABatch) {
  const std::string manifest = ManifestOf("name: a");
  v1::ValidateResponse verdict;
  ASSERT_EQ(Engine().Validate(
                RequestOf<v1::ValidateRequest>(
                    "targets: [{format: kubernetes}], overrides: {namespace: Not_One}", manifest),
                verdict),
            absl::OkStatus());
  EXPECT_THAT(testing::Briefs(verdict.verdicts(0).diagnostics()),
              ::testing::Contains("INVALID_VALUE overrides.namespace"));

  v1::BatchTranslateRequest batch;
  *batch.add_requests() =
      RequestOf<v1::TranslateRequest>("target: slurm, overrides: {name: b}", manifest);
  v1::BatchTranslateResponse results;
  ASSERT_EQ(Engine().BatchTranslate(batch, results), absl::OkStatus());
  EXPECT_EQ(results.results(0).response().documents(0).name(), "b.sbatch");
}

TEST(ReadFrom, DecidesWhoseScaleAPriorityIsOn) {
  const auto keeps_priority = [](absl::string_view fields) {
    const std::string job = absl::StrCat("target: slurm, job: {priority: 7, ", fields,
                                         ", groups: [{containers: [{script: a}]}]}");
    return absl::StrContains(Ask(job).text, "--priority=7");
  };
  EXPECT_TRUE(keeps_priority("written_for: slurm"));
  EXPECT_TRUE(keeps_priority("written_for: kubernetes, read_from: slurm"));
  EXPECT_FALSE(keeps_priority("written_for: slurm, read_from: kubernetes"));
}

}  // namespace
}  // namespace jobglot::requests
