"""The runtime's srun does what that of Slurm 24.11 does, over seeded jobs and steps.

JOBGLOT_SRUN_SEEDS=100-150 runs other jobs, and more of them.
"""

import os
import random
import shlex

import pytest

from harness.runtime import run_job
from harness.srun_scripts import SCRIPTS, text_of
from harness.steps import Transcript, random_script, random_shape

FIRST_SEED, LAST_SEED = map(int, os.environ.get("JOBGLOT_SRUN_SEEDS", "0-5").split("-"))
STEPS_IN_JOB = 40

# The script's variables that a translated job states. The runtime works out the others.
STATED = """JOB_NAME JOB_PARTITION JOB_NUM_NODES JOB_CPUS_PER_NODE NTASKS_PER_NODE NTASKS_PER_GPU
    CPUS_PER_TASK CPUS_PER_GPU MEM_PER_NODE MEM_PER_CPU GPUS GPUS_PER_NODE GPUS_ON_NODE
    MEM_PER_GPU DISTRIBUTION OVERCOMMIT""".split()
DERIVED = """NTASKS NPROCS NNODES TASKS_PER_NODE CPUS_ON_NODE TRES_PER_TASK TRES_BIND PROCID LOCALID
    NODEID GTIDS JOB_UID JOB_GID JOB_USER RESTART_COUNT ARRAY_TASK_ID""".split()
FROM_FLAGS = {
    "--ntasks": "SLURM_NTASKS=",
    "--gpus-per-task": "SLURM_GPUS_PER_TASK=",
    "--gpu-bind": "SLURM_TRES_BIND=gres/gpu:",
}


def on_runtime(script, flags, real):
    """Runs the script on loopback, in a job of the size that Slurm gave it."""
    settings = ["SLURM_TASKS_PER_NODE="]
    for name in (f"SLURM_{each}" for each in STATED):
        if name in real.variables:
            settings.append(f"{name}={real.variables[name]}")
    for flag, _, value in (each.partition("=") for each in flags):
        if flag in FROM_FLAGS:
            settings.append(FROM_FLAGS[flag] + value)
    for step in real.steps:
        if step.meets_fault_of_slurm("SLURM_NTASKS" in real.variables):
            call = f"step {shlex.quote(step.title)} "
            script = script.replace(call, call + "--ntasks=0 ")
    hosts = [f"127.0.0.{number + 1}" for number in range(len(real.nodes))]
    done = run_job(script, len(hosts), shlex.join(settings), hosts=hosts, timeout=600)
    return Transcript(done.stdout)


@pytest.mark.parametrize("seed", range(FIRST_SEED, LAST_SEED + 1))
def test_generated_steps(slurm24, seed):
    rng = random.Random(seed)
    shape = random_shape(rng)
    script = random_script(rng, shape, STEPS_IN_JOB)
    header = f"#!/bin/bash\n#SBATCH {' '.join(shape.flags)}\n"
    real = Transcript(slurm24.run([header + script], timeout=600).output)
    ours = on_runtime(script, shape.flags, real)

    assert sum(bool(step.tasks) for step in real.steps) >= STEPS_IN_JOB // 5
    for name in (f"SLURM_{each}" for each in DERIVED):
        assert ours.variables.get(name) == real.variables.get(name), (name, shape.flags)
    for own, theirs in zip(ours.steps, real.steps, strict=True):
        assert own == theirs, (shape.flags, own.errors, theirs.errors)


@pytest.mark.parametrize("path", SCRIPTS, ids=lambda path: path.stem)
def test_stored_output_is_that_of_slurm(slurm24, path):
    outcome = slurm24.run([text_of(path)])
    printed = (slurm24.folder / "printed").read_text()
    if os.environ.get("UPDATE_GOLDEN"):
        path.with_suffix(".out").write_text(printed)
    assert outcome.succeeded, outcome.output
    assert printed == path.with_suffix(".out").read_text(), outcome.output
