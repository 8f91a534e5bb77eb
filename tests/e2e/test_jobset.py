"""JobSets, judged by a real API server. It has no JobSet operator, so they are not run."""

import json

import pytest

from harness.cli import convert
from harness.process import ROOT
from harness.testbed import SHELL_IMAGE

CASES = ROOT / "tests/golden/cases"
LONG = "Long_Name." * 9


def test_heterogeneous_script_becomes_a_jobset(kubernetes, crds):
    script = (CASES / "slurm/groups-to-jobset/input.sbatch").read_text()
    stored = kubernetes.dry_run(convert(script, "kubernetes", "--image", SHELL_IMAGE))[-1]
    jobs = [each["template"]["spec"] for each in stored["spec"]["replicatedJobs"]]
    assert stored["kind"] == "JobSet"
    assert [job["parallelism"] for job in jobs] == [1, 2]
    limits = [job["template"]["spec"]["containers"][0]["resources"]["limits"] for job in jobs]
    assert limits[0]["memory"] == "4Gi"
    assert str(limits[1]["nvidia.com/gpu"]) == "1"


def test_round_trip_stores_the_same(kubernetes, crds):
    manifest = (CASES / "kubernetes/jobset/input.yaml").read_text()
    [neutral] = convert(manifest, "jobglot")
    [before] = kubernetes.dry_run([manifest])
    [after] = kubernetes.dry_run(convert(neutral, "kubernetes"))
    assert after["spec"] == before["spec"]
    assert after["metadata"]["labels"] == before["metadata"]["labels"]


@pytest.mark.parametrize("job", [
    {"name": LONG, "array": {"indices": [{"first": 999, "last": 1000}]}},
    {"queue": "q", "priority_class": "high", "deadline": "1h"},
    {"suspended": True,
     "retries": {"limit": 2, "exit_rules": [{"action": "fail_job", "codes": [124]}]}},
    {"retries": {"limit": 2, "count_lost_nodes": False}, "time_limit": "1h"},
    {"retries": {"limit": 2, "scope": "element", "count_lost_nodes": False}},
    {"retries": {"limit": 2, "in_place": True, "count_lost_nodes": False}},
])
def test_server_accepts_the_set_and_the_jobs_that_it_stands_for(kubernetes, crds, job):
    containers = [{"image": SHELL_IMAGE, "command": ["true"]}]
    groups = [{"auxiliary": True, "containers": containers},
              {"name": LONG, "replicas": 12, "containers": containers}]
    documents = convert(json.dumps({"name": "job", "groups": groups, **job}), "kubernetes")
    # A custom resource's inner specs are checked only once the operator creates Jobs from them.
    jobs = [{"apiVersion": "batch/v1", "kind": "Job", "spec": each["template"]["spec"],
             "metadata": {"name": f"{stored['metadata']['name']}-{each['name']}-0"}}
            for stored in kubernetes.dry_run(documents)
            for each in stored["spec"]["replicatedJobs"]]
    assert len(kubernetes.dry_run([json.dumps(each) for each in jobs])) == 2 * len(documents)
