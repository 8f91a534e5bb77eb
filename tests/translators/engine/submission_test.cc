// The submit command's line, the submit folder and the request's volumes.
#include <string>
#include <utility>
#include <vector>

#include "gmock/gmock.h"
#include "tests/translators/engine/requests.h"

namespace jobglot::requests {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

Answer Submit(absl::string_view words, absl::string_view directives = "",
              absl::string_view target = "jobglot") {
  return Ask(absl::StrCat("target: ", target, ", submission: {command: [sbatch, ", words, "]}"),
             absl::StrCat("#!/bin/sh\n#SBATCH ", directives, "\ntrue\n"));
}

TEST(SubmitLine, BeatsTheScriptWithoutAWarning) {
  const Answer answer =
      Submit("-Ht7, --part, gpu, --no-requeue, --mail-type=FAIL, dir/j.sh, -t, ''",
             "-t 5 -p cpu -A lab --requeue --mail-type=END");
  EXPECT_THAT(answer.Problems(), IsEmpty());
  EXPECT_EQ(answer.text, testing::YamlOf(testing::JobOf(R"(
    {name: j.sh, queue: gpu, account: lab, time_limit: 7m, suspended: true, written_for: slurm,
     retries: {limit: 0, count_lost_nodes: true}, native_configs: {slurm: {mail-type: "END,FAIL"}},
     groups: [{containers: [{script: "#!/bin/sh\ntrue\n", args: [-t, ""]}]}]})")));
}

TEST(SubmitLine, NamesTheJobAsSbatchDoes) {
  EXPECT_EQ(testing::JobOf(Submit("-N1").text).name(), "sbatch");
  EXPECT_EQ(testing::JobOf(Submit("--, -odd.sh").text).name(), "-odd.sh");
  EXPECT_EQ(testing::JobOf(Submit("j.sh", "-J own").text).name(), "own");
}

TEST(SubmitLine, WrapsACommandAndReadsNoDirectiveInIt) {
  const v1::Job job = testing::JobOf(
      Ask(R"(target: jobglot, submission: {command: [/bin/sbatch, --wr, "#SBATCH -t 9\nls"]})")
          .text);
  EXPECT_EQ(job.name(), "wrap");
  EXPECT_FALSE(job.has_time_limit());
  EXPECT_EQ(job.groups(0).containers(0).script(), "#!/bin/sh\n#SBATCH -t 9\nls\n");
}

TEST(SubmitLine, GivesItsLastPartToTheScriptsFurtherComponents) {
  const v1::Job job = testing::JobOf(
      Submit("-n2, ':', -n3, -t7, j.sh", "-n9\n#SBATCH hetjob\n#SBATCH hetjob -n9 -t1").text);
  ASSERT_EQ(job.groups_size(), 3);
  EXPECT_EQ(job.groups(0).tasks(), 2);
  EXPECT_EQ(job.groups(1).tasks(), 3);
  EXPECT_EQ(job.groups(2).tasks(), 3);
  EXPECT_EQ(job.time_limit().seconds(), 7 * 60);
  for (const v1::TaskGroup& group : job.groups()) EXPECT_THAT(group.native_configs(), IsEmpty());
}

TEST(SubmitLine, IsWhereItsFindingsPoint) {
  for (const auto& [words, finding] : std::vector<std::pair<const char*, const char*>>{
           {"--mem-per-cpu=1G, j.sh", "CONFLICT --mem-per-cpu"},
           {"-t, soon, j.sh", "INVALID_VALUE --time"},
           {"-t", "MISSING_FIELD --time"},
           {"-J, ':', j.sh", "MISSING_FIELD --job-name"},
           {"--hold=1, j.sh", "INVALID_VALUE --hold"},
           {"--me=1, j.sh", "SYNTAX_ERROR --me"},
           {"'--=', j.sh", "SYNTAX_ERROR sbatch"},
           {"-HZ, j.sh", "UNKNOWN_FIELD -Z"},
           {"--wrap=ls, j.sh", "CONFLICT --wrap"},
           {"--version", "NO_JOB --version"},
           {"--tiem=1, j.sh", "NATIVE_UNKNOWN --tiem"},
           {"--test-only, j.sh", "DIRECTIVE_IGNORED --test-only"},
           {"j.sh, a, ':'", "SUSPICIOUS_VALUE arguments"}}) {
    const Answer answer = Submit(words, "--mem=1G");
    ASSERT_THAT(answer.Problems(), ElementsAre(finding)) << words;
    EXPECT_EQ(answer.response.diagnostics(0).file(), "<command line>") << words;
  }
}

TEST(SubmitLine, KeepsTheSubmittersOptionsOutOfTheJob) {
  const Answer answer = Submit("--parsable, -WQ, -v, j.sh", "", "slurm");
  EXPECT_EQ(answer.text, "#!/bin/sh\n#SBATCH --job-name=j.sh\ntrue\n");
  EXPECT_THAT(testing::Briefs(answer.response.diagnostics()),
              ElementsAre("DIRECTIVE_IGNORED --parsable", "DIRECTIVE_IGNORED --wait",
                          "DIRECTIVE_IGNORED --quiet", "DIRECTIVE_IGNORED --verbose"));
}

TEST(SubmitLine, MustSuitTheRestOfTheRequest) {
  for (const auto& [fields, finding] : std::vector<std::pair<const char*, const char*>>{
           {"submission: {command: [sbacth]}", "UNKNOWN_FORMAT submission.command"},
           {R"(submission: {command: [sbatch, "a\0"]})", "INVALID_VALUE submission.command"},
           {"submission: {command: [sbatch]}, source: {format: ray}",
            "CONFLICT submission.command"},
           {"submission: {command: [sbatch]}, job: {}", "CONFLICT submission.command"},
           {"submission: {command: [sbatch, --wrap=a]}, source: {content: b}", "CONFLICT source"},
           {"submission: {command: [sbatch, j.sh]}", "NO_JOB "}}) {
    EXPECT_THAT(Ask(absl::StrCat("target: slurm, ", fields)).Problems(), ElementsAre(finding));
  }
}

TEST(SubmitLine, GivesTheArgumentsOnEveryTarget) {
  for (const char* target : {"slurm", "kubernetes", "kuberay", "ray", "skyshift"}) {
    const v1::Job job =
        ReadBack(Ask(absl::StrCat("allow: [all], image: i, target: ", target,
                                  ", submission: {command: [sbatch, j, a b, $(c)]}"),
                     "#!/bin/sh\necho \"$@\"\n"));
    const v1::Container& container = job.groups(0).containers(0);
    EXPECT_THAT(container.args(),
                ElementsAre("a b", container.expand_references() ? "$$(c)" : "$(c)"))
        << target;
  }
}

TEST(SubmitFolder, IsWhereMainContainersStart) {
  constexpr const char* kFields = R"(submission: {directory: /lab/run}, job: {groups: [{
      init_containers: [{name: i, image: i}],
      containers: [{name: a, image: i}, {name: b, image: i, working_directory: ../out},
                   {name: c, image: i, working_directory: /own}]}]}, target: )";
  const v1::TaskGroup group = ReadBack(Ask(absl::StrCat(kFields, "kubernetes"))).groups(0);
  EXPECT_EQ(group.init_containers(0).working_directory(), "");
  EXPECT_EQ(group.containers(0).working_directory(), "/lab/run");
  EXPECT_EQ(group.containers(1).working_directory(), "/lab/out");
  EXPECT_EQ(group.containers(2).working_directory(), "/own");

