"""Jobs for PBS, LSF, Grid Engine and HTCondor do the same on other managers, and theirs do there.

Grid Engine and HTCondor judge their own jobs. PBS and LSF cannot run here, so what their
scripts must print is model-written, from those managers' sources and manuals.
"""

import re
import shutil
from pathlib import Path

import pytest

from harness.cli import convert
from harness.htcondor import logs_in
from harness.testbed import SHELL_IMAGE

ON_NODE = """profiles:
  - name: bare
    slurm: {container_runtime: none}
    ray: {container_runtime: none}
    gridengine: {container_runtime: none}
    htcondor: {container_runtime: none}
"""


@pytest.fixture
def run_on(request, tmp_path):
    """Translates a job and runs it, in a folder that holds `files`. Gives the folder too."""
    config = tmp_path / "bare.yaml"
    config.write_text(ON_NODE)

    def run(target, text, *flags, files=None, translates=True):
        manager = request.getfixturevalue(target)
        folder = manager.folder if target in ("gridengine", "htcondor") else tmp_path / target
        folder.mkdir(exist_ok=True)
        for name, content in (files or {}).items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(content)
            (folder / name).chmod(0o777)
        text = text.replace("$(SUBMIT_DIR)", str(folder))
        if not translates:
            documents = [text.replace("#SBATCH", f"#SBATCH --chdir={folder}", 1)]
        elif target == "kubernetes":
            documents = convert(text, target, "--submit-dir", folder, "--image", SHELL_IMAGE,
                                "--volume", manager.claim("lab", folder), *flags)
        else:
            documents = convert(text, target, "--submit-dir", folder, "--config", config,
                                "--profile", "bare", *flags)
        outcome = manager.run(documents)
        extra = logs_in(folder) if target == "slurm" else ""
        return type(outcome)(outcome.succeeded, outcome.output + extra), folder
    return run


UNJUDGED = {
    "PBS Professional": ("""#!/bin/bash -eu
#PBS -N Fit_1 -J 0-2:2 -v MODE=a -j oe -W umask=027
#PBS -l select=2:ncpus=2:mpiprocs=2:ompthreads=1:mem=64mb,place=scatter
[[ $PWD = "$HOME" && $PBS_JOBID =~ ^[0-9]+\\[$PBS_ARRAY_INDEX\\]\\. && -d $TMPDIR ]] &&
  echo OUT started
cd "$PBS_O_WORKDIR"
echo OUT $PBS_JOBNAME $PBS_ARRAY_INDEX $MODE $NCPUS $(umask) $(uniq -c "$PBS_NODEFILE" | cut -c1-7)
[[ $PBS_ARRAY_INDEX = 0 ]] || exit 0
pbsdsh -- sh -c 'echo OUT task $PBS_VNODENUM on $PBS_NODENUM'
[[ $(pbsdsh -n 3 hostname) = "$(tail -n 1 "$PBS_NODEFILE")" ]] && echo OUT reached
pbs_tmrsh "$(tail -n 1 "$PBS_NODEFILE")" exit 7 || echo OUT status $?
""", ["Fit_1 0 a 1 0027 2 2", "Fit_1 2 a 1 0027 2 2", "reached", "started", "started", "status 7",
      "task 0 on 0", "task 1 on 0", "task 2 on 1", "task 3 on 1"]),
    "Torque": ("""#PBS -S /bin/bash -t 3,5 -l nodes=1:ppn=3,mem=90mb -N t
echo "OUT $PBS_ARRAYID $PBS_NP $PBS_NUM_NODES $PBS_NUM_PPN ${OMP_NUM_THREADS-unset} ${BASH##*/}"
""", ["3 3 1 3 unset bash", "5 3 1 3 unset bash"]),
    "LSF": ("""#!/bin/sh
#BSUB -J run -n 3 -R "span[ptile=2] rusage[mem=64MB]" -env "all, A=1"
set -- $LSB_MCPU_HOSTS
echo "OUT $LSB_JOBNAME $LSB_JOBINDEX $LSB_DJOB_NUMPROC $2 $4 $A $(wc -l <"$LSB_DJOB_HOSTFILE")"
export B=2
blaunch 'echo OUT $LSF_PM_TASKID $B'
echo in | blaunch "$3" cat | sed 's/^/OUT /'
""", ["1 2", "2 2", "3 2", "in", "run 0 3 2 1 1 3"]),
}


