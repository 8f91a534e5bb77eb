#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/support/testing.h"
#include "translators/backends/slurm/partitions/lists.h"
#include "translators/config/load.h"
#include "translators/engine/engine.h"

namespace jobglot::batch::slurm::partitions_testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::Optional;
using ::testing::StartsWith;

constexpr auto kFits = v1::ADMISSION_STATE_FITS;
constexpr auto kNever = v1::ADMISSION_STATE_NEVER;
constexpr auto kUnknown = v1::ADMISSION_STATE_UNKNOWN;

constexpr const char* kPartitions = R"(
PartitionName=all Default=YES MaxTime=1-00:00:00 Nodes=c[01-02],g[1-2] State=UP TotalCPUs=96 TotalNodes=4
PartitionName=wide AllowAccounts=lab DenyQos=low MinNodes=2 MaxNodes=3 MaxTime=UNLIMITED Nodes=c[01-02],g[1-2] State=UP
PartitionName=lean MaxTime=30:00 MaxCPUsPerNode=8 Nodes=c[01-02] State=UP TotalNodes=2 MaxMemPerCPU=2048
PartitionName=capped MaxTime=30:00 Nodes=c01 State=UP DefMemPerCPU=8192 MaxMemPerNode=32768
PartitionName=off MaxTime=30:00 Nodes=c01 State=DOWN
)";

constexpr const char* kNodes = R"(NodeName=c01 CoresPerSocket=4
   CPUAlloc=0 CPUTot=16
   AvailableFeatures=(null)
   Gres=(null)
   OS=Linux 6.1 #1 SMP Tue Jan  1
   RealMemory=65536 Sockets=2
   State=DOWN ThreadsPerCore=2 TmpDisk=0
   Reason=was MemSpecLimit=60000 [root@2024-01-01T00:00:00]

NodeName=c02 CoresPerSocket=4 CPUTot=16 OS=Linux 6.1 RealMemory=65536 Sockets=2 ThreadsPerCore=2 TmpDisk=0
NodeName=g1 CPUEfctv=32 CPUTot=34 AvailableFeatures=ib,amd Gres=gpu:v100:2(S:0,1),gpu:a100:4(S:0-1),nvme:1K RealMemory=132096 MemSpecLimit=1024 TmpDisk=1024 Version=24.05.1
NodeName=g2 CPUTot=32 AvailableFeatures=ib,intel Gres=gpu:h100:8 RealMemory=131072 TmpDisk=1024
)";

constexpr const char* kProfile = R"(profiles:
- name: site
  slurm:
    partitions:
    - {name: lean, default: true, max_time: "2:00:00", max_nodes: 2, nodes: [
        {count: 3, cpu: 8, memory: 32Gi, gpus: 2, gpu_type: t4, features: [old]},
        {count: 1, cpu: 8, memory: 32Gi, gpus: 2, gpu_type: t4, features: [new]}]}
)";

class Site {
 public:
  explicit Site(const std::vector<std::string>& texts, std::string profile = "")
      : profile_(std::move(profile)) {
    std::vector<config::File> files;
    files.reserve(texts.size());
    for (const std::string& text : texts) files.push_back({absl::StrCat(files.size()), text});
    config::Findings found;
    engine_ = Engine(config::LoadCatalog(files, {}, &found).value_or(BuiltinCatalog()));
    for (const v1::Diagnostic& each : found) findings_.push_back(testing::Brief(each));
  }

  const std::vector<std::string>& findings() const { return findings_; }

  v1::TranslateResponse Submit(const std::string& directives) const {
    v1::TranslateRequest request;
    request.mutable_source()->set_content(
        absl::StrCat("#!/bin/sh\n#SBATCH ", absl::StrReplaceAll(directives, {{"\n", "\n#SBATCH "}}),
                     "\ntrue\n"));
    return Translate(request);
  }

  v1::TranslateResponse SubmitFlavor(const std::string& flavor) const {
    v1::TranslateRequest request;
    *request.mutable_job() = testing::JobOf(absl::StrCat(
        "groups: [{placement: {flavor: ", flavor, "}, containers: [{command: [hostname]}]}]"));
    return Translate(request);
  }

  void Expect(v1::AdmissionState state, const std::vector<std::string>& jobs) const {
    for (const std::string& job : jobs) {
      const v1::TranslateResponse response = Submit(job);
      ASSERT_EQ(response.admissions_size(), 1) << job;
      EXPECT_EQ(response.admissions(0).state(), state) << job << response.admissions(0).reason();
      EXPECT_EQ(response.documents().empty(), state == kNever) << job;
    }
  }

  v1::ListQueuesResponse Queues() const {
    v1::ListQueuesRequest request;
    request.set_profile(profile_);
    v1::ListQueuesResponse response;
    EXPECT_TRUE(engine_.ListQueues(request, response).ok());
    return response;
  }

 private:
  v1::TranslateResponse Translate(v1::TranslateRequest& request) const {
    request.set_target("slurm");
    request.set_profile(profile_);
    v1::TranslateResponse response;
    engine_.Translate(request, response).IgnoreError();
    return response;
  }

