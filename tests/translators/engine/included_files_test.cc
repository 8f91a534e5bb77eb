// How a job's files are packed, and found again. Python's tests run what is written.
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "tests/translators/engine/requests.h"

namespace jobglot::requests {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr const char* kTwoFiles =
    R"(files: [{path: "a b/it's $(x)y", content: AP8K, executable: true}, {path: -empty}])";

std::string FilesOf(const v1::Job& job) {
  v1::Job only;
  *only.mutable_files() = job.files();
  return testing::YamlOf(only);
}

TEST(IncludedFiles, AreReadBackWithNothingLeftOver) {
  for (const char* target : {"kubernetes", "kuberay", "ray", "skyshift", "slurm"}) {
    for (const char* job :
         {"groups: [{containers: [{image: i, command: [x]}]}]",
          "groups: [{replicas: 2, containers: [{image: i, command: [x], wrapper: 'nice \"$@\"'}]}]",
          "groups: [{containers: [{image: i, command: [x], working_directory: /app}]}]",
          "submit_directory: /a, groups: [{containers: [{image: i, command: [x], "
          "working_directory: b}]}]"}) {
      const std::string fields = absl::StrCat("allow: [all], target: ", target, ", job: {", job);
      v1::Job read = ReadBack(Ask(absl::StrCat(fields, ", ", kTwoFiles, "}")));
      EXPECT_EQ(FilesOf(read), FilesOf(testing::JobOf(kTwoFiles))) << fields;
      EXPECT_EQ(read.submit_directory(), absl::StartsWith(job, "submit") ? "/a" : "") << fields;
      read.clear_files();
      read.clear_submit_directory();
      v1::Job plain = ReadBack(Ask(fields + "}"));
      // On SkyShift the files' shell text makes for another spelling.
      for (v1::Job* each : {&read, &plain})
        each->mutable_groups(0)->mutable_containers(0)->clear_spellings();
      EXPECT_EQ(testing::YamlOf(read), testing::YamlOf(plain)) << fields;
    }
  }
}

TEST(IncludedFiles, ComeOffABatchScriptBeforeItsEnvironment) {
  constexpr const char* kScript = "#!/bin/bash\n#SBATCH -N2\nsrun true\n";
  for (const char* target : {"kubernetes", "kuberay", "ray", "slurm"}) {
    const v1::Job read = ReadBack(
        Ask(absl::StrCat("allow: [all], volumes: [{claim: lab, path: /lab}], target: ", target,
                         absl::StartsWith(target, "kube") ? ", image: i" : "",
                         ", submission: {directory: /lab, ", kTwoFiles, "}"),
            kScript));
    EXPECT_EQ(FilesOf(read), FilesOf(testing::JobOf(kTwoFiles))) << target;
    EXPECT_EQ(read.written_for(), "slurm") << target;
    EXPECT_EQ(read.groups(0).containers(0).script(), "#!/bin/bash\nsrun true\n") << target;
    EXPECT_EQ(read.groups(0).containers(0).wrapper(), "") << target;
  }
}

TEST(IncludedFiles, ComeOffABatchScriptThatRunsInAnImageOnSlurm) {
  const v1::Job read = ReadBack(Ask(absl::StrCat(
      "target: slurm, job: {written_for: slurm, ", kTwoFiles,
      R"(, groups: [{replicas: 2, containers: [{image: i, script: "#!/bin/sh\nsrun true\n"}]}]})")));
  EXPECT_EQ(FilesOf(read), FilesOf(testing::JobOf(kTwoFiles)));
  EXPECT_EQ(read.groups(0).containers(0).script(), "#!/bin/sh\nsrun true\n");
}

TEST(IncludedFiles, StayPackedIfTheBlockIsEdited) {
  const Answer written = Ask(absl::StrCat("target: kubernetes, job: {", kTwoFiles,
                                          ", groups: [{containers: [{image: i, command: [x]}]}]}"));
  const Answer read =
      Ask("target: jobglot", absl::StrReplaceAll(written.text, {{"mv -f", "mv -v"}}));
  EXPECT_THAT(read.Problems(), ElementsAre(HasSubstr("GENERATED_TEXT_EDITED")));
  const v1::Job job = testing::JobOf(read.text);
  EXPECT_THAT(job.files(), IsEmpty());
  EXPECT_EQ(job.config_maps_size(), 1);
  EXPECT_THAT(job.groups(0).containers(0).wrapper(), HasSubstr("mv -v"));
}

TEST(IncludedFiles, ReplaceTheJobsOwnOfTheSamePath) {
  const v1::Job job = testing::JobOf(
      Ask("target: jobglot, submission: {files: [{path: b, content: eA==}, {path: c}]}, "
          "job: {files: [{path: a}, {path: b}], groups: [{containers: [{command: [x]}]}]}")
          .text);
  EXPECT_EQ(FilesOf(job),
            FilesOf(testing::JobOf("files: [{path: a}, {path: b, content: eA==}, {path: c}]")));
}

TEST(IncludedFiles, MustLieInsideTheFolder) {
  for (const auto& [files, finding] : std::vector<std::pair<const char*, const char*>>{
           {"{path: ../a}", "INVALID_VALUE submission.files[0]"},
           {"{path: a/../../b}", "INVALID_VALUE submission.files[0]"},
           {"{path: /a}", "INVALID_VALUE submission.files[0]"},
           {"{path: a/}", "INVALID_VALUE submission.files[0]"},
           {"{path: ''}", "INVALID_VALUE submission.files[0]"},
           {R"({path: "a\nb"})", "INVALID_VALUE submission.files[0]"},
           {"{path: a}, {path: a}", "CONFLICT submission.files[1]"},
           {"{path: a/b}, {path: a}", "CONFLICT submission.files[1]"}}) {
    EXPECT_THAT(
        Ask(absl::StrCat("target: slurm, submission: {files: [", files, "]}"), "#!/bin/sh\n")
            .Problems(),
        ElementsAre(finding))
        << files;
  }
}

TEST(IncludedFiles, AreRefusedInAReadOnlyFolder) {
  EXPECT_THAT(Ask(R"(target: kubernetes, job: {files: [{path: a}], submit_directory: /in/run,
      groups: [{volumes: [{name: v, claim: {name: c, read_only: true}}],
                containers: [{image: i, command: [x], mounts: [{volume: v, path: /in}]}]}]})")
                  .Problems(),
              ElementsAre("CONFLICT files"));
}

TEST(IncludedFiles, FitEachTargetUpToItsLimit) {
  for (const auto& [target, limit] :
       std::vector<std::pair<std::string, size_t>>{{"kubernetes", 128 << 10},
                                                   {"kuberay", 128 << 10},
                                                   {"ray", 64 << 10},
                                                   {"slurm", 64 << 10}}) {
    auto request = RequestOf<v1::TranslateRequest>(
        "allow: [all], image: i, submission: {files: [{path: a}]}, target: " + target,
        "#!/bin/bash\n#SBATCH -N2\nsrun true\n");
    std::string& content = *request.mutable_submission()->mutable_files(0)->mutable_content();
    content.assign(limit - 1, '\xff');
    EXPECT_TRUE(Ask(request).ok) << target;
    content += '\xff';
    EXPECT_THAT(Ask(request).Problems(), Contains("LIMIT_EXCEEDED submission.files")) << target;
  }
}

}  // namespace
}  // namespace jobglot::requests
