"""Starts the real managers of tests/testbed on first use."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

from harness.process import ROOT, output_of, run

SCRIPT = ROOT / "tests/testbed/testbed.sh"
FROM_CONDA_FORGE = {"kubernetes", "ray", "ray-limits", "nomad", "apptainer", "tools"}
# The variable through which worker processes find the ledger.
LEDGER = "JOBGLOT_TESTBED_LEDGER"

# Busybox, as the testbed has it.
BUSYBOX_IMAGE = "localhost:5000/busybox:1"
# Busybox with bash and /usr/bin/env.
SHELL_IMAGE = "localhost:5000/shell:1"
# The same, with an entrypoint that prints "OUT [ARGUMENT]" for each argument; by default "default".
ENTRY_IMAGE = "localhost:5000/entry:1"
# SHELL_IMAGE with the WORKDIR /app and the HOME /home/app, and a file in each of those and in /tmp.
APP_IMAGE = "localhost:5000/app:1"
# Debian with Open MPI and MPICH, and tests/testbed/world.c built for each. mpi-image.sh makes it.
MPI_IMAGE = "localhost:5000/mpi-world:1"


def missing_prerequisite(name: str) -> str | None:
    if os.geteuid() != 0:
        return "root"
    if not Path("/sys/fs/cgroup/memory").is_dir():
        return "cgroup v1"
    if name in FROM_CONDA_FORGE and shutil.which("micromamba") is None:
        return "micromamba"
    return None


class Managers:
    """Keeps a ledger, shared by the processes of one test run, of the managers that it started."""

    def __init__(self) -> None:
        self._owns_ledger = LEDGER not in os.environ
        if self._owns_ledger:
            os.environ[LEDGER] = tempfile.mkdtemp(prefix="jobglot-tests-")
        self._ledger = Path(os.environ[LEDGER])

    def require(self, name: str) -> None:
        """Starts the manager if need be and puts its clients on the PATH, or skips the test."""
        os.environ.update(self.environment_of(name))

    def environment_of(self, name: str) -> dict[str, str]:
        """As `require`, but returns the environment with the clients, and leaves ours alone."""
        if missing := missing_prerequisite(name):
            pytest.skip(f"the testbed's {name} needs {missing}")
        done = run(SCRIPT, "up", name, timeout=1800)
        assert done.returncode == 0, done.stderr
        if f"{name} is up" in done.stderr:
            (self._ledger / name).touch()
        variables = output_of("bash", "-ec", 'eval "$("$0" env "$1")"; env -0', SCRIPT, name)
        return dict(entry.split("=", 1) for entry in variables.split("\0") if entry)

    @contextmanager
    def briefly(self, name: str) -> Iterator[dict[str, str]]:
        """As `environment_of`, for a manager that only one test needs, and that stops after it."""
        try:
            yield self.environment_of(name)
        finally:
            if (self._ledger / name).exists():
                output_of(SCRIPT, "down", name, timeout=1800)

    def push_images(self, script_name: str = "push-images.sh") -> None:
        script = SCRIPT.with_name(script_name)
        with script.open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            output_of(script, timeout=900)

    def stop_started(self) -> None:
        """Acts only in the run's first process, which outlives every test."""
        if not self._owns_ledger:
            return
        if names := [each.name for each in self._ledger.iterdir()]:
            output_of(SCRIPT, "down", *names, timeout=600)
        shutil.rmtree(self._ledger)
