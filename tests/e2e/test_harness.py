"""The harness must tell success from failure, or no other test here means anything."""

import json

import pytest

from harness.testbed import ENTRY_IMAGE, SHELL_IMAGE


def pod(**container):
    spec = {"restartPolicy": "Never", "containers": [{"name": "main", **container}]}
    return json.dumps({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p"}, "spec": spec})


@pytest.mark.parametrize("status", [0, 3])
def test_kubernetes_outcome(kubernetes, status):
    command = ["/usr/bin/env", "bash", "-c", f"echo OUT hi; exit {status}"]
    manifest = pod(image=SHELL_IMAGE, command=command, resources={"requests": {"cpu": "64"}})
    outcome = kubernetes.run([manifest])
    assert (outcome.succeeded, outcome.printed) == (status == 0, ["hi"])


def test_dry_run_is_strict(kubernetes):
    (stored,) = kubernetes.dry_run([pod(image=SHELL_IMAGE)])
    assert stored["spec"]["dnsPolicy"] == "ClusterFirst"
    with pytest.raises(AssertionError, match="comand"):
        kubernetes.dry_run([pod(image=SHELL_IMAGE, comand=["true"])])


@pytest.mark.parametrize("status", [0, 3])
def test_slurm_outcome(slurm, apptainer, status):
    script = f"#!/bin/sh\napptainer run docker://{ENTRY_IMAGE} 'a b'\nexit {status}\n"
    outcome = slurm.run([script])
    assert (outcome.succeeded, outcome.printed) == (status == 0, ["[a b]"]), outcome.output


def test_sbatch_parser(slurm):
    script = "#!/bin/sh\n#SBATCH -N2 -t 90\ntrue\n"
    assert slurm.parsed(script) == {"nodes": "2", "time": "01:30:00"}
    with pytest.raises(AssertionError, match="refused"):
        slurm.parsed("#!/bin/sh\n#SBATCH --no-such-option\ntrue\n")


@pytest.mark.parametrize("status", [0, 3])
def test_ray_outcome(ray, status):
    outcome = ray.run([json.dumps({"entrypoint": f"echo OUT hi; exit {status}"})])
    assert (outcome.succeeded, outcome.printed) == (status == 0, ["hi"]), outcome.output
