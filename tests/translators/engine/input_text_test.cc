// Files as people write them: what is said of odd characters, of other tools' files and of names.
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "tests/translators/engine/requests.h"

namespace jobglot::requests {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

using TextPairs = std::vector<std::pair<std::string, std::string>>;

// Each diagnostic on a line, with its hint.
std::string AllThatIsSaid(const Answer& answer) {
  std::string said;
  for (const v1::Diagnostic& each : answer.response.diagnostics())
    absl::StrAppend(&said, Summary(each), "\n");
  return said;
}

TEST(InputText, NamesALookAlikeInAScriptsHeaderOnce) {
  for (const auto& [line, character] : TextPairs{{"#SBATCH -J a\u00a0--mem=1G", "U+00A0"},
                                                 {"#SBATCH --comment=\u2013\u3000-N2", "U+3000"},
                                                 {"#SBATCH --mem=1G\u200b", "U+200B"},
                                                 {"#SBATCH \u2013mem=1G", "U+2013"},
                                                 {"#SBATCH -\u2010mem=1G", "U+2010"},
                                                 {"#SBATCH --mem\uff1d1G", "U+FF1D"},
                                                 {"#SBATCH -J \u201ca\u201d", "U+201C"},
                                                 {"#SBATCH\u00a0-N2", "U+00A0"},
                                                 {"\ufeff#SBATCH -N2", "U+FEFF"},
                                                 {"#\u00adSBATCH -N2", "U+00AD"},
                                                 {"\u00a0", "U+00A0"}}) {
    const Answer answer = Ask("target: jobglot", absl::StrCat("#!/bin/sh\n", line, "\ntrue\n"));
    EXPECT_EQ(answer.Problems().size(), 1) << line;
    EXPECT_THAT(AllThatIsSaid(answer), AllOf(HasSubstr("line 2: "), HasSubstr(character))) << line;
  }
  EXPECT_THAT(AllThatIsSaid(Ask("target: jobglot", "#!/bin/sh\u00a0\ntrue\n")),
              HasSubstr("U+00A0"));
  EXPECT_EQ(
      AllThatIsSaid(Ask("target: jobglot",
                        "#!/bin/sh\n# a \u2013 b\n#SBATCH --comment=it\u2019s -J 数据 # \u2013\n"
                        "echo \u201ca\u201d\n")),
      "");
}

TEST(InputText, NamesALookAlikeInACommandOnce) {
  for (const auto& [file, finding] : TextPairs{
           {"#!/bin/sh\n#SBATCH -N1\ncd a\nls\u00a0-l\nls\u00a0-a\n", "SUSPICIOUS_VALUE script:4"},
           {"#!/bin/sh\npython a.py \u2013epochs 3\n", "SUSPICIOUS_VALUE script:2"},
           {"{\"entrypoint\": \"python\u00a0a.py\"}", "SUSPICIOUS_VALUE entrypoint:1"},
           {"groups:\n- containers:\n  - command:\n    - a\n    - \u2013x",
            "SUSPICIOUS_VALUE :5"}}) {
    EXPECT_THAT(Ask("target: jobglot", file).Problems(), ElementsAre(finding));
  }
  EXPECT_THAT(
      Ask("target: jobglot", "#!/bin/sh\necho 1\u20132 # a\u00a0b\necho 好\u3000好\n").Problems(),
      ElementsAre());
}

TEST(InputText, NamesALookAlikeBesideAnError) {
  const Answer answer = Ask("target: jobglot", "{\"groups\": [],\n \"na\u200bme\": \"a\"}");
  EXPECT_THAT(AllThatIsSaid(answer), HasSubstr("line 2: this line holds a zero-width space"));
}

TEST(InputText, NamesAnotherToolsFile) {
  const std::string task = "name: a\nresources: {accelerators: 'A100:1'}\nsetup: ls\nrun: ls\n";
  for (const auto& [file, what] :
       TextPairs{{task, "a SkyPilot task"},
                 {"name: a\nservices: {web: {image: a}}", "Docker Compose"},
                 {"name: a\non: push\njobs: {}", "GitHub Actions"},
                 {"name: a\nchannels: []\ndependencies: [numpy]", "conda"},
                 {"apiVersion: v2\nname: a\nversion: 1.0.0", "helm template"},
                 {"apiVersion: a/v1\nkind: Kustomization\nresources: [a]", "kustomize build"},
                 {"profiles: [{name: a}]", "--config"}}) {
    const Answer answer = Ask("target: slurm", file);
    EXPECT_THAT(answer.Problems(), ElementsAre("UNKNOWN_FORMAT ")) << file;
    EXPECT_THAT(AllThatIsSaid(answer), HasSubstr(what));
  }
  EXPECT_THAT(AllThatIsSaid(Ask("target: slurm, source: {format: skyshift}", task)),
              HasSubstr("a SkyPilot task"));
  EXPECT_THAT(AllThatIsSaid(Ask("target: slurm", "run: ls\ngroups: []")),
              Not(HasSubstr("SkyPilot")));
}

TEST(InputText, SaysWhatThousandthsOfAByteComeTo) {
  const auto said = [](absl::string_view memory) {
    return AllThatIsSaid(
        Ask("target: jobglot", absl::StrCat("groups: [{containers: [{command: [a], resources: ",
                                            "{memory: ", memory, "}}]}]")));
  };
  EXPECT_THAT(said("188743680m"),
              HasSubstr("it is 0.18Mi, too little for any container (did you mean \"180Mi\"?)"));
  EXPECT_THAT(said("512m"), HasSubstr(R"(did you mean "512Mi" or "512M"?)"));
}

TEST(OwnFiles, AProfilesScalarsAreTheirText) {
  const Engine engine = EngineWith(R"([{
      name: n, queues: {gpu: on},
      slurm: {account: 0123, qos: no, setup: [true],
              options: {comment: 1.10, kill-on-invalid-dep: yes, exclusive: yes, reboot: no,
                        constraint: [010]}},
      ray: {options: {runtime_env: {env_vars: {SEED: 007, FAST: off}}}}}])");
  const std::string job = "{queue: gpu, groups: [{containers: [{command: [a]}]}]}";
  const Answer script = Ask("target: slurm, profile: 'n'", job, engine);
  for (const char* line : {"--account=0123\n", "--qos=no\n", "--partition=on\n", "--comment=1.10\n",
                           "--kill-on-invalid-dep=yes\n", "--exclusive\n", "--constraint=010\n"})
    EXPECT_THAT(script.text, HasSubstr(line));
  EXPECT_THAT(script.text, Not(HasSubstr("reboot")));
  EXPECT_THAT(Ask("target: ray, profile: 'n'", job, engine).text,
              AllOf(HasSubstr(R"("SEED": "007")"), HasSubstr(R"("FAST": "off")")));
}

