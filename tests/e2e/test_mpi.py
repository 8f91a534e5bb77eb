"""An MPI batch script forms one world across two real pods, with no sshd."""

import pytest
import yaml

from harness.cli import convert

# In one process, so that only one waits for the image.
pytestmark = pytest.mark.xdist_group("mpi")

SCRIPT = """#!/bin/bash
#SBATCH --nodes=2 --ntasks-per-node=2 --time=5 --mem=512M
for library in openmpi mpich; do
  mpirun.$library world.$library || exit
  EXPECT_STEP=1 srun world.$library || exit
  srun world.$library abort
  echo "OUT $library aborted with $?"
done
srun --mpi=pmix world.openmpi && srun --mpi=pmi2 world.mpich
"""
RESTRICTED = {"runAsUser": 1234, "readOnlyRootFilesystem": True, "capabilities": {"drop": ["ALL"]},
              "seccompProfile": {"type": "RuntimeDefault"}}


@pytest.mark.parametrize("security", [{}, RESTRICTED], ids=["root", "restricted user"])
def test_mpirun_and_srun_span_the_pods(kubernetes, mpi_image, security):
    objects = [each for document in convert(SCRIPT, "kubernetes", "--image", mpi_image)
               for each in yaml.safe_load_all(document)]
    (job,) = [each for each in objects if each["kind"] == "Job"]
    job["spec"]["template"]["spec"]["containers"][0]["securityContext"] = security
    outcome = kubernetes.run([yaml.safe_dump(each) for each in objects], timeout=400)
    expected = ["mpich aborted with 7", "openmpi aborted with 7"] + ["world 4 sum 6 node 2"] * 6
    assert (outcome.succeeded, outcome.printed) == (True, expected), outcome.output
    assert "errno" not in outcome.output
