"""Runs scripts on the real Slurm."""

import os
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

from harness.outcome import Outcome
from harness.process import output_of, run, wait_for

UNFINISHED = {"PENDING", "CONFIGURING", "RUNNING", "COMPLETING", "REQUEUED", "SUSPENDED"}


class Slurm:
    """Submits from fresh folders below `root`; `folder` is the latest. `close` cancels all jobs.

    `env` is the clients' environment, whose PATH chooses the cluster. By default it is our own.
    """

    def __init__(self, root: Path, env: Mapping[str, str] = os.environ) -> None:
        self.env = env
        self._root = root
        self._jobs: list[str] = []
        self.folder = root

    def close(self) -> None:
        if self._jobs:
            run("scancel", *self._jobs, env=self.env)

    def submit(self, script: str, *flags: str, env: dict[str, str] | None = None) -> str:
        """Returns the job's id. `env` adds to the submitter's environment."""
        self.folder = Path(tempfile.mkdtemp(dir=self._root))
        printed = output_of("sbatch", "--parsable", *flags, stdin=script, cwd=self.folder,
                            env={**self.env, **(env or {})})
        self._jobs.append(printed.strip())
        return self._jobs[-1]

    def states(self, job: str) -> set[str]:
        """The states of the job's elements or components."""
        command = ("squeue", "--noheader", "--states=all", f"--jobs={job}", "--format=%T")
        return set(output_of(*command, env=self.env).split())

    def run(self, documents: list[str], env: dict[str, str] | None = None,
            timeout: float = 180) -> Outcome:
        """Runs the one script among the documents, and gathers the logs in its folder."""
        (script,) = documents
        job = self.submit(script, env=env)

        def succeeded() -> bool | None:
            states = self.states(job)
            return None if states & UNFINISHED else states == {"COMPLETED"}

        verdict = wait_for(succeeded, f"job {job} in {self.folder}", timeout)
        logs = sorted(each for each in self.folder.rglob("*")
                      if each.suffix in (".out", ".err", ".log"))
        output = b"".join(each.read_bytes() for each in logs)
        return Outcome(verdict, output.decode(errors="replace"))

    def parsed(self, script: str) -> dict[str, str]:
        """The options that sbatch's own parser saw, whether or not this cluster can run the job."""
        done = run("sbatch", "--verbose", "--test-only", stdin=script, cwd=self._root, env=self.env)
        table = re.search(r"(?s)defined options\n(.*)end of defined options", done.stderr)
        assert table, f"sbatch refused the script:\n{done.stderr}"
        options = dict(re.findall(r"(?m)^sbatch: ([a-z][\w-]*) *: (.*)$", table[1]))
        return {key: value for key, value in options.items() if key not in ("test-only", "verbose")}

    def accepts(self, script: str) -> bool:
        """Whether this cluster would run the job."""
        done = run("sbatch", "--test-only", stdin=script, cwd=self._root, env=self.env)
        return done.returncode == 0
