// What a user is told when a batch script goes to another manager.
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "tests/support/testing.h"
#include "translators/backends/slurm/emulation/script_survey.h"
#include "translators/engine/engine.h"

namespace jobglot::batch::slurm {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

constexpr absl::string_view kOnClaim =
    "{image: a, submission: {directory: /lab/run}, volumes: [{claim: lab, path: /lab}]}";

// The body starts on line 3.
std::string BatchScript(absl::string_view body, absl::string_view options = "-c1") {
  return absl::StrCat("#!/bin/bash\n#SBATCH ", options, "\n", body, "\n");
}

// `fields` are the request's other ones, as YAML. Refusals come back as warnings.
v1::TranslateResponse Surveyed(const std::string& script, absl::string_view fields = "{image: a}",
                               const std::string& target = "kubernetes") {
  v1::TranslateRequest request;
  testing::FillFromYaml(fields, request);
  request.mutable_source()->set_content(script);
  request.mutable_source()->set_format("slurm");
  request.set_target(target);
  request.add_allow("all");
  v1::TranslateResponse response;
  EXPECT_EQ(Engine().Translate(request, response), absl::OkStatus()) << script;
  return response;
}

// "CODE line: what the message ends in" for each finding of the impact.
std::vector<std::string> Findings(const v1::TranslateResponse& response, v1::Impact impact) {
  std::vector<std::string> found;
  for (const v1::Diagnostic& each : response.diagnostics()) {
    const size_t list = each.message().find(": ");
    if (each.impact() != impact) continue;
    found.push_back(absl::StrCat(each.code(), " ", each.line(),
                                 list == std::string::npos ? "" : each.message().substr(list)));
  }
  return found;
}

std::vector<std::string> Refusals(const v1::TranslateResponse& response) {
  return Findings(response, v1::IMPACT_RESULT);
}

std::vector<std::string> Prerequisites(const v1::TranslateResponse& response) {
  return Findings(response, v1::IMPACT_PREREQUISITE);
}

v1::Diagnostic FirstOf(const v1::TranslateResponse& response, absl::string_view code) {
  for (const v1::Diagnostic& each : response.diagnostics()) {
    if (each.code() == code) return each;
  }
  return {};
}

TEST(LostResults, AreRefusedUnlessTheFolderIsOnAClaim) {
  for (const absl::string_view line : {"app >out.txt",
                                       "app 2>>err",
                                       "app | tee -a log",
                                       "mkdir results; app results",
                                       "app -o out.bam; samtools index out.bam",
                                       "app --output-dir=runs; evaluate runs",
                                       "app --save ckpt --load ckpt",
                                       "app trainer.log_dir=tb",
                                       "dd if=/dev/zero of=big",
                                       "cp /tmp/a $SLURM_SUBMIT_DIR",
                                       "cd /tmp; app >a; cp a \"$SLURM_SUBMIT_DIR/\"",
                                       "cd $TMPDIR; tar czf $SLURM_SUBMIT_DIR/all.tgz .",
                                       "D=/lab/x; F=$D/f; app >$F",
                                       "cd /lab/other; app >a",
                                       "app >a; tail a; ls -l a",
                                       "app >a; gzip a",
                                       "rm -f a; app >a",
                                       "srun sh -c 'app >rank.$SLURM_PROCID'",
                                       "C='app --out x'; $C",
                                       "app >$(date +%F).log",
                                       "save() { app >$1; }; save a",
                                       "seq 3 | xargs -P 2 -I{} sh -c 'app {} >r{}.txt'",
                                       "parallel -j 2 'app {} >r{}.txt' ::: 1 2",
                                       "app >a || rm -f a",
                                       "app >a; [ -s a ] || rm a",
                                       "app >a; [ ! -s a ] && rm a",
                                       "app >a; if [ $? != 0 ]; then echo no; rm a; fi",
                                       "R CMD BATCH fit.R",
                                       "exec >log"}) {
    EXPECT_THAT(Refusals(Surveyed(BatchScript(line))),
                ElementsAre(::testing::StartsWith("RESULTS_LOST 3")))
        << line;
    EXPECT_THAT(Refusals(Surveyed(BatchScript(line), kOnClaim)), IsEmpty()) << line;
  }
}

TEST(LostResults, LeaveOutWhatIsNoResult) {
  for (const absl::string_view line : {"app >/dev/null 2>&1 >&2",
                                       "app >/tmp/a -o $TMPDIR/b --out /dev/shm/c",
                                       "d=$(mktemp -d); cd $d; app >a",
                                       "app >$SLURM_TMPDIR/a",
                                       "app >a; cat a",
                                       "app >a; rm a",
                                       "app >a || exit; true && rm a",
                                       "app >a; if [ -f a ]; then rm a; fi",
                                       "if ready; then app >a; rm a; fi",
                                       "mkdir w; app --out w/a; rm -r w",
                                       "trap 'rm -f *.tmp' EXIT; app >a.tmp",
                                       "cat >c.json <<END\n{}\nEND\napp --config c.json",
                                       "cc -o a a.c; srun a",
                                       "app --output-dir o; aws s3 sync o s3://b/o",
                                       "app >a; scp a host:",
                                       "app >a; curl -T a url",
                                       "curl -o a http://h/a; tar xf b.tar",
                                       "cp /data/in .",
                                       "set -o pipefail; grep -o x f",
                                       "app --output json --save-interval 5 --log-level info",
                                       "srun -o task-%t.out app",
                                       "mkdir logs; srun --output=logs/%t app",
                                       "[[ a > b ]]; (( 2 > 1 )); echo 'a > b' # > c"}) {
    EXPECT_THAT(Refusals(Surveyed(BatchScript(line))), IsEmpty()) << line;
  }
  EXPECT_THAT(Refusals(Surveyed(BatchScript("mkdir -p logs", "-o logs/%j.out"))), IsEmpty());
  EXPECT_THAT(Findings(Surveyed(BatchScript("app >a; plot a")), v1::IMPACT_NONE),
              ::testing::Contains("ASSUMED 3: \"a\""));
}

TEST(LostResults, AreToldOnceWithTheFlagsThatKeepThem) {
  const auto response =
      Surveyed(BatchScript("app >a\napp >/data/b\napp >$SCRATCH/c\n\napp >~/d >a"));
  EXPECT_THAT(Refusals(response),
              ElementsAre("RESULTS_LOST 3: \"a\" (line 3), \"/data/b\" (line 4), \"$SCRATCH/c\" "
                          "(line 5), \"~/d\" (line 7)"));
  EXPECT_EQ(FirstOf(response, "RESULTS_LOST").hint(),
            "give them a folder that lasts, with --submit-dir DIR --volume CLAIM:PATH; --volume "
            "CLAIM:/data; --volume CLAIM:PATH and sbatch's --export=ALL,SCRATCH=PATH; --volume "
            "CLAIM:PATH and sbatch's --export=ALL,HOME=PATH");
}

TEST(LostResults, DependOnWhereTheFolderIs) {
  const auto lost = [](absl::string_view body, absl::string_view options, absl::string_view fields,
                       const std::string& target = "kubernetes") {
    return !Refusals(Surveyed(BatchScript(body, options), fields, target)).empty();
  };
  EXPECT_TRUE(lost("app >a", "-c1", "{image: a, submission: {directory: /tmp/run}}"));
  EXPECT_TRUE(lost("app >a", "--chdir=/data", kOnClaim));
  EXPECT_TRUE(lost("app >$HOME/a", "-c1", kOnClaim));
  EXPECT_TRUE(lost("app >$OUT/a", "-c1", kOnClaim));
  EXPECT_FALSE(lost("app >$OUT/a", "--export=ALL,OUT=/lab/out", kOnClaim));
  EXPECT_FALSE(lost("[ -z $OUT ] && OUT=/x; app >$OUT/a", "--export=OUT=/lab", kOnClaim));
  EXPECT_FALSE(lost(". /lab/env; app >$OUT/a", "-c1", kOnClaim));
  EXPECT_TRUE(lost(". /lab/env; app >$OUT/a", "-c1", "{image: a}"));
  EXPECT_FALSE(lost("app >/data/a >~/b", "-c1", "{}", "ray"));
  EXPECT_FALSE(lost("app >a", "-c1", "{submission: {directory: /lab}}", "ray"));
}

TEST(LostResults, IncludeWhatOtherNodesWouldMiss) {
  const char* body = "echo 1 >in.cfg\nsrun app in.cfg\nrm in.cfg";
  EXPECT_THAT(Refusals(Surveyed(BatchScript(body, "-N2"))),
              ElementsAre("RESULTS_LOST 3: \"in.cfg\""));
  EXPECT_THAT(Refusals(Surveyed(BatchScript(body, "-N1"))), IsEmpty());
  EXPECT_THAT(Refusals(Surveyed(BatchScript(body, "-N2"), kOnClaim)), IsEmpty());
  EXPECT_THAT(Refusals(Surveyed(BatchScript("echo a >h; mpirun --hostfile h app", "-N2"))),
              IsEmpty());
}

TEST(SubmitFolder, FilesAreListedUnlessTheyAreThere) {
  const std::string script =
      BatchScript("source env.sh\n./run.sh <input\npython train.py --seed 1 --data=d.csv");
  EXPECT_THAT(Prerequisites(Surveyed(script)),
              ElementsAre("HOST_DEPENDENCY 3: \"env.sh\" (line 3), \"input\", \"./run.sh\" (line "
                          "4), \"train.py\", \"d.csv\" (line 5)"));
  EXPECT_THAT(Prerequisites(Surveyed(script, kOnClaim)), IsEmpty());
  // The content of run.sh is "app >out".
  const auto included = Surveyed(script, R"({image: a, submission: {directory: /run1, files: [
      {path: env.sh}, {path: run.sh, content: YXBwID5vdXQ=}, {path: input}, {path: train.py}]}})");
  EXPECT_THAT(Prerequisites(included),
              ElementsAre("HOST_DEPENDENCY 5: \"d.csv\"", "BEHAVIOR_DIFFERS 0"));
  EXPECT_THAT(Refusals(included), ElementsAre("RESULTS_LOST 4: \"out\""));
}

