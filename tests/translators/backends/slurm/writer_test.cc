#include <string>
#include <utility>
#include <vector>

#include "tests/translators/backends/slurm/directive_testing.h"

namespace jobglot::batch::slurm::directive_testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using WriteCases = std::vector<std::pair<std::string, std::string>>;

Writing WriteGroup(const std::string& group) {
  return WriteJob(FromText<v1::Job>("groups {" + group + "}"));
}

Writing WriteFields(const std::string& fields) {
  return WriteJob(FromText<v1::Job>(fields + " groups {containers {}}"));
}

Writing WriteWithNative(const std::string& options, const std::string& key,
                        const std::string& value) {
  v1::Job job = ReadOptions(options).job;
  (*(*job.mutable_native_configs())["slurm"].mutable_fields())[key] =
      FromText<google::protobuf::Value>(value);
  return WriteJob(job);
}

TEST(WriteDirectives, MemoryRoundsUp) {
  const WriteCases cases = {{"3G", "2862M"}, {"2.5Gi", "2560M"}, {"300Mi", "300M"},
                            {"3Gi", "3G"},   {"1", "1M"},        {"1Ti", "1T"}};
  for (const auto& [memory, size] : cases) {
    EXPECT_EQ(WriteGroup("containers {resources {memory: '" + memory + "'}}").options,
              "--mem=" + size);
  }
  EXPECT_THAT(WriteGroup("containers {resources {memory: '3G' memory_is_limit: true}}").findings,
              ElementsAre("VALUE_ROUNDED groups[0].containers[0].resources.memory"));
}

TEST(WriteDirectives, ZeroMemoryIsNeitherTheWholeNodeNorATinyCap) {
  for (const std::string stated :
       {"resources {memory: '0' memory_is_limit: true}", "resources {memory: '0Gi'}",
        "limits {memory: '0'}", "resources {memory_per_cpu: '0'}"}) {
    const auto written = WriteGroup("containers {" + stated + "}");
    EXPECT_EQ(written.options, "") << stated;
    EXPECT_THAT(written.findings, ::testing::Contains(::testing::StartsWith(
                                      "ASSUMED groups[0].containers[0].resources.memory")))
        << stated;
  }
}

TEST(WriteDirectives, EachReplicaGetsWhatItStates) {
  const WriteCases cases = {
      {"replicas: 3 containers {resources {gpus: '2'}}",
       "--nodes=3 --ntasks-per-node=1 --gres=gpu:2"},
      {"containers {resources {cpu: '100m' gpus: '0.5' gpu_models: 'a100'}}",
       "--cpus-per-task=1 --gres=gpu:a100:1"},
      {"containers {resources {cpu: '2' memory: '1Gi'} limits {cpu: '8' memory: '2Gi'}}",
       "--cpus-per-task=2 --mem=2G"},
      {"containers {limits {cpu: '3' other {key: 'fpga' value: '1'}}}",
       "--cpus-per-task=3 --gres=fpga:1"},
      {"replicas: 2 tasks: 8 containers {resources {cpu: '10'}}",
       "--nodes=2 --ntasks=8 --ntasks-per-node=4 --cpus-per-task=3"},
      {"replicas: 2 tasks: 5 containers {resources {cpu: '6'}}",
       "--nodes=2 --ntasks-per-node=3 --cpus-per-task=2"},
      {"tasks: 4 containers {resources {cpu: '4'}}", "--nodes=1 --ntasks=4 --cpus-per-task=1"},
      {"containers {resources {cpu: '500m' memory: '1Gi'}} containers {resources {cpu: '1500m'}} "
       "init_containers {resources {memory: '4Gi'}}",
       "--cpus-per-task=2 --mem=4G"},
      {"containers {resources {gpus: '0' other {key: 'google.com/tpu' value: '4'}}}", ""}};
  for (const auto& [group, options] : cases) EXPECT_EQ(WriteGroup(group).options, options) << group;
}

