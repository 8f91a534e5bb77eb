"""Runs JSON jobs on the real Nomad."""

import json
import os
import uuid
from typing import Any

from harness.outcome import Outcome
from harness.process import output_of, wait_for


class Nomad:
    def call(self, path: str, *options: str, stdin: str = "") -> str:
        """Asks the HTTP API, with further options of curl."""
        url = f"{os.environ['NOMAD_ADDR']}/v1/{path}"
        return output_of("curl", "--silent", "--fail-with-body", "--noproxy", "*", *options, url,
                         stdin=stdin)

    def run(self, documents: list[str], timeout: float = 120) -> Outcome:
        """Runs the one job among the documents under a fresh ID. It must not be rescheduled."""
        (text,) = documents
        name = uuid.uuid4().hex
        job = json.loads(text)["Job"] | {"ID": name}
        count = sum(group.get("Count") or 1 for group in job["TaskGroups"])

        def ended() -> list[dict[str, Any]] | None:
            found = [each for each in json.loads(self.call(f"job/{name}/allocations"))
                     if each["ClientStatus"] in ("complete", "failed")]
            return found if len(found) >= count else None

        self.call("jobs", "--json", "@-", stdin=json.dumps({"Job": job}))
        try:
            allocations = wait_for(ended, name, timeout)
            output = "".join(
                self.call(f"client/fs/cat/{each['ID']}?path=alloc/logs/{task}.{stream}.0")
                for each in allocations for task in each["TaskStates"]
                for stream in ("stdout", "stderr"))
        finally:
            self.call(f"job/{name}?purge=true", "--request", "DELETE")
        return Outcome(all(each["ClientStatus"] == "complete" for each in allocations), output)