TEST(SubmitFolder, HoldsTheProgramsOfTextTools) {
  EXPECT_THAT(Prerequisites(Surveyed(BatchScript("srun awk -f part.awk; grep -f - /etc/hosts"))),
              ElementsAre("HOST_DEPENDENCY 3: \"part.awk\""));
}

TEST(SubmitFolder, HoldsWhatSlurmItselfReads) {
  EXPECT_THAT(Prerequisites(Surveyed(BatchScript("srun --multi-prog tasks", "-i seeds"))),
              ElementsAre(::testing::AllOf(HasSubstr("\"seeds\""), HasSubstr("\"tasks\""))));
}

TEST(Survey, SaysWhatReachesBeyondTheJob) {
  EXPECT_THAT(Refusals(Surveyed(BatchScript("app && scancel $SLURM_ARRAY_JOB_ID", "-a 1-9"))),
              ElementsAre("BEHAVIOR_DIFFERS 3"));
  EXPECT_THAT(Refusals(Surveyed(
                  BatchScript("scancel ${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID", "-a 1-9"))),
              IsEmpty());
  EXPECT_THAT(Prerequisites(Surveyed(BatchScript("ssh node app", "-N2"))),
              ElementsAre("HOST_DEPENDENCY 3: \"ssh\""));
  const char* body = "echo $SLURM_JOB_ACCOUNT $SLURM_JOB_PARTITION $SLURM_CLUSTER_NAME";
  EXPECT_THAT(Prerequisites(Surveyed(BatchScript(body))),
              ElementsAre("HOST_DEPENDENCY 3: \"$SLURM_JOB_ACCOUNT\""));
  EXPECT_THAT(Prerequisites(Surveyed(BatchScript(body, "-A lab"))), IsEmpty());
}

