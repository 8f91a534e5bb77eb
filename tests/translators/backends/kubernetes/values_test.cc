// Amounts and text must mean on Kubernetes what they meant at the source.
#include <string>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "tests/translators/backends/kubernetes/helpers.h"

namespace jobglot::kubernetes {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

std::string Script(absl::string_view directives, absl::string_view body = "true") {
  return absl::StrCat("#!/bin/sh\n#SBATCH -J j ", directives, "\n", body, "\n");
}

std::string WithMemory(absl::string_view amount) {
  return JobManifest("", "", absl::StrCat("resources: {requests: {memory: ", amount, "}}"));
}

TEST(Values, BinaryAndDecimalUnitsStayApart) {
  EXPECT_EQ(Convert(Script("--mem=3G")).Container("resources"),
            R"({"requests": {"memory": "3Gi"}, "limits": {"memory": "3Gi"}})");
  EXPECT_THAT(Convert(WithMemory("3G"), "slurm").text, HasSubstr("--mem=2862M\n"));
  EXPECT_THAT(Convert(WithMemory("2.5Gi"), "slurm").text, HasSubstr("--mem=2560M\n"));
  EXPECT_THAT(Convert(WithMemory("300Mi"), "slurm").text, HasSubstr("--mem=300M\n"));
}

TEST(Values, FractionsOfAByteAreRoundedUp) {
  for (const auto& [amount, bytes, code] : {std::tuple{"0.18Gi", "193273529", "VALUE_ROUNDED"},
                                            {"0.15Mi", "157287", "VALUE_ROUNDED"},
                                            {"188743680m", "188744", "SUSPICIOUS_VALUE"},
                                            {"512m", "1", "SUSPICIOUS_VALUE"}}) {
    const Translated result = Convert(WithMemory(amount));
    EXPECT_EQ(result.Container("resources.requests.memory"), absl::StrCat("\"", bytes, "\""));
    EXPECT_THAT(result.diagnostics,
                ElementsAre(absl::StrCat(
                    code, " spec.template.spec.containers[0].resources.requests.memory:1")));
  }
}

TEST(Values, GpusCountForEachPod) {
  const std::string manifest =
      JobManifest("completionMode: Indexed, completions: 3, parallelism: 3", "subdomain: j",
                  "resources: {limits: {nvidia.com/gpu: 2}}");
  const Translated job = Convert(manifest, "jobglot");
  EXPECT_EQ(job.At("groups.0.replicas"), "3");
  EXPECT_EQ(job.At("groups.0.containers.0.resources.gpus"), R"("2")");
  EXPECT_EQ(Convert(Script("--nodes=3 --gpus=6")).Container("resources.limits"),
            R"({"nvidia.com/gpu": 2})");
}

TEST(Values, AmountsForEachTaskAreMultiplied) {
  EXPECT_EQ(
      Convert(Script("--ntasks-per-node=4 -c 2 --mem-per-cpu=1G")).Container("resources.requests"),
      R"({"cpu": "8", "memory": "8Gi"})");
  EXPECT_EQ(Convert(Script("--ntasks=3")).Container("resources.requests.cpu"), R"("3")");
}

TEST(Values, ATimeLimitIsThePodsAndADeadlineTheJobs) {
  for (const auto& [time, seconds] : {std::pair{"3:15", "240"}, {"45", "2700"}, {"1-2", "93600"}}) {
    const Translated result = Convert(Script(absl::StrCat("-t ", time)));
    EXPECT_EQ(result.At("spec.template.spec.activeDeadlineSeconds"), seconds);
    EXPECT_EQ(result.At("spec.activeDeadlineSeconds"), "unset");
  }
  EXPECT_EQ(Convert(NeutralJob("deadline: 2h")).At("spec.activeDeadlineSeconds"), "7200");
  EXPECT_THAT(Convert(JobManifest("", "activeDeadlineSeconds: 180000"), "slurm").text,
              HasSubstr("--time=2-02:00:00\n"));
}

TEST(Values, LiteralDollarsAreEscaped) {
  EXPECT_THAT(Convert(Script("", "echo run.$$ $(HOME) $HOME")).Container("command"),
              HasSubstr("echo run.$$$$ $$(HOME) $HOME"));
  const Translated result =
      Convert(NeutralJob("", "", "args: [$$], env: [{name: A, value: $(B)}]"));
  EXPECT_EQ(result.Container("args"), R"(["$$$$"])");
  EXPECT_EQ(result.Container("env.0.value"), R"json("$$(B)")json");
}

TEST(Values, ReferencesAreFlaggedAndLeftAlone) {
  const Translated job =
      Convert(JobManifest("", "", "command: [ls, $(DIR), $DIR], env: [{name: DIR, value: /data}]"),
              "jobglot");
  EXPECT_EQ(job.At("groups.0.containers.0.expand_references"), "true");
  EXPECT_EQ(Convert(job.text).Container("command"), R"json(["ls", "$(DIR)", "$DIR"])json");
  EXPECT_EQ(Convert(JobManifest("", "", "command: [ls, $DIR]"), "jobglot")
                .At("groups.0.containers.0.expand_references"),
            "unset");
}

TEST(Values, ArgumentsAloneKeepTheEntrypoint) {
  const Translated result = Convert(Convert(JobManifest("", "", "args: [--fast]"), "jobglot").text);
  EXPECT_EQ(result.Container("command"), "unset");
  EXPECT_EQ(result.Container("args"), R"(["--fast"])");
}

TEST(Values, TextThatLooksLikeAnotherTypeIsQuoted) {
  for (const absl::string_view value : {"n", "Y", "off", "007", "1e3", "null", "1:30"}) {
    const std::string entry = absl::StrCat("env: [{name: A, value: '", value, "'}]");
    EXPECT_THAT(Convert(NeutralJob("", "", entry)).text,
                HasSubstr(absl::StrCat("value: \"", value, "\"\n")));
  }
}

TEST(Values, FileModesAreOctal) {
  for (const auto& [mode, decimal] : {std::pair{"0750", "488"}, {"0440", "288"}}) {
    const std::string volumes =
        absl::StrCat("volumes: [{name: v, secret: {secretName: s, defaultMode: ", mode, "}}]");
    EXPECT_EQ(
        Convert(JobManifest("", volumes)).At("spec.template.spec.volumes.0.secret.defaultMode"),
        decimal);
  }
}

TEST(Values, TextThatLinuxCannotPassIsRefused) {
  const std::string text(size_t{128} * 1024, 'x');
  for (const absl::string_view key : {"script: ", "args: [", "env: [{name: A, value: "}) {
    const absl::string_view end = key == "script: " ? "" : key == "args: [" ? "]" : "}]";
    EXPECT_THAT(Convert(NeutralJob("", "", absl::StrCat(key, text, end))).diagnostics,
                ElementsAre(StartsWith("LIMIT_EXCEEDED groups[0].containers[0].")));
  }
}

}  // namespace
}  // namespace jobglot::kubernetes
