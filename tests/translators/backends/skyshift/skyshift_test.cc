#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "tests/support/testing.h"
#include "translators/document/emit.h"
#include "translators/engine/engine.h"

namespace jobglot::skyshift {
namespace {

using document::Node;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using Cases = std::vector<std::pair<std::string, std::string>>;

struct Outcome {
  Node spec() const { return *testing::ParseAll(text).back().Find("spec"); }

  std::string text;
  // Warnings and errors, as "CODE path:line".
  std::vector<std::string> problems;
};

Outcome Translate(const std::string& text, const std::string& target = "skyshift",
                  bool allow_all = false) {
  v1::TranslateRequest request;
  if (allow_all) request.add_allow("all");
  request.mutable_source()->set_content(text);
  request.set_target(target);
  v1::TranslateResponse response;
  Engine().Translate(request, response).IgnoreError();  // A failure shows in the diagnostics.
  Outcome outcome{.text = testing::Joined(response, "---\n")};
  for (const v1::Diagnostic& each : response.diagnostics()) {
    if (each.severity() != v1::SEVERITY_INFO) outcome.problems.push_back(testing::Brief(each));
  }
  return outcome;
}

std::string File(absl::string_view spec) { return absl::StrCat("{kind: Job, spec: {", spec, "}}"); }

v1::Container ContainerOf(absl::string_view spec) {
  return testing::JobOf(Translate(File(spec), "jobglot").text).groups(0).containers(0);
}

std::string Neutral(absl::string_view container, absl::string_view job = "") {
  return absl::StrCat("{groups: [{containers: [{image: i, ", container, "}]}], ", job, "}");
}

TEST(SkyShift, ReadsItsUnits) {
  for (const auto& [written, bytes] : Cases{{"512", "512Mi"},
                                            {"'2'", "2Gi"},
                                            {"2GB", "2Gi"},
                                            {"2gi", "2Gi"},
                                            {"1.5G", "1536Mi"},
                                            {"100M", "100Mi"},
                                            {"64.5", "66048Ki"},
                                            {"2048B", "2Ki"},
                                            {"0", ""}}) {
    EXPECT_EQ(ContainerOf(absl::StrCat("resources: {memory: ", written, "}")).resources().memory(),
              bytes);
  }
  EXPECT_EQ(ContainerOf("resources: {cpus: 1.1}").resources().cpu(), "1100m");
  EXPECT_EQ(ContainerOf("resources: {gpus: 0, V100: '2'}").resources().gpu_models(0), "v100");
}

TEST(SkyShift, RefusesOrQuestionsBadValues) {
  for (const auto& [spec, problem] : Cases{
           {"resources: {gpus: 1, T4: 1}", "CONFLICT spec.resources.T4:1"},
           {"resources: {cpu: 4}", "SUSPICIOUS_VALUE spec.resources.cpu:1"},
           {"resources: {memory: 2}", "SUSPICIOUS_VALUE spec.resources.memory:1"},
           {"resources: {memory: '2,5G'}", "SUSPICIOUS_VALUE spec.resources.memory:1"},
           {"resources: {memory: 9999E}", "INVALID_VALUE spec.resources.memory:1"},
           {"resources: {cpus: .nan}", "INVALID_VALUE spec.resources.cpus:1"},
           {"envs: null", "WRONG_TYPE spec.envs:1"},
           {"run: [a, b]", "WRONG_TYPE spec.run:1"},
           {"replicas: 1.5", "WRONG_TYPE spec.replicas:1"},
           {"image: my_app", "INVALID_VALUE spec.image:1"},
           {"template: {spec: {}}", "UNKNOWN_FIELD spec.template:1"},
           {"native_configs: {group: {slurm: 1}}", "WRONG_TYPE spec.native_configs.group.slurm:1"},
       }) {
    EXPECT_THAT(Translate(File(spec)).problems, Contains(problem)) << spec;
  }
}

TEST(SkyShift, RunReturnsUnchanged) {
  for (const char* run :
       {"sleep 5", "exit 3", "exec sleep 5", R"(echo "a"  b)", "a; b\nc\n", "cd /a && exec b",
        "cd /a && b", "cd a && exec b", "A=1 b", "exec cd x", "#!/bin/bash\necho $$",
        "#!/bin/sh\necho $(X)", "sh -c x", R"(echo 'a\n')"}) {
    const std::string file = File("run: " + document::ToCompactJson(Node::String(run)));
    const Outcome again = Translate(Translate(file, "jobglot").text);
    EXPECT_EQ(again.spec().TextAt("run"), run);
    EXPECT_THAT(again.problems, IsEmpty());
  }
}

TEST(SkyShift, OnlyAProgramIsLiftedOutOfTheShell) {
  EXPECT_THAT(ContainerOf("run: sleep 5").command(), ElementsAre("sleep", "5"));
  EXPECT_THAT(ContainerOf("run: exit 3").command(), ElementsAre("/bin/sh", "-c", "exit 3"));
}

TEST(SkyShift, ReferencesAreResolved) {
  const Outcome result =
      Translate(Neutral("expand_references: true, command: [use, $(D)/$(I), $(NONE)], "
                        "env: [{name: D, value: a b}, {name: I, fact: array_index}]",
                        "array: {indices: [{first: 3, last: 9, step: 3}]}"),
                "skyshift", /*allow_all=*/true);
  EXPECT_EQ(result.spec().TextAt("replicas"), "3");
  EXPECT_THAT(std::string(result.spec().TextAt("run")),
              ::testing::EndsWith("exec use 'a b/'$((3 + 3 * POD_RANK)) '$(NONE)'"));
}

TEST(SkyShift, ReferencesCannotExhaustMemory) {
  std::string env = "{name: A, value: x}";
  for (int i = 0; i < 60; ++i) env += ", {name: A, value: $(A)$(A)}";
  EXPECT_THAT(
      Translate(Neutral(absl::StrCat("expand_references: true, env: [", env, "]"))).problems,
      Contains(::testing::StartsWith("LIMIT_EXCEEDED")));
}

TEST(SkyShift, SaysWhatItCannotRun) {
  for (const auto& [job, problem] : Cases{
           {Neutral("args: [a]"), "UNSUPPORTED groups[0].containers[0].args:1"},
           {Neutral(R"(command: [a], env: [{name: A, value: '"'}])"),
            "BEHAVIOR_DIFFERS groups[0].containers[0].env[0]:1"},
           {Neutral("", "retries: {limit: 2}"), "BEHAVIOR_DIFFERS retries.limit:1"},
           {Neutral("", "native_configs: {skyshift: {placement: {filters: [{name: f}]}}}"),
            "MISSING_FIELD native_configs.skyshift.placement.filters[0]:1"},
       }) {
    EXPECT_THAT(Translate(job).problems, ElementsAre(problem));
  }
}

TEST(SkyShift, RefusesWhatWouldChangeTheResult) {
  const auto in_group = [](absl::string_view group, absl::string_view container = "") {
    return absl::StrCat("groups: [{containers: [{name: a, image: i, ", container, "}], ", group,
                        "}]");
  };
  for (const std::string& job : {
           Neutral("", "array: {indices: [{last: 1}]}"),
           Neutral("", "suspended: true"),
           Neutral("", "schedule: {cron: '@daily'}"),
           Neutral("", "dependencies: [{job: '7'}]"),
           Neutral("", "retries: {exit_rules: [{action: ignore, codes: [3]}]}"),
           Neutral("", "namespace: '123'"),
           Neutral("env: [{name: 'NO', value: a}]"),
           Neutral("env: [{name: A, secret: {name: s, key: k}}]"),
           in_group("replicas: 2"),
           in_group("init_containers: [{name: b, image: i}]"),
           in_group("", "}, {name: b, image: i"),
           in_group("volumes: [{name: v, claim: {name: c}}]", "mounts: [{volume: v, path: /v}]"),
           in_group("volumes: [{name: v, host: {path: /h}}]",
                    "mounts: [{volume: v, path: /v, read_only: true}]"),
       }) {
    EXPECT_THAT(Translate(job).text, IsEmpty()) << job;
    EXPECT_FALSE(Translate(job, "skyshift", /*allow_all=*/true).text.empty()) << job;
  }
  EXPECT_THAT(Translate(Neutral("", "suspended: false")).problems, IsEmpty());
}

TEST(SkyShift, LeavesOutLabelsThatItsTemplateWouldBreak) {
  for (const char* label : {"version: '2'", "v: '1.5'", "v: 'no'", "v: '2024-01-31'", "v: a b",
                            "'7': a", "manager: me"}) {
    const Outcome result = Translate(Neutral("", absl::StrCat("labels: {", label, ", team: y2}")));
    EXPECT_THAT(result.problems, ElementsAre(::testing::StartsWith("FIELD_DROPPED labels.")));
    EXPECT_EQ(document::ToCompactJson(testing::ParseOne(result.text).At("metadata").At("labels")),
              R"({"team": "y2"})");
  }
  const Outcome own = Translate("{kind: Job, metadata: {labels: {version: '2'}}, spec: {}}");
  EXPECT_THAT(own.problems, ElementsAre("SUSPICIOUS_VALUE metadata.labels.version:1"));
  EXPECT_THAT(own.text, ::testing::HasSubstr("version"));
}

TEST(SkyShift, CarriesTheSettingsOfKubernetes) {
  const std::string manifest =
      "{apiVersion: batch/v1, kind: Job, metadata: {name: j}, spec: {backoffLimit: 0, "
      "ttlSecondsAfterFinished: 9, template: {spec: {restartPolicy: Never, hostIPC: true, "
      "containers: [{name: main, image: i, command: [a], tty: true}]}}}}";
  const Outcome file = Translate(manifest);
  EXPECT_THAT(file.problems,
              ElementsAre("NATIVE_NOT_APPLIED spec.template.spec.hostIPC:1",
                          "NATIVE_NOT_APPLIED spec.template.spec.containers[0].tty:1"));
  Node spec = Translate(file.text, "kubernetes").spec();
  Node& container = spec.At("template").At("spec").At("containers").children().front();
  EXPECT_EQ(container.At("env").children().at(0).TextAt("name"), "POD_RANK");
  container.Erase("env");
  EXPECT_TRUE(spec == *testing::ParseOne(manifest).Find("spec")) << document::ToYaml(spec);
}

TEST(SkyShift, TheRankLeavesNoTraceAfterAVisit) {
  for (const char* replicas : {"", "replicas: 2"}) {
    const std::string file = File(
        absl::StrCat("run: a $POD_RANK, resources: {cpus: 2}, restart_policy: Never, ", replicas));
    for (const char* manager : {"kubernetes", "slurm"}) {
      EXPECT_TRUE(Translate(Translate(file, manager).text).spec() == Translate(file).spec())
          << Translate(Translate(file, manager).text).text;
    }
  }
}

}  // namespace
}  // namespace jobglot::skyshift
