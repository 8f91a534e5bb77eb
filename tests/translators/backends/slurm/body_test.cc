#include <algorithm>
#include <memory>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "tests/support/testing.h"
#include "translators/backends/slurm/backend.h"
#include "translators/backends/slurm/site_settings.h"
#include "translators/core/check_job.h"
#include "translators/shell/blocks.h"

namespace jobglot::batch::slurm {
namespace {

using ::jobglot::testing::Briefs;
using ::jobglot::testing::JobOf;
using ::jobglot::testing::YamlOf;
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

// Everything that the body writes and can find again, under any runtime.
constexpr absl::string_view kWholePod = R"yaml(
  retries:
    limit: 2
    scope: element
    count_lost_nodes: false
    exit_rules:
      - {action: ignore, codes: [75, 76]}
      - {action: fail_element, codes: [1], others: true, container: main one}
  config_maps:
    - {name: files, data: {a.conf: "x\r\n'y'"}, binary_data: {logo: AAEC/w==}}
    - {name: tuning, data: {DEPTH: "4", a.b: c}}
  groups:
    - termination_grace: 5s
      containers:
        - name: main one
          image: example.com/app:1
          command: [run, "$(A)$$(A)"]
          args: ["", "$(HOME) $(TOKEN)"]
          expand_references: true
          working_directory: /work dir
          env_from: [{config_map: tuning, prefix: T_}, {secret: login, optional: true}]
          env:
            - {name: A, value: "it's\nfine"}
            - {name: HOME, value: "/h/$(A)"}
            - {name: BLANK}
            - {name: TOKEN, secret: {name: hub, key: token, optional: true}}
            - {name: DEPTH, config_map: {name: tuning, key: DEPTH}}
            - {name: AWAY, config_map: {name: elsewhere, key: k}}
            - {name: PEERS, fact: hosts}
          mounts:
            - {volume: scratch, path: /s, sub_path: a/b}
            - {volume: files, path: /etc/files, read_only: true}
            - {volume: keys, path: /keys, read_only: true}
            - {volume: host, path: /host}
            - {volume: claim, path: /claim}
        - {name: entry, image: "app:2", args: [--fast]}
      init_containers:
        - {name: first, image: "app:2", script: "#!/usr/bin/env python3\nprint(1)\n"}
        - name: log
          image: app:2
          sidecar: true
          startup_probe: {command: [test, -e, "/it's up", --], delay: 0s, period: 1s, failures: 60}
          liveness_probe: {port: 80, http_path: "/a?b=$c", timeout: 2s}
      volumes:
        - {name: scratch, scratch: {in_memory: true}}
        - {name: files, config_map: {name: files, mode: 0440}}
        - {name: keys, secret: {name: ssh, items: [{key: id, path: a/id, mode: 0400}]}}
        - {name: host, host: {path: /srv/x y, create: true}}
        - {name: claim, claim: {name: data}})yaml";

class BodyTest : public ::testing::Test {
 protected:
  std::vector<std::string> Configure(absl::string_view yaml) {
    document::Node section = testing::ParseOne(yaml);
    Report report;
    profile_.sections["slurm"] = backend_.site_settings.load({section, "slurm", report}, {});
    return Briefs(report.diagnostics());
  }

  // Empty if the job is refused.
  std::string Write(v1::Job job) {
    Report report;
    CheckJob(job, Limits(), report);
    EXPECT_EQ(report.status(), absl::OkStatus());
    const auto documents = backend_.format.write(job, {.profile = &profile_}, report);
    said_ = Briefs(report.diagnostics());
    losses_.clear();
    for (const v1::Diagnostic& each : report.diagnostics()) {
      if (each.severity() != v1::SEVERITY_INFO) losses_.push_back(testing::Brief(each));
    }
    return documents.ok() ? documents->front().content() : "";
  }

  std::string WriteContainer(absl::string_view container, absl::string_view group = "",
                             absl::string_view job = "") {
    return Write(
        JobOf(absl::StrCat("{groups: [{containers: [", container, "], ", group, "}], ", job, "}")));
  }

  v1::Job Read(absl::string_view script, const Profile* source = nullptr) const {
    Report report;
    const auto jobs = backend_.format.read(script, {.profile = source}, report);
    return jobs.ok() ? jobs->front().job : v1::Job();
  }

