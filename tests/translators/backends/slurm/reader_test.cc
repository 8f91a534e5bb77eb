#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "tests/translators/backends/slurm/directive_testing.h"
#include "translators/backends/slurm/backend.h"
#include "translators/backends/slurm/syntax/options.h"

namespace jobglot::batch::slurm::directive_testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ReadCases = std::vector<std::pair<std::string, std::string>>;

TEST(OptionTable, IsSortedAndFindsEachOptionByNameAndLetter) {
  EXPECT_TRUE(absl::c_is_sorted(AllOptions(), [](auto& a, auto& b) { return a.name < b.name; }));
  for (const OptionInfo& option : AllOptions()) {
    EXPECT_EQ(FindOption(option.name).value()->name,
              option.alias_of.empty() ? option.name : option.alias_of);
    EXPECT_EQ(FindShortOption(option.letter), option.letter == 0 ? nullptr : &option);
  }
}

TEST(ReadDirectives, TimesAreSlurmsNotTheClocks) {
  const std::vector<std::pair<std::string, int>> cases = {
      {"3:15", 4},      {"45", 45},           {"1-2", 26 * 60},    {"0:50:0", 50}, {"0:01", 1},
      {"1-0:30", 1470}, {"1-00:00:01", 1441}, {"100:00:00", 6000}, {"2-", 2880},   {"0:90", 2}};
  for (const auto& [text, minutes] : cases) {
    EXPECT_EQ(ReadOptions("-t " + text).job.time_limit().seconds(), minutes * 60) << text;
  }
  EXPECT_THAT(ReadOptions("-t 3:15").findings, ElementsAre("VALUE_ROUNDED --time:2"));
  EXPECT_FALSE(ReadOptions("-t 0").job.has_time_limit());
}

TEST(ReadDirectives, ResourcesArePerNodeWhereTheScriptSettlesThat) {
  const ReadCases cases = {
      {"--mem=3G", "memory: '3Gi' memory_is_limit: true"},
      {"--mem=3000", "memory: '3000Mi' memory_is_limit: true"},
      {"--mem=1025kb", "memory: '2Mi' memory_is_limit: true"},
      {"--mem=0", "whole_node_memory: true"},
      {"--mem-per-cpu=2g", "memory_per_cpu: '2Gi' memory_is_limit: true"},
      {"--tmp=1T", "disk: '1Ti'"},
      {"-c4", "cpu: '4'"},
      {"-N2 --ntasks-per-node=3 -c4", "cpu: '12'"},
      {"-N1 -n3 -c4", "cpu: '12'"},
      {"-N2 -n2 -c4", "cpu: '4'"},
      {"-N2 -n8 -c4", "cpu_per_task: '4'"},
      {"-n8 -c4", "cpu_per_task: '4'"},
      {"-G2 --ntasks-per-gpu=2 -c4", "gpus_per_group: '2' cpu_per_task: '4'"},
      {"-N3 --gres=gpu:2", "gpus: '2'"},
      {"--gres=gpu", "gpus: '1'"},
      {"--gres=gpu:2080ti", "gpus: '1' gpu_models: '2080ti'"},
      {"--gres=gpu:a100:4,lscratch:10",
       "gpus: '4' gpu_models: 'a100' other {key: 'lscratch' value: '10'}"},
      {"-N2 --gpus-per-node=v100:2", "gpus: '2' gpu_models: 'v100'"},
      {"--gpus=2", "gpus: '2'"},
      {"-N2 --gpus=4", "gpus_per_group: '4'"},
      {"--ntasks-per-node=4 --gpus-per-task=2", "gpus: '8'"},
      {"-n4 --gpus-per-task=2", "gpus_per_task: '2'"},
      {"-G1 --cpus-per-gpu=6 --mem-per-gpu=1G",
       "gpus: '1' cpu_per_gpu: '6' memory_per_gpu: '1Gi' memory_is_limit: true"}};
  for (const auto& [options, resources] : cases) {
    const Reading read = ReadOptions(options);
    ASSERT_TRUE(read.ok) << options;
    EXPECT_EQ(read.container().resources().DebugString(),
              FromText<v1::Resources>(resources).DebugString())
        << options;
  }
}

