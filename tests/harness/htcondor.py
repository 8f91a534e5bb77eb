"""Runs submit descriptions on the real HTCondor."""

import re
from pathlib import Path

from harness.outcome import Outcome
from harness.process import run


def logs_in(folder: Path) -> str:
    """The text of the files that are named as a batch manager names its logs."""
    return "".join(each.read_text(errors="replace") for each in sorted(folder.rglob("*"))
                   if re.search(r"\.(out$|[oe]\d)", each.name))


class HTCondor:
    """Submits from `folder`, which every user must be able to reach and write."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def run(self, documents: list[str]) -> Outcome:
        """Runs the one description among the documents, and gathers its logs."""
        (description,) = documents
        log = self.folder / "events"
        done = run("condor_submit", "-terse", "-append", f"log={log}", "-", stdin=description,
                   cwd=self.folder)
        assert done.returncode == 0, done.stderr
        try:
            jobs = int(done.stdout.split(".")[-1]) + 1
            waited = run("condor_wait", "-wait", "120", "-num", str(jobs), log, cwd=self.folder,
                         timeout=130)
        finally:
            run("condor_rm", done.stdout.split(".")[0])
        events = log.read_text()
        assert waited.returncode == 0, events
        last = dict(re.findall(r"(?m)^005 \((\d+\.\d+).*\n\s*\(\d\) (.*)$", events))
        return Outcome(set(last.values()) == {"Normal termination (return value 0)"},
                       logs_in(self.folder))

    def ads(self, description: str) -> list[str]:
        """The attributes of the jobs that condor_submit would queue."""
        done = run("condor_submit", "-disable", "-dry-run", "-", "-", stdin=description,
                   cwd=self.folder)
        assert done.returncode == 0, done.stderr
        return sorted(line for line in done.stdout.splitlines()
                      if not re.match("QDate|EnteredCurrentStatus", line))
