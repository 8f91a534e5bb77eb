"""Writes containers as batch scripts, and runs them on the real Slurm.

An ordinary user submits them, except under Podman: the testbed gives users no subordinate IDs.
"""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pytest

from harness.cli import convert
from harness.daemon import Json
from harness.outcome import Outcome
from harness.process import run, wait_for
from harness.slurm import Slurm
from harness.testbed import SHELL_IMAGE

IN_IMAGES = ["apptainer", "podman"]
everywhere = pytest.mark.parametrize("runtime", [*IN_IMAGES, "none"])
in_images = pytest.mark.parametrize("runtime", IN_IMAGES)


class Site:
    """A Slurm cluster with one container runtime, and a folder that every container has."""

    def __init__(self, slurm: Slurm, runtime: str, root: Path):
        self.slurm, self.runtime, self.root = slurm, runtime, root
        self.settings: Json = {"container_runtime": runtime}
        self.shared = slurm.make_folder(root / "shared")
        self.temporary = slurm.make_folder(root / "tmp")
        self.env = {"TMPDIR": str(self.temporary)}

    def container(self, shell: str = "", **fields: Any) -> Json:
        """`shell` runs in the shared folder."""
        command = {"command": ["sh", "-c", f"cd {self.shared}; {shell}"]} if shell else {}
        mounts = [{"volume": "shared", "path": str(self.shared)}, *fields.pop("mounts", [])]
        return {"image": SHELL_IMAGE, "mounts": mounts, **command, **fields}

    def group(self, *containers: Json, volumes: Iterable[Json] = (), **fields: Any) -> Json:
        shared = {"name": "shared", "host": {"path": str(self.shared)}}
        return {"containers": containers, "volumes": [shared, *volumes], **fields}

    def flags(self) -> tuple[str, ...]:
        config = self.root / "profiles.yaml"
        config.write_text(json.dumps({"profiles": [{"name": "site", "slurm": self.settings}]}))
        return "--config", str(config), "--profile", "site"

    def script(self, *groups: Json, **fields: Any) -> str:
        """Every script must be clean under shellcheck, and be read back as containers."""
        text = json.dumps({"name": "pod", "groups": groups, **fields})
        (script,) = convert(text, "slurm", "--from", "jobglot", *self.flags())
        linted = run("shellcheck", "-", stdin=script)
        assert linted.returncode == 0, linted.stdout
        (neutral,) = convert(script, "jobglot", *self.flags()[:2], "--source-profile", "site")
        assert "written_for: slurm" not in neutral or "written_for" in fields
        return script

    def run(self, *groups: Json, env: dict[str, str] | None = None, **fields: Any) -> Outcome:
        outcome = self.slurm.run([self.script(*groups, **fields)], env={**self.env, **(env or {})})
        assert self.leftovers() == [], outcome.output
        return outcome

    def submit(self, *groups: Json, **fields: Any) -> str:
        return self.slurm.submit(self.script(*groups, **fields), env=self.env)

    def leftovers(self) -> list[Path]:
        return list(self.temporary.glob("jobglot.*"))

    def await_file(self, name: str) -> None:
        wait_for(lambda: (self.shared / name).exists() or None, f"the file {name}", 120)

    def await_end(self, job: str, state: str) -> None:
        wait_for(lambda: self.slurm.states(job) == {state} or None, f"job {job} {state}", 200)


def values(**variables: str) -> list[Json]:
    return [{"name": name, "value": value} for name, value in variables.items()]


def facts(*names: str) -> list[Json]:
    return [{"name": name, "fact": f"FACT_{name}"} for name in names]


def is_running(marker: str) -> bool:
    return run("pgrep", "-f", marker).returncode == 0