TEST(ReadDirectives, WordsAreSplitAsSbatchSplitsThem) {
  const ReadCases cases = {{"-J a", "a"},
                           {"-Ja", "a"},
                           {"-HJa", "a"},
                           {"-J=a", "=a"},
                           {"--job a # comment", "a"},
                           {"--job-name\na", "a"},
                           {"\t-J\t'a b'\"#\"c", "a b#c"},
                           {R"(-J a\ b\#\\\")", R"(a b#\")"},
                           {R"(-J "it's \"x\"")", R"(it's "x")"}};
  for (const auto& [options, name] : cases) {
    const Reading read = ReadOptions(options);
    EXPECT_EQ(read.job.name(), name) << options;
    EXPECT_THAT(read.findings, IsEmpty()) << options;
  }
}

TEST(ReadDirectives, RefusesWhatSbatchRefuses) {
  const ReadCases cases = {{"--mem=1.5G", "INVALID_VALUE --mem:2"},
                           {"--mem=99999999999999T", "INVALID_VALUE --mem:2"},
                           {"-t 1h", "INVALID_VALUE --time:2"},
                           {"-t 99999999-0", "INVALID_VALUE --time:2"},
                           {"-N 4-2", "INVALID_VALUE --nodes:2"},
                           {"-c 0", "INVALID_VALUE --cpus-per-task:2"},
                           {"-a 5-1", "INVALID_VALUE --array:2"},
                           {"-a 0-4000000,0-9", "LIMIT_EXCEEDED --array:2"},
                           {"--gres=gpu:0.5", "INVALID_VALUE --gres:2"},
                           {"--hold=1", "INVALID_VALUE --hold:2"},
                           {"-J", "MISSING_FIELD --job-name:2"},
                           {"-Z 1", "UNKNOWN_FIELD -Z:2"},
                           {"--no 1", "SYNTAX_ERROR --no:2"},
                           {"-J a b c", "SYNTAX_ERROR #SBATCH:2"},
                           {"-J 'a", "SYNTAX_ERROR #SBATCH:2"},
                           {"-N1 : -N2", "SYNTAX_ERROR #SBATCH:2"},
                           {"\u2013mem=1G", "SYNTAX_ERROR #SBATCH:2"},
                           {"--mem=1\n--mem-per-cpu=1", "CONFLICT --mem-per-cpu:3"},
                           {"--mem=1\nhetjob\n--mem-per-cpu=1", "CONFLICT --mem-per-cpu:4"},
                           {"--gres=gpu:1 --gpus-per-node=2", "CONFLICT --gpus-per-node:2"},
                           {"-a 1-2\nhetjob", "CONFLICT --array:2"}};
  for (const auto& [options, finding] : cases) {
    const Reading read = ReadOptions(options);
    EXPECT_FALSE(read.ok) << options;
    EXPECT_THAT(read.findings, ::testing::Contains(finding)) << options;
  }
}

TEST(ReadDirectives, WarnsOfWhatSbatchTakesOtherwiseThanMeant) {
  const ReadCases cases = {
      {"--partiton=gpu", "NATIVE_UNKNOWN --partiton:2"},
      {"-p \u201cgpu\u201d", "SUSPICIOUS_VALUE --partition:2"},
      {"-N1\n-N2", "DIRECTIVE_IGNORED --nodes:2"},
      {"--requeue\n--no-requeue", "DIRECTIVE_IGNORED --requeue:2"},
      {"--wrap=ls", "DIRECTIVE_IGNORED --wrap:2"},
      {"-N1 '' -c2", "DIRECTIVE_IGNORED #SBATCH:2"},
      {"-o $HOME/log", "SUSPICIOUS_VALUE --output:2"},
      {"--container-image=nvcr.io#a/b", "SUSPICIOUS_VALUE --container-image:2"},
      {"-A\n-N2", "SUSPICIOUS_VALUE --account:2"}};
  for (const auto& [options, finding] : cases) {
    const Reading read = ReadOptions(options);
    EXPECT_TRUE(read.ok) << options;
    EXPECT_THAT(read.findings, ElementsAre(finding)) << options;
  }
}

TEST(ReadDirectives, DeadOnesStayInTheScript) {
  const std::string body =
      "  #SBATCH -c 2\n##SBATCH -c 3\ncd /data\n#SBATCH -N 5\n"
      "sbatch <<'END'\n#SBATCH -N 6\nEND\n#SBATCH -N 7\n";
  const Reading read = ReadText("#!/bin/sh\n#SBATCH -N 2\n" + body);
  EXPECT_EQ(read.job.groups(0).replicas(), 2);
  EXPECT_EQ(read.container().script(), "#!/bin/sh\n" + body);
  EXPECT_THAT(read.findings, ElementsAre("DIRECTIVE_IGNORED -c:3", "DIRECTIVE_IGNORED -N:6",
                                         "DIRECTIVE_IGNORED -N:10"));
}

TEST(ReadDirectives, FieldsAndScriptLinesKnowTheirPlaces) {
  const Reading read = ReadText("\n#!/bin/sh\n#SBATCH --mem=1G\n# a\n#SBATCH -q high\none\ntwo\n");
  const auto place = [&](absl::string_view field, int line = 0) {
    const Place found = read.origins.Find(field, line);
    return absl::StrCat(found.path, ":", found.line);
  };
  EXPECT_EQ(place("groups[0].containers[0].resources.memory"), "--mem:3");
  EXPECT_EQ(place("native_configs.slurm.qos"), "--qos:5");
  EXPECT_EQ(place("groups[0].containers[0].script", 2), "script:4");
  EXPECT_EQ(place("groups[0].containers[0].script", 4), "script:7");
}

TEST(ReadDirectives, UntidyFilesGiveTheSameJob) {
  const std::string clean = ReadText("#!/bin/bash\n#SBATCH -N2\nls\n").job.DebugString();
  for (const char* text : {"\n \n#!/bin/bash\n#SBATCH -N2\nls\n", " #!/bin/bash\n#SBATCH -N2\nls",
                           "#SBATCH -N2\nls\n", "\n#SBATCH\t-N2 \nls\n"}) {
    EXPECT_EQ(ReadText(text).job.DebugString(), clean) << text;
  }
  EXPECT_THAT(ReadText("#SBATCH -N2\nls\n").findings, ElementsAre("ASSUMED #!:1"));
  EXPECT_THAT(ReadText(" \n").findings, ElementsAre("NO_JOB "));
}

TEST(ReadDirectives, NativeValuesAreTyped) {
  const auto native = ReadOptions("--nice=-5 --wckey=007 --reboot --x11 all")
                          .job.native_configs()
                          .at("slurm")
                          .fields();
  EXPECT_EQ(native.at("nice").number_value(), -5);
  EXPECT_EQ(native.at("wckey").string_value(), "007");
  EXPECT_TRUE(native.at("reboot").bool_value());
  EXPECT_EQ(native.at("x11").string_value(), "all");
}

TEST(ReadDirectives, PyxisImagesBecomeReferences) {
  const ReadCases cases = {{"'nvcr.io#nvidia/pytorch:24.01'", "nvcr.io/nvidia/pytorch:24.01"},
                           {"docker://ubuntu:24.04", "ubuntu:24.04"},
                           {"a.io/b@sha256:12", "a.io/b@sha256:12"},
                           {"'me@a.io#b'", ""},
                           {"/images/a.sqsh", ""},
                           {"a.sqsh", ""}};
  for (const auto& [value, image] : cases) {
    const Reading read = ReadOptions("--container-image=" + value);
    EXPECT_EQ(read.container().image(), image);
    EXPECT_EQ(read.job.native_configs().empty(), !image.empty()) << value;
  }
}

TEST(SlurmBackend, RecognizesScripts) {
  const auto likeness = [](absl::string_view text) {
    return NewBackend().format.recognize({text, {}});
  };
  EXPECT_EQ(likeness("#!/bin/sh\n#SBATCH -N1\n"), Likeness::kCertain);
  EXPECT_EQ(likeness("#SBATCH -N1\nls\n"), Likeness::kLikely);
  EXPECT_EQ(likeness("#!/bin/sh\nls\n"), Likeness::kPossible);
  EXPECT_EQ(likeness("script: |\n  #SBATCH -N1\n"), Likeness::kNone);
}

}  // namespace
}  // namespace jobglot::batch::slurm::directive_testing
