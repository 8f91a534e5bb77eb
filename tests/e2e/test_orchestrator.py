"""examples/orchestrator.py picks between the real Slurm and the real Kubernetes, and follows."""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.daemon import Daemon
from harness.kubernetes import Kubernetes
from harness.process import ROOT, output_of, run, wait_for
from harness.testbed import SHELL_IMAGE

# The partition "debug" allows 30 minutes, and the queue of the same name on Kubernetes has 1Gi.
SITES = f"""\
profiles:
  - name: hpc
    cluster_files: [scontrol.txt]
  - name: cloud
    default_image: {SHELL_IMAGE}
    cluster_files: [kueue.yaml]
"""

KUEUE = """\
apiVersion: kueue.x-k8s.io/v1beta1
kind: ResourceFlavor
metadata: {name: small}
---
apiVersion: kueue.x-k8s.io/v1beta1
kind: ClusterQueue
metadata: {name: all}
spec:
  namespaceSelector: {}
  resourceGroups:
    - coveredResources: [cpu, memory]
      flavors:
        - name: small
          resources: [{name: cpu, nominalQuota: 1}, {name: memory, nominalQuota: 1Gi}]
---
apiVersion: kueue.x-k8s.io/v1beta1
kind: LocalQueue
metadata: {name: debug, namespace: default}
spec: {clusterQueue: all}
"""


@pytest.fixture
def orchestrate(slurm, kubernetes, tmp_path):
    sites = tmp_path / "sites"
    sites.mkdir()
    (sites / "sites.yaml").write_text(SITES)
    (sites / "kueue.yaml").write_text(KUEUE)
    (sites / "scontrol.txt").write_text(output_of("scontrol", "show", "partition")
                                        + output_of("scontrol", "show", "node"))
    settings = json.loads(output_of("kubectl", "config", "view", "--minify", "--flatten", "-ojson"))
    settings["contexts"][0]["context"]["namespace"] = kubernetes.namespace
    (tmp_path / "kubeconfig").write_text(json.dumps(settings))
    env = {**os.environ, "KUBECONFIG": str(tmp_path / "kubeconfig"),
           "PYTHONPATH": str(ROOT / "clients/python")}

    def submit(memory="64M", minutes=5, status=0, text="",
               clusters=("slurm:hpc", "kubernetes:cloud")):
        (tmp_path / "job").write_text(
            text or
            f"#!/bin/bash\n#SBATCH -J answer -p debug --mem={memory} --time={minutes}\n"
            f'echo "OUT $((6 * 7))"\nsleep 2\nexit {status}\n')
        return run(sys.executable, ROOT / "examples/orchestrator.py", "--server", daemon.address,
                   "job", *clusters, cwd=tmp_path, env=env)

    with Daemon("--config", sites) as daemon:
        yield submit


def test_each_job_runs_where_it_fits(orchestrate, slurm, kubernetes, tmp_path):
    neither = orchestrate(memory="8G", minutes=120)
    assert (neither.returncode, neither.stdout) == (1, "")
    assert neither.stderr.count("[NOT_ADMISSIBLE]") == 2, neither.stderr

    large = orchestrate(memory="8G", minutes=5)
    assert large.stdout.startswith("submitting to slurm:hpc\n"), large.stderr
    assert kubernetes.get("jobs") == []

    long = orchestrate(memory="64M", minutes=120, status=3)
    assert long.stdout.startswith("submitting to kubernetes:cloud\n"), long.stderr

    job, *end = large.stdout.splitlines()[-1].split()
    assert (large.returncode, end) == (0, ["PHASE_SUCCEEDED", "REASON_UNSPECIFIED"])
    assert (tmp_path / f"slurm-{job}.out").read_text() == "OUT 42\n"
    assert (long.returncode, long.stdout.splitlines()[-1]) == \
        (3, "job.batch/answer PHASE_FAILED REASON_PROGRAM_FAILED")
    assert kubernetes.logs() == "OUT 42\n"


def test_an_array_fails_if_waiting_elements_are_cancelled(orchestrate):
    done = orchestrate(text="#!/bin/bash\n#SBATCH -p debug -t 5 -a 0-2%1\n((SLURM_ARRAY_TASK_ID)) "
                            '|| { sleep 3; scancel "${SLURM_ARRAY_JOB_ID}_1"; }\n',
                       clusters=["slurm:hpc"])
    assert done.returncode == 1 and "element 1 has left the queue unseen" in done.stderr, done


def test_an_array_with_a_long_list_of_indices_is_followed(orchestrate):
    indices = ",".join(str(each * each) for each in range(1, 25))
    done = orchestrate(text=f"#!/bin/sh\n#SBATCH -p debug -t 5 -b now+3 -a {indices}\ntrue\n",
                       clusters=["slurm:hpc"])
    assert done.returncode == 0, done.stderr


def test_a_job_that_vanishes_has_no_outcome(orchestrate, kubernetes):
    job = {"name": "gone", "groups": [{"containers": [{"command": ["sleep", "600"]}]}]}
    with ThreadPoolExecutor() as pool:
        following = pool.submit(orchestrate, text=json.dumps(job), clusters=["kubernetes:cloud"])
        wait_for(lambda: kubernetes.get("pods") or None, "the job's pod")
        kubernetes.kubectl("delete", "job/gone")
    done = following.result()
    assert done.returncode == 1 and "no longer lists" in done.stderr, done


def test_a_job_that_runs_out_of_restarts_in_place_has_its_exit_code(orchestrate):
    job = {"name": "again", "retries": {"limit": 2, "in_place": True},
           "groups": [{"termination_grace": "1s",
                       "containers": [{"command": ["sh", "-c", "sleep 5; exit 6"]}]}]}
    done = orchestrate(text=json.dumps(job), clusters=["kubernetes:cloud"])
    assert done.returncode == 6, done


def test_a_job_is_followed_into_its_own_namespace(orchestrate):
    other = Kubernetes()
    try:
        job = {"name": "away", "namespace": other.namespace, "retries": {"limit": 0},
               "groups": [{"containers": [{"command": ["sh", "-c", "exit 7"]}]}]}
        done = orchestrate(text=json.dumps(job), clusters=["kubernetes:cloud"])
        assert (done.returncode, len(other.get("jobs"))) == (7, 1), done.stderr
    finally:
        other.close()