  Engine engine_;
  std::string profile_;
  std::vector<std::string> findings_;
};

Site Described() { return Site({kPartitions, kNodes}); }

std::vector<std::string> FindingsOf(const v1::TranslateResponse& response) {
  return testing::Briefs(response.diagnostics());
}

TEST(Partitions, HostListsExpandWithinTheirBound) {
  EXPECT_THAT(ExpandHosts("r[1-2]n[09-10],a,a,b[7,001]x", 8),
              Optional(ElementsAre("a", "b001x", "b7x", "r1n09", "r1n10", "r2n09", "r2n10")));
  for (const char* bad : {"a[1-9]", "a[1-3]b[1-3]", "a[1-8],b", "a[2-1]", "a[1", "a]", "a[]",
                          "a[[1]]", "a[0-99999999999999999999]"}) {
    EXPECT_FALSE(ExpandHosts(bad, 8)) << bad;
  }
}

TEST(Partitions, AreQueuesWhoseFlavorsAreNodesAlike) {
  const Site site = Described();
  EXPECT_THAT(site.findings(), IsEmpty());
  const v1::ListQueuesResponse listed = site.Queues();
  ASSERT_EQ(listed.queues_size(), 5);
  const v1::Queue& all = listed.queues(0);
  EXPECT_TRUE(all.active() && all.is_default());
  EXPECT_EQ(all.max_time().seconds(), 86400);
  ASSERT_EQ(all.flavors_size(), 3);
  EXPECT_EQ(all.flavors(0).name(), "16cpu-64g");
  EXPECT_EQ(all.flavors(0).nodes(), 2);
  EXPECT_EQ(all.flavors(0).quota().at("memory").nominal(), "128Gi");
  EXPECT_EQ(all.flavors(1).name(), "4xa100-2xv100-32cpu-128g");
  EXPECT_EQ(all.flavors(1).node_size().at("gpu:v100"), "2");
  EXPECT_THAT(all.flavors(1).features(), ElementsAre("amd", "ib"));
  EXPECT_EQ(listed.queues(1).max_replicas(), 3);
  EXPECT_FALSE(listed.queues(1).has_max_time());
  EXPECT_FALSE(listed.queues(4).active());
  EXPECT_EQ(listed.queues(4).reason(), "PartitionIsDown");
}

TEST(Partitions, LimitsHoldToTheBoundary) {
  Described().Expect(kFits, {"-t 1-0", "-N4", "-p wide", "-p wide -N3", "-p wide -N1-2", "-n96",
                             "-p wide -A lab -q high", "-p lean -c8", "-p all,lean -G1"});
  Described().Expect(
      kNever, {"-t 1-0:1", "-t 0", "--time-min=2-0", "-N5", "-p wide -N1", "-p wide -N4", "-n97",
               "-p wide -n1", "-p wide -A other", "-p wide -q low", "-p lean -c9", "-p lean -n17",
               "-p all,lean -t 31", "-p all,nope"});
}

TEST(Partitions, MemoryRulesApply) {
  Described().Expect(kFits,
                     {"--mem=128G", "--mem=0", "-c32 --mem-per-cpu=4G", "-p lean --mem=16G",
                      "-p lean -c4 --mem-per-cpu=4G", "-p capped --mem=32G", "-p capped -c4"});
  Described().Expect(kNever,
                     {"--mem=131073", "-c32 --mem-per-cpu=4097", "-p lean --mem=17G",
                      "-p lean -c5 --mem-per-cpu=4G", "-p capped --mem=33G", "-p capped -c5"});
}

TEST(Partitions, NodesMustHoldTheJob) {
  Described().Expect(
      kFits, {"--gres=gpu:v100:2,gpu:a100:4", "-N2 --gpus-per-node=6", "-G14", "--gres=nvme:1024",
              "-n3 --gpus-per-task=4", "--tmp=1G", "-C ib&amd", "-N2 -C amd|intel", "-w g2 -G8",
              "-x g2 -G6", "-N1 -w c01,g2 -G8", "-p capped --mem=1G -c8 --hint=nomultithread"});
  Described().Expect(kNever, {"--gres=gpu:v100:3", "-N2 --gpus-per-node=7", "-G15", "-G a100:5",
                              "--gres=nvme:1025", "-n4 --gpus-per-task=4", "--tmp=1025",
                              "-C amd&intel", "-C amd|arm", "-w c01 -G1", "-x g2 -G7", "-w c03",
                              "-x c03", "-G1 -N2", "-p capped --mem=1G -c9 --hint=nomultithread"});
  Described().Expect(kUnknown, {"-C [amd*1&intel*1]", "-w c01 -N2", "--core-spec=1", "-M other"});
}

