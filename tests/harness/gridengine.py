"""Runs scripts on the real Grid Engine."""

import re
import tempfile
from pathlib import Path

from harness.outcome import Outcome
from harness.process import run


class GridEngine:
    """Submits from `folder`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def run(self, documents: list[str]) -> Outcome:
        """Runs the one script among the documents, and gathers its logs."""
        (script,) = documents
        logs = Path(tempfile.mkdtemp(dir=self.folder))
        done = run("qsub", "-sync", "y", "-w", "e", "-o", logs, "-j", "y", stdin=script,
                   cwd=self.folder, timeout=120)
        assert "has been submitted" in done.stdout, done.stderr
        output = b"".join(each.read_bytes() for each in sorted(logs.iterdir()))
        return Outcome(done.returncode == 0, output.decode(errors="replace"))

    def parsed(self, script: str) -> dict[str, list[str]]:
        """The options as qsub has read them."""
        done = run("qsub", "-verify", stdin=script, cwd=self.folder)
        assert done.returncode == 0, done.stderr
        lines = re.findall(r"(?m)^([a-z][\w ()-]*): +(.*)$", done.stdout)
        return {key: sorted(value.split(",")) for key, value in lines if "script" not in key}
