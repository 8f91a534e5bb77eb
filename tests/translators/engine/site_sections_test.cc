// The slurm and ray sections of a profile, and the maps that scripts need.
#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "gmock/gmock.h"
#include "tests/support/testing.h"
#include "translators/config/load.h"
#include "translators/engine/engine.h"

namespace jobglot {
namespace {

// Profile "p" has these keys, and is the target's or, with `from`, the source's.
class Site {
 public:
  explicit Site(absl::string_view keys) {
    const auto catalog =
        config::LoadCatalog({{"a.yaml", absl::StrCat("profiles: [{name: p, ", keys, "}]")}});
    EXPECT_TRUE(catalog.ok()) << catalog.status();
    engine_ = Engine(catalog.value_or(BuiltinCatalog()));
  }

  std::string Write(const std::string& target, const std::string& text, bool from = false) {
    v1::TranslateRequest request;
    request.mutable_source()->set_content(text);
    request.set_target(target);
    *(from ? request.mutable_source_profile() : request.mutable_profile()) = "p";
    v1::TranslateResponse response;
    EXPECT_EQ(engine_.Translate(request, response), absl::OkStatus());
    codes_.clear();
    for (const v1::Diagnostic& each : response.diagnostics()) codes_.push_back(each.code());
    return testing::Joined(response, "---\n");
  }

  std::string Options(const std::string& text) {
    std::vector<absl::string_view> options;
    const std::string script = Write("slurm", text);
    for (absl::string_view line : absl::StrSplit(script, '\n')) {
      if (absl::ConsumePrefix(&line, "#SBATCH ")) options.push_back(line);
    }
    return absl::StrJoin(options, " ");
  }

  v1::Job Read(const std::string& text) { return testing::JobOf(Write("jobglot", text, true)); }
  int Said(absl::string_view code) const {
    return static_cast<int>(std::count(codes_.begin(), codes_.end(), code));
  }

