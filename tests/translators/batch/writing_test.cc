// Jobs from elsewhere on PBS, LSF and Grid Engine, and their scripts on the way back.
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "tests/translators/batch/dialect_testing.h"

namespace jobglot::batch::dialect_testing {
namespace {

constexpr const char* kHybrid = R"(
name: 1st try
time_limit: 90s
dependencies: [{job: "12_3", condition: ended}]
groups:
  - replicas: 2
    tasks_per_replica: 2
    containers: [{command: [run], resources: {cpu: 8, memory: 4Gi, gpus: 2}}]
)";

TEST(Writers, AskInEachManagersOwnTerms) {
  EXPECT_THAT(
      Translate(kHybrid, "jobglot", "pbs").lines(),
      IsSupersetOf({"#PBS -N job-1st_try", "#PBS -l select=2:ncpus=8:mpiprocs=2:mem=4gb:ngpus=2",
                    "#PBS -l place=scatter", "#PBS -l walltime=00:01:30",
                    "#PBS -W \"depend=afterany:12[3]\""}));
  EXPECT_THAT(Translate(kHybrid, "jobglot", "pbs", "{}", "pbs: {flavor: torque}").lines(),
              IsSupersetOf({"#PBS -l nodes=2:ppn=8:gpus=2", "#PBS -l mem=8gb"}));
  EXPECT_THAT(
      Translate(kHybrid, "jobglot", "lsf").lines(),
      IsSupersetOf({"#BSUB -n 4", "#BSUB -R \"span[ptile=2] affinity[core(4)] rusage[mem=4GB]\"",
                    "#BSUB -gpu num=2", "#BSUB -W 0:02"}));
  EXPECT_THAT(
      Translate(kHybrid, "jobglot", "lsf", "{}", "lsf: {memory_unit: GB, memory_per: job}").text,
      HasSubstr("rusage[mem=8]"));
  const Outcome grid =
      Translate(kHybrid, "jobglot", "gridengine", "{allow: [FIELD_DROPPED]}",
                "gridengine: {multi_node_environment: mpi8, memory_resource: mem_free}");
  EXPECT_THAT(grid.lines(),
              IsSupersetOf({"#$ -pe mpi8 16", "#$ -l h_rt=00:01:30,mem_free=512M,gpu=0.25",
                            "#$ -S /bin/bash", "#$ -cwd"}));
}

TEST(Writers, RenumberAnArrayThatTheManagerCannotCount) {
  const std::string script = Script("#SBATCH --array=0,4-8:2");
  for (const auto& [format, line] : {std::pair{"pbs", "#PBS -J 1-4"},
                                     {"lsf", "#BSUB -J \"job[1-4]\""},
                                     {"gridengine", "#$ -t 1-4"},
                                     {"htcondor", "queue 4"}}) {
    const Outcome there = Translate(script, "slurm", format);
    EXPECT_THAT(there.lines(), Contains(line));
    EXPECT_THAT(SlurmOptions(there.text, ""), Contains("array=0,4-8:2")) << format;
  }
}

TEST(Writers, WarnOfAStatusThatGridEngineIsNotGiven) {
  const auto differs = Contains(::testing::StartsWith("BEHAVIOR_DIFFERS"));
  EXPECT_THAT(Translate(Script("#SBATCH -N1", "exit 99\n"), "slurm", "gridengine").warnings,
              differs);
  EXPECT_THAT(Translate(Script("#PBS -j oe", "exit 100\n"), "pbs", "gridengine").warnings, differs);
  const Outcome requeues = Translate(Script("#BSUB -Q 7"), "lsf", "gridengine");
  EXPECT_THAT(requeues.text, HasSubstr("exit 99"));
  EXPECT_THAT(requeues.warnings, ::testing::Not(differs));
}

TEST(Writers, RefuseWhatWouldGiveAnotherResult) {
  EXPECT_THAT(Translate(Script("#SBATCH -d afterok:7"), "slurm", "gridengine").errors,
              ElementsAre("BEHAVIOR_DIFFERS --dependency:2"));
  EXPECT_THAT(Translate(Script("#SBATCH -d afterok:7"), "slurm", "htcondor").errors,
              ElementsAre("FIELD_DROPPED --dependency:2"));
  EXPECT_THAT(Translate(Script("#SBATCH -N2"), "slurm", "htcondor").errors,
              ElementsAre("UNSUPPORTED --nodes:2"));
  EXPECT_THAT(
      Translate(Script("#SBATCH --ignore-pbs", "cat <<END\n#BSUB -q other\nEND\n"), "slurm", "lsf")
          .errors,
      ElementsAre("BEHAVIOR_DIFFERS script:1"));
  const char* secret =
      "groups: [{containers: [{command: [run], env: [{name: KEY, secret: {name: a, key: b}}]}]}]";
  EXPECT_THAT(Translate(secret, "jobglot", "gridengine").errors,
              ElementsAre("BEHAVIOR_DIFFERS groups[0].containers[0].env[0]:1"));
  EXPECT_THAT(Translate(secret, "jobglot", "pbs").lines(), Contains("#PBS -v KEY"));
}

TEST(Writers, OverruleDirectivesInAHereDocument) {
  const std::string script = Script("#$ -N outer", "cat <<END\n#$ -N inner\nEND\n");
  EXPECT_THAT(Translate(script, "gridengine", "gridengine").text,
              ::testing::EndsWith("sh\ncat <<END\n#$ -N inner\nEND\n"));
  const Outcome renamed = Translate(script, "gridengine", "gridengine", "overrides: {name: other}");
  EXPECT_THAT(renamed.text, HasSubstr("#$ -N inner\nEND\n#$ -clear\n#$ -N other\n"));
}

TEST(Sites, GiveDefaultsAndJudgeTheJob) {
  const char* site = R"(pbs: {account: lab, options: {l: {filesystems: home}},
                              partitions: [{name: small, default: true, max_time: "60", nodes: [{count: 2, cpu: 8, memory: 32Gi}]}]})";
  EXPECT_THAT(Translate(Script("#PBS -l select=2:ncpus=8"), "pbs", "pbs", "{}", site).lines(),
              IsSupersetOf({"#PBS -A lab", "#PBS -l filesystems=home"}));
  for (const char* header : {"#PBS -l select=3:ncpus=8", "#PBS -l select=1:ncpus=9",
                             "#PBS -l walltime=2:00:00", "#PBS -q large"}) {
    EXPECT_THAT(Translate(Script(header), "pbs", "pbs", "{}", site).errors,
                ElementsAre(::testing::StartsWith("NOT_ADMISSIBLE")))
        << header;
  }
}

