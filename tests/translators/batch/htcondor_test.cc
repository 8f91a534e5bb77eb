// Submit descriptions. tests/e2e/test_dialects.py holds them against the real condor_submit.
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "tests/translators/batch/dialect_testing.h"

namespace jobglot::batch::dialect_testing {
namespace {

std::string Description(absl::string_view commands, absl::string_view queue = "queue") {
  return absl::StrCat("executable = /bin/run\n", commands, "\n", queue, "\n");
}

TEST(Descriptions, AskTheSameOfSlurm) {
  EXPECT_THAT(
      SlurmOptions(
          Description(
              "Request_Memory = 100\nrequest_disk = 2048\nRequestCpus = $(n:2)\nrequest_gpus = 1"),
          ""),
      IsSupersetOf({"mem=100M", "tmp=2M", "cpus-per-task=2", "gres=gpu:1"}));
  EXPECT_THAT(SlurmOptions(Description("output = $(Cluster).$(ProcId)%\nmax_materialize = 3",
                                       "queue 2 x in (a, b)"),
                           ""),
              IsSupersetOf({"array=0-3%3", "output=%A.%a%%", "error=/dev/null"}));
  EXPECT_THAT(
      SlurmOptions(
          Description("big = yes\nif $(big)\n request_cpus = 8\nelse\n request_cpus = 1\nendif"),
          ""),
      Contains("cpus-per-task=8"));
  EXPECT_THAT(SlurmOptions(Description("universe = parallel\nmachine_count = 3"), ""),
              Contains("nodes=3"));
}

TEST(Descriptions, MayQueueSeveralExecutables) {
  const std::string text = "executable = a\nqueue\nexecutable = b\nqueue\n";
  EXPECT_THAT(RoundTrip(text, "htcondor").lines(),
              IsSupersetOf({"executable = a", "executable = b"}));
  const auto warnings = [&](absl::string_view files) {
    return Translate(text, "", "ray", absl::StrCat("submission: {files: [", files, "]}")).warnings;
  };
  EXPECT_THAT(warnings("{path: a}"), Contains(HasSubstr("HOST_DEPENDENCY")));
  EXPECT_THAT(warnings("{path: a}, {path: b}"), Not(Contains(HasSubstr("HOST_DEPENDENCY"))));
}

TEST(Descriptions, TakeItemsOnlyFromFilesThatTravel) {
  const std::string text = Description("arguments = $(name)", "queue name from list.txt");
  EXPECT_THAT(Translate(text, "", "slurm").errors, ElementsAre("NATIVE_NOT_APPLIED queue:3"));
  // The file has the lines "a" and "b c".
  const Outcome outcome =
      Translate(text, "", "slurm", "submission: {files: [{path: list.txt, content: YQpiIGMK}]}");
  EXPECT_THAT(outcome.lines(), Contains("#SBATCH --array=0-1"));
  EXPECT_THAT(outcome.text, HasSubstr("\"$@\" b c"));
  EXPECT_THAT(Translate(Description("", "queue name from ls |"), "", "slurm").errors,
              ElementsAre("NATIVE_NOT_APPLIED queue:3"));
  EXPECT_THAT(RoundTrip(text, "htcondor").lines(),
              IsSupersetOf({"arguments = $(name)", "queue name from list.txt"}));
}

TEST(Descriptions, KeepAMacroThatOnlyADagDefines) {
  const std::string text = Description("arguments = a $(low) $(high:9)");
  EXPECT_THAT(RoundTrip(text, "htcondor").lines(), Contains("arguments = a $(low) 9"));
  const Outcome there = Translate(text, "", "slurm");
  EXPECT_THAT(there.warnings, Contains("SUSPICIOUS_VALUE arguments:2"));
  EXPECT_THAT(there.text, HasSubstr("\"$@\" a 9\n"));
}

TEST(Descriptions, ThatAreWrongGetTheCauseAndTheLine) {
  const std::vector<std::pair<std::string, const char*>> faults = {
      {Description("arguments = a\"b"), "SYNTAX_ERROR arguments:2"},
      {Description("arguments = \"'open\""), "SYNTAX_ERROR arguments:2"},
      {Description("request_cpus 2"), "SYNTAX_ERROR line:2"},
      {Description("include command : rm -rf /"), "UNSUPPORTED include:2"},
      {Description("a = $(b)\nb = $(a)\narguments = $(a)"), "LIMIT_EXCEEDED macro:5"},
      {Description("", "queue x in (a,"), "SYNTAX_ERROR queue:3"},
      {Description("", "queue 0"), "NO_JOB queue:3"},
      {Description("", ""), "NO_JOB "},
      {"output = a\nqueue\n", "MISSING_FIELD executable:2"},
      {"JOB A a.sub\nPARENT A CHILD B\n", "UNSUPPORTED DAG:1"},
  };
  for (const auto& [text, error] : faults)
    EXPECT_THAT(Translate(text, "htcondor", "jobglot").errors, Contains(error)) << text;
  EXPECT_THAT(
      Translate(Description("request_memmory = 1\nreqest_cpus = 2"), "", "jobglot").warnings,
      ElementsAre("NATIVE_UNKNOWN reqest_cpus:3"));
}

TEST(Descriptions, RefuseWhatWouldGiveAnotherResult) {
  EXPECT_THAT(
      Translate(Description("transfer_output_files = result"), "", "kubernetes", "image: a").errors,
      ElementsAre("RESULTS_LOST transfer_output_files:2"));
  EXPECT_THAT(Translate(Description("arguments = $$(Memory)"), "", "slurm").errors,
              ElementsAre("NATIVE_NOT_APPLIED arguments:2"));
  EXPECT_THAT(Translate(Description("transfer_input_files = osdf:///a/b"), "", "slurm").errors,
              ElementsAre("NATIVE_NOT_APPLIED transfer_input_files:2"));
  EXPECT_THAT(Translate(Description("universe = java"), "", "slurm").errors,
              ElementsAre("NATIVE_NOT_APPLIED universe:2"));
}

TEST(Descriptions, TakeTheSubmitCommandsLine) {
  const Outcome outcome =
      Translate("executable = /bin/run\nrequest_cpus = $(n)\nrequest_memory = 1\n", "", "slurm",
                "submission: {command: [condor_submit, n=4, -a, request_memory=9, -batch-name, "
                "mine, job.sub, -queue, '3']}");
  EXPECT_THAT(outcome.lines(), IsSupersetOf({"#SBATCH --cpus-per-task=4", "#SBATCH --mem=9M",
                                             "#SBATCH --job-name=mine", "#SBATCH --array=0-2"}));
}

}  // namespace
}  // namespace jobglot::batch::dialect_testing