@pytest.mark.parametrize("target", ["slurm", "kubernetes"])
@pytest.mark.parametrize("name", UNJUDGED)
def test_pbs_and_lsf_scripts_get_their_environment(name, target, run_on):
    script, expected = UNJUDGED[name]
    outcome, _ = run_on(target, script)
    assert (outcome.succeeded, outcome.printed) == (True, expected), outcome.output


def test_mpirun_in_a_pbs_script_reaches_all_nodes_of_slurm(run_on):
    script = ("#!/bin/bash\n#PBS -l select=1:mpiprocs=1+1:ncpus=3:mpiprocs=3\n"
              'mpirun.openmpi --allow-run-as-root -np 4 -machinefile "$PBS_NODEFILE" hostname '
              "| sort | uniq -c | awk '{ print \"OUT\", $1 }'\n")
    outcome, _ = run_on("slurm", script)
    assert (outcome.succeeded, outcome.printed) == (True, ["1", "3"]), outcome.output


GRID_SCRIPTS = {
    "variables and qrsh": """#!/bin/sh -e
#$ -S /bin/bash -cwd -N Sweep -t 2-6:4 -pe mpi 1
#$ -l h_rt=300
false
#$ -v "NOTE=two words"
echo "OUT $JOB_NAME $SGE_TASK_ID $SGE_TASK_FIRST-$SGE_TASK_LAST:$SGE_TASK_STEPSIZE $NOTE $(cat in)"
echo "OUT $NSLOTS $NHOSTS $PE $(cut -d' ' -f2 "$PE_HOSTFILE") $RESTARTED ${BASH##*/}"
cd /tmp && echo text | qrsh -inherit "$(cut -d' ' -f1 "$PE_HOSTFILE")" 'cat - in; exit 3' |
  sed 's/^/OUT /'
echo "OUT ${PIPESTATUS[1]}"
""",
    "a plain job that fails": """#$ -S /bin/bash -i /etc/passwd
[[ $PWD = "$HOME" || ! -d $HOME ]] &&
  echo "OUT at home, $SGE_TASK_ID, $NSLOTS, ${PE-no PE}, $(head -c 4)"
exit 3
""",
}


@pytest.mark.parametrize("name", GRID_SCRIPTS)
def test_grid_engine_scripts_do_the_same_elsewhere(name, run_on):
    files = {"in": "data\n"}
    native, _ = run_on("gridengine", GRID_SCRIPTS[name], files=files, translates=False)
    assert native.printed, native.output
    for target in ("slurm", "kubernetes", "ray", "htcondor"):
        outcome, _ = run_on(target, GRID_SCRIPTS[name], files=files)
        assert (outcome.succeeded, outcome.printed) == (native.succeeded, native.printed), \
            f"{target}: {outcome.output}"


def test_the_status_99_runs_a_grid_engine_script_again(run_on):
    script = '#$ -S /bin/bash\n[ "$RESTARTED" = 1 ] || exit 99\necho OUT again\n'
    outcome, _ = run_on("ray", script)
    assert (outcome.succeeded, outcome.printed) == (True, ["again"]), outcome.output


@pytest.mark.parametrize("head, status", [("#SBATCH -N1", 99), ("#PBS -j oe", 100)])
def test_grid_engine_takes_no_foreign_status_for_a_request(head, status, run_on):
    script = f"#!/bin/bash\n{head}\necho OUT ran\nsh -c 'exit $(({status - 1} + 1))'\n"
    outcome, _ = run_on("gridengine", script)
    assert (outcome.succeeded, outcome.printed) == (False, ["ran"]), outcome.output
    assert f"failed with status {status}" in outcome.output


def test_a_profiles_setup_gets_the_login_shell_that_grid_engine_starts(gridengine, tmp_path):
    setup = "shopt -q login_shell && echo OUT login"
    native = gridengine.run([f"#!/bin/bash\n#$ -S /bin/bash\n{setup}\n"])
    config = tmp_path / "site.yaml"
    config.write_text(f"profiles: [{{name: site, gridengine: {{setup: ['{setup}']}}}}]")
    script = convert("#!/bin/bash\n#SBATCH -N1\n:\n", "gridengine", "--config", config,
                     "--profile", "site")
    assert gridengine.run(script).printed == native.printed == ["login"]


