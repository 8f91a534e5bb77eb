"""Real replicas of jobglot-run on loopback, with no cluster."""

import os
import secrets
import shlex
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.process import program, wait_for


def runtime() -> Path:
    """JOBGLOT_RUN names the program. Without it, it is looked for beside the command line."""
    named = os.environ.get("JOBGLOT_RUN")
    return Path(named).absolute() if named else program("jobglot-run")


@dataclass
class Finished:
    """A job that has ended. `status`, `stdout` and `stderr` are the first replica's."""

    statuses: list[int]
    stdout: str
    stderr: str
    logs: list[str]  # Both streams of each replica.

    @property
    def status(self) -> int:
        return self.statuses[0]

    @property
    def lines(self) -> list[str]:
        return self.stdout.splitlines()


class Job:
    """A job in the background. Use it in a `with` statement, which ends what is left of it.

    A script without a "#!" line runs under bash. Unless `settings` say otherwise, each node has one
    task and `cpus` CPUs. `started` chooses the replicas that start at once. With `manager` "batch",
    each node has one slot.
    """

    def __init__(
        self,
        script: str,
        nodes: int = 1,
        settings: str = "",
        *,
        cpus: int = 4,
        arguments: Sequence[str] = (),
        env: Mapping[str, str] | None = None,
        cwd: Path | None = None,
        hosts: Sequence[str] | None = None,
        started: Iterable[int] | None = None,
        manager: str = "slurm",
    ) -> None:
        self.scratch = Path(tempfile.mkdtemp(prefix="run"))
        self.cwd = cwd or self.scratch / "work"
        self.cwd.mkdir(exist_ok=True)
        (self.scratch / "tmp").mkdir()
        size = f"SLURM_JOB_NUM_NODES={nodes} SLURM_TASKS_PER_NODE=1(x{nodes})"
        size += f" SLURM_JOB_CPUS_PER_NODE={cpus}(x{nodes}) SLURM_JOB_NAME=test"
        if manager == "batch":
            size = f"--nodes={nodes}"
        text = script if script.startswith("#!") else f"#!/bin/bash\n{script}"
        self.command = [str(runtime()), manager, f"{size} {settings}", "--script", text, *arguments]
        kept = ("PATH", "HOME", "ASAN_OPTIONS", "UBSAN_OPTIONS")
        self.env = {name: os.environ[name] for name in kept if name in os.environ}
        self.env |= {"TMPDIR": str(self.scratch / "tmp"), "JOBGLOT_JOB_ID": secrets.token_hex(16)}
        if nodes > 1:
            self.env["JOBGLOT_HOSTS"] = ",".join(hosts or ["127.0.0.1"] * nodes)
        self.env |= env or {}
        self.replicas: dict[int, subprocess.Popen[bytes]] = {}
        self._processes: list[subprocess.Popen[bytes]] = []
        for rank in range(nodes) if started is None else started:
            self.start(rank)

    def start(
        self,
        rank: int,
        env: Mapping[str, str] | None = None,
        *,
        prefix: Sequence[str] = (),
        stdout: int | None = None,
    ) -> subprocess.Popen[bytes]:
        """Starts a replica, or one in its place. Its logs go on where the last one's ended."""
        with self._file(rank, "out").open("ab") as out, self._file(rank, "err").open("ab") as err:
            process = subprocess.Popen(
                [*prefix, *self.command],
                stdin=subprocess.DEVNULL,
                stdout=out if stdout is None else stdout,
                stderr=err,
                cwd=self.cwd,
                env={**self.env, "JOBGLOT_RANK": str(rank), **(env or {})},
                start_new_session=True,
            )
        self.replicas[rank] = process
        self._processes.append(process)
        return process

    def _file(self, rank: int, stream: str) -> Path:
        return self.scratch / f"{rank}.{stream}"

    def _read(self, rank: int, stream: str) -> str:
        return self._file(rank, stream).read_bytes().decode(errors="replace")

    def log(self, rank: int = 0) -> str:
        return self._read(rank, "out") + self._read(rank, "err")

    def wait_for_log(self, text: str, count: int = 1, rank: int = 0) -> None:
        try:
            wait_for(lambda: self.log(rank).count(text) >= count or None, repr(text), 60)
        except TimeoutError as error:
            raise TimeoutError(f"{error}:\n{self.log(rank)}") from None

    def wait(self, timeout: float = 90) -> Finished:
        ranks = sorted(self.replicas)
        try:
            statuses = [self.replicas[rank].wait(timeout) for rank in ranks]
        except subprocess.TimeoutExpired:
            ends = "\n".join(self.log(rank)[-2000:] for rank in ranks[:4])
            raise TimeoutError(f"{shlex.join(self.command)} did not end:\n{ends}") from None
        logs = [self.log(rank) for rank in ranks]
        for log in logs:
            assert "Sanitizer" not in log and "runtime error:" not in log, log
        return Finished(statuses, self._read(ranks[0], "out"), self._read(ranks[0], "err"), logs)

    def __enter__(self) -> "Job":
        return self

    def __exit__(self, *_: object) -> None:
        for process in self._processes:
            process.send_signal(signal.SIGCONT)
            process.terminate()
        for process in self._processes:
            try:
                process.wait(5)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
        shutil.rmtree(self.scratch, ignore_errors=True)


def run_job(
    script: str,
    nodes: int = 1,
    settings: str = "",
    *,
    cpus: int = 4,
    arguments: Sequence[str] = (),
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
    hosts: Sequence[str] | None = None,
    timeout: float = 90,
    manager: str = "slurm",
) -> Finished:
    """Runs a job to its end. The arguments are those of Job."""
    with Job(script, nodes, settings, cpus=cpus, arguments=arguments, env=env, cwd=cwd, hosts=hosts,
             manager=manager) as job:
        return job.wait(timeout)