TEST(WriteDirectives, TheShorterTimeIsTheLimit) {
  const WriteCases cases = {
      {"deadline {seconds: 180000}", "--time=2-02:00:00"},
      {"time_limit {seconds: 1}", "--time=00:01:00"},
      {"time_limit {seconds: 600} deadline {seconds: 120}", "--time=00:02:00"},
      {"time_limit {seconds: 600} deadline {seconds: 900}", "--time=00:10:00"},
      {"time_limit {seconds: 99999999999}", "--time=UNLIMITED"}};
  for (const auto& [fields, options] : cases) EXPECT_EQ(WriteFields(fields).options, options);
  EXPECT_THAT(WriteFields("deadline {seconds: 60} array {indices {last: 3}}").findings,
              ElementsAre("BEHAVIOR_DIFFERS deadline"));
}

TEST(WriteDirectives, EverySpellingComesBack) {
  for (const char* options : {"--gres=gpu",
                              "--gres=gpu:a100",
                              "--gres=nvme:10,gpu:2",
                              "--gres=gpu:2,nvme:1k",
                              "--gres=b:1,a:1,gpu:1",
                              "--gres=gpu:a:1,gpu:b:1",
                              "--gpus-per-node=2",
                              "--gpus=a100:2",
                              "--nodes=2 --gpus-per-node=4 --gpus=8",
                              "--gpus-per-node=2 --gres=gpu:2",
                              "--ntasks-per-node=4 --gpus-per-task=1 --gres=gpu:4",
                              "--nodes=2 --gres=gpu:4 --gpus=4",
                              "--nodes=2-4 --gpus=4",
                              "--nodes=2,4,8",
                              "--time=UNLIMITED",
                              "--array=[1-9:2,12]%3",
                              "--dependency=afterok:1:2,after:3",
                              "--dependency=afterok:1,afterok:2",
                              "--dependency=afterok:1?afterok:2",
                              "--requeue",
                              "--requeue=expedite",
                              "--no-requeue",
                              "--priority=0",
                              "--hold --priority=7",
                              "--exclusive=user",
                              "--constraint=a&b",
                              "--constraint=a|b",
                              "--mem-per-cpu=0",
                              "--job-name=",
                              "--container-image=\"a.io#b/c:1\"",
                              "--container-image=docker://a.io/b",
                              R"(--job-name="a \"b\" #\\")"}) {
    const Writing written = WriteJob(ReadOptions(options).job);
    EXPECT_EQ(written.options, options);
    EXPECT_THAT(written.findings, IsEmpty()) << options;
  }
}

TEST(WriteDirectives, AnEditShowsInEverySpelling) {
  const WriteCases cases = {
      {"--gres=gpu", "--gres=gpu:3"},
      {"-N2 --gpus-per-node=4 --gpus=8", "--nodes=2 --gpus-per-node=3 --gpus=6"},
      {"--ntasks-per-node=2 --gpus-per-task=1", "--ntasks-per-node=2 --gres=gpu:3"}};
  for (const auto& [before, after] : cases) {
    v1::Job job = ReadOptions(before).job;
    job.mutable_groups(0)->mutable_containers(0)->mutable_resources()->set_gpus("3");
    EXPECT_EQ(WriteJob(job).options, after);
  }
}

TEST(WriteDirectives, NativeEntriesWin) {
  struct Case {
    std::string options, key, value, written;
  };
  for (const Case& each : std::vector<Case>{
           {"--mem=1G", "mem", "string_value: '2G'", "--mem=2G"},
           {"--mem=1G", "mem-per-cpu", "number_value: 100", "--mem-per-cpu=100"},
           {"--mem=1G", "mem", "null_value: NULL_VALUE", ""},
           {"--exclusive", "exclusive", "bool_value: false", ""},
           {"--no-requeue", "requeue", "bool_value: true", "--requeue"},
           {"-p a", "p", "string_value: 'b'", "--partition=b"},
           {"--gres=gpu:1,x:1", "gres", "string_value: 'gpu:4'", "--gres=x:1,gpu:4"},
           {"--gres=gpu:1", "gpus-per-node", "number_value: 4", "--gpus-per-node=4"}}) {
    const Writing written = WriteWithNative(each.options, each.key, each.value);
    EXPECT_EQ(written.options, each.written);
    EXPECT_THAT(written.findings, ElementsAre("NATIVE_OVERRIDE native_configs.slurm." + each.key));
  }
}

