"""Times the steps of jobglot-run beside those of the real Slurm, with the same batch scripts.

It needs what ./dev e2e needs, for the testbed's Slurm 24.11.
"""

import re
import statistics
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from bench.instruments import print_table
from harness.runtime import Job, run_job
from harness.slurm import Slurm
from harness.testbed import Managers

Row = tuple[str, str]
ROUNDS = 3
REPLICAS = 256
MEGABYTES = 128


def timing(command: str, times: int) -> str:
    """Lines of bash that print the microseconds of each run of the command."""
    return f"""set -e -o pipefail
for _ in {{1..{times}}}; do
  start=${{EPOCHREALTIME/./}}
  {command}
  echo "TOOK $((${{EPOCHREALTIME/./}} - start))"
done
"""


def seconds_in(output: str) -> list[float]:
    return [int(each) / 1e6 for each in re.findall(r"(?m)^TOOK (\d+)$", output)]


def side_by_side(slurm: Slurm, lines: str) -> tuple[float, float]:
    """The median seconds under the runtime and under Slurm, with 8 tasks on 2 nodes, by turns."""
    ours, theirs = [], []
    for _ in range(ROUNDS):
        done = run_job(lines, 2, "SLURM_TASKS_PER_NODE=4(x2) SLURM_NTASKS=8", timeout=600)
        assert done.status == 0, done.stderr
        ours += seconds_in(done.stdout)
        outcome = slurm.run([f"#!/bin/bash\n#SBATCH -N2 --ntasks-per-node=4\n{lines}"], timeout=600)
        assert outcome.succeeded, outcome.output
        theirs += seconds_in(outcome.output)
    return statistics.median(ours), statistics.median(theirs)


def compared(measure: str, times: tuple[float, float], show: Callable[[float], str]) -> Row:
    ours, theirs = times
    return measure, f"{theirs / ours:.1f} times as fast as Slurm ({show(ours)}, {show(theirs)})"


def beside_slurm(slurm: Slurm) -> Iterator[Row]:
    yield compared("A step of 8 tasks on 2 nodes", side_by_side(slurm, timing("srun true", 20)),
                   lambda seconds: f"{seconds * 1e3:.1f} ms")
    size = MEGABYTES * 10**6
    # Lines of 80 bytes. Slurm cuts a few in two, and labels both halves.
    writer = f"sh -c 'yes {'x' * 79} | head -c {size // 8}'"
    for measure, options, label in (("Output", "", 0), ("Output with labels", "--label", 3)):
        command = f"test $(srun {options} {writer} | wc -c) -ge {size + size // 80 * label}"
        yield compared(f"{measure}, from those tasks into a pipe",
                       side_by_side(slurm, timing(command, 2)),
                       lambda seconds: f"{MEGABYTES / seconds:.0f} MB/s")


def many_replicas() -> Iterator[Row]:
    script = timing("srun true", 10) + "echo waiting; until [ -e measured ]; do sleep 0.1; done"
    with Job(script, REPLICAS, cpus=1) as job:
        job.wait_for_log("waiting")
        statuses = [Path(f"/proc/{job.replicas[rank].pid}/status").read_text()
                    for rank in range(1, REPLICAS)]
        (job.cwd / "measured").touch()
        done = job.wait()
    assert set(done.statuses) == {0}, done.stderr
    step = statistics.median(seconds_in(done.stdout))
    memory = max(int(re.findall(r"VmRSS:\s*(\d+)", each)[0]) for each in statuses) * 1024 / 1e6
    yield f"A step on {REPLICAS} replicas", f"{step:.2f} s"
    yield "Resident memory of a waiting replica", f"{memory:.2f} MB"


def main() -> None:
    managers = Managers()
    with tempfile.TemporaryDirectory() as folder:
        try:
            rows = list(beside_slurm(Slurm(Path(folder), managers.environment_of("slurm24"))))
        finally:
            managers.stop_started()
    print_table(("Measure", "Result"), *rows, *many_replicas())
