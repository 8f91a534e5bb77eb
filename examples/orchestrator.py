#!/usr/bin/env python3
"""Asks which clusters can run a job, submits it to the one that suits it best, and follows it."""

import argparse
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import jobglot
from jobglot.v1.diagnostic_pb2 import (IMPACT_HANDLING, IMPACT_PREREQUISITE, IMPACT_RESULT,
                                       SEVERITY_INFO)
from jobglot.v1.queue_pb2 import ADMISSION_STATE_FITS
from jobglot.v1.status_pb2 import (PHASE_CANCELLED, PHASE_FAILED, PHASE_SUCCEEDED,
                                   PHASE_UNSPECIFIED, JobStatus, Phase, Reason)
from jobglot.v1.translation_service_pb2 import ROLE_JOB, RequirementKind, Verdict

# Each takes one document on its standard input.
SUBMIT = {"slurm": ["sbatch", "--parsable"],
          "kubernetes": ["kubectl", "create", "--filename=-", "--output=json"]}
# How often in a row a job's phase may be unknown.
PATIENCE = 5


def output_of(*command: str, text: str = "", check: bool = True) -> str:
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True,
                          check=check).stdout


def describe(manager: str, job: JobStatus) -> str:
    """The manager's own account of the job, which is empty if it has none."""
    if manager == "slurm":
        return output_of("env", "TZ=UTC", "SLURM_BITSTR_LEN=0", "scontrol", "--details",
                         "show", "job", job.id, check=False)
    get = ("kubectl", "get", "--output=json", f"--namespace={job.namespace}")
    text = output_of(*get, job.id, check=False)
    if job.pod_selector:  # Only its pods know why a Job has failed.
        text += output_of(*get, "pods", f"--selector={job.pod_selector}", check=False)
    return text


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


def place(client: jobglot.Client, job: jobglot.Document,
          clusters: list[jobglot.Target]) -> jobglot.Target:
    answer = client.validate(job, clusters)
    for finding in answer.diagnostics:
        if finding.severity != SEVERITY_INFO:
            print(f"{finding.target or job.name}: {jobglot.describe(finding)}", file=sys.stderr)
    fitting = [verdict for verdict in answer.verdicts if verdict.valid]
    if not fitting:
        sys.exit("no cluster can run the job")
    best: jobglot.Target = min(fitting, key=doubts).target
    return best


def submit(client: jobglot.Client, job: jobglot.Document,
           chosen: jobglot.Target) -> list[JobStatus]:
    """Returns the jobs to follow. The other documents only serve those."""
    reply = client.translate(job, chosen.format, profile=chosen.profile)
    for need in reply.requirements:
        print("needs", RequirementKind.Name(need.kind), need.name, need.version, file=sys.stderr)
    jobs = []
    for document in reply.documents:
        said = output_of(*SUBMIT[chosen.format], text=document.content)
        if not said:
            sys.exit("the manager has given the job no ID")
        if document.role == ROLE_JOB:
            jobs.append(JobStatus(id=said.strip()) if chosen.format == "slurm"
                        else client.translate_status(said, format=chosen.format).statuses[0])
    return jobs


def follow(client: jobglot.Client, manager: str, job: JobStatus) -> int:
    """Prints each change of the job's phase until it has ended, and returns its exit code."""
    printed, unknown = None, 0
    while True:
        # With the last status, the answer starts with this job and keeps what the manager forgets.
        answer = client.translate_status(describe(manager, job), format=manager, earlier=[job])
        job = answer.statuses[0]
        if job.phase != printed:
            print(job.id, Phase.Name(job.phase), Reason.Name(job.reason), flush=True)
        printed = job.phase
        if job.phase in (PHASE_SUCCEEDED, PHASE_FAILED, PHASE_CANCELLED):
            return 0 if job.phase == PHASE_SUCCEEDED else job.exit_code or 1
        unknown = unknown + 1 if job.phase == PHASE_UNSPECIFIED else 0
        if unknown == PATIENCE:
            sys.exit("\n".join(jobglot.describe(each) for each in answer.diagnostics))
        time.sleep(1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--server", default="127.0.0.1:50051", metavar="HOST:PORT")
    parser.add_argument("file", type=Path, help="a job, in any format")
    parser.add_argument("clusters", type=cluster, nargs="+", metavar="FORMAT:PROFILE",
                        help="of those that suit it equally, the first is taken")
    options = parser.parse_args()
    try:
        with jobglot.Client(options.server) as client:
            job = jobglot.document(options.file)
            chosen = place(client, job, options.clusters)
            print(f"submitting to {chosen.format}:{chosen.profile}", flush=True)
            codes = [follow(client, chosen.format, each) for each in submit(client, job, chosen)]
    except (jobglot.Error, OSError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))
    sys.exit(max(codes))


if __name__ == "__main__":
    main()