 private:
  Engine engine_;
  std::vector<std::string> codes_;
};

std::string Batch(absl::string_view options, absl::string_view body = "true") {
  return absl::StrCat("#!/bin/sh\n#SBATCH ", options, "\n", body, "\n");
}

std::string Neutral(absl::string_view fields, absl::string_view resources = "") {
  return absl::StrCat("{groups: [{containers: [{command: [x], resources: {", resources, "}}]}], ",
                      fields, "}");
}

TEST(SlurmSection, AddsDefaultsThatTheJobDoesNotStandAgainst) {
  Site site("slurm: {account: a, qos: q, partition: b, options: {mem: 1G, contiguous: true}}");
  EXPECT_EQ(site.Options(Neutral("")), "--account=a --partition=b --qos=q --mem=1G --contiguous");
  EXPECT_EQ(site.Said("DEFAULT_APPLIED"), 5);
  EXPECT_EQ(
      site.Options(Neutral("queue: own, native_configs: {slurm: {qos: own, contiguous: null}}",
                           "memory_per_cpu: 1Gi")),
      "--partition=own --mem-per-cpu=1G --account=a --qos=own");
  EXPECT_EQ(site.Said("DEFAULT_APPLIED"), 1);
  EXPECT_EQ(site.Said("NATIVE_OVERRIDE"), 0);
}

TEST(SlurmSection, SaysWhatInterruptibleMeansBothWays) {
  Site site("slurm: {qos: normal, interruptible: {partition: spot, qos: low, requeue: true}}");
  EXPECT_EQ(site.Options(Neutral("interruptible: true")), "--partition=spot --qos=low --requeue");
  EXPECT_EQ(site.Options(Neutral("interruptible: false")), "--qos=normal");
  EXPECT_EQ(site.Options(Neutral("interruptible: true, queue: own")),
            "--partition=own --qos=low --requeue");
  EXPECT_EQ(site.Said("BEHAVIOR_DIFFERS"), 1);
  const v1::Job job = site.Read(Batch("-p spot -q low --requeue"));
  EXPECT_TRUE(job.interruptible());
  EXPECT_EQ(job.queue(), "");
  EXPECT_TRUE(job.native_configs().empty());
  EXPECT_FALSE(site.Read(Batch("-p spot --requeue")).interruptible());
}

TEST(SlurmSection, SpellsGpusAsTheSiteDoes) {
  Site per_node("slurm: {gpu_option: gpus-per-node}");
  EXPECT_EQ(per_node.Options(Batch("-N3 --gres=gpu:a100:2")), "--nodes=3 --gpus-per-node=a100:2");
  Site gres("slurm: {gpu_option: gres}");
  EXPECT_EQ(gres.Options(Batch("--gpus-per-node=2")), "--gres=gpu:2");
  EXPECT_EQ(gres.Options(Batch("-N2 --gpus=4")), "--nodes=2 --gres=gpu:2");
  EXPECT_EQ(gres.Said("VALUE_ROUNDED"), 0);
  EXPECT_EQ(gres.Options(Batch("-N2 --gpus=3")), "--nodes=2 --gres=gpu:2");
  EXPECT_EQ(gres.Said("VALUE_ROUNDED"), 1);
  EXPECT_EQ(gres.Options(Batch("--gpus=1")), "--gres=gpu:1");
  EXPECT_EQ(gres.Options(Batch("--gpus=16")), "--gpus=16");
  EXPECT_EQ(gres.Options(Batch("-n4 --gpus-per-task=1")), "--ntasks=4 --gpus-per-task=1");
}

TEST(SlurmSection, SpellsMemoryAsTheSiteDoes) {
  Site per_cpu("slurm: {memory_option: mem-per-cpu}");
  EXPECT_EQ(per_cpu.Options(Batch("-c3 --ntasks-per-node=2 --mem=1G")),
            "--ntasks-per-node=2 --cpus-per-task=3 --mem-per-cpu=171M");
  EXPECT_EQ(per_cpu.Options(Batch("--mem=0")), "--mem=0");
  EXPECT_EQ(per_cpu.Said("BEHAVIOR_DIFFERS"), 1);
  EXPECT_EQ(per_cpu.Options(Batch("--mem=8G --mincpus=8")), "--mem=8G --mincpus=8");
  EXPECT_EQ(Site("slurm: {memory_option: mem}").Options(Batch("-c4 --mem-per-cpu=512")),
            "--cpus-per-task=4 --mem=2G");
  Site none("slurm: {memory_option: none}");
  EXPECT_EQ(none.Options(Batch("-c4 --mem=1G")), "--cpus-per-task=4");
  EXPECT_EQ(none.Said("FIELD_DROPPED"), 1);
}

TEST(SlurmSection, NamesGpuModelsBothWays) {
  Site site("gpu_models: {a100: {type: ampere}, v100: {feature: volta}, t4: {feature: turing}}");
  EXPECT_EQ(site.Options(Neutral("", "gpus: 2, gpu_models: [A100]")), "--gres=gpu:ampere:2");
  EXPECT_EQ(site.Options(Neutral("", "gpus: 2, gpu_models: [v100]")),
            "--gres=gpu:2 --constraint=volta");
  EXPECT_EQ(site.Options(Neutral("", "gpus: 2, gpu_models: [v100, t4]")),
            "--gres=gpu:2 --constraint=volta|turing");
  EXPECT_EQ(site.Options(Neutral("", "gpus: 2, gpu_models: [h100]")), "--gres=gpu:h100:2");
  EXPECT_EQ(site.Said("NAME_UNMAPPED"), 1);
  EXPECT_EQ(
      site.Read(Batch("--gres=gpu:ampere:1")).groups(0).containers(0).resources().gpu_models(0),
      "a100");
  const v1::Job either = site.Read(Batch("--gres=gpu:1 -C volta|turing"));
  EXPECT_THAT(either.groups(0).containers(0).resources().gpu_models(),
              ::testing::ElementsAre("v100", "t4"));
  EXPECT_TRUE(either.native_configs().empty());
  EXPECT_FALSE(site.Read(Batch("--gres=gpu:1 -C volta|ib")).native_configs().empty());
  const v1::TaskGroup group = site.Read(Batch("--gres=gpu:1 -C volta&ib")).groups(0);
  EXPECT_THAT(group.containers(0).resources().gpu_models(), ::testing::ElementsAre("v100"));
  EXPECT_THAT(group.placement().features(), ::testing::ElementsAre("ib"));
}

TEST(SlurmSection, IsRefusedWithTheLineOfABadOption) {
  for (const absl::string_view line :
       {"options: {time: soon}", "options: {hold: 3}", "gpu_option: gpus", R"(qos: "a\nb")"}) {
    const auto catalog = config::LoadCatalog(
        {{"a.yaml", absl::StrCat("profiles:\n- name: p\n  slurm:\n    ", line)}});
    EXPECT_THAT(std::string(catalog.status().message()),
                ::testing::StartsWith("a.yaml: line 4: profiles[0].slurm."))
        << line;
  }
}

TEST(ScriptMaps, GiveAnImageForModulesAndAClaimForPaths) {
  Site site(
      "default_image: plain, paths: {/scratch: work}, modules: [{load: [gcc/11], image: old}, "
      "{load: [gcc, cuda], image: new}]");
  const std::string script =
      Batch("-J a", "module load gcc/12 cuda\napp --in=/scratch/me/in /scratch/out");
  for (const bool from : {false, true}) {
    const std::string manifest = site.Write("kubernetes", script, from);
    EXPECT_EQ(site.Said("HOST_DEPENDENCY"), 0);
    const v1::TaskGroup group = testing::JobOf(site.Write("jobglot", manifest)).groups(0);
    EXPECT_EQ(group.containers(0).image(), "new");
    ASSERT_EQ(group.containers(0).mounts_size(), 1);
    EXPECT_EQ(group.containers(0).mounts(0).path(), "/scratch");
    EXPECT_EQ(group.volumes(0).claim().name(), "work");
  }
  EXPECT_THAT(site.Write("kubernetes", Batch("-J a", "module load gcc matlab\nls /scratchy")),
              ::testing::HasSubstr("image: plain"));
  EXPECT_EQ(site.Said("HOST_DEPENDENCY"), 2);
  EXPECT_EQ(site.Write("slurm", script),
            "#!/bin/sh\n#SBATCH --job-name=a\nmodule load gcc/12 cuda\napp --in=/scratch/me/in "
            "/scratch/out\n");
}

TEST(RaySection, AddsOptionsAndResources) {
  Site site(R"(gpu_models: {a100: {type: A100}},
      ray: {interruptible: {spot: 1}, options: {metadata: {team: a, site: b}, runtime_env: {pip: [x]}}})");
  const std::string request = site.Write(
      "ray",
      Neutral("interruptible: true, annotations: {team: own}", "gpus: 1, gpu_models: [a100]"));
  EXPECT_TRUE(testing::ParseOne(request) == testing::ParseOne(R"({
      metadata: {team: own, site: b}, entrypoint: x, entrypoint_num_gpus: 1, runtime_env: {pip: [x]},
      entrypoint_resources: {"accelerator_type:A100": 0.001, spot: 1}})"))
      << request;
  EXPECT_EQ(site.Said("DEFAULT_APPLIED"), 3);
  EXPECT_TRUE(testing::ParseOne(site.Write("ray", request)) == testing::ParseOne(request));
  const v1::Job job = site.Read(request);
  EXPECT_TRUE(job.interruptible());
  EXPECT_THAT(job.groups(0).containers(0).resources().gpu_models(), ::testing::ElementsAre("a100"));
  EXPECT_TRUE(job.groups(0).containers(0).resources().other().empty());
}

TEST(SlurmSection, LetsNoDefaultChangeTheJobsLayout) {
  Site site("slurm: {options: {ntasks: 1}}");
  EXPECT_EQ(site.Options(Neutral("")), "--ntasks=1");
  EXPECT_EQ(site.Options(Batch("-N2")), "--nodes=2");
  EXPECT_EQ(Site("slurm: {options: {ntasks-per-node: 1}}").Options(Batch("-n8")), "--ntasks=8");
}

TEST(SlurmSection, LetsNoDefaultChangeTheJobsGpusOrContradictItsTime) {
  Site gpus("slurm: {options: {gres: 'gpu:1'}}");
  EXPECT_EQ(gpus.Options(Neutral("")), "--gres=gpu:1");
  EXPECT_EQ(gpus.Options(Batch("--gpus-per-node=4")), "--gpus-per-node=4");
  EXPECT_EQ(Site("slurm: {options: {gres: 'tmp:1'}}").Options(Batch("--gpus=4")),
            "--gpus=4 --gres=tmp:1");
  Site least("slurm: {options: {time-min: 30}}");
  EXPECT_EQ(least.Options(Batch("-t 10")), "--time=00:10:00");
  EXPECT_EQ(least.Options(Batch("-t 40")), "--time=00:40:00 --time-min=30");
  EXPECT_EQ(Site("slurm: {options: {time: 10}}").Options(Batch("--time-min=30")), "--time-min=30");
}

TEST(SlurmSection, CountsDefaultCpusWhenItRespellsMemory) {
  EXPECT_EQ(Site("slurm: {memory_option: mem-per-cpu, options: {cpus-per-task: 4}}")
                .Options(Neutral("", "memory: 1Gi")),
            "--mem-per-cpu=256M --cpus-per-task=4");
}

TEST(SlurmSection, SaysWhenExportHoldsBackASecret) {
  const std::string job =
      "groups: [{containers: [{command: [x], env: [{name: T, secret: {name: s, key: k}}]}]}]";
  for (const auto& [value, warnings] : {std::pair{"HOME", 1}, {"ALL", 0}}) {
    Site site(absl::StrCat("slurm: {options: {export: ", value, "}}"));
    site.Options(job);
    EXPECT_EQ(site.Said("BEHAVIOR_DIFFERS"), warnings) << value;
  }
}

TEST(WholeNode, HasMemoryForEachOfItsCpus) {
  Site site("default_image: i, node: {cpu: 64, memory: 100Gi}");
  EXPECT_THAT(site.Write("kubernetes", Batch("--exclusive --mem-per-cpu=1G")),
              ::testing::HasSubstr("memory: 64Gi"));
  EXPECT_THAT(site.Write("kubernetes", Batch("--exclusive --mem-per-cpu=2G")),
              ::testing::HasSubstr("memory: 100Gi"));
}

TEST(RaySection, AddsNoPackagesBesideAnImageThatTheDriverEnters) {
  Site site("ray: {options: {runtime_env: {pip: [numpy]}}}");
  const auto request = [&](absl::string_view image) {
    return site.Write(
        "ray",
        absl::StrCat("{time_limit: 60s, groups: [{containers: [{command: [x], ", image, "}]}]}"));
  };
  EXPECT_THAT(request(""), ::testing::HasSubstr("numpy"));
  EXPECT_THAT(request("image: i"), ::testing::Not(::testing::HasSubstr("numpy")));
}

TEST(RaySection, AddsNoSecondInstaller) {
  Site site("ray: {options: {runtime_env: {pip: [numpy]}}}");
  EXPECT_THAT(site.Write("ray", R"({"entrypoint": "x", "runtime_env": {"conda": "own"}})"),
              ::testing::Not(::testing::HasSubstr("numpy")));
}

TEST(RaySection, AddsItsSetupOnce) {
  Site site("ray: {setup: [umask 002]}");
  for (const absl::string_view fields : {"", "time_limit: 60s"}) {
    const std::string request = site.Write("ray", Neutral(fields));
    EXPECT_THAT(request, ::testing::HasSubstr("umask 002"));
    EXPECT_TRUE(testing::ParseOne(site.Write("ray", request)) == testing::ParseOne(request))
        << request;
  }
}

TEST(HostPaths, AreClaimedByWhereTheyLead) {
  Site site("paths: {/scratch: work}");
  const auto group_with = [&](absl::string_view path) {
    const std::string job =
        absl::StrCat("{groups: [{volumes: [{name: v, host: {path: '", path,
                     "'}}], containers: [{command: [x], mounts: [{volume: v, path: /m}]}]}]}");
    return site.Read(job).groups(0);
  };
  EXPECT_EQ(group_with("/scratch//a/./b/").containers(0).mounts(0).sub_path(), "a/b");
  EXPECT_FALSE(group_with("/scratch/../etc").volumes(0).has_claim());
}

TEST(SourceProfile, IsTheSiteThatAFileIsValidatedFor) {
  const auto catalog = config::LoadCatalog(
      {{"a.yaml", "profiles: [{name: p, queues: {gpu: big}, cluster_files: [q.txt]}]"},
       {"q.txt", "PartitionName=big MaxTime=UNLIMITED State=UP Nodes=n1\n"}});
  ASSERT_TRUE(catalog.ok()) << catalog.status();
  v1::ValidateRequest request;
  request.mutable_source()->set_content(Batch("-p big"));
  request.set_source_profile("p");
  v1::ValidateResponse response;
  ASSERT_EQ(Engine(*catalog).Validate(request, response), absl::OkStatus());
  ASSERT_EQ(response.verdicts_size(), 1);
  EXPECT_EQ(response.verdicts(0).admissions(0).queue(), "big");
}

}  // namespace
}  // namespace jobglot