// The number of lines, without those that only serve to translate back.
int64_t Statements(const Outcome& outcome) {
  return absl::c_count_if(outcome.lines(),
                          [](const std::string& line) { return !line.starts_with(": --"); });
}

struct Ported {
  const char* format;
  std::string script;
};

TEST(PortedScripts, ReadBackAsTheirSources) {
  const std::vector<Ported> sources = {
      {"pbs", Script("#PBS -N Run\n#PBS -l select=2:ncpus=4:mpiprocs=4\n#PBS -l "
                     "place=scatter\n#PBS -l walltime=01:00:00\n#PBS -v A=1\n#PBS -j oe",
                     "cd $PBS_O_WORKDIR\npbsdsh hostname\n")},
      {"lsf",
       Script("#BSUB -J \"run[1-3]\"\n#BSUB -n 2\n#BSUB -R \"span[hosts=1]\"\n#BSUB -o run.%J.%I",
              "echo $LSB_JOBINDEX\n")},
      {"gridengine",
       "#!/bin/sh -e\n#$ -N run\n#$ -cwd\n#$ -pe smp 2\n#$ -S /bin/bash\necho $NSLOTS\n"},
      {"gridengine", "#!/usr/bin/python3\n#$ -N run\n#$ -r y\nprint(1)\n"},
  };
  for (const auto& [format, script] : sources) {
    for (const char* target : {"slurm", "pbs", "lsf", "gridengine", "kubernetes", "ray"}) {
      const bool has_pods = absl::string_view(target) == "kubernetes";
      const Outcome there = Translate(script, format, target,
                                      has_pods ? "{image: a, allow: [all]}" : "{allow: [all]}");
      const Outcome neutral = Translate(there.text, "", "jobglot");
      EXPECT_THAT(neutral.lines(), Contains(absl::StrCat("written_for: ", format)))
          << target << "\n"
          << there.text;
      EXPECT_THAT(neutral.warnings, IsEmpty()) << target;
      EXPECT_THAT(neutral.text, Not(HasSubstr("jobglot: begin"))) << target;
      // The second time, nothing is added twice.
      EXPECT_EQ(Statements(Translate(there.text, "", target, "{allow: [all]}")), Statements(there))
          << target << "\n"
          << there.text;
    }
    EXPECT_EQ(Translate(Translate(script, format, "slurm").text, "", format).text,
              Translate(script, format, format).text);
  }
  EXPECT_THAT(Translate(Translate(sources[0].script, "pbs", "lsf").text, "", "pbs").lines(),
              Contains("#PBS -l select=2:ncpus=4:mpiprocs=4"));
  const std::string threads = Script("#PBS -l select=1:ncpus=4");
  EXPECT_THAT(Translate(Translate(threads, "pbs", "lsf").text, "", "pbs").lines(),
              Contains("#PBS -l select=1:ncpus=4"));
}

TEST(PortedScripts, StayAsTheyAreOnceEdited) {
  const std::string ported = Translate(Script("#PBS -N a"), "pbs", "slurm").text;
  const std::string edited = absl::StrReplaceAll(ported, {{"PBS_NODENUM=0", "PBS_NODENUM=1"}});
  const Outcome again = Translate(edited, "", "slurm");
  EXPECT_THAT(again.warnings, ElementsAre(::testing::StartsWith("GENERATED_TEXT_EDITED")));
  EXPECT_EQ(again.text, edited);
}

}  // namespace
}  // namespace jobglot::batch::dialect_testing
