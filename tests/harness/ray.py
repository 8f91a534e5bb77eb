"""Runs Jobs API requests on the real Ray."""

import json
import os
import uuid
from typing import Any

from harness.outcome import Outcome
from harness.process import output_of, wait_for

VERDICTS = {"SUCCEEDED": True, "FAILED": False, "STOPPED": False}


class Ray:
    def call(self, path: str, body: dict[str, Any] | None = None) -> Any:
        """Asks the Jobs API: a POST if there is a body."""
        post = () if body is None else ("--json", "@-")
        url = f"{os.environ['RAY_ADDRESS']}/api/jobs/{path}"
        command = ("curl", "--silent", "--fail-with-body", "--noproxy", "*", *post, url)
        return json.loads(output_of(*command, stdin=json.dumps(body)))

    def run(self, documents: list[str], timeout: float = 180) -> Outcome:
        """Runs the one request among the documents, under a fresh submission id."""
        (request,) = documents
        job = uuid.uuid4().hex
        self.call("", {**json.loads(request), "submission_id": job})
        try:
            verdict = wait_for(lambda: VERDICTS.get(self.call(job)["status"]), job, timeout)
        finally:
            self.call(f"{job}/stop", {})
        return Outcome(verdict, self.call(f"{job}/logs")["logs"])
