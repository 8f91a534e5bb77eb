"""Slurm's variables and commands in the runtime. tests/e2e/test_srun.py asks the real Slurm."""

import pytest

from harness.runtime import run_job
from harness.srun_scripts import SCRIPTS, run_on_loopback

HOSTS = ["127.0.0.1", "127.0.0.2"]


@pytest.mark.parametrize("path", SCRIPTS, ids=lambda path: path.stem)
def test_script_prints_what_it_does_on_slurm(path, tmp_path):
    done = run_on_loopback(path, tmp_path)
    expected = path.with_suffix(".out").read_text()
    assert (done.status, (tmp_path / "printed").read_text()) == (0, expected), done.stderr


def test_variables_of_the_script():
    names = """JOB_NAME NNODES NPROCS TASKS_PER_NODE CPUS_ON_NODE TRES_PER_TASK TRES_BIND JOB_GPUS
        RESTART_COUNT ARRAY_TASK_ID STEP_ID""".split()
    script = f"echo {' '.join(f'${{SLURM_{name}-unset}}' for name in names)}\n"
    script += """echo $CUDA_VISIBLE_DEVICES ${OMP_NUM_THREADS-unset} $SLURM_NODELIST
        [[ $SLURM_JOBID = "$SLURM_JOB_ID" && $SLURM_SUBMIT_DIR = "$PWD" && $USER ]] && echo fine"""
    settings = """SLURM_TASKS_PER_NODE= SLURM_NTASKS=3 SLURM_CPUS_PER_TASK=2 SLURM_GPUS_ON_NODE=2
        SLURM_GPUS_PER_TASK=a100:1"""
    done = run_job(script, 2, settings, hosts=HOSTS, env={"CUDA_VISIBLE_DEVICES": "5,7"})
    assert done.lines == [
        "test 2 3 2,1 4 cpu=2,gres/gpu:a100=1 gres/gpu:per_task:1 5,7 unset unset unset",
        "5,7 unset 127.0.0.1,127.0.0.2",
        "fine",
    ]


def test_elements_of_an_array_have_their_own_ids(tmp_path):
    script = """echo $SLURM_ARRAY_JOB_ID $SLURM_JOB_ID $SLURM_ARRAY_TASK_ID
        scontrol -o show job ${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID | cut -d' ' -f3"""
    seen = []
    for index in ("3", "17", "20"):
        env = {"JOBGLOT_JOB_ID": "one", "JOBGLOT_ARRAY_INDEX": index}
        settings = "--array=3,17,20 --output=%x-%3a-%b-%s.log"
        done = run_job(script, 1, settings, env=env, cwd=tmp_path)
        assert done.lines[1] == f"ArrayTaskId={index}"
        seen.append(done.lines[0].split())
    arrays, ids, indices = zip(*seen)
    assert (set(arrays), len(set(ids)), indices) == ({ids[-1]}, 3, ("3", "17", "20"))
    logs = sorted(each.name for each in tmp_path.iterdir())
    assert logs == ["test-003-3-batch.log", "test-017-7-batch.log", "test-020-0-batch.log"]


@pytest.mark.parametrize("job", ["$SLURM_JOB_ID", "${SLURM_ARRAY_JOB_ID}_4"])
def test_requeue_keeps_the_id(job):
    script = f"""echo $SLURM_JOB_ID ${{SLURM_RESTART_COUNT-first}}
        [ -n "$SLURM_RESTART_COUNT" ] || {{ scontrol requeue {job}; sleep 600; }}"""
    done = run_job(script, 1, "--array=4-5", env={"JOBGLOT_ARRAY_INDEX": "4"})
    number = done.lines[0].split()[0]
    assert (done.status, done.lines) == (0, [f"{number} first", f"{number} 1"])


def test_node_of_unknown_size_has_the_cpus_of_its_process():
    done = run_job("echo $SLURM_CPUS_ON_NODE $(nproc)", 1, "SLURM_JOB_CPUS_PER_NODE=")
    assert len(set(done.stdout.split())) == 1
    settings = "SLURM_JOB_CPUS_PER_NODE= SLURM_NTASKS=2 SLURM_CPUS_PER_TASK=999"
    assert run_job("srun echo | wc -l", 1, settings).lines == ["2"]