def test_an_lsf_job_still_asks_grid_engine_to_run_it_again(run_on):
    script = ('#!/bin/bash\n#BSUB -Q 7\n[ -e tried ] || { touch tried; exit 7; }\n'
              'echo OUT again\n')
    outcome, _ = run_on("gridengine", script)
    assert (outcome.succeeded, outcome.printed) == (True, ["again"]), outcome.output


DESCRIPTIONS = {
    "macros and queues": """executable = /bin/sh
transfer_executable = false
say = echo OUT $0 $1 $2 $3 $4 $A
next = $(Process) * 2 + 1
output = $(Cluster).$(Process).out
environment = A=$(Step);B=2
arguments = "-c '$(say)' $INT(next,%03d) $(Row) $Fn(file) $(rest:none)"
queue 2 file, rest from (
  a/b.txt x y
  # a comment
  c.txt, z
)
arguments = "-c '$(say) $(DOLLAR)(echo ""$OMP_NUM_THREADS"")' $CHOICE(Row,p,q,r) $(Item) $(Process)"
queue in [1:] (k, l, m)
""",
    "file transfer": """executable = bin/run.sh
arguments = $(Process) it's \\"so\\"
initialdir = work
should_transfer_files = YES
transfer_input_files = ../data/in.txt, ../data/moved.txt, ../bin
transfer_output_remaps = "result$(Process) = ../result-moved$(Process)"
input = ../data/in.txt
output = $(Process).out
checkpoint_exit_code = 85
queue 2
""",
    "a folder for each job": """executable = bin/fill.sh
arguments = $(Process)
initialdir = $(folder)
transfer_input_files = ../data/in.txt
output = result.txt
queue folder in (data, work)
""",
    "inputs beside the program": """executable = $(SUBMIT_DIR)/bin/beside.sh
should_transfer_files = YES
input = data/in.txt
transfer_output_files = deep
transfer_output_remaps = "deep/result-b = result-moved"
checkpoint_exit_code = 85
transfer_checkpoint_files = state
output = beside.out
queue
""",
}
CONDOR_FILES = {"data/in.txt": "data\n", "data/moved.txt": "moved\n", "work/keep": "",
                "bin/fill.sh": '#!/bin/sh\necho "job $1"; mkdir -p new; echo "$1" >new/result\n',
                "bin/beside.sh": """#!/bin/sh
cd "$(dirname "$0")" && read -r line && [ -e state ] || { touch state; exit 85; }
mkdir deep; echo "$line" >deep/result-a; cat in.txt >deep/result-b; echo OUT beside
""",
                "bin/run.sh": """#!/bin/sh
[ -e state ] || { mkdir deep && touch state deep/result-lost && exit 85; }
rm state; echo "OUT $* $(cat in.txt) $(ls bin) $(ls keep 2>/dev/null)"
echo one >"result$1" && echo two >"result-kept$1"
mv moved.txt "result-input$1" && echo three >deep/three && ln -s deep/three "result-link$1"
"""}


@pytest.mark.parametrize("name", DESCRIPTIONS)
def test_descriptions_do_the_same_elsewhere(name, run_on, htcondor):
    def results(folder: Path) -> dict[str, str]:
        return {str(each.relative_to(folder)): each.read_text() for each in folder.rglob("result*")}

    (htcondor.folder / "work").mkdir()
    (htcondor.folder / "work").chmod(0o777)
    (htcondor.folder / "data").mkdir()
    (htcondor.folder / "data").chmod(0o777)
    native, folder = run_on("htcondor", DESCRIPTIONS[name], files=CONDOR_FILES, translates=False)
    assert native.succeeded and (native.printed or results(folder)), native.output
    for target in ("slurm", "kubernetes"):
        outcome, other = run_on(target, DESCRIPTIONS[name], files=CONDOR_FILES)
        assert (outcome.succeeded, outcome.printed, results(other)) == \
            (True, native.printed, results(folder)), f"{target}: {outcome.output}"
        shutil.rmtree(other / "work")


