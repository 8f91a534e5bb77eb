"""Runs submit descriptions on the real HTCondor."""

import re
from pathlib import Path

from harness.outcome import Outcome
from harness.process import run


class HTCondor:
    """Submits from `folder`, which every user must be able to reach and write."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def run(self, documents: list[str]) -> Outcome:
        """Runs the one description among the documents, and gathers its logs."""
        (description,) = documents
        done = run("condor_submit", "-terse", "-append", "log=events", "-", stdin=description,
                   cwd=self.folder)
        assert done.returncode == 0, done.stderr
        try:
            waited = run("condor_wait", "-wait", "120", "events", cwd=self.folder, timeout=130)
        finally:
            run("condor_rm", done.stdout.split(".")[0])
        events = (self.folder / "events").read_text()
        assert waited.returncode == 0, events
        last = dict(re.findall(r"(?m)^005 \((\d+\.\d+).*\n\s*\(\d\) (.*)$", events))
        output = b"".join(each.read_bytes() for each in sorted(self.folder.rglob("*.out")))
        return Outcome(set(last.values()) == {"Normal termination (return value 0)"},
                       output.decode(errors="replace"))

    def ads(self, description: str) -> list[str]:
        """The attributes of the jobs that condor_submit would queue."""
        done = run("condor_submit", "-disable", "-dry-run", "-", "-", stdin=description,
                   cwd=self.folder)
        assert done.returncode == 0, done.stderr
        return sorted(line for line in done.stdout.splitlines()
                      if not re.match("QDate|EnteredCurrentStatus", line))