TEST(OwnFiles, AJobFilesScalarsAreTheirText) {
  const std::string job = R"(
name: n
account: 0123
groups: [{containers: [{command: [a]}], native_configs: {slurm: {reservation: 1e3}}}]
native_configs: {slurm: {qos: no, wckey: 010, reboot: on, mail-user: false}}
)";
  for (const std::string& file : {job, Ask("target: jobglot", job).text}) {
    const std::string script = Ask("target: slurm", file).text;
    for (const char* line : {"--job-name=n\n", "--account=0123\n", "--reservation=1e3\n",
                             "--qos=no\n", "--wckey=010\n", "--reboot\n"})
      EXPECT_THAT(script, HasSubstr(line));
    EXPECT_THAT(script, Not(HasSubstr("mail-user")));
  }
}

TEST(JobNames, AScriptWithoutOneIsCalledAfterItsFile) {
  const auto ask = [](absl::string_view target, absl::string_view header = "") {
    return Ask(absl::StrCat("image: a, source: {name: jobs/align.sh}, target: ", target),
               absl::StrCat("#!/bin/sh\n", header, "echo $SLURM_JOB_NAME\n"));
  };
  EXPECT_THAT(ask("kubernetes").text, AllOf(HasSubstr("name: align-sh"), HasSubstr("align.sh")));
  EXPECT_THAT(ask("kubernetes", "#SBATCH -J own\n").text, Not(HasSubstr("align")));
  EXPECT_EQ(ask("slurm").text, "#!/bin/sh\necho $SLURM_JOB_NAME\n");
  EXPECT_EQ(ask("slurm").response.documents(0).name(), "align.sbatch");
}

TEST(JobNames, TwoJobsOfAFileCannotShareOne) {
  const auto two = [](absl::string_view second) {
    constexpr absl::string_view kRest = "groups: [{containers: [{image: a, command: [a]}]}]\n";
    return absl::StrCat("name: a\n", kRest, "---\nname: a\n", second, kRest);
  };
  for (const char* target : {"target: kubernetes", "target: ray"}) {
    const Answer answer = Ask(target, two(""));
    EXPECT_FALSE(answer.ok);
    EXPECT_THAT(answer.Problems(), ::testing::Contains("BEHAVIOR_DIFFERS name:4"));
  }
  EXPECT_TRUE(Ask("target: kubernetes", two("namespace: other\n")).ok);
  EXPECT_TRUE(Ask("target: slurm", two("")).ok);
}

}  // namespace
}  // namespace jobglot::requests