  const Backend backend_ = NewBackend();
  Profile profile_;
  std::vector<std::string> said_;
  std::vector<std::string> losses_;
};

TEST_F(BodyTest, DirectivesComeBeforeVariables) {
  const std::string script =
      WriteContainer("{command: [a], env: [{name: A, value: b}]}", "replicas: 2");
  ASSERT_THAT(script, HasSubstr("#SBATCH --nodes=2\n"));
  ASSERT_THAT(script, HasSubstr("export A=b\n"));
  EXPECT_LT(script.rfind("#SBATCH"), script.find("export"));
}

TEST_F(BodyTest, ValuesAreQuotedExportLines) {
  const std::string script = WriteContainer(
      R"({command: [a], env: [{name: GREETING, value: it's a fine day}, {name: IDS, value: "4,5"}]})");
  EXPECT_THAT(script, HasSubstr("export GREETING=\"it's a fine day\"\nexport IDS=4,5\nexec a\n"));
  EXPECT_THAT(script, Not(HasSubstr("--export")));
}

TEST_F(BodyTest, ReferencesExpandAndShellTextStays) {
  EXPECT_THAT(WriteContainer(R"({command: [ls, $(DIR), $DIR], expand_references: true,
                                 env: [{name: DIR, value: /data}]})"),
              HasSubstr("export DIR=/data\nexec ls \"${DIR}\" '$DIR'\n"));
}

TEST_F(BodyTest, RunsTheEntrypointUnlessThereIsACommand) {
  EXPECT_THAT(WriteContainer("{image: app, args: [--fast]}"), HasSubstr("in_image apptainer run "));
  EXPECT_THAT(WriteContainer("{image: app, command: [a]}"), HasSubstr("in_image apptainer exec "));
}

