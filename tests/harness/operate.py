"""Follows docs/operate.md as its reader would. Each block is known by a text that only it has."""

import contextlib
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from harness.manual import block_with
from harness.process import ROOT, Result, program, run

PAGE = "docs/operate.md"
# The blocks that tests/deploy/test_operate.py runs.
ON_ONE_MACHINE = ("config check", "jobglotd", "127.0.0.1:9464")
# Those of tests/e2e/test_operate_page.py.
ON_SLURM = ("scontrol show", "config check")
ON_KUBERNETES = ("get nodes", "config check", "helm upgrade", "exec --stdin", "label namespace",
                 "logs deployment")


class Reader:
    """Works in a folder that stands for the top of the checkout."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.profiles = folder / "site/profiles.yaml"
        self.taken: set[str] = set()
        for name in ("deploy", "examples"):
            (folder / name).symlink_to(ROOT / name)

    def block(self, text: str) -> str:
        self.taken.add(text)
        return block_with(PAGE, "sh", text)

    def attempt(self, text: str, changes: Mapping[str, str] | None = None) -> Result:
        """`changes` has a replacement for each pattern, such as the test's own address."""
        commands = self.block(text)
        for pattern, replacement in (changes or {}).items():
            commands = re.sub(pattern, replacement, commands)
        path = f"{program('jobglot').parent}:{os.environ['PATH']}"
        return run("bash", "-e", "-o", "pipefail", "-c", commands, cwd=self.folder, timeout=400,
                   env={**os.environ, "PATH": path, "no_proxy": "127.0.0.1"})

    def run(self, text: str, changes: Mapping[str, str] | None = None) -> Result:
        done = self.attempt(text, changes)
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    def complete_the_profile(self) -> None:
        self.profiles.write_text(self.profiles.read_text() + block_with(PAGE, "yaml", ""))

    def edit_the_profile(self, old: str, new: str) -> None:
        assert old in self.profiles.read_text()
        self.profiles.write_text(self.profiles.read_text().replace(old, new))


@contextlib.contextmanager
def following(blocks: Sequence[str], folder: Path) -> Iterator[Reader]:
    """Fails unless the test runs exactly these blocks."""
    reader = Reader(folder)
    yield reader
    assert reader.taken == set(blocks)
