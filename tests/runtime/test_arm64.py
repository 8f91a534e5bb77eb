"""The arm64 build, under qemu-user, in one job with the build for this machine."""

import shutil

import pytest

from harness.runtime import Job, runtime

QEMU = shutil.which("qemu-aarch64")
ARM64 = runtime().with_name("jobglot-run-arm64")

pytestmark = pytest.mark.skipif(not QEMU or not ARM64.exists(), reason="it needs qemu-aarch64")

# The kernel may not know how to start the links, so the script names the emulator itself.
COMMANDS = f"""srun() {{ {QEMU} -0 srun {ARM64} "$@"; }}
scontrol() {{ {QEMU} -0 scontrol {ARM64} "$@"; }}
"""


def start_mixed(job, emulated):
    native = job.command[0]
    for rank in range(2):
        job.command[0] = str(ARM64) if rank == emulated else native
        job.start(rank, prefix=[QEMU] if rank == emulated else [])


@pytest.mark.parametrize("emulated", [0, 1])
def test_steps_and_a_requeue(emulated):
    script = """[ "$SLURM_RESTART_COUNT" ] || { scontrol requeue $SLURM_JOB_ID; sleep 600; }
seq 200000 | srun -l wc -l 2>/dev/null | sort
srun -n4 sh -c 'exit $SLURM_PROCID'"""
    with Job(COMMANDS + script, 2, "--output=log", started=[]) as job:
        start_mixed(job, emulated)
        finished = job.wait()
    assert (finished.statuses, finished.lines[:2]) == ([3, 3], ["0: 200000", "1: 200000"])


@pytest.mark.parametrize("emulated", [0, 1])
def test_a_stop_reaches_the_tasks(emulated):
    script = """srun sh -c 'trap "echo saved; exit" TERM; echo ready; sleep 600 & wait'"""
    with Job(COMMANDS + script, 2, "--no-requeue", started=[]) as job:
        start_mixed(job, emulated)
        job.wait_for_log("ready", 2)
        job.replicas[emulated].terminate()
        finished = job.wait()
    assert (finished.statuses[emulated], finished.lines.count("saved")) == (198, 2)