TEST_F(BodyTest, AScriptAloneKeepsItsInterpreterAndText) {
  EXPECT_EQ(WriteContainer(R"({script: "#!/usr/bin/python3\nprint(1)\n"})"),
            "#!/usr/bin/python3\nprint(1)\n");
}

TEST_F(BodyTest, AWholePodComesBackFromEveryRuntime) {
  for (const absl::string_view runtime : {"apptainer", "singularity", "podman", "pyxis"}) {
    Configure(absl::StrCat("container_runtime: ", runtime));
    const v1::Job job = JobOf(kWholePod);
    EXPECT_EQ(YamlOf(Read(Write(job))), YamlOf(job)) << runtime;
  }
}

TEST_F(BodyTest, AnEditedValueShows) {
  const std::string script = absl::StrReplaceAll(
      Write(JobOf(kWholePod)),
      {{"example.com/app:1", "example.com/app:9"}, {"retry_by_rules 2 ", "retry_by_rules 5 "}});
  const v1::Job job = Read(script);
  EXPECT_EQ(job.groups(0).containers(0).image(), "example.com/app:9");
  EXPECT_EQ(job.retries().limit(), 5);
}

TEST_F(BodyTest, AnyEditLeavesCodeThatIsWrittenBackAsItStands) {
  const std::string original = Write(JobOf(kWholePod));
  const size_t start = original.find("#: retries");
  std::mt19937 random(1);
  int lifted = 0;
  for (int i = 0; i < 150; ++i) {
    std::string script = original;
    const size_t place = start + random() % (script.size() - start - 8);
    // Blanks and comments in this quoted helper are no edit, and are not kept.
    if (place + 4 > original.find("# jobglot: begin run_script") &&
        place < original.find("' jobglot-script"))
      continue;
    constexpr absl::string_view kTyped = "x7 \n'\"\\$(#=";
    script.replace(place, random() % 4, 1, kTyped[random() % kTyped.size()]);
    const v1::Job job = Read(script);
    if (job.written_for().empty()) ++lifted;
    // An edited image is also pulled under its new name.
    const auto statements = [](absl::string_view text) {
      return shell::CodeOf(text.substr(std::min(text.find("# jobglot: notes"), text.size())));
    };
    ASSERT_EQ(statements(Write(job)), statements(script));
  }
  EXPECT_GT(lifted, 0);
  EXPECT_LT(lifted, 150);
}

TEST_F(BodyTest, AnotherReleaseMayNeedFewerHelpers) {
  std::string script = Write(JobOf(kWholePod));
  const size_t size = script.size();
  script = absl::StrReplaceAll(script, {{shell::FindBlocks(script).back().whole, ""}});
  ASSERT_LT(script.size(), size);
  EXPECT_EQ(YamlOf(Read(script)), YamlOf(JobOf(kWholePod)));
}

TEST_F(BodyTest, WhatOnlyLooksLikeACommentIsKept) {
  const std::string script = WriteContainer("{command: [a], args: [b]}");
  for (const auto& [from, to] : std::vector<std::pair<const char*, const char*>>{
           {"#!/bin/bash\n", "#!/bin/bash -l\n"},
           {"#!/bin/bash\n", "#!/bin/bash\n#PBS -l walltime=10\n"},
           {"a \\\n", "a \\\n# mine\n"},
       }) {
    const std::string edited = absl::StrReplaceAll(script, {{from, to}});
    EXPECT_EQ(Read(edited).groups(0).containers(0).script(), edited);
  }
}

TEST_F(BodyTest, AScriptThatIsTranslatedTwiceStaysText) {
  const std::string once = Write(JobOf(kWholePod));
  v1::Job job = JobOf("{groups: [{containers: [{image: app}]}], retries: {limit: 1}}");
  for (const std::string& inner : {once, absl::StrReplaceAll(once, {{"sleep 0.2", "sleep 1"}})}) {
    job.mutable_groups(0)->mutable_containers(0)->set_script(inner);
    const v1::Job read = Read(Write(job));
    EXPECT_EQ(read.retries().limit(), 1);
    EXPECT_EQ(read.groups(0).containers(0).script(), inner);
  }
}

TEST_F(BodyTest, AScriptThatWritesAGeneratedOneIsNotTakenForIt) {
  const std::string script =
      absl::StrCat("#!/bin/bash\nsbatch <<'END'\n", Write(JobOf(kWholePod)), "END\n");
  Report report;
  const auto jobs = backend_.format.read(script, {}, report);
  ASSERT_TRUE(jobs.ok());
  EXPECT_EQ(jobs->front().job.groups(0).containers(0).script(), script);
  EXPECT_THAT(Briefs(report.diagnostics()), IsEmpty());
}

TEST_F(BodyTest, APersonsScriptIsNotLifted) {
  const v1::Job job = Read("#!/bin/bash\n\n# container\nexec python train.py\n");
  EXPECT_EQ(job.written_for(), "slurm");
  EXPECT_THAT(job.groups(0).containers(0).command(), IsEmpty());
}

TEST_F(BodyTest, ASitesOwnLinesAreLiftedOnlyWithItsProfile) {
  Configure("{setup: [module load apptainer], container_flags: [--fakeroot], claims: {data: /d}}");
  const std::string script = Write(JobOf(kWholePod));
  EXPECT_EQ(YamlOf(Read(script, &profile_)), YamlOf(JobOf(kWholePod)));
  EXPECT_EQ(Read(script).written_for(), "slurm");
}

TEST_F(BodyTest, TheUsualSixRetriesCauseNoWarning) {
  constexpr absl::string_view kShared = "time_limit: 1h, array: {indices: [{last: 3}]}, ";
  WriteContainer("{command: [a]}", "", absl::StrCat(kShared, "retries: {limit: 6, scope: job}"));
  EXPECT_THAT(losses_, IsEmpty());
  WriteContainer("{command: [a]}", "", absl::StrCat(kShared, "retries: {limit: 2, scope: job}"));
  EXPECT_THAT(losses_,
              ElementsAre("BEHAVIOR_DIFFERS time_limit", "BEHAVIOR_DIFFERS retries.scope"));
}

TEST_F(BodyTest, ReportsWhatMustComeFromOutside) {
  Write(JobOf(kWholePod));
  EXPECT_THAT(said_, Contains("SECRET_FROM_ENVIRONMENT groups[0].containers[0].env[3]"));
  EXPECT_THAT(losses_,
              ElementsAre("BEHAVIOR_DIFFERS groups[0].init_containers[1]",
                          "BEHAVIOR_DIFFERS groups[0]", "NAME_UNMAPPED groups[0].volumes[4]",
                          "HOST_DEPENDENCY groups[0].containers[0].env[5]",
                          "BEHAVIOR_DIFFERS groups[0].containers[0].args[1]"));
}

TEST_F(BodyTest, WithoutARuntimeThereIsNoImageMountOrEntrypoint) {
  Configure("container_runtime: none");
  WriteContainer("{image: app, command: [a], mounts: [{volume: v, path: /v}]}",
                 "volumes: [{name: v}]");
  EXPECT_THAT(losses_, ElementsAre("FIELD_DROPPED groups[0].containers[0].mounts[0]",
                                   "HOST_DEPENDENCY groups[0].containers[0].image"));
  EXPECT_EQ(WriteContainer("{image: app}"), "");
  EXPECT_THAT(losses_, Contains("MISSING_FIELD groups[0].containers[0].command"));
}

TEST_F(BodyTest, ASecretIsNeverPutOnACommandLineForItsName) {
  EXPECT_THAT(WriteContainer("{command: [a], env: [{name: a.b, secret: {name: s, key: k}}]}"),
              AllOf(Not(HasSubstr("pod_env")), Not(HasSubstr("SECRET_S_K"))));
  EXPECT_THAT(losses_, ElementsAre("FIELD_DROPPED groups[0].containers[0].env[0]"));
}

TEST_F(BodyTest, TwoSecretsUnderOneNameStayApart) {
  const std::string script = WriteContainer(
      "{name: a, command: [a], env: [{name: KEY, secret: {name: one, key: k}}]},"
      "{name: b, command: [b], env: [{name: KEY, secret: {name: two, key: k}}]}");
  EXPECT_THAT(script, HasSubstr("export KEY=\"${KEY}\""));
  EXPECT_THAT(script, HasSubstr("export KEY=\"${SECRET_TWO_K}\""));
}

TEST_F(BodyTest, AKeyCannotLeadOutOfTheSubmittersFolder) {
  EXPECT_EQ(
      WriteContainer("{image: app, mounts: [{volume: v, path: /v}]}",
                     "volumes: [{name: v, secret: {name: s, items: [{key: ../k, path: x}]}}]"),
      "");
  EXPECT_THAT(losses_, ElementsAre("INVALID_VALUE groups[0].volumes[0].secret.items[0]"));
}

TEST_F(BodyTest, PyxisGetsImagesAndDriversInItsOwnTerms) {
  Configure("container_runtime: pyxis");
  EXPECT_THAT(WriteContainer("{image: model.sqsh}"), HasSubstr("--container-image=./model.sqsh "));
  EXPECT_THAT(WriteContainer("{image: 'docker.io/library/python:3.11', resources: {gpus: 1}}"),
              AllOf(HasSubstr("--container-image=library/python:3.11 "), HasSubstr(" --mem=0 "),
                    HasSubstr("export NVIDIA_VISIBLE_DEVICES=all "
                              "NVIDIA_DRIVER_CAPABILITIES=compute,utility\n")));
}

TEST_F(BodyTest, OnlyAPodThatMayUseLocalhostTakesTurns) {
  EXPECT_THAT(WriteContainer("{image: a, env: [{name: NO_PROXY, value: localhost}]}"),
              Not(HasSubstr("take_turn")));
  EXPECT_THAT(WriteContainer("{image: a, args: ['localhost:29500']}"),
              HasSubstr("\ntake_turn --exclusive /proc/self/ns/net\n"));
  EXPECT_THAT(WriteContainer("{name: a, image: a}, {name: b, image: b, ports: [{port: 6379}]}",
                             "replicas: 2"),
              HasSubstr("  take_turn --exclusive /proc/self/ns/net 30\n  need_ports 6379\n"));
}

TEST_F(BodyTest, ExitRulesThatCannotBeAppliedAreRefused) {
  WriteContainer("{command: [a]}", "",
                 "retries: {limit: 1, in_place: true, exit_rules: [{action: ignore, codes: [1]}]}");
  EXPECT_THAT(losses_, ElementsAre("FIELD_DROPPED retries.exit_rules"));
}

TEST_F(BodyTest, AnApptainerCallWithoutTheHelperIsReadAlike) {
  const std::string script = WriteContainer(
      "{image: app, command: [a], working_directory: /w, mounts: [{volume: v, path: /v}]}",
      "volumes: [{name: v, host: {path: /h, create: true}}]");
  const std::string stored = absl::StrReplaceAll(
      script, {{"\nin_image apptainer exec", "\nexec apptainer exec --compat --no-home"},
               {"  -- docker://", "  docker://"},
               {"[[ -e \"${volume_v}\" ]] || ", ""}});
  ASSERT_NE(stored, script);
  EXPECT_EQ(Read(stored).groups(0).containers(0).image(), "app");
  EXPECT_EQ(YamlOf(Read(stored)), YamlOf(Read(script)));
}

TEST_F(BodyTest, RefusesBadSettings) {
  EXPECT_THAT(
      Configure("{container_runtim: a, container_runtime: docker, claims: {a: b}}"),
      ElementsAre("UNKNOWN_FIELD slurm.container_runtim:1",
                  "INVALID_VALUE slurm.container_runtime:1", "INVALID_VALUE slurm.claims.a:1"));
}

}  // namespace
}  // namespace jobglot::batch::slurm