  const v1::Job neutral = testing::JobOf(Ask(absl::StrCat(kFields, "jobglot")).text);
  EXPECT_EQ(neutral.submit_directory(), "/lab/run");
  EXPECT_EQ(neutral.groups(0).containers(1).working_directory(), "../out");
}

TEST(SubmitFolder, IsStatedOnceForAHeterogeneousScript) {
  const Answer answer = Ask("target: slurm, strict: true, submission: {directory: /lab}",
                            "#!/bin/sh\n#SBATCH -D run\n#SBATCH hetjob -n2\ntrue\n");
  EXPECT_THAT(answer.text, HasSubstr("#SBATCH --chdir=/lab/run\n"));
}

TEST(SubmitFolder, MustBeAbsolute) {
  EXPECT_THAT(Ask("target: slurm, submission: {directory: run}", "#!/bin/sh\n").Problems(),
              ElementsAre("INVALID_VALUE submission.directory"));
}

constexpr const char* kHostPathJob = R"(target: kubernetes, job: {groups: [{
    volumes: [{name: in, host: {path: /lab/in}}],
    containers: [{image: i, mounts: [{volume: in, path: /in}]}]}]}, )";

TEST(Volumes, ActAsPathsAndAreMounted) {
  const Engine engine = EngineWith("[{name: p, paths: {/lab: old}}]");
  for (const char* profile : {"", "profile: p, "}) {
    const Answer answer = Ask(
        absl::StrCat(kHostPathJob, profile, "volumes: [{claim: lab, path: /lab/}]"), "", engine);
    const v1::TaskGroup group = ReadBack(answer).groups(0);
    ASSERT_EQ(group.volumes_size(), 1);
    EXPECT_EQ(group.volumes(0).claim().name(), "lab");
    EXPECT_EQ(group.containers(0).mounts(0).sub_path(), "in");
    EXPECT_EQ(group.containers(0).mounts(1).path(), "/lab");
    EXPECT_THAT(testing::YamlOf(answer.response), Not(HasSubstr("profile")));
  }
}

TEST(Volumes, AreChecked) {
  for (const auto& [volumes, finding] : std::vector<std::pair<const char*, const char*>>{
           {"{claim: a, path: lab}", "INVALID_VALUE volumes[0]"},
           {"{claim: a, path: /lab/..}", "INVALID_VALUE volumes[0]"},
           {"{claim: A, path: /lab}", "INVALID_VALUE volumes[0]"},
           {"{claim: a, path: /x}, {claim: b, path: /x/}", "CONFLICT volumes[1]"},
           {"{claim: a, path: /in}", "CONFLICT groups[0].containers[0].mounts"}}) {
    EXPECT_THAT(Ask(absl::StrCat(kHostPathJob, "volumes: [", volumes, "]")).Problems(),
                ElementsAre(finding));
  }
}

}  // namespace
}  // namespace jobglot::requests