TEST(Survey, SaysEachThingOnce) {
  const auto response =
      Surveyed(BatchScript(R"(module purge; module load gcc/12 cuda
conda activate a; source ~/venv/bin/activate
app /data/a /scratch/b /data/c /usr/share/d $A
app $B ${C:-1} $SLURM_NTASKS
sbatch next; sacct)",
                           "--mail-type=END --mail-user=me --hint=nomultithread"));
  EXPECT_THAT(Prerequisites(response),
              ElementsAre("HOST_DEPENDENCY 3: \"gcc/12\", \"cuda\" (line 3), \"conda\", "
                          "\"~/venv/bin/activate\" (line 4)",
                          "HOST_DEPENDENCY 5: \"/data\", \"/scratch\"",
                          "HOST_DEPENDENCY 5: \"$A\" (line 5), \"$B\" (line 6)",
                          "HOST_DEPENDENCY 7: \"sbatch\", \"sacct\""));
  EXPECT_THAT(Findings(response, v1::IMPACT_HANDLING), ElementsAre("NATIVE_NOT_APPLIED 2"));
}

TEST(Survey, LeavesOrdinaryLinesAlone) {
  EXPECT_THAT(Prerequisites(Surveyed(BatchScript(R"(# module load gcc
echo "see /scratch, $USER; sbatch next" ${SEED:-1}
curl https://example.com/data | sed '/a/d' | awk '{ print $NF }'
for FILE in a b; do srun --mpi=pmix app $FILE $RANDOM; mpirun app; done)"))),
              IsEmpty());
  EXPECT_THAT(Prerequisites(Surveyed(BatchScript(". /opt/venv/activate\nconda run /app/a",
                                                 "--container-image=ubuntu"))),
              IsEmpty());
}

TEST(Survey, NeverQuotesAVariablesValue) {
  const auto response = Surveyed(BatchScript(R"(export KEY=/secret1/a; F=secret2.txt; M=secret3
module load $M; app $KEY $F ${X:-/secret4/a} >$GIVEN/out
env TOKEN=/secret5/a app; bash -c "T=secret6 app >$M")",
                                             "--export=GIVEN=/secret7"));
  EXPECT_THAT(Refusals(response), Not(IsEmpty()));
  for (const v1::Diagnostic& each : response.diagnostics())
    EXPECT_THAT(each.message() + each.hint(), Not(HasSubstr("secret")));
}

TEST(Survey, ReadsCshAndSaysWhatItDoesNotRead) {
  EXPECT_THAT(Refusals(Surveyed("#!/bin/csh\n#SBATCH -c1\nsetenv D /data\napp >&! $D/a\n")),
              ElementsAre("RESULTS_LOST 4: \"$D/a\""));
  EXPECT_THAT(Prerequisites(Surveyed("#!/usr/bin/env Rscript\n#SBATCH -c1\nif (a > b) q()\n")),
              ElementsAre("NOT_SCANNED 1"));
  EXPECT_THAT(Prerequisites(Surveyed(BatchScript("true\nx='eval $x'; eval $x"))),
              ElementsAre("NOT_SCANNED 4"));
}

TEST(Survey, SaysThatAJobGetsNoGpus) {
  for (const char* target : {"kubernetes", "kuberay", "ray", "skyshift"}) {
    const auto response =
        Surveyed(BatchScript("nvidia-smi", "--exclusive --mem=0"), "{image: a}", target);
    int said = 0;
    for (const v1::Diagnostic& each : response.diagnostics())
      said += each.message().find("no GPUs") != std::string::npos ? 1 : 0;
    EXPECT_EQ(said, 1) << target;
  }
  EXPECT_THAT(Prerequisites(Surveyed(BatchScript("export NCCL_DEBUG=INFO"))),
              ElementsAre("HOST_DEPENDENCY 3: \"NCCL_DEBUG\""));
  EXPECT_THAT(Prerequisites(Surveyed(BatchScript("nvidia-smi", "--gpus=1"))), IsEmpty());
}

TEST(Survey, RefusesOptionsWhoseLossChangesTheResult) {
  for (const char* target : {"kubernetes", "kuberay", "ray", "skyshift"}) {
    for (const char* option : {"-d afterok:7", "-d singleton", "--begin=now+1hour"}) {
      EXPECT_THAT(Refusals(Surveyed(BatchScript("app", absl::StrCat("-J a ", option)), "{image: a}",
                                    target)),
                  ::testing::SizeIs(1))
          << target << " " << option;
    }
    EXPECT_THAT(Refusals(Surveyed(BatchScript("app", "-J a -A a -q b -C c --mail-type=END"),
                                  "{image: a}", target)),
                IsEmpty());
  }
  EXPECT_THAT(Refusals(Surveyed(BatchScript("#PBS -t 1-9\napp"))), ::testing::SizeIs(1));
  EXPECT_THAT(Refusals(Surveyed(BatchScript("app", "--hold"), "{}", "ray")),
              ElementsAre("FIELD_DROPPED 2"));
  for (const std::string& script : {BatchScript("app", "--container-image=/a.sqsh"),
                                    BatchScript("srun --container-image /a.sqsh app")}) {
    EXPECT_THAT(Refusals(Surveyed(script, "{}", "ray")), ::testing::SizeIs(1)) << script;
    EXPECT_THAT(Refusals(Surveyed(script)), IsEmpty()) << script;
    EXPECT_THAT(Prerequisites(Surveyed(script)), ::testing::SizeIs(1)) << script;
  }
}

TEST(Survey, MountsClaimsWherePyxisWould) {
  for (const std::string& script :
       {BatchScript("app >/out/a", "--container-image=a --container-mounts=/lab/x:/out,/lab"),
        BatchScript("srun --container-image=a --container-mounts=$PWD/../x:/out app -o /out/a")}) {
    const auto response = Surveyed(script, kOnClaim);
    EXPECT_THAT(Refusals(response), IsEmpty()) << script;
    EXPECT_THAT(testing::Joined(response, ""),
                ::testing::ContainsRegex("mountPath: /out\n *subPath: x"));
  }
  EXPECT_THAT(Refusals(Surveyed(BatchScript("app", "--container-mounts=/data:/data"), kOnClaim)),
              ElementsAre("NATIVE_NOT_APPLIED 2"));
}

TEST(Survey, SaysWhatAScriptMayCallOn) {
  const auto uses = [](const std::string& script, const std::string& helper = "") {
    v1::Job job;
    job.add_groups()->add_containers()->set_script(script);
    if (!helper.empty()) {
      job.add_files()->set_path("helper.sh");
      job.mutable_files(0)->set_content(helper);
    }
    Report report;
    const emulation::ScriptUses found = SurveyScript(job, {}, {}, report);
    return absl::StrCat(found.launcher ? "L" : "", found.modules ? "M" : "",
                        found.restart_count ? "R" : "");
  };
  EXPECT_EQ(uses("python train.py # no srun\nsource venv/bin/activate"), "");
  EXPECT_EQ(uses("L='mpirun.mpich -n 2'; $L app"), "L");
  EXPECT_EQ(uses("#!/usr/bin/python3\nos.system('srun app')"), "L");
  EXPECT_EQ(uses("bash helper.sh"), "L");
  EXPECT_EQ(uses("./driver"), "L");
  EXPECT_EQ(uses("ls | xargs -n1 ./helper.sh"), "L");
  EXPECT_EQ(uses("bash helper.sh", "ml gcc"), "M");
  EXPECT_EQ(uses("bash helper.sh", "scontrol requeue 1"), "LR");
  EXPECT_EQ(uses("echo ${SLURM_RESTART_COUNT:-0}"), "R");
}

}  // namespace
}  // namespace jobglot::batch::slurm