TEST(Partitions, GpuOptionsMustAgreeWithTheLayout) {
  Described().Expect(kFits, {"-N2 --gpus-per-task=1", "-n33 -G1", "-G4 --gpus-per-node=2"});
  Described().Expect(kNever, {"-N1-2 --gpus-per-task=1", "-N1 -c2 --gpus-per-task=1",
                              "-N1-2 -n33 -G1", "-G3 --gpus-per-node=2"});
}

TEST(Partitions, EachFlavorHasItsVerdict) {
  const v1::Admission admission = Described().Submit("--gres=gpu:7").admissions(0);
  EXPECT_EQ(admission.queue(), "all");
  ASSERT_EQ(admission.flavors_size(), 3);
  EXPECT_EQ(admission.flavors(1).state(), kNever);
  EXPECT_THAT(admission.flavors(1).reason(), HasSubstr("6"));
  EXPECT_EQ(admission.flavors(2).state(), kFits);
}

TEST(Partitions, ComponentsInheritTimeButNotPartition) {
  Described().Expect(kFits, {"-p lean -t 30\nhetjob\n-G8"});
  Described().Expect(kNever, {"-t 31\nhetjob\n-p lean", "-N1\nhetjob\n-c33"});
}

TEST(Partitions, WhatIsNotDescribedIsNotGuessed) {
  Site({kPartitions}).Expect(kUnknown, {"-c1", "-c33", "-G1", "-C any"});
  Site({kPartitions}).Expect(kNever, {"-t 2-0", "-N5", "-n97", "-w c03"});
  EXPECT_THAT(Site({kNodes}).Submit("-p any -N99").admissions(), IsEmpty());
}

TEST(Partitions, AMisspeltOrStoppedOneIsReported) {
  const v1::TranslateResponse misspelt = Described().Submit("-p wode");
  EXPECT_THAT(FindingsOf(misspelt), ElementsAre("NOT_ADMISSIBLE --partition:2"));
  EXPECT_THAT(misspelt.diagnostics(0).hint(), HasSubstr("wide"));
  EXPECT_THAT(FindingsOf(Described().Submit("-p off")),
              ElementsAre("QUEUE_INACTIVE --partition:2"));
  EXPECT_THAT(FindingsOf(Described().Submit("-p off,all")), IsEmpty());
}

TEST(Partitions, AFlavorIsPinnedWhereFeaturesCan) {
  EXPECT_THAT(Described().SubmitFlavor("8xh100-32cpu-128g").documents(0).content(),
              HasSubstr("intel"));
  const v1::TranslateResponse plain = Described().SubmitFlavor("16cpu-64g");
  EXPECT_THAT(plain.documents(0).content(), Not(HasSubstr("--constraint")));
  EXPECT_THAT(FindingsOf(plain), Contains("BEHAVIOR_DIFFERS groups[0].placement.flavor"));
  EXPECT_THAT(FindingsOf(Described().SubmitFlavor("big")),
              Contains("INVALID_VALUE groups[0].placement.flavor"));
  EXPECT_THAT(FindingsOf(Site({}).SubmitFlavor("big")),
              Contains("FIELD_DROPPED groups[0].placement.flavor"));
}

TEST(Partitions, AProfileReplacesThoseOfTheSameName) {
  const Site site({kPartitions, kNodes, kProfile}, "site");
  site.Expect(kFits, {"-t 120 -N2 --gres=gpu:t4:2", "-C new", "-p all -N4"});
  site.Expect(kNever, {"-t 121", "-N3", "-N2 -C new", "--mem=33G"});
  site.Expect(kUnknown, {"--tmp=1G", "--gres=nvme:1", "-w c01"});
  const v1::ListQueuesResponse listed = site.Queues();
  ASSERT_EQ(listed.queues_size(), 5);
  EXPECT_EQ(listed.queues(0).flavors(1).name(), "2xt4-8cpu-32g-new");
  EXPECT_FALSE(listed.queues(1).is_default());
}

TEST(Partitions, BadDescriptionsAreRefusedWithTheirLine) {
  EXPECT_THAT(Site({"PartitionName=a\n MaxTime=soon\n Nodes=a[1-9999999] State=UP"}).findings(),
              ElementsAre("INVALID_VALUE MaxTime:2", "INVALID_VALUE Nodes:3"));
  EXPECT_THAT(Site({"NodeName=a\n CPUTot=many"}).findings(),
              ElementsAre("MISSING_FIELD RealMemory:1", "INVALID_VALUE CPUTot:2"));
  EXPECT_THAT(Site({kPartitions, kPartitions}).findings(), Contains(StartsWith("CONFLICT")));
  EXPECT_THAT(Site({absl::StrReplaceAll(kProfile, {{"count: 3", "count: 0"}})}).findings(),
              ElementsAre("INVALID_VALUE profiles[0].slurm.partitions[0].nodes[0].count:6"));
}

TEST(Partitions, TheExampleSiteLoads) {
  const Site site({testing::ReadFile("examples/sites/hpc-scontrol.txt")});
  site.Expect(kFits, {"-p gpu -N4 --gres=gpu:a100:8", "--mem=1T"});
}

}  // namespace
}  // namespace jobglot::batch::slurm::partitions_testing
