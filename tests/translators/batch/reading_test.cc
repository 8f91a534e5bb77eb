// The directives of PBS, LSF and Grid Engine mean what they do to their own submit commands.
#include <array>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "gmock/gmock.h"
#include "tests/translators/batch/dialect_testing.h"

namespace jobglot::batch::dialect_testing {
namespace {

struct Meaning {
  const char* format;
  const char* header;
  std::vector<std::string> on_slurm;
  const char* site = "";
};

TEST(Directives, AskTheSameOfSlurm) {
  const std::vector<Meaning> meanings = {
      {"pbs", "#PBS -l walltime=90", {"time=00:02:00"}},
      {"pbs", "#PBS -l walltime=1:30", {"time=00:02:00"}},
      {"pbs",
       "  #PBS -lwalltime=48:00:00 \\\n#PBS -q long@server",
       {"time=2-00:00:00", "partition=long"}},
      {"pbs", ": comment\n#PBS -A lab", {"account=lab"}},
      {"pbs",
       "#PBS -l select=2:ncpus=8:mpiprocs=2:mem=16gb:ngpus=1",
       {"nodes=2", "ntasks-per-node=2", "cpus-per-task=4", "mem=16G", "gres=gpu:1"}},
      {"pbs", "#PBS -l select=1:mem=2097152", {"mem=2M"}},
      {"pbs", "#PBS -l select=64:ncpus=1:mem=1gb", {"ntasks=64", "mem-per-cpu=1G"}},
      {"pbs", "#PBS -l select=4:ncpus=1,place=scatter:excl", {"nodes=4", "exclusive"}},
      {"pbs",
       "#PBS -l select=3:ncpus=2:mem=1gb,place=pack",
       {"nodes=1", "cpus-per-task=6", "mem=3G"}},
      {"pbs", "#PBS -l select=1:ncpus=1+2:ncpus=8:mpiprocs=8", {"nodes=3", "ntasks-per-node=8"}},
      {"pbs",
       "#PBS -l nodes=2:ppn=8:gpus=2:ib,mem=32gb",
       {"nodes=2", "ntasks-per-node=8", "mem=16G", "gres=gpu:2", "constraint=ib"}},
      {"pbs", "#PBS -l procs=16,pmem=500mb", {"ntasks=16", "mem-per-cpu=500M"}},
      {"pbs", "#PBS -J 0-8:2%3", {"array=0-8:2%3", "output=%x.o%A.%a", "error=%x.e%A.%a"}},
      {"pbs", "#PBS -t 1,5-9%3 -j oe -o run.log", {"array=1,5-9%3", "output=run.log-%a"}},
      {"pbs",
       "#PBS -W depend=afterok:12.srv:13[],afterany:14[2].srv -r n -h",
       {"dependency=afterok:12:13,afterany:14_2", "no-requeue", "hold"}},
      {"pbs",
       "#PBS -l select=1:fpga=2",
       {"gres=fpga:2"},
       "pbs: {gres: {example.com/fpga: fpga}}, slurm: {gres: {example.com/fpga: fpga}}"},
      {"lsf", "#BSUB -W 90", {"time=01:30:00"}},
      {"lsf", "#BSUB -W 1:30 # a comment", {"time=01:30:00"}},
      {"lsf", "#BSUB -n 64", {"ntasks=64", "no-requeue"}},
      {"lsf", "#BSUB -n 4 -R span[hosts=1]", {"nodes=1", "cpus-per-task=4"}},
      {"lsf",
       "#BSUB -n 7\n#BSUB -R \"span[ptile=4]\"\n#BSUB -R 'rusage[mem=4000]'",
       {"ntasks=7", "ntasks-per-node=4", "mem=4000M"}},
      {"lsf",
       "#BSUB -n 8 -R \"rusage[mem=4] affinity[core(2)]\"",
       {"ntasks=8", "cpus-per-task=2", "mem-per-cpu=2G"},
       "lsf: {memory_unit: GB, memory_per: task}, slurm: {}"},
      {"lsf", "#BSUB -M 2097152 -R rusage[mem=1000]", {"mem=2G"}},
      {"lsf", "#BSUB -n 4 -R span[ptile=2] -gpu num=2:gmodel=a100", {"gres=gpu:a100:2"}},
      {"lsf", "#BSUB -n 4 -gpu \"num=1/task\"", {"gpus-per-task=1"}},
      {"lsf", "#BSUB -nnodes 3", {"nodes=3", "exclusive"}},
      {"lsf",
       "#BSUB -J \"fit[1-9:2,20]%3\" -oo fit.%J.%I",
       {"job-name=fit", "array=1-9:2,20%3", "output=fit.%A.%a"}},
      {"lsf",
       "#BSUB -o all.log -w 'done(1) && ended(2)'",
       {"open-mode=append", "dependency=afterok:1,afterany:2"}},
      {"lsf", "true\n#BSUB -q \"short long\"", {"partition=short,long"}},
      {"gridengine", "#$ -l h_rt=90", {"time=00:02:00"}},
      {"gridengine", "#$ -l h_rt=::90", {"time=00:02:00"}},
      {"gridengine", "#$ -l h_rt=1:2:3:0", {"time=1-02:03:00"}},
      {"gridengine",
       "#$ -pe smp 4 -l h_vmem=2G,mem_free=1G",
       {"nodes=1", "cpus-per-task=4", "mem-per-cpu=2G"}},
      {"gridengine", "#$ -l h_vmem=1g", {"mem-per-cpu=954M"}},
      {"gridengine", "#$ -pe mpi 32", {"ntasks=32"}},
      {"gridengine",
       "#$ -pe wide 32",
       {"ntasks=32"},
       "gridengine: {multi_node_environment: wide}, slurm: {}"},
      {"gridengine", "#$ -pe smp 4 -l gpu=1", {"gres=gpu:4"}},
      {"gridengine",
       "#$ -pe smp 4 -l gpu=1",
       {"gres=gpu:1"},
       "gridengine: {gpus_per: job}, slurm: {}"},
      {"gridengine",
       "#$ -cwd -t 2-10:4 -tc 2 -j y -o logs/",
       {"array=2-10:4%2", "output=logs/%x.o%A.%a"}},
      {"gridengine", "#$ -t 9-3:2", {"array=3-9:2"}},
      {"gridengine", "#$ -N a#b\n#$ -hold_jid 7,8", {"job-name=a", "dependency=afterany:7:8"}},
      {"gridengine", "#$ -N first\n#$ -clear\ncat <<END\n#$ -N inside\nEND", {"job-name=inside"}},
  };
  for (const Meaning& each : meanings) {
    EXPECT_THAT(SlurmOptions(Script(each.header), each.format, each.site),
                IsSupersetOf(each.on_slurm))
        << each.header;
  }
}

TEST(Directives, EndAtTheFirstCommandOnlyForPbs) {
  const std::string script = Script("#PBS -N early\ntrue\n#PBS -q late");
  EXPECT_THAT(SlurmOptions(script, "pbs"), Not(Contains("partition=late")));
  EXPECT_THAT(Translate(script, "pbs", "slurm").warnings, ElementsAre("DIRECTIVE_IGNORED -q:4"));
}

TEST(Directives, ComeBackAsTheyWere) {
  const std::vector<std::pair<const char*, std::vector<std::string>>> headers = {
      {"pbs",
       {"#PBS -N a",
        "#PBS -l select=2:ncpus=8:mpiprocs=2:ompthreads=4:mem=16gb:big=true:system=x+1:ncpus=1",
        "#PBS -l place=scatter:excl:group=rack", "#PBS -l filesystems=home:grand",
        "#PBS -m abe -M a@example.com", "#PBS -j eo", "#PBS -v A=1,B", "#PBS -V", "#PBS -r y",
        "#PBS -W umask=022"}},
      {"pbs",
       {"#PBS -l nodes=3:ppn=4:gpus=1:old", "#PBS -l mem=10gb", "#PBS -t 1,5-9%3", "#PBS -d /work",
        "#PBS -o \"$PBS_JOBID.out\"", "#PBS -n"}},
      {"pbs",
       {"#PBS -l ncpus=96", "#PBS -l mem=380gb", "#PBS -l storage=gdata/a+scratch/b",
        "#PBS -P x1"}},
      {"lsf",
       {"#BSUB -J \"a[1-4]%2\"", "#BSUB -n 2,8", "#BSUB -R \"span[ptile=2] rusage[mem=5]\"",
        "#BSUB -R \"order[ut]\"", "#BSUB -gpu num=2:mode=shared", "#BSUB -o a.%J", "#BSUB -eo b.%J",
        "#BSUB -W 1:05", "#BSUB -w 'done(\"first\") && exit(12)'", "#BSUB -rn"}},
      {"lsf", {"#BSUB -nnodes 2 -P lab", "#BSUB -alloc_flags \"gpumps nvme\"", "#BSUB -M 8GB"}},
      {"lsf", {"#BSUB -R \"span[ptile=1]\""}},
      {"lsf", {"#BSUB -n 4", "#BSUB -R \"span[ptile=16]\""}},
      {"gridengine",
       {"#$ -wd /work", "#$ -pe local 2-8", "#$ -l h_vmem=1.5g,gpu=1,fast,h_fsize=100G",
        "#$ -soft -l ssd", "#$ -m a", "#$ -m e", "#$ -v \"A=x y,B\"", "#$ -S /bin/csh",
        "#$ -hold_jid_ad first", "#$ -binding pe linear:2"}},
  };
  for (const auto& [format, lines] : headers) {
    const Outcome again = RoundTrip(Script(absl::StrJoin(lines, "\n")), format);
    EXPECT_THAT(again.lines(), IsSupersetOf(lines));
    EXPECT_THAT(again.warnings, IsEmpty()) << again.text;
  }
}

TEST(Directives, ThatOnlyTheSchedulerRejectsStayAtHome) {
  const std::string script = Script("#$ -t 1-0");
  EXPECT_THAT(Translate(script, "gridengine", "gridengine").warnings,
              ElementsAre("SUSPICIOUS_VALUE -t:2"));
  EXPECT_THAT(RoundTrip(script, "gridengine").lines(), Contains("#$ -t 1-0"));
  EXPECT_THAT(Translate(script, "gridengine", "slurm").errors,
              ElementsAre("NATIVE_NOT_APPLIED -t:2"));
}

TEST(Directives, ThatAreWrongGetTheCauseAndTheLine) {
  const std::vector<std::array<const char*, 3>> faults = {
      {"pbs", "#PBS -l walltime=soon", "INVALID_VALUE -l walltime:2"},
      {"pbs", "#PBS -l select=2:ncpus=many", "INVALID_VALUE -l select:2"},
      {"pbs", "#PBS -l select=1,nodes=1", "CONFLICT -l nodes:2"},
      {"pbs", "#PBS -J 1,3", "INVALID_VALUE -J:2"},
      {"pbs", "#PBS -N", "MISSING_FIELD -N:2"},
      {"pbs", "#PBS -N two words", "SYNTAX_ERROR #PBS:2"},
      {"pbs", "#PBS --mem=1G", "UNKNOWN_FIELD #PBS:2"},
      {"lsf", "#BSUB -J \"a[0-3]\"", "INVALID_VALUE -J:2"},
      {"lsf", "#BSUB -R \"span[hosts=1]", "SYNTAX_ERROR #BSUB:2"},
      {"lsf", "#BSUB -gpu num=some", "INVALID_VALUE -gpu:2"},
      {"gridengine", "#$ -l h_rt=1:30", "INVALID_VALUE -l h_rt:2"},
      {"gridengine", "#$ -l h_vmem=2GB", "INVALID_VALUE -l h_vmem:2"},
      {"gridengine", "#$ -t 0-9", "INVALID_VALUE -t:2"},
      {"gridengine", "#$HOME/x", "SYNTAX_ERROR #$:2"},
  };
  for (const auto& [format, header, error] : faults)
    EXPECT_THAT(Translate(Script(header), format, "jobglot").errors, ElementsAre(error));
}

TEST(Detection, GoesByTheDirectivesAndAsksIfThereAreTwoKinds) {
  for (const auto& [header, format] : {std::pair{"#PBS -N a", "pbs"},
                                       {"#BSUB -J a", "lsf"},
                                       {"#$ -N a", "gridengine"},
                                       {"#$HOME/x\n#SBATCH -J a", "slurm"}}) {
    EXPECT_THAT(Translate(Script(header), "", "jobglot").lines(),
                Contains(absl::StrCat("written_for: ", format)));
  }
  const std::string both = Script("#SBATCH -J a\n#PBS -N b");
  EXPECT_THAT(Translate(both, "", "jobglot").errors, ElementsAre("UNKNOWN_FORMAT "));
  EXPECT_THAT(SlurmOptions(both, "pbs"), Contains("job-name=b"));
  // sbatch stops at the block's first command.
  EXPECT_THAT(Translate(both, "pbs", "slurm").text,
              ::testing::ContainsRegex("jobglot: end pbs .*#SBATCH -J a"));
}

TEST(SubmitLine, BeatsTheScriptAndTellsTheTwoQsubsApart) {
  const auto with = [](absl::string_view text, absl::string_view words) {
    return Translate(text, "", "slurm", absl::StrCat("submission: {command: [", words, "]}"));
  };
  EXPECT_THAT(with(Script("#PBS -q a -l walltime=60"), "qsub, -q, b, dir/run.pbs").lines(),
              IsSupersetOf({"#SBATCH --partition=b", "#SBATCH --time=00:01:00",
                            "#SBATCH --job-name=run.pbs"}));
  EXPECT_THAT(with(Script(""), "qsub, -cwd, -pe, smp, '2', run.sh, one").text, HasSubstr("NSLOTS"));
  EXPECT_THAT(with(Script(""), "qsub, -V, run.sh").errors,
              ElementsAre("UNKNOWN_FORMAT submission.command"));
  EXPECT_THAT(with("", "bsub, -n, '3', -K, echo, hello").lines(),
              IsSupersetOf({"#SBATCH --ntasks=3", "echo hello"}));
}

TEST(Scripts, ReportWhatCannotTravel) {
  const Outcome outcome =
      Translate(Script("#BSUB -nnodes 2",
                       "true\njsrun -n 2 ./a\nbsub <next.lsf\necho $LSB_AFFINITY_HOSTFILE\n"),
                "lsf", "slurm");
  EXPECT_THAT(outcome.warnings, ElementsAre("HOST_DEPENDENCY script:4", "HOST_DEPENDENCY script:5",
                                            "HOST_DEPENDENCY script:6"));
  EXPECT_THAT(Translate(Script("#$ -hold_jid first"), "gridengine", "slurm").errors,
              ElementsAre("FIELD_DROPPED -hold_jid:2"));
  EXPECT_THAT(Translate(Script("#PBS -a 1200"), "pbs", "slurm").errors,
              ElementsAre("NATIVE_NOT_APPLIED -a:2"));
  // PBS starts a script in the home folder, which a pod does not keep.
  constexpr const char* kLab =
      "{image: a, submission: {directory: /lab}, volumes: [{claim: lab, path: /lab}]}";
  EXPECT_THAT(
      Translate(Script("#PBS -N a", "sort /lab/in >out\n"), "pbs", "kubernetes", kLab).errors,
      ElementsAre("RESULTS_LOST script:3"));
  EXPECT_THAT(
      Translate(Script("#PBS -N a", "cd $PBS_O_WORKDIR\nsort in >out\n"), "pbs", "kubernetes", kLab)
          .errors,
      IsEmpty());
}

}  // namespace
}  // namespace jobglot::batch::dialect_testing
