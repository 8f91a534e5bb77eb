#include "translators/engine/engine.h"

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "tests/support/testing.h"

namespace jobglot {
namespace {

using testing::Briefs;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr absl::string_view kScript =
    R"("#!/bin/sh\n#SBATCH --mail-user=a@example.com\nhostname\n")";

struct Translation {
  absl::Status status;
  v1::TranslateResponse response;
};

Translation Translated(absl::string_view request_yaml, const Limits& limits = {}) {
  v1::TranslateRequest request;
  testing::FillFromYaml(request_yaml, request);
  Translation result;
  result.status = Engine(BuiltinCatalog(), limits).Translate(request, result.response);
  return result;
}

v1::ValidateResponse Validated(absl::string_view request_yaml) {
  v1::ValidateRequest request;
  testing::FillFromYaml(request_yaml, request);
  v1::ValidateResponse response;
  EXPECT_EQ(Engine().Validate(request, response), absl::OkStatus());
  return response;
}

TEST(Registry, HoldsEachBackendOnce) {
  Registry backends = BuiltinCatalog()->backends;
  EXPECT_THAT(backends.names(), ::testing::IsSupersetOf({"jobglot", "kubernetes", "slurm"}));
  EXPECT_EQ(backends.Add(*backends.all().front()).code(), absl::StatusCode::kAlreadyExists);
}

TEST(Translate, NamesTheNearestFormat) {
  const Translation result =
      Translated("{source: {content: x, format: slrum}, target: kubernets, profile: p}");
  EXPECT_EQ(result.status.code(), absl::StatusCode::kInvalidArgument);
  EXPECT_THAT(Briefs(result.response.diagnostics()),
              ElementsAre("UNKNOWN_FORMAT source.format", "UNKNOWN_FORMAT target",
                          "UNKNOWN_PROFILE profile"));
  EXPECT_THAT(result.response.diagnostics(0).hint(), HasSubstr("\"slurm\""));
  EXPECT_THAT(result.response.diagnostics(1).hint(), HasSubstr("\"kubernetes\""));
}

TEST(Translate, RefusesInputThatHoldsNoJob) {
  for (const auto& [input, finding] : std::vector<std::pair<absl::string_view, absl::string_view>>{
           {"", "MISSING_FIELD source"},
           {"source: {content: ' '},", "NO_JOB "},
           {"source: {content: '# nothing', format: jobglot},", "NO_JOB "},
           {"source: {content: 'Dear reader'},", "UNKNOWN_FORMAT "},
           {"job: {groups: [{containers: [{}]}]},",
            "MISSING_FIELD groups[0].containers[0].command"}}) {
    const Translation result = Translated(absl::StrCat("{", input, " target: jobglot}"));
    EXPECT_THAT(Briefs(result.response.diagnostics()), ElementsAre(finding));
    EXPECT_THAT(result.response.documents(), IsEmpty());
  }
}

TEST(Translate, RefusesAnOversizedFile) {
  const Translation result = Translated(
      absl::StrCat("{source: {content: ", kScript, "}, target: slurm}"), {.document_bytes = 10});
  EXPECT_THAT(Briefs(result.response.diagnostics()), ElementsAre("LIMIT_EXCEEDED "));
}

TEST(Translate, RefusesLossOnlyIfStrict) {
  const std::string request =
      absl::StrCat("{source: {content: ", kScript, "}, target: kubernetes, image: busybox");
  const Translation lenient = Translated(request + "}");
  EXPECT_TRUE(lenient.status.ok());
  EXPECT_THAT(Briefs(lenient.response.diagnostics()), Contains("NATIVE_NOT_APPLIED --mail-user:2"));

  const Translation strict = Translated(request + ", strict: true}");
  EXPECT_THAT(std::string(strict.status.message()), HasSubstr("line 2: --mail-user"));
  EXPECT_THAT(strict.response.documents(), IsEmpty());
}

TEST(Translate, GivesDocumentsSafeAndDistinctNames) {
  const std::string job = R"({name: ../a b, groups: [{containers: [{command: [x]}]}]})";
  const Translation result = Translated(
      absl::StrCat("{source: {content: \"", job, "\\n---\\n", job, "\"}, target: jobglot}"));
  ASSERT_EQ(result.response.documents_size(), 2);
  EXPECT_EQ(result.response.documents(0).name(), "job.._a_b.jobglot.yaml");
  EXPECT_EQ(result.response.documents(1).name(), "job-2.._a_b.jobglot.yaml");
}

TEST(Translate, LeavesAScriptWithoutAnImageOnItsOwnManager) {
  const Translation result =
      Translated(absl::StrCat("{source: {content: ", kScript, "}, target: slurm, image: busybox}"));
  ASSERT_TRUE(result.status.ok());
  EXPECT_EQ(result.response.documents(0).content(), testing::ParseOne(kScript).text());
}

TEST(Validate, GivesAVerdictForEachTarget) {
  const v1::ValidateResponse response = Validated(absl::StrCat(
      "{source: {content: ", kScript, "}, targets: [{format: slurm}, {format: kubernetes}]}"));
  EXPECT_TRUE(response.has_valid());
  EXPECT_FALSE(response.valid());
  ASSERT_EQ(response.verdicts_size(), 2);
  EXPECT_TRUE(response.verdicts(0).valid());
  EXPECT_FALSE(response.verdicts(1).valid());
  EXPECT_THAT(Briefs(response.diagnostics()), Contains(::testing::StartsWith("IMAGE_REQUIRED")));
  EXPECT_EQ(response.diagnostics(0).target(), "kubernetes");
}

TEST(Validate, AnswersWithEveryProblem) {
  const v1::ValidateResponse response = Validated(
      "{job: {time_limit: 0s, groups: [{containers: [{resources: {cpu: x}}]}]}, targets: [{format: "
      "slurm}]}");
  EXPECT_FALSE(response.valid());
  EXPECT_FALSE(response.verdicts(0).valid());
  EXPECT_THAT(Briefs(response.diagnostics()),
              ElementsAre("INVALID_VALUE time_limit",
                          "INVALID_VALUE groups[0].containers[0].resources.cpu"));
  EXPECT_TRUE(Validated(absl::StrCat("{source: {content: ", kScript, "}}")).valid());
}

TEST(Detranslate, KeepsAnEditedJobId) {
  const auto variables_with = [](absl::string_view id) {
    v1::DetranslateRequest request;
    request.mutable_source()->set_content(absl::StrCat(R"(
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  restartPolicy: Never
  containers:
    - name: main
      image: busybox
      command: [printenv, JOBGLOT_JOB_ID]
      env: [{name: JOBGLOT_JOB_ID, value: )",
                                                       id, "}]\n"));
    v1::DetranslateResponse response;
    EXPECT_EQ(Engine().Detranslate(request, response), absl::OkStatus());
    return response.jobs(0).groups(0).containers(0).env();
  };
  EXPECT_THAT(variables_with("web"), IsEmpty());
  EXPECT_THAT(variables_with("run-7"),
              ElementsAre(::testing::Property(&v1::EnvVar::value, "run-7")));
}

v1::DetranslateResponse ReadWithHosts(absl::string_view hosts) {
  v1::DetranslateRequest request;
  request.mutable_source()->set_content(absl::StrCat(R"(
apiVersion: batch/v1
kind: Job
metadata: {name: train}
spec:
  completionMode: Indexed
  completions: 2
  parallelism: 2
  template:
    spec:
      restartPolicy: Never
      subdomain: train
      containers:
        - name: main
          image: busybox
          env:
            - name: JOBGLOT_RANK
              valueFrom:
                fieldRef:
                  fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
            - {name: JOBGLOT_SIZE, value: "2"}
            - {name: JOBGLOT_HOSTS, value: ")",
                                                     hosts, "\"}\n"));
  v1::DetranslateResponse response;
  EXPECT_EQ(Engine().Detranslate(request, response), absl::OkStatus());
  return response;
}

TEST(Detranslate, TakesOnlyGeneratedHostsForItsOwn) {
  const auto generated = ReadWithHosts("train-0.train,train-1.train");
  EXPECT_THAT(generated.jobs(0).groups(0).containers(0).env(), IsEmpty());
  EXPECT_THAT(generated.diagnostics(), IsEmpty());
  for (const char* edited : {"alpha,beta", "train-1.train,train-0.train", "train-0.a,train-1.b",
                             "train-0.train.lab,train-1.train.lab"}) {
    EXPECT_THAT(ReadWithHosts(edited).jobs(0).groups(0).containers(0).env(),
                ::testing::Contains(::testing::Property(&v1::EnvVar::value, edited)));
  }
}

TEST(Detranslate, SaysThatAnotherJobsHostsAreSetAnew) {
  const auto renamed = ReadWithHosts("old-0.train,old-1.train");
  EXPECT_THAT(renamed.jobs(0).groups(0).containers(0).env(), IsEmpty());
  ASSERT_EQ(renamed.diagnostics_size(), 1);
  EXPECT_EQ(renamed.diagnostics(0).code(), "SUSPICIOUS_VALUE");
  EXPECT_EQ(renamed.diagnostics(0).line(), 22);
}

}  // namespace
}  // namespace jobglot
