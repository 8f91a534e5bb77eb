"""Real PyTorch trains on two nodes: a batch script on Kubernetes, and a PyTorchJob on Slurm."""

import json
import os
import re
from pathlib import Path

import pytest

from harness.cli import convert
from harness.process import ROOT, output_of, program
from harness.testbed import MPI_IMAGE

# Beside the other tests that wait for this image.
pytestmark = pytest.mark.xdist_group("mpi")

EXAMPLE = ROOT / "examples/lab"


@pytest.fixture(scope="module")
def pytorch(mpi_image):
    """A conda environment, which the pods get as a lab's jobs do: from shared storage."""
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    prefix = cache / "jobglot/tools/torchrun"
    if not (prefix / "bin/torchrun").exists():
        output_of("micromamba", "create", "--quiet", "--yes", "--prefix", prefix, "--channel",
                  "conda-forge", "pytorch-cpu=*=cpu_generic*", "python=3.12", timeout=1200)
    return prefix


def test_training_resumes_from_its_checkpoint(kubernetes, pytorch, tmp_path):
    manifest = output_of(
        program("jobglot").resolve(), "convert", "--to", "kubernetes", "--image", MPI_IMAGE,
        "--submit-dir", tmp_path / "run1", "--volume", kubernetes.claim("lab", tmp_path),
        "--volume", kubernetes.claim("software", pytorch), "--include", "train.py", "--", "sbatch",
        f"--export=ALL,PATH={pytorch}/bin:/usr/bin:/bin", "--mem=2G", "train.sbatch", cwd=EXAMPLE)
    outcome = kubernetes.run([manifest], timeout=600)
    assert outcome.succeeded, outcome.output
    (log,) = (tmp_path / "run1/logs").iterdir()
    steps = re.findall(r"(?m)^step (\d+) on 2 ranks: loss (.*)$", log.read_text())
    assert [int(step) for step, _ in steps] == list(range(1, 11)), log.read_text()
    assert "run 1 resumes after step 5" in log.read_text()
    losses = [float(loss) for _, loss in steps]
    assert losses == sorted(losses, reverse=True) and losses[-1] < losses[0] / 10


@pytest.mark.parametrize("elastic", [False, True])
def test_a_pytorchjob_trains_on_slurm(slurm, mpi_image_on_slurm, pytorch, tmp_path, elastic):
    (tmp_path / "checkpoints").mkdir()
    folders = {"software": pytorch, "example": EXAMPLE, "run": tmp_path}
    template = {"spec": {
        "containers": [{
            "name": "pytorch", "image": MPI_IMAGE, "workingDir": str(tmp_path),
            "command": [f"{pytorch}/bin/torchrun", f"{EXAMPLE}/train.py", "--steps=5",
                        "--steps-per-run=5"],
            "volumeMounts": [{"name": name, "mountPath": str(path)}
                             for name, path in folders.items()]}],
        "volumes": [{"name": name, "hostPath": {"path": str(path)}}
                    for name, path in folders.items()]}}
    role = {"replicas": 2 if elastic else 1, "restartPolicy": "Never", "template": template}
    spec = ({"elasticPolicy": {}, "pytorchReplicaSpecs": {"Worker": role}} if elastic
            else {"pytorchReplicaSpecs": {"Master": role, "Worker": role}})
    manifest = {"apiVersion": "kubeflow.org/v1", "kind": "PyTorchJob", "metadata": {"name": "fit"},
                "spec": {"nprocPerNode": "1", **spec}}
    (script,) = convert(json.dumps(manifest), "slurm")
    assert slurm.parsed(script)["nodes"] == "2"
    outcome = slurm.run([script], timeout=300)
    assert outcome.succeeded, outcome.output
    assert re.findall(r"(?m)^step (\d+) on 2 ranks", outcome.output) == list("12345")


def test_the_example_leaves_no_thread_that_could_abort_its_exit(pytorch, tmp_path):
    (tmp_path / "checkpoints").mkdir()
    look = ("import gc, pathlib, runpy, sys; gc.disable(); del sys.argv[0];"
            "runpy.run_path(sys.argv[0], run_name='__main__');"
            "print(*(name.read_text() for name in pathlib.Path('/proc/self/task').glob('*/comm')))")
    output = output_of(
        "env", "RANK=0", "WORLD_SIZE=1", "MASTER_ADDR=127.0.0.1", "MASTER_PORT=0",
        pytorch / "bin/python", "-c", look, EXAMPLE / "train.py", "--steps=1", "--steps-per-run=1",
        cwd=tmp_path, timeout=300)
    assert "step 1 on 1 ranks" in output and "python" in output and "gloo" not in output, output
