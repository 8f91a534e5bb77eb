#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "tests/support/testing.h"
#include "translators/config/load.h"
#include "translators/core/shape.h"
#include "translators/engine/engine.h"

namespace jobglot {
namespace {

// "file CODE path:line" for each finding.
std::vector<std::string> ConfigFindings(const std::vector<config::File>& files) {
  config::Findings findings;
  config::LoadCatalog(files, {}, &findings).IgnoreError();
  std::vector<std::string> briefs;
  briefs.reserve(findings.size());
  for (const v1::Diagnostic& each : findings)
    briefs.push_back(absl::StrCat(each.file(), " ", testing::Brief(each)));
  return briefs;
}

Engine EngineWith(const std::string& profiles) {
  const auto catalog = config::LoadCatalog({{"a.yaml", profiles}});
  EXPECT_TRUE(catalog.ok()) << catalog.status();
  return Engine(catalog.value_or(BuiltinCatalog()));
}

// The job as it is read back from the request's result.
v1::Job JobAfter(const Engine& engine, absl::string_view request_yaml) {
  v1::TranslateRequest request;
  testing::FillFromYaml(request_yaml, request);
  v1::TranslateResponse response;
  EXPECT_EQ(engine.Translate(request, response), absl::OkStatus());
  v1::DetranslateRequest back;
  back.mutable_source()->set_content(testing::Joined(response, "---\n"));
  v1::DetranslateResponse read;
  EXPECT_EQ(engine.Detranslate(back, read), absl::OkStatus());
  return read.jobs().empty() ? v1::Job() : read.jobs(0);
}

TEST(Config, RefusesABadProfileWithItsPlace) {
  for (const auto& [line, finding] : std::vector<std::pair<absl::string_view, absl::string_view>>{
           {"default_imgae: x", "UNKNOWN_FIELD profiles[0].default_imgae:3"},
           {"flux: {}", "UNKNOWN_FIELD profiles[0].flux:3"},
           {"jobglot: {}", "UNKNOWN_FIELD profiles[0].jobglot:3"},
           {"extends: q", "UNKNOWN_PROFILE profiles[0].extends:3"},
           {"extends: p", "INVALID_VALUE profiles[0].extends:3"},
           {"cluster_files: [kueue.yaml]", "INVALID_VALUE profiles[0].cluster_files[0]:3"},
           {"gpu_models: {a100: {}}", "MISSING_FIELD profiles[0].gpu_models.a100:3"},
           {"queues: {a: c, b: c}", "CONFLICT profiles[0].queues.b:3"},
           {"images: {docker.io: /a.sif}", "INVALID_VALUE profiles[0].images.docker.io:3"},
           {"images: {a: a.sif}", "INVALID_VALUE profiles[0].images.a:3"},
           {"images: {a: m.example}", "INVALID_VALUE profiles[0].images.a:3"},
           {"images: {a.io: 'https://m.example'}", "INVALID_VALUE profiles[0].images.a.io:3"},
           {"images: {docker.io/library/a: x/a, a: y/a}", "CONFLICT profiles[0].images.a:3"},
           {"default_namespace: Team_A", "INVALID_VALUE profiles[0].default_namespace:3"},
           {"default_queue: GPU_long\n    kubernetes: {}",
            "INVALID_VALUE profiles[0].default_queue:3"},
           {"default_queue: default\n    slurm: {}", "INVALID_VALUE profiles[0].default_queue:3"},
           {"queues: {a: GPU_long}\n    kubernetes: {}", "SUSPICIOUS_VALUE profiles[0].queues.a:3"},
           {"slurm: {version: '24'}", "INVALID_VALUE profiles[0].slurm.version:3"},
           {"slurm: {version: 22.05, options: {segment: 2}}",
            "INVALID_VALUE profiles[0].slurm.options.segment:3"},
           {"slurm: {max_array_size: -1}", "INVALID_VALUE profiles[0].slurm.max_array_size:3"},
           {"slurm: {gres: {a: 'efa:1'}}", "INVALID_VALUE profiles[0].slurm.gres.a:3"},
           {"slurm: {gres: {a: efa, b: efa}}", "CONFLICT profiles[0].slurm.gres.b:3"},
           {"paths: {scratch: s}", "INVALID_VALUE profiles[0].paths.scratch:3"},
           {"allow: [all, RESULT_LOST]", "INVALID_VALUE profiles[0].allow[1]:3"},
           {"allow: all", "WRONG_TYPE profiles[0].allow:3"},
           {"architecture: x86_64", "INVALID_VALUE profiles[0].architecture:3"},
           {"runtime_image: a b", "INVALID_VALUE profiles[0].runtime_image:3"},
           {"modules: [{load: [gcc]}]", "MISSING_FIELD profiles[0].modules[0]:3"},
           {"node: {cpu: 8, memory: 1GB}", "INVALID_VALUE profiles[0].node.memory:3"},
           {"slurm: {options: {mem: 1G, mem-per-cpu: 1G}}",
            "CONFLICT profiles[0].slurm.options.mem-per-cpu:3"},
           {"slurm: {interruptible: {requeue: true, no-requeue: true}}",
            "CONFLICT profiles[0].slurm.interruptible.no-requeue:3"},
           {"slurm: {container_runtime: docker}",
            "INVALID_VALUE profiles[0].slurm.container_runtime:3"}}) {
    EXPECT_THAT(ConfigFindings({{"a.yaml", absl::StrCat("profiles:\n  - name: p\n    ", line)}}),
                ::testing::ElementsAre(absl::StrCat("a.yaml ", finding)));
  }
}

TEST(Config, RefusesANameThatIsTaken) {
  const std::string text = "profiles: [{name: p}]";
  EXPECT_THAT(ConfigFindings({{"a.yaml", text}, {"b.yaml", text}}),
              ::testing::ElementsAre("a.yaml CONFLICT profiles[0].name:1",
                                     "b.yaml CONFLICT profiles[0].name:1"));
}

TEST(Config, LetsAProfileExtendOneOfAnotherFile) {
  const auto catalog = config::LoadCatalog(
      {{"a.yaml", "profiles: [{name: child, extends: base, queues: {b: null, c: z}}]"},
       {"b.yaml", "profiles: [{name: base, default_image: i, queues: {a: x, b: y}}]"}});
  ASSERT_TRUE(catalog.ok()) << catalog.status();
  const Profile& child = *(*catalog)->profiles.at("child");
  EXPECT_EQ(child.default_image, "i");
  EXPECT_EQ(child.queues, (std::map<std::string, std::string>{{"a", "x"}, {"c", "z"}}));
}

TEST(Config, HasARevisionThatFollowsTheContentAlone) {
  const config::File a{"a.yaml", "profiles: [{name: a}]"};
  const config::File b{"b.yaml", "profiles: [{name: b}]"};
  EXPECT_EQ((*config::LoadCatalog({a, b}))->revision, (*config::LoadCatalog({b, a}))->revision);
  EXPECT_NE((*config::LoadCatalog({a, b}))->revision, (*config::LoadCatalog({a}))->revision);
}

TEST(SiteNames, MoveAJobFromOneSiteToAnother) {
  const Engine engine = EngineWith(R"(profiles:
    - {name: old, queues: {gpu: volta}, paths: {/scratch: scratch}}
    - {name: new, queues: {gpu: accelerated}})");
  const v1::Job job =
      JobAfter(engine, R"({source_profile: old, profile: new, target: kubernetes, job: {
      queue: volta,
      groups: [{volumes: [{name: v, host: {path: /scratch/me}}],
                containers: [{image: i, mounts: [{volume: v, path: /data, sub_path: in}]}]}]}})");
  EXPECT_EQ(job.queue(), "accelerated");
  EXPECT_EQ(job.groups(0).volumes(0).claim().name(), "scratch");
  EXPECT_EQ(job.groups(0).containers(0).mounts(0).sub_path(), "me/in");
}

TEST(SiteNames, TurnAWholeNodeIntoRequests) {
  const Engine engine = EngineWith(
      "profiles: [{name: p, default_image: i, node: {cpu: 62, memory: 500Gi, gpus: 8}}]");
  const auto requests = [&](absl::string_view options) {
    const v1::Job job = JobAfter(
        engine,
        absl::StrCat(
            R"({target: kubernetes, profile: p, strict: true, source: {content: "#!/bin/sh\n#SBATCH )",
            options, R"(\ntrue\n"}})"));
    const v1::Resources& resources = job.groups(0).containers(0).resources();
    return absl::StrCat(AmountsOf(job.groups(0)).millicores.value_or(0) / 1000, " ",
                        resources.memory(), " ", resources.gpus());
  };
  EXPECT_EQ(requests("--exclusive"), "62 500Gi 8");
  EXPECT_EQ(requests("--exclusive -c2 --mem-per-cpu=1G --gres=gpu:2"), "62 62Gi 2");
  EXPECT_EQ(requests("-n100 -c2"), "50  ");
  EXPECT_EQ(requests("--mem=0 -c4"), "4 500Gi ");
}

}  // namespace
}  // namespace jobglot
