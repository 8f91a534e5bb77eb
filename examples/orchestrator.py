#!/usr/bin/env python3
"""Asks which clusters can run a job, picks the one that suits it best, and submits it there."""

import argparse
import subprocess
import sys
from collections import Counter
from pathlib import Path

import jobglot
from jobglot.v1.diagnostic_pb2 import (IMPACT_HANDLING, IMPACT_PREREQUISITE, IMPACT_RESULT,
                                       SEVERITY_INFO)
from jobglot.v1.queue_pb2 import ADMISSION_STATE_FITS
from jobglot.v1.translation_service_pb2 import Verdict

# Each takes one document on its standard input.
SUBMIT = {"slurm": ["sbatch"], "kubernetes": ["kubectl", "create", "--filename=-"]}


def cluster(text: str) -> jobglot.Target:
    manager, _, profile = text.partition(":")
    if manager not in SUBMIT:
        raise argparse.ArgumentTypeError(f"{text!r} must start with one of: {', '.join(SUBMIT)}")
    return jobglot.Target(format=manager, profile=profile)


def doubts(verdict: Verdict) -> tuple[int, int, int, bool]:
    """Worst first. What the job loses, by impact, counts for more than a queue that is unknown."""
    admitted = {admission.state for admission in verdict.admissions} == {ADMISSION_STATE_FITS}
    found = Counter(each.impact for each in verdict.diagnostics)
    return found[IMPACT_RESULT], found[IMPACT_PREREQUISITE], found[IMPACT_HANDLING], not admitted


def place(client: jobglot.Client, job: jobglot.Document, clusters: list[jobglot.Target]) -> None:
    answer = client.validate(job, clusters)
    for finding in answer.diagnostics:
        if finding.severity != SEVERITY_INFO:
            print(f"{finding.target or job.name}: {jobglot.describe(finding)}", file=sys.stderr)
    fitting = [verdict for verdict in answer.verdicts if verdict.valid]
    if not fitting:
        sys.exit("no cluster can run the job")

    chosen = min(fitting, key=doubts).target
    print(f"submitting to {chosen.format}:{chosen.profile}", flush=True)
    for document in client.translate(job, chosen.format, profile=chosen.profile).documents:
        subprocess.run(SUBMIT[chosen.format], input=document.content.encode(), check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--server", default="127.0.0.1:50051", metavar="HOST:PORT")
    parser.add_argument("file", type=Path, help="a job, in any format")
    parser.add_argument("clusters", type=cluster, nargs="+", metavar="FORMAT:PROFILE",
                        help="of those that suit it equally, the first is taken")
    options = parser.parse_args()
    try:
        with jobglot.Client(options.server) as client:
            place(client, jobglot.document(options.file), options.clusters)
    except (jobglot.Error, OSError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
