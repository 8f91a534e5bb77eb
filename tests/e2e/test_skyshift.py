"""SkyShift files, translated and run on the real managers. SkyShift itself is not run."""

import json

import pytest

from harness.cli import convert
from harness.testbed import SHELL_IMAGE

FILE = f"""
kind: Job
metadata:
  name: ranks
spec:
  image: {SHELL_IMAGE}
  replicas: 2
  restart_policy: Never
  resources:
    memory: 64
  envs:
    GREETING: it's $5
  run: |
    echo "$GREETING" >/scratch/note
    sleep $((2 - 2 * POD_RANK))
    echo "OUT $POD_RANK $(cat /scratch/note)"
    test "$POD_RANK" != "$FAILING"
"""


def with_failing(rank):
    return FILE.replace("  envs:\n", f"  envs:\n    FAILING: '{rank}'\n")


@pytest.mark.parametrize("failing", ["none", "1"])
def test_runs_on_kubernetes(kubernetes, failing):
    outcome = kubernetes.run(convert(with_failing(failing), "kubernetes"))
    assert outcome.printed == ["0 it's $5", "1 it's $5"]
    assert outcome.succeeded == (failing == "none")


@pytest.mark.parametrize("failing", ["none", "1"])
def test_runs_on_slurm(slurm, apptainer, failing):
    outcome = slurm.run(convert(with_failing(failing), "slurm"))
    assert outcome.printed == ["0 it's $5", "1 it's $5"]
    assert outcome.succeeded == (failing == "none")


def test_written_run_does_what_the_job_did(kubernetes):
    container = {"image": SHELL_IMAGE, "working_directory": "/tmp", "expand_references": True,
                 "env": [{"name": "I", "fact": "array_index"}],
                 "command": ["bash", "-c", 'echo "OUT $0 $I $PWD"', "it's $(I)"]}
    job = {"name": "array", "array": {"indices": [{"first": 4}, {"first": 9}]},
           "groups": [{"containers": [container]}]}
    [file] = convert(json.dumps(job), "skyshift", "--allow", "BEHAVIOR_DIFFERS")
    outcome = kubernetes.run(convert(file, "kubernetes"))
    assert outcome.printed == ["it's 4 4 /tmp", "it's 9 9 /tmp"]
