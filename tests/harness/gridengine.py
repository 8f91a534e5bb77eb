"""Runs scripts on the real Grid Engine."""

import tempfile
from pathlib import Path

from harness.outcome import Outcome
from harness.process import run


class GridEngine:
    """Submits from fresh folders below `root`."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def run(self, documents: list[str]) -> Outcome:
        """Runs the one script among the documents, and gathers its logs."""
        (script,) = documents
        logs = Path(tempfile.mkdtemp(dir=self._root))
        done = run("qsub", "-sync", "y", "-o", logs, "-j", "y", stdin=script, cwd=self._root,
                   timeout=180)
        assert "has been submitted" in done.stdout, done.stderr
        output = b"".join(each.read_bytes() for each in sorted(logs.iterdir()))
        return Outcome(done.returncode == 0, output.decode(errors="replace"))