@pytest.mark.parametrize(("options", "seen"), [
    ("-n3 --gpu-bind=map_gpu:2,0", "c a c"),
    ("-n4 --gpu-bind=verbose,map_gpu:1*3,3", "b b b d"),
    ("-n2 --gpu-bind=mask_gpu:0x3,0xc", "a,b c,d"),
    ("-n2 --gpu-bind=map_gpu:9", "a a"),
    ("-n2 --gpus-per-task=2", "a,b c,d"),
    ("-n4 --gpus=2 --ntasks-per-gpu=2", "a a b b"),
    ("-n1 --gres=none --cpus-per-gpu=2", "hidden"),
])
def test_gpus_that_tasks_see(options, seen):
    script = f"set -f; srun -l {options} sh -c 'echo ${{CUDA_VISIBLE_DEVICES:-hidden}}' | sort"
    done = run_job(script, 1, "SLURM_GPUS_ON_NODE=4", env={"CUDA_VISIBLE_DEVICES": "a,b,c,d"})
    assert [line[3:] for line in done.lines] == seen.split(), done.stderr


@pytest.mark.parametrize(("command", "said"), [
    ("srun --bcast true", "--bcast needs Slurm itself"),
    ("srun --test-only true", "--test-only needs Slurm itself"),
    ("srun -c5 true", "More processors requested than permitted"),
    ("srun --mem=2G true", "Memory required by task is not available"),
    ("srun --gpu-bind=nearest true", "Invalid --gpu-bind"),
    ("srun -w 'a[1-999999999]' true", "Invalid node list"),
    ("srun -O -n 2000000000 true", "Task count specification invalid"),
    ("srun -w elsewhere true", "not available: elsewhere"),
    ("scontrol update JobId=$SLURM_JOB_ID TimeLimit=9", "needs Slurm itself"),
    ("scontrol show hostnames 'a[3-1]'", "Invalid hostlist"),
    ("scontrol requeue $SLURM_JOB_ID", "disabled"),
    ("squeue -u $USER", "needs Slurm itself"),
    ("squeue -j $SLURM_JOB_ID -o %Q", "the column 'Q'"),
    ("scancel 1", "another job"),
])
def test_refusals_say_why(command, said):
    done = run_job(command, 1, "SLURM_MEM_PER_NODE=1024 --no-requeue")
    assert done.status != 0 and said in done.stderr and not done.stdout, done.stderr


def test_what_the_real_testbed_cannot_show():
    script = """echo first >in0; echo second >in1
        srun -n2 -i in%t cat | sort
        (ulimit -Sn 200; srun sh -c 'ulimit -Sn')
        mkdir sub; A=1 B=2 srun --container-image=x --container-mounts=/a:/a,/b:/c --export=NONE \\
            --container-workdir=sub --container-env=A sh -c 'echo ${PWD##*/} $A $B'
        srun --version; sinfo -h | wc -l"""
    done = run_job(script)
    assert done.lines == ["first", "second", "200", "sub 1", "slurm 24.11.5", "1"]
    assert done.stderr.count("warning") == 1 and "does not mount /b at /c" in done.stderr


def test_files_of_a_step_also_reach_the_log():
    script = "srun -o one.log echo shared; srun -o %t.log echo own; srun -o /dev/null echo no"
    done = run_job(script, 2, hosts=HOSTS)
    assert sorted(done.lines) == ["own", "own", "shared", "shared"]


def test_waiting_step_can_be_cancelled_or_give_up():
    script = """srun sh -c 'touch up; exec sleep 600' & first=$!
        until [ -e up ]; do sleep 0.1; done
        srun --immediate=2 echo no; echo "gave up: $?"
        timeout --foreground 1 srun echo no; echo "cancelled: $?"
        kill $first; srun echo yes"""
    assert run_job(script).lines == ["gave up: 1", "cancelled: 124", "yes"]


def test_scancel_ends_the_job():
    done = run_job("scancel $SLURM_JOB_ID; sleep 600; echo no")
    assert (done.status != 0, done.stdout) == (True, "")
