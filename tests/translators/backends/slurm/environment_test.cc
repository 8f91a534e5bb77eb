// A batch script on its way to another manager.
#include <algorithm>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "tests/support/testing.h"
#include "tests/translators/engine/requests.h"
#include "translators/emulation/runtime_binary.h"
#include "translators/engine/engine.h"

namespace jobglot::batch::slurm {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

v1::TranslateResponse SentTo(const std::string& target, const std::string& text,
                             const std::string& folder = "") {
  v1::TranslateRequest request;
  request.mutable_source()->set_content(text);
  request.set_target(target);
  if (target != "ray") request.set_image("busybox");
  if (target == "skyshift") request.add_allow("BEHAVIOR_DIFFERS");
  if (!folder.empty()) {
    request.mutable_submission()->set_directory(folder);
    request.add_volumes()->set_claim("lab");
    request.mutable_volumes(0)->set_path(folder);
  }
  v1::TranslateResponse response;
  EXPECT_EQ(Engine().Translate(request, response), absl::OkStatus()) << text.substr(0, 300);
  return response;
}

std::string WrittenFor(const std::string& target, const std::string& text) {
  return testing::Joined(SentTo(target, text), "---\n");
}

std::string ManifestFor(const std::string& text) { return WrittenFor("kubernetes", text); }

// The script that a file gives on Slurm, once it has lost the image that it was given.
std::string ScriptIn(const std::string& file) {
  v1::Job job = testing::JobOf(WrittenFor("jobglot", file));
  for (v1::TaskGroup& group : *job.mutable_groups()) group.mutable_containers(0)->clear_image();
  return WrittenFor("slurm", testing::YamlOf(job));
}

std::vector<std::string> FindingsOn(const std::string& manifest) {
  return testing::Briefs(SentTo("kubernetes", manifest).diagnostics());
}

TEST(ScriptElsewhere, GetsTheRuntimeOnlyIfItMayNeedALauncher) {
  for (const auto& [rest, needed] : {std::pair{"#SBATCH -c4\npython train.py # no srun\n", false},
                                     {"#SBATCH -a 1-3\nmodule load a\npython task.py\n", false},
                                     {"srun true\n", true},
                                     {"bash other.sh\n", true},
                                     {"#SBATCH -n2\napp\n", true},
                                     {"#SBATCH -N2\napp\n", true},
                                     {"#SBATCH -t5 --signal=B:USR1\napp\n", true}}) {
    const std::string manifest = ManifestFor(absl::StrCat("#!/bin/bash\n", rest));
    EXPECT_EQ(absl::StrContains(manifest, "jobglot-run"), needed) << rest;
    EXPECT_THAT(manifest, HasSubstr("SLURM_JOB_NAME=")) << rest;
  }
}

class ScriptAndTarget
    : public ::testing::TestWithParam<std::tuple<const char*, const char*, const char*>> {};

TEST_P(ScriptAndTarget, ReadsBackIntoTheSameScript) {
  const auto [target, options, command] = GetParam();
  const std::string script = absl::StrCat("#!/bin/bash\n#SBATCH --job-name=My_Run\n#SBATCH ",
                                          options, "\n", command, " \"$$ $(date)\"\n");
  const std::string written = WrittenFor(target, script);
  EXPECT_EQ(ScriptIn(written), WrittenFor("slurm", script));
  EXPECT_TRUE(WrittenFor(target, written) == written);
}

INSTANTIATE_TEST_SUITE_P(
    Each, ScriptAndTarget,
    ::testing::Combine(::testing::Values("kubernetes", "ray"),
                       ::testing::Values("--account=lab -p gpu --time=90",
                                         "-N2 --ntasks-per-node=4 --requeue", "--array=3-11:4%2",
                                         "-N3 --array=2,5-9%2 --no-requeue",
                                         "-c2 --mem-per-cpu=150M",
                                         "--gpus-per-node=2 --cpus-per-gpu=3",
                                         "-o \"it's %j.log\" -e /logs/%x.err --open-mode=append",
                                         "--export=ALL,RATE=0.5 -t9 --signal=B:USR1@30 -i in.txt",
                                         "-n5 -N2 -c3 --gpus-per-task=1", "-N2 --gpus=3",
                                         "-n4 -N2 -m cyclic --overcommit --ntasks-per-core=1"),
                       ::testing::Values("echo", "srun echo")));

TEST(ScriptElsewhere, ReadsBackWithItsComponents) {
  const std::string script =
      "#!/bin/bash\n#SBATCH -J het -N2 --export=ALL,A=1\n#SBATCH hetjob\n#SBATCH -n2 -c3\n"
      "srun --het-group=1 app\n";
  const std::string manifest = ManifestFor(script);
  EXPECT_TRUE(ManifestFor(manifest) == manifest);
  const std::string back = ScriptIn(manifest);
  EXPECT_THAT(back, HasSubstr("#SBATCH hetjob\n"));
  EXPECT_THAT(back, ::testing::EndsWith("#SBATCH --cpus-per-task=3\nsrun --het-group=1 app\n"));
}

TEST(ScriptElsewhere, IsShortEnoughToReview) {
  const v1::TranslateResponse response = SentTo(
      "kubernetes",
      "#!/bin/bash\n#SBATCH -J train -p gpu -A lab -N2 --ntasks-per-node=4 -c8 --mem=64G -t 1-0 "
      "--gpus-per-node=4 -o logs/%x-%j.out -e logs/%x-%j.err --signal=USR1@90\nsrun app\n",
      "/lab");
  const std::string& job = response.documents().rbegin()->content();
  EXPECT_LE(std::count(job.begin(), job.end(), '\n'), 80) << job;
}

TEST(ScriptElsewhere, StatesAnArrayOfSeveralNodesOnce) {
  const v1::TranslateResponse response =
      SentTo("kubernetes", "#!/bin/sh\n#SBATCH -N2 --array=1-1000%5\nsrun hostname\n");
  ASSERT_EQ(response.documents_size(), 3);
  EXPECT_THAT(response.documents(2).content(),
              HasSubstr("completions: 2000\n  parallelism: 10\n  backoffLimitPerIndex: 0\n"));
}

TEST(ScriptElsewhere, CarriesItsRuntimeWhereNothingCanBeMounted) {
  const std::string script = "#!/bin/bash\n#SBATCH -J a -N1 -n2\nsrun app\n";
  const std::string written = WrittenFor("skyshift", script);
  const std::string packed = absl::Base64Escape(RuntimeBinaryFor("amd64").gz);
  EXPECT_TRUE(absl::StrContains(written, packed.substr(0, packed.size() / 2)));
  EXPECT_TRUE(absl::StrContains(written, packed.substr(packed.size() / 2)));
  EXPECT_THAT(ScriptIn(written), ::testing::EndsWith("\nsrun app\n"));
}

TEST(ScriptElsewhere, KeepsItsRuntimeForArm64) {
  const Engine engine = requests::EngineWith("[{name: arm, architecture: arm64}]");
  for (const std::string target : {"kubernetes", "ray"}) {
    v1::TranslateRequest request;
    request.mutable_source()->set_content("#!/bin/sh\n#SBATCH -N2\nsrun app\n");
    request.set_target(target);
    request.set_profile("arm");
    if (target != "ray") request.set_image("busybox");
    v1::TranslateResponse response;
    ASSERT_EQ(engine.Translate(request, response), absl::OkStatus()) << target;
    const std::string written = testing::Joined(response, "---\n");
    const RuntimeBinary runtime = RuntimeBinaryFor("arm64");
    EXPECT_TRUE(absl::StrContains(
        written, absl::Base64Escape(target == "ray" ? runtime.xz : runtime.bytes)));
    EXPECT_TRUE(WrittenFor(target, written) == written) << target;
  }
}

TEST(ScriptElsewhere, WritesOnlyTheLogsThatLast) {
  const auto settings = [](absl::string_view options, const std::string& folder) {
    const std::string script = absl::StrCat("#!/bin/sh\n#SBATCH ", options, "\nsrun app\n");
    return SentTo("kubernetes", script, folder).documents().rbegin()->content();
  };
  EXPECT_THAT(settings("-c1", "/lab"), HasSubstr(" --output=slurm-%j.out"));
  EXPECT_THAT(settings("-c1", ""), Not(HasSubstr("--output")));
  EXPECT_THAT(settings("-o a.log", ""), HasSubstr(" --ignored=--output=a.log"));
  EXPECT_THAT(settings("-o a.log -e /other/b", "/lab"), HasSubstr(" --error=/dev/null"));
}

TEST(ScriptElsewhere, KeepsAnEditAndWarnsOfIt) {
  for (const auto& [command, before, after] :
       {std::tuple{"app", "ENVIRONMENT=BATCH", "ENVIRONMENT=MINE"},
        {"app", "SLURM_JOB_NAME=sbatch", "SLURM_JOB_NAME=`whoami`"},
        {"srun app", "SLURM_JOB_NAME=sbatch", "SLURM_JOB_NAME=sbatch --newer"},
        {"srun app", "values: [199]", "values: [199, 3]"}}) {
    const std::string edited = absl::StrReplaceAll(
        ManifestFor(absl::StrCat("#!/bin/sh\n", command, "\n")), {{before, after}});
    EXPECT_THAT(FindingsOn(edited), Contains(StartsWith("GENERATED_TEXT_EDITED"))) << after;
    EXPECT_TRUE(absl::StrContains(ManifestFor(edited), after)) << after;
  }
}

TEST(ScriptElsewhere, PointsAtAVariableThatAnEditLeftBehind) {
  const std::string manifest = ManifestFor("#!/bin/sh\n#SBATCH --mem=1G\napp\n");
  const auto suspicious = Contains(StartsWith("SUSPICIOUS_VALUE"));
  EXPECT_THAT(FindingsOn(manifest), Not(suspicious));
  EXPECT_THAT(FindingsOn(absl::StrReplaceAll(manifest, {{"1Gi", "2Gi"}})), suspicious);
}

TEST(ScriptElsewhere, SaysThatUnplacedTasksShareANode) {
  EXPECT_THAT(FindingsOn("#!/bin/sh\n#SBATCH -n200 -c1\nsrun app\n"),
              Contains("ASSUMED --ntasks:2"));
}

TEST(ScriptElsewhere, FollowsAnEditedNumberOfCompletions) {
  for (const absl::string_view command : {"app", "srun app"}) {
    const std::string manifest =
        ManifestFor(absl::StrCat("#!/bin/sh\n#SBATCH -a 1,4-8:2\n", command, "\n"));
    const auto edited = [&](absl::string_view count) {
      return absl::StrReplaceAll(manifest,
                                 {{"completions: 4", absl::StrCat("completions: ", count)},
                                  {"parallelism: 4", absl::StrCat("parallelism: ", count)}});
    };
    EXPECT_THAT(ScriptIn(edited("3")), HasSubstr("--array=1,4-6:2\n"));
    EXPECT_THAT(ScriptIn(edited("1")), HasSubstr("--array=1\n"));
    EXPECT_THAT(ScriptIn(edited("5")), HasSubstr("--array=1,4-10:2\n"));
    EXPECT_THAT(FindingsOn(edited("5")), Contains(StartsWith("SUSPICIOUS_VALUE")));
  }
}

}  // namespace
}  // namespace jobglot::batch::slurm
