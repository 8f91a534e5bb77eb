// A batch script on its way to another manager.
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "tests/support/testing.h"
#include "translators/engine/engine.h"

namespace jobglot::slurm {
namespace {

v1::TranslateResponse SentTo(const std::string& target, const std::string& text) {
  v1::TranslateRequest request;
  request.mutable_source()->set_content(text);
  request.set_target(target);
  request.set_image("busybox");
  v1::TranslateResponse response;
  EXPECT_EQ(Engine().Translate(request, response), absl::OkStatus());
  return response;
}

std::string ManifestFor(const std::string& script) {
  return testing::Joined(SentTo("kubernetes", script), "---\n");
}

TEST(Prelude, HoldsOnlyWhatTheScriptMayNeed) {
  const auto parts = [](absl::string_view rest) {
    const std::string manifest = ManifestFor(absl::StrCat("#!/bin/bash\n", rest));
    std::string found;
    for (const absl::string_view part :
         {"SLURM_JOB_ID", "provide srun", "provide scontrol", "provide hostname"}) {
      found += absl::StrContains(manifest, part) ? '+' : '-';
    }
    return found;
  };
  EXPECT_EQ(parts("#SBATCH -c4\npython train.py # no srun\n"), "----");
  EXPECT_EQ(parts("echo $SLURM_JOB_NAME\n"), "+---");
  EXPECT_EQ(parts("#SBATCH -a 1-3\npython task.py\n"), "+---");
  EXPECT_EQ(parts("srun true\n"), "++--");
  EXPECT_EQ(parts("bash other.sh\n"), "+++-");
  EXPECT_EQ(parts("#SBATCH -N2\nsrun true\n"), "++++");
}

TEST(Prelude, IsTakenOffOnTheWayBack) {
  for (const absl::string_view options :
       {"--account=lab", "--nodes=2\n#SBATCH --ntasks-per-node=4", "--array=3-11:4%2",
        "--cpus-per-task=2\n#SBATCH --mem-per-cpu=150M", "--gpus-per-node=2"}) {
    const std::string script = absl::StrCat("#!/bin/bash\n#SBATCH --job-name=My_Run\n#SBATCH ",
                                            options, "\nsrun echo \"$$ $(date)\"\n");
    const std::string manifest = ManifestFor(script);
    v1::Job job = testing::JobOf(testing::Joined(SentTo("jobglot", manifest), ""));
    job.mutable_groups(0)->mutable_containers(0)->clear_image();
    EXPECT_EQ(testing::Joined(SentTo("slurm", testing::YamlOf(job)), ""), script);
    EXPECT_EQ(ManifestFor(manifest), manifest);
  }
}

TEST(Prelude, StaysIfItWasEdited) {
  const std::string edited = absl::StrReplaceAll(ManifestFor("#!/bin/sh\necho $SLURM_JOB_ID\n"),
                                                 {{"ENVIRONMENT=BATCH", "ENVIRONMENT=MINE"}});
  EXPECT_THAT(ManifestFor(edited), ::testing::HasSubstr("ENVIRONMENT=MINE"));
}

TEST(Prelude, PointsAtAVariableThatAnEditLeftBehind) {
  const std::string manifest =
      ManifestFor("#!/bin/sh\n#SBATCH --mem=1G\necho $SLURM_MEM_PER_NODE\n");
  const auto findings = [](const std::string& text) {
    return testing::Briefs(SentTo("kubernetes", text).diagnostics());
  };
  const auto suspicious = ::testing::Contains(::testing::StartsWith("SUSPICIOUS_VALUE"));
  EXPECT_THAT(findings(manifest), ::testing::Not(suspicious));
  EXPECT_THAT(findings(absl::StrReplaceAll(manifest, {{"1Gi", "2Gi"}})), suspicious);
}

TEST(Prelude, SaysThatUnplacedTasksShareANode) {
  EXPECT_THAT(testing::Briefs(
                  SentTo("kubernetes", "#!/bin/sh\n#SBATCH -n200 -c1\nsrun app\n").diagnostics()),
              ::testing::Contains("ASSUMED --ntasks:2"));
}

TEST(Prelude, FollowsAnEditedNumberOfCompletions) {
  const std::string manifest = ManifestFor("#!/bin/sh\n#SBATCH -a 1,4-8:2\napp\n");
  const auto edited = [&](absl::string_view count) {
    return SentTo(
        "slurm",
        absl::StrReplaceAll(manifest, {{"completions: 4", absl::StrCat("completions: ", count)},
                                       {"parallelism: 4", absl::StrCat("parallelism: ", count)}}));
  };
  EXPECT_THAT(testing::Joined(edited("3"), ""), ::testing::HasSubstr("--array=1,4-6:2\n"));
  EXPECT_THAT(testing::Joined(edited("1"), ""), ::testing::HasSubstr("--array=1\n"));
  EXPECT_THAT(testing::Joined(edited("5"), ""), ::testing::HasSubstr("--array=1,4-10:2\n"));
  EXPECT_THAT(testing::Briefs(edited("5").diagnostics()),
              ::testing::Contains(::testing::StartsWith("SUSPICIOUS_VALUE")));
}

}  // namespace
}  // namespace jobglot::slurm
