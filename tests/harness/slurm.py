"""Runs scripts on the real Slurm."""

import os
import re
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from harness.outcome import Outcome
from harness.process import output_of, run, wait_for

UNFINISHED = {"PENDING", "CONFIGURING", "RUNNING", "COMPLETING", "REQUEUED", "SUSPENDED"}
# An ordinary user whom every Debian has.
USER, GROUP = "nobody", "nogroup"
# The testbed's folder, as every user in a manager's sandbox can reach it.
INSIDE = "/run/job-testbed"


class Slurm:
    """Submits from fresh folders below `root`; `folder` is the latest. `close` cancels all jobs.

    `env` is the clients' environment, whose PATH chooses the cluster. By default it is our own.
    """

    def __init__(self, root: Path, env: Mapping[str, str] = os.environ) -> None:
        self.env = env
        self._root = root
        self._jobs: list[str] = []
        self._as_user = False
        self.folder = root

    def become_user(self) -> Path:
        """Submits as an ordinary user from now on. Returns that user's home, a fresh folder."""
        self._as_user = True
        self._root = self.folder = self.make_folder(Path(tempfile.mkdtemp(prefix="jobglot-home-")))
        env = {"HOME": str(self._root), "USER": USER, "LOGNAME": USER}
        if cache := self.env.get("APPTAINER_CACHEDIR"):
            self.make_folder(Path(cache).with_name(USER))
            env["APPTAINER_CACHEDIR"] = env["APPTAINER_CONFIGDIR"] = (
                f"{INSIDE}/state/apptainer/{USER}")
            env["PATH"] = f"{self.env['PATH']}:{INSIDE}/pkg/apptainer/bin"
        self.env = {**self.env, **env}
        return self._root

    def make_folder(self, path: Path) -> Path:
        """One that belongs to whoever submits."""
        path.mkdir(exist_ok=True)
        if self._as_user:
            shutil.chown(path, USER, GROUP)
        return path

    def close(self) -> None:
        if self._jobs:
            run("scancel", *self._jobs, env=self.env)
        if self._as_user:
            shutil.rmtree(self._root, ignore_errors=True)

    def submit(self, script: str, *flags: str, env: dict[str, str] | None = None) -> str:
        """Returns the job's id. `env` adds to the submitter's environment."""
        self.folder = self.make_folder(Path(tempfile.mkdtemp(dir=self._root)))
        if self._as_user:
            flags = (f"--uid={USER}", f"--gid={GROUP}", *flags)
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
