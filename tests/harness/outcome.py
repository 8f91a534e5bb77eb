"""What a job did on a manager."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Outcome:
    succeeded: bool
    # Standard output and standard error of every part of the job.
    output: str

    @property
    def printed(self) -> list[str]:
        """What the job printed behind "OUT ", sorted, since replicas print in any order."""
        plain = re.sub(r"\x1b\[[0-9;]*m", "", self.output)
        # srun may put a rank before a line, and Ray a worker's name.
        return sorted(re.findall(r"(?m)^(?:\s*\d+: |\([^)]*\) )?OUT (.*)$", plain))