def test_the_submit_commands_read_a_round_trip_as_the_original(gridengine, htcondor):
    def again(text, form):
        return convert(convert(text, "jobglot", "--from", form)[0], form)[0]

    script = """#!/bin/bash
#$ -N a -P p -A b -q x,y -p -5 -r y -h -V -m a -m e -M a@example.com -t 1-9:2 -tc 2
#$ -pe smp 3 -l h_rt=01:02:03,h_vmem=1.5G,mem_free=500m,fast,gpu=2 -soft -l ssd -hard
#$ -hold_jid 7,one
#$ -o $HOME/$JOB_NAME.$TASK_ID -wd /tmp -v A=1 -notify -ac k=v
true
"""
    assert gridengine.parsed(again(script, "gridengine")) == gridengine.parsed(script)
    for description in (DESCRIPTIONS["macros and queues"], """Universe = docker
docker_image = example.com/a:1
executable = /bin/true
Arguments = a\\"b $(DOLLAR)(c)
environment = "A='x y' B=""q\"\"\"
RequestMemory = 1.5 GB
request_disk = 1000
request_fpga = 1
max_retries = 0
hold = True
MY.Project = "lab"
requirements = (HasDisk) && \\
   (Memory > 3)
queue 3
"""):
        assert htcondor.ads(again(description, "htcondor")) == htcondor.ads(description)


FROM_SLURM = {
    "arrays": """#!/bin/bash
#SBATCH --array=0,3-11:4%2 --mem=64M -J Shell_Text --export=ALL,RATE=0.5
echo "OUT $SLURM_JOB_NAME $SLURM_ARRAY_TASK_ID of $SLURM_ARRAY_TASK_COUNT," \
  "$RATE ${OMP_NUM_THREADS-}"
cat <<'END'
OUT $$(a) $(b) $ENV(HOME) "c" 'd' \\
#$ -N other
END
test "$SLURM_ARRAY_TASK_ID" != 3
""",
    "steps": """#!/bin/bash
#SBATCH -N1 -n3 --mem=64M
srun bash -c 'echo "OUT task $SLURM_PROCID of $SLURM_NTASKS $(cat in)"'
""",
}
POD = """apiVersion: batch/v1
kind: Job
metadata: {name: indexed}
spec:
  completionMode: Indexed
  completions: 2
  parallelism: 1
  backoffLimitPerIndex: 1
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: %s
          command: [sh, -c, 'printf "OUT [%%s]\\n" "$JOB_COMPLETION_INDEX" "$A" "$@";
                             exit $JOB_COMPLETION_INDEX', x]
          args: ["$(A)", "", "*", "#x", "a\\tb"]
          env: [{name: A, value: "it's a \\"fine\\" day, `id` $HOME"}]
""" % SHELL_IMAGE


@pytest.mark.parametrize("source, text", [*(("slurm", each) for each in FROM_SLURM.values()),
                                          ("kubernetes", POD)], ids=[*FROM_SLURM, "pod"])
def test_scripts_and_pods_do_the_same_on_grid_engine_and_htcondor(source, text, run_on):
    native, _ = run_on(source, text, files={"in": "data\n"}, translates=False)
    assert native.printed, native.output
    for target in ("gridengine", "htcondor"):
        outcome, _ = run_on(target, text, files={"in": "data\n"})
        assert (outcome.succeeded, outcome.printed) == (native.succeeded, native.printed), \
            f"{target}: {outcome.output}"


REPLICAS = """groups:
  - replicas: 2
    containers: [{command: [sh, -c, 'echo "OUT $JOBGLOT_RANK of $JOBGLOT_SIZE $(cat in)"']}]
"""


def test_replicas_start_through_qrsh_on_grid_engine(run_on):
    outcome, _ = run_on("gridengine", REPLICAS, files={"in": "data\n"})
    assert (outcome.succeeded, outcome.printed) == (True, ["0 of 2 data", "1 of 2 data"])


@pytest.mark.parametrize("form", ["pbs", "lsf"])
def test_output_for_pbs_and_lsf_runs_under_their_stand_ins(form, run_on):
    """Without its marks, the output is an ordinary script of that manager, which Slurm can run."""
    script = re.sub(r"(?m)# jobglot: .*|#: .*", "", convert(REPLICAS, form)[0])
    outcome, _ = run_on("slurm", script, files={"in": "data\n"})
    assert (outcome.succeeded, outcome.printed) == (True, ["0 of 2 data", "1 of 2 data"]), \
        outcome.output
