#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "tests/support/testing.h"
#include "translators/document/emit.h"
#include "translators/engine/engine.h"
#include "translators/shell/blocks.h"

namespace jobglot::ray {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using testing::JobOf;
using ::testing::Not;
using testing::ParseOne;

struct Converted {
  std::string text;
  std::vector<std::string> diagnostics;
};

Converted Convert(absl::string_view text, const char* target, const char* allow = nullptr) {
  v1::TranslateRequest request;
  if (allow != nullptr) request.add_allow(allow);
  request.mutable_source()->set_content(std::string(text));
  request.set_target(target);
  v1::TranslateResponse response;
  Engine().Translate(request, response).IgnoreError();
  return {testing::Joined(response, ""), testing::Briefs(response.diagnostics())};
}

std::string RequestWith(absl::string_view entrypoint) {
  document::Node request;
  request.Add("entrypoint", entrypoint);
  return document::ToJson(request);
}

std::string JobWith(absl::string_view container, absl::string_view job = "") {
  return absl::StrCat("{groups: [{containers: [{", container, "}]}], ", job, "}");
}

v1::Container ContainerIn(absl::string_view request) {
  return JobOf(Convert(request, "jobglot").text).groups(0).containers(0);
}

void ExpectReturns(const std::string& request) {
  const std::string back = Convert(Convert(request, "jobglot").text, "ray").text;
  EXPECT_TRUE(ParseOne(back) == ParseOne(request)) << request << back;
}

TEST(Entrypoint, ReturnsByteForByte) {
  for (const char* entrypoint :
       {"python a.py", "python  a.py ", "python -c \"print(1)\"", "a 'b c' \"d e\"", "exec a",
        "exec echo -n a", "echo 'a\\nb'", "exit 3", "exec cd x", "A=1 b", "#!/bin/bash\nls",
        "#!/bin/sh\n#!x", "bash -c '#!bash\nls'", "a && b\nc\n", "echo größe", "''",
        "python3 -c \"$JOBGLOT_DRIVER\" <<'PLAN'\n{\"groups\": [{}]}\nPLAN\n"}) {
    ExpectReturns(RequestWith(entrypoint));
  }
}

TEST(Entrypoint, IsACommandOnlyIfTheShellAddsNothing) {
  EXPECT_THAT(ContainerIn(RequestWith("python -c \"print(1)\"")).command(),
              ::testing::ElementsAre("python", "-c", "print(1)"));
  EXPECT_EQ(ContainerIn(RequestWith("ls größe")).command_size(), 2);
  for (const char* script : {"ls $HOME", "ls *", "exit 3", "echo 'a\\nb'"}) {
    EXPECT_EQ(ContainerIn(RequestWith(script)).script(), script);
  }
  EXPECT_EQ(ContainerIn(RequestWith("#!/bin/bash\nls")).script(), "#!/bin/sh\n#!/bin/bash\nls");
}

TEST(Request, ReturnsWithWhatIsNotLifted) {
  ExpectReturns(R"({"entrypoint": "a", "job_id": "x y", "metadata": {"k": "v"},
    "entrypoint_num_cpus": 0.0001, "entrypoint_num_gpus": 0, "entrypoint_memory": 1000001,
    "entrypoint_resources": {"accelerator_type:A100": 0.001}, "runtime_env": {"pip": ["b"],
    "env_vars": {"A": "$$", "PATH": "${PATH}:/x", "RAY_JOB_STOP_WAIT_TIME_S": "9"}}})");
  ExpectReturns(
      R"({"entrypoint": "a", "runtime_env": {"image_uri": "b", "env_vars": {"A": "'"}}})");
}

TEST(Request, NamesEachFault) {
  for (const auto& [entry, brief] : std::vector<std::pair<const char*, const char*>>{
           {R"("entrypoint_num_cpu": 1)", "NATIVE_UNKNOWN entrypoint_num_cpu:1"},
           {R"("entrypoint_num_cpus": "1")", "WRONG_TYPE entrypoint_num_cpus:1"},
           {R"("entrypoint_num_gpus": -1)", "INVALID_VALUE entrypoint_num_gpus:1"},
           {R"("entrypoint_memory": "1Gi")", "WRONG_TYPE entrypoint_memory:1"},
           {R"("entrypoint_resources": {"CPU": 1})", "INVALID_VALUE entrypoint_resources.CPU:1"},
           {R"("runtime_env": [])", "WRONG_TYPE runtime_env:1"},
           {R"("runtime_env": {"env_vars": {"A": 1}})", "WRONG_TYPE runtime_env.env_vars.A:1"},
           {R"("runtime_env": {"image_uri": "a", "pip": ["b"]})", "CONFLICT runtime_env.pip:1"},
       }) {
    EXPECT_THAT(Convert(absl::StrCat(R"({"entrypoint": "a", )", entry, "}"), "ray").diagnostics,
                ::testing::ElementsAre(brief));
  }
}

TEST(Variables, ThatRayWouldChangeStayOutOfEnvVars) {
  for (const char* container : {"command: [a], env: [{name: A, value: $HOME}]",
                                R"(command: [a], image: b, env: [{name: A, value: "it's"}])"}) {
    const std::string request = Convert(JobWith(container), "ray").text;
    EXPECT_EQ(ParseOne(request).At("runtime_env").At("env_vars").Find("A"), nullptr);
    EXPECT_EQ(ContainerIn(request).env(0).value(),
              JobOf(JobWith(container)).groups(0).containers(0).env(0).value());
  }
}

TEST(Variables, KeepRaysThreadCountElsewhere) {
  const auto script = [](absl::string_view entries) {
    return Convert(absl::StrCat(R"({"entrypoint": "a")", entries, "}"), "slurm").text;
  };
  EXPECT_THAT(script(""), HasSubstr("OMP_NUM_THREADS=1\n"));
  EXPECT_THAT(script(R"(, "entrypoint_num_cpus": 2.5)"), HasSubstr("OMP_NUM_THREADS=2\n"));
  EXPECT_THAT(script(R"(, "runtime_env": {"env_vars": {"OMP_NUM_THREADS": "7"}})"),
              Not(HasSubstr("OMP_NUM_THREADS=1")));
}

TEST(Prelude, ComesOffAgainUnlessItIsEdited) {
  for (const char* container :
       {"command: [a]", "script: a; b", "command: [a], working_directory: /"}) {
    const std::string request = Convert(JobWith(container, "written_for: kubernetes"), "ray").text;
    ASSERT_THAT(request, HasSubstr("unset OMP_NUM_THREADS"));
    EXPECT_THAT(Convert(request, "jobglot").text, Not(HasSubstr("OMP_NUM_THREADS")));
    EXPECT_THAT(Convert(request, "slurm").text, Not(HasSubstr("OMP_NUM_THREADS")));
    ExpectReturns(request);
  }
  const std::string edited =
      absl::StrReplaceAll(Convert(JobWith("command: [a]", "written_for: kubernetes"), "ray").text,
                          {{"-m 600", "-m 666"}});
  EXPECT_THAT(Convert(edited, "jobglot").diagnostics,
              Contains(::testing::StartsWith("GENERATED_TEXT_EDITED entrypoint")));
  ExpectReturns(edited);
}

TEST(Image, ThatRayEntersLosesNoVolumeOrContainer) {
  const auto mounting = [](absl::string_view source, absl::string_view path) {
    return Convert(
        absl::StrCat("{groups: [{volumes: [{name: v, ", source, "}], containers: [{",
                     "image: a, command: [b], mounts: [{volume: v, path: ", path, "}]}]}]}"),
        "ray");
  };
  for (const char* source : {"claim: {name: c}", "host: {path: /data}", "scratch: {}",
                             "config_map: {name: c}", "secret: {name: c}"}) {
    const Converted refused = mounting(source, "/data");
    EXPECT_EQ(refused.text, "") << source;
    EXPECT_THAT(refused.diagnostics, Contains("FIELD_DROPPED groups[0].containers[0].mounts[0]:1"));
  }
  EXPECT_NE(mounting("scratch: {in_memory: true}", "/dev/shm").text, "");

  const auto beside = [](const char* image) {
    return Convert(JobWith(absl::StrCat("name: a, image: a, command: [b]}, {name: c, image: ",
                                        image, ", command: [second]")),
                   "ray");
  };
  EXPECT_THAT(beside("a").text, HasSubstr("exec second"));
  EXPECT_EQ(beside("other").text, "");
}

TEST(Secret, IsRefusedAndNeverAskedForInEnvVars) {
  const std::string job = JobWith("command: [a], env: [{name: A, secret: {name: b, key: c}}]");
  EXPECT_EQ(Convert(job, "ray").text, "");
  const std::string entrypoint(
      ParseOne(Convert(job, "ray", "SECRET_FROM_ENVIRONMENT").text).TextAt("entrypoint"));
  EXPECT_THAT(entrypoint, HasSubstr("the environment of the Ray nodes"));
  EXPECT_THAT(entrypoint, Not(HasSubstr("env_vars")));
}

TEST(Driver, HoldsNothingThatRayOrAShellWouldExpand) {
  document::Node request = ParseOne(Convert(JobWith("command: [a]", "deadline: 9s"), "ray").text);
  const auto& variables = request.At("runtime_env").At("env_vars").children();
  EXPECT_EQ(variables.size(), 3);
  for (const document::Node& each : variables) {
    EXPECT_EQ(each.text().find_first_of("$'`"), std::string::npos) << each.key();
  }
}

TEST(Driver, ShowsAnEditToItsPlanAndKeepsAnEditToItself) {
  const std::string request = Convert(JobWith("command: [a]", "deadline: 987s"), "ray").text;
  const std::string edited = absl::StrReplaceAll(request, {{"987", "60"}});
  EXPECT_EQ(JobOf(Convert(edited, "jobglot").text).deadline().seconds(), 60);
  ExpectReturns(edited);
  ExpectReturns(absl::StrReplaceAll(request, {{"import math", "import math, re"}}));
}

TEST(Driver, OfAnotherReleaseMayHaveOtherHelpers) {
  const std::string written = Convert(JobWith("command: [a]", "deadline: 9s"), "ray").text;
  document::Node request = ParseOne(written);
  document::Node& variables = request.At("runtime_env").At("env_vars");
  ASSERT_TRUE(variables.Erase("JOBGLOT_KEEPER"));
  variables.Add("JOBGLOT_WATCHER", shell::MarkBlock("watcher.py", "watch()\n"));
  request.Set("entrypoint", document::Node::String(absl::StrCat(
                                "# mine\n", request.TextAt("entrypoint"), "\n# it's done\n")));
  const Converted read = Convert(document::ToJson(request), "jobglot");
  EXPECT_EQ(read.text, Convert(written, "jobglot").text);
  EXPECT_THAT(read.diagnostics, ::testing::IsEmpty());
}

TEST(Driver, IsEditedByItsIndentation) {
  const std::string edited =
      absl::StrReplaceAll(Convert(JobWith("command: [a]", "deadline: 9s"), "ray").text,
                          {{"    return code or 1", "return code or 1"}});
  EXPECT_THAT(Convert(edited, "jobglot").diagnostics,
              Contains(::testing::StartsWith("GENERATED_TEXT_EDITED entrypoint")));
  ExpectReturns(edited);
}

TEST(Sizes, BeyondOneArgumentAreRefused) {
  const std::string text(140'000, 'x');
  EXPECT_THAT(Convert(JobWith("script: " + text), "ray").diagnostics,
              Contains("LIMIT_EXCEEDED groups[0].containers[0]:1"));
  EXPECT_THAT(
      Convert(JobWith("script: a, env: [{name: A, value: " + text + "}]"), "ray").diagnostics,
      Contains("LIMIT_EXCEEDED groups[0].containers[0].env:1"));
}

}  // namespace
}  // namespace jobglot::ray