TEST(WriteDirectives, NativeEntriesAreChecked) {
  const auto findings = [](const std::string& key, const std::string& value) {
    return WriteWithNative("", key, value).findings;
  };
  EXPECT_THAT(findings("qos", R"(string_value: 'a\nreboot')"),
              ElementsAre("INVALID_VALUE native_configs.slurm.qos"));
  EXPECT_THAT(findings("qos a", "bool_value: true"),
              ElementsAre("INVALID_VALUE native_configs.slurm.qos a"));
  EXPECT_THAT(findings("qos", "bool_value: true"),
              ElementsAre("WRONG_TYPE native_configs.slurm.qos"));
  EXPECT_THAT(findings("qos", "struct_value {}"),
              ElementsAre("WRONG_TYPE native_configs.slurm.qos"));
  EXPECT_THAT(findings("mem", "number_value: 1.5"),
              ElementsAre("INVALID_VALUE native_configs.slurm.mem"));
  EXPECT_THAT(findings("qso", "number_value: 1"),
              ElementsAre("NATIVE_UNKNOWN native_configs.slurm.qso"));
  EXPECT_EQ(WriteWithNative("", "mail-type",
                            "list_value {values {string_value: 'END'} "
                            "values {string_value: 'FAIL'}}")
                .options,
            "--mail-type=END,FAIL");
}

TEST(WriteDirectives, TextNeverBecomesAnOption) {
  EXPECT_EQ(WriteFields(R"(name: 'a\n#SBATCH -N9')").options, "--job-name=\"a_#SBATCH -N9\"");
  EXPECT_THAT(WriteFields(R"(queue: 'a\nb')").findings, Contains("INVALID_VALUE queue"));
  const auto job = FromText<v1::Job>("groups {replicas: 1 containers {}}");
  EXPECT_EQ(WriteJob(job, "#!/bin/sh\n\n#SBATCH -N9\nA=1\n#PBS -q x\n").script,
            "#!/bin/sh\n#SBATCH --nodes=1\n#SBATCH --ignore-pbs\n\n##SBATCH -N9\nA=1\n#PBS -q x\n");
}

TEST(WriteDirectives, ForeignDirectivesStayAsLiveAsTheyWere) {
  for (const bool live : {true, false}) {
    const std::string script =
        absl::StrCat("#!/bin/sh\n", live ? "" : "#SBATCH --ignore-pbs\n", "#PBS -q x\nls\n");
    const Reading read = ReadText(script);
    EXPECT_EQ(read.findings.size(), live ? 1U : 0U);
    EXPECT_EQ(WriteJob(read.job, read.container().script()).script, script);
  }
}

TEST(WriteDirectives, GroupsAreComponents) {
  const Reading read =
      ReadOptions("-J a -p x --mem=1G -q high --hint=nomultithread\nhetjob\n-p x -N2 -t 5");
  EXPECT_EQ(read.job.queue(), "x");
  EXPECT_EQ(read.job.groups(1).containers(0).resources().memory(), "1Gi");
  const Writing written = WriteJob(read.job);
  EXPECT_EQ(written.options,
            "--job-name=a --partition=x --mem=1G --qos=high --hint=nomultithread hetjob "
            "--partition=x --nodes=2 --mem=1G --time=5");
  EXPECT_THAT(written.findings, IsEmpty());
}

}  // namespace
}  // namespace jobglot::batch::slurm::directive_testing
