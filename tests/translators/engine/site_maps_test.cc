// A profile's images, generic resources, default names, version of Slurm and limit on arrays.
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "tests/translators/engine/requests.h"
#include "translators/core/array.h"

namespace jobglot::requests {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

Engine SiteWith(absl::string_view keys) {
  return EngineWith(absl::StrCat("[{name: p, ", keys, "}]"));
}

std::string JobWithContainer(absl::string_view container, absl::string_view fields = "") {
  return absl::StrCat("{groups: [{containers: [{command: [x], ", container, "}]}], ", fields, "}");
}

std::string ScriptWithOptions(absl::string_view options) {
  return absl::StrCat("#!/bin/sh\n#SBATCH ", options, "\ntrue\n");
}

v1::Container ReadAtSite(const Engine& site, const std::string& text) {
  const Answer answer = Ask("target: jobglot, source_profile: p", text, site);
  EXPECT_TRUE(answer.ok) << testing::YamlOf(answer.response);
  return answer.ok ? testing::JobOf(answer.text).groups(0).containers(0) : v1::Container();
}

constexpr absl::string_view kImageRules = R"(images: {
    docker.io: m.example/hub, ubuntu: m.example/os, docker.io/bitnami: m.example/b,
    'localhost:5000': m.example/local, r.example: r.example/mirror,
    'nvcr.io/nvidia/pytorch:24': /sw/torch.sif, quay.io: /sw/quay/*.sqsh})";

TEST(SiteImages, AreRewrittenBothWays) {
  struct Case {
    const char* given;
    const char* at_site;
    const char* back;
  };
  const Engine site = SiteWith(kImageRules);
  for (const auto& [given, at_site, back] : std::vector<Case>{
           {"python:3", "m.example/hub/library/python:3", "python:3"},
           {"index.docker.io/python", "m.example/hub/library/python", "python"},
           {"ubuntu:24.04", "m.example/os:24.04", "ubuntu:24.04"},
           {"docker.io/library/ubuntu@sha256:ab", "m.example/os@sha256:ab", "ubuntu@sha256:ab"},
           {"ubuntu/nginx", "m.example/hub/ubuntu/nginx", "ubuntu/nginx"},
           {"ubuntu-base", "m.example/hub/library/ubuntu-base", "ubuntu-base"},
           {"bitnami/redis:7", "m.example/b/redis:7", "bitnami/redis:7"},
           {"localhost:5000/a", "m.example/local/a", "localhost:5000/a"},
           {"r.example/mirror/a", "r.example/mirror/a", "r.example/a"},
           {"r.example.org/a", "r.example.org/a", "r.example.org/a"},
           {"nvcr.io/nvidia/pytorch:24", "/sw/torch.sif", "nvcr.io/nvidia/pytorch:24"},
           {"nvcr.io/nvidia/pytorch:24.1", "nvcr.io/nvidia/pytorch:24.1",
            "nvcr.io/nvidia/pytorch:24.1"},
           {"quay.io/a/b", "/sw/quay/a/b:latest.sqsh", "quay.io/a/b:latest"}}) {
    const Answer script = Ask("target: slurm, profile: p",
                              JobWithContainer(absl::StrCat("image: '", given, "'")), site);
    EXPECT_EQ(ReadBack(script).groups(0).containers(0).image(), at_site);
    EXPECT_EQ(ReadAtSite(site, script.text).image(), back);
  }
}

TEST(SiteImages, AreNeverFilesForPods) {
  const Engine site = SiteWith(kImageRules);
  EXPECT_THAT(
      Ask("target: kubernetes, profile: p", JobWithContainer("image: quay.io/a"), site).text,
      HasSubstr("image: quay.io/a\n"));
  EXPECT_THAT(Ask("target: kubernetes, profile: p, image: ubuntu", JobWithContainer(""), site).text,
              HasSubstr("image: m.example/os\n"));
  const Answer file = Ask("target: kubernetes", JobWithContainer("image: /sw/torch.sif"));
  EXPECT_FALSE(file.ok);
  EXPECT_THAT(file.Problems(), ElementsAre(HasSubstr("NAME_UNMAPPED")));
}

TEST(SiteImages, ReachTheDirectiveOfPyxis) {
  const Engine site = SiteWith(kImageRules);
  const Answer script = Ask("target: slurm, profile: p",
                            ScriptWithOptions("'--container-image=docker://quay.io#a:1'"), site);
  EXPECT_THAT(script.text, HasSubstr("--container-image=/sw/quay/a:1.sqsh\n"));
  EXPECT_EQ(ReadAtSite(site, script.text).image(), "quay.io/a:1");
}

TEST(SiteImages, StayWhereTwoRegistriesShareAMirror) {
  const Engine site = SiteWith("images: {a.io: m.io, b.io: m.io}");
  EXPECT_EQ(ReadAtSite(site, JobWithContainer("image: m.io/x")).image(), "m.io/x");
}

TEST(SiteGres, AreMappedBothWays) {
  const Engine site = SiteWith(
      "slurm: {gres: {amd.com/gpu: gpu, a.io/mig: 'gpu:1g.10gb', a.io/efa: efa, a.io/f: "
      "'fpga:u2'}}");
  for (const auto& [name, gres] : {std::pair{"amd.com/gpu", "gpu:2"},
                                   {"a.io/mig", "gpu:1g.10gb:2"},
                                   {"a.io/efa", "efa:2"},
                                   {"a.io/f", "fpga:u2:2"}}) {
    const Answer script =
        Ask("target: slurm, profile: p",
            JobWithContainer(absl::StrCat("limits: {other: {", name, ": 2}}")), site);
    EXPECT_THAT(script.Problems(), IsEmpty());
    EXPECT_THAT(script.text, HasSubstr(absl::StrCat("#SBATCH --gres=", gres, "\n")));
    v1::Resources expected;
    (*expected.mutable_other())[name] = "2";
    EXPECT_EQ(testing::YamlOf(ReadAtSite(site, script.text).resources()),
              testing::YamlOf(expected));
  }
  EXPECT_THAT(Ask("target: slurm, source_profile: p, profile: p",
                  ScriptWithOptions("--gres=gpu:mi250:1,efa,tmp:a:1"), site)
                  .text,
              HasSubstr("--gres=efa:1,gpu:mi250:1,tmp:a:1\n"));
  EXPECT_EQ(ReadAtSite(site, ScriptWithOptions("--gres=gpu:1 --mem-per-gpu=1G")).resources().gpus(),
            "1");
  EXPECT_THAT(Ask("target: slurm, profile: p",
                  JobWithContainer("image: i, resources: {other: {amd.com/gpu: 1}}"), site)
                  .Problems(),
              ElementsAre(HasSubstr("HOST_DEPENDENCY")));
}

TEST(SiteGres, MustNameEveryDevice) {
  const auto takes = [](absl::string_view other, absl::string_view fields = "") {
    return Ask("target: slurm, profile: p",
               JobWithContainer(absl::StrCat("resources: {other: {", other, "}}"), fields),
               SiteWith("slurm: {gres: {a.io/efa: none}}"))
        .ok;
  };
  EXPECT_FALSE(takes("amd.com/gpu: 1"));
  EXPECT_TRUE(takes("amd.com/gpu: 0"));
  EXPECT_TRUE(takes("amd.com/gpu: 1", "native_configs: {slurm: {gres: 'gpu:1'}}"));
  EXPECT_TRUE(takes("a.io/efa: 1, hugepages-2Mi: 1Gi"));
}

TEST(SiteDefaults, NameTheNamespaceAndTheQueueWhereTheTargetHasThem) {
  const Engine site = SiteWith("default_namespace: lab, default_queue: cpu, queues: {cpu: small}");
  const auto written = [&](absl::string_view target, absl::string_view fields) {
    const Answer answer = Ask(absl::StrCat("profile: p, strict: true, target: ", target),
                              JobWithContainer("image: i", fields), site);
    const v1::Job job = ReadBack(answer);
    return absl::StrCat(job.namespace_(), "/", job.queue());
  };
  EXPECT_EQ(written("kubernetes", ""), "lab/small");
  EXPECT_EQ(written("kubernetes", "namespace: own, queue: big"), "own/big");
  EXPECT_EQ(written("kubernetes", "labels: {kueue.x-k8s.io/queue-name: big}"), "lab/big");
  EXPECT_EQ(written("slurm", ""), "/small");
  EXPECT_EQ(written("ray", ""), "/");
  EXPECT_THAT(Ask("target: slurm, profile: p", JobWithContainer(""),
                  SiteWith("default_queue: a, slurm: {partition: b}"))
                  .text,
              HasSubstr("--partition=b\n"));
}

TEST(SiteSections, ForOtherManagersAloneGetAWarning) {
  const Engine site = SiteWith("kubernetes: {}");
  const std::string job = JobWithContainer("image: i");
  EXPECT_THAT(Ask("target: slurm, profile: p", job, site).Problems(),
              ElementsAre("SETTING_IGNORED profile"));
  for (const char* target : {"kubernetes", "kuberay", "jobglot"}) {
    EXPECT_THAT(Ask(absl::StrCat("profile: p, target: ", target), job, site).Problems(),
                Not(::testing::Contains("SETTING_IGNORED profile")));
  }
}

TEST(SlurmVersion, RespellsOrRefusesWhatItLacks) {
  const auto written = [](absl::string_view version, absl::string_view options) {
    const Answer answer = Ask("target: slurm, profile: p", ScriptWithOptions(options),
                              SiteWith(absl::StrCat("slurm: {version: ", version, "}")));
    return answer.ok ? answer.text : answer.Problems().at(0);
  };
  EXPECT_EQ(written("22.05", "--tres-per-task=cpu=4,gres/gpu:a100=2"),
            ScriptWithOptions("--cpus-per-task=4\n#SBATCH --gpus-per-task=a100:2"));
  EXPECT_EQ(written("23.02.7", "--tres-bind=gres/gpu:closest"),
            ScriptWithOptions("--gpu-bind=closest"));
  EXPECT_EQ(written("26.05", "--gres=gpu:2 --gpus-per-node=2"), ScriptWithOptions("--gres=gpu:2"));
  EXPECT_EQ(written("24.05", "--segment=2"), ScriptWithOptions("--segment=2"));
  EXPECT_EQ(written("23.11", "--segment=2"), "FIELD_DROPPED --segment:2");
  EXPECT_EQ(written("22.05", "--tres-per-task=license/a=1"), "FIELD_DROPPED --tres-per-task:2");
  EXPECT_EQ(written("24.05", "-o %b.out"), "FIELD_DROPPED --output:2");
  EXPECT_EQ(written("24.11", "--power=level"), "FIELD_DROPPED --power:2");
}

TEST(LargeArray, FitsAndIsReadBack) {
  const Answer many = Ask(
      "target: slurm",
      JobWithContainer("", "time_limit: 90s, array: {indices: [{last: 19999}], max_running: 50}"));
  EXPECT_THAT(many.text, HasSubstr("--time=00:30:00\n#SBATCH --array=0-999%50\n"));
  const v1::Job job = ReadBack(many);
  EXPECT_EQ(FormatIndices(job.array()), "0-19999");
  EXPECT_EQ(job.time_limit().seconds(), 90);
  EXPECT_EQ(Ask("target: slurm", many.text).text, many.text);

  const Answer high = Ask("target: slurm, strict: true",
                          JobWithContainer("", "array: {indices: [{first: 1, last: 1001}]}"));
  EXPECT_THAT(high.text, HasSubstr("--array=0-1000\n"));
  EXPECT_EQ(FormatIndices(ReadBack(high).array()), "1-1001");
}

TEST(LargeArray, StaysAScriptForSlurmOnceItIsEdited) {
  const std::string edited =
      Ask("target: slurm", JobWithContainer("", "array: {indices: [{last: 1999}]}")).text +
      "date\n";
  EXPECT_EQ(Ask("target: slurm", edited).text, edited);
}

TEST(LargeArray, GoesByWhatIsKnownOfTheCluster) {
  const std::string job = JobWithContainer("", "array: {indices: [{last: 19999}]}");
  const Engine site = SiteWith("slurm: {max_array_size: 20000}");
  EXPECT_THAT(Ask("target: slurm, profile: p", job, site).text, HasSubstr("--array=0-19999\n"));
  const auto described = config::LoadCatalog(
      {{"c.txt",
        "Configuration data as of 2026-01-01T00:00:00\nMaxArraySize            = 100000\n"
        "SchedulerParameters     = defer,max_array_tasks=5000\n"}});
  ASSERT_TRUE(described.ok()) << described.status();
  EXPECT_THAT(Ask("target: slurm", job, Engine(*described)).text, HasSubstr("--array=0-4999\n"));

  const std::string own = ScriptWithOptions("--array=0-20000");
  EXPECT_EQ(Ask("target: slurm, strict: true", own).text, own);
  EXPECT_THAT(Ask("target: slurm, profile: p", own, site).Problems(),
              ElementsAre("NOT_ADMISSIBLE --array:2"));
}

TEST(LargeArray, IsRefusedWhereSlurmGoesByTheElement) {
  for (const char* field :
       {"logs: {output: 'a-%a.log'}", "dependencies: [{job: '7', condition: element_succeeded}]"}) {
    const auto takes = [&](int last) {
      return Ask("target: slurm",
                 JobWithContainer("",
                                  absl::StrCat(field, ", array: {indices: [{last: ", last, "}]}")))
          .ok;
    };
    EXPECT_TRUE(takes(1000)) << field;
    EXPECT_FALSE(takes(1001)) << field;
  }
}

TEST(UnknownProfile, MakesOnlyItsOwnTargetInvalid) {
  const auto request = RequestOf<v1::ValidateRequest>(
      "targets: [{format: slurm, profile: gone}, {format: slurm, profile: p}]",
      JobWithContainer(""));
  v1::ValidateResponse response;
  ASSERT_EQ(SiteWith("slurm: {}").Validate(request, response), absl::OkStatus());
  EXPECT_FALSE(response.valid());
  EXPECT_FALSE(response.verdicts(0).valid());
  EXPECT_THAT(testing::Briefs(response.verdicts(0).diagnostics()),
              ElementsAre("UNKNOWN_PROFILE targets[0].profile"));
  EXPECT_TRUE(response.verdicts(1).valid());
}

}  // namespace
}  // namespace jobglot::requests
