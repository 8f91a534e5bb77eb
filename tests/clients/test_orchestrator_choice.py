"""Which cluster examples/orchestrator.py prefers."""

import runpy

import pytest

import jobglot
from harness.daemon import Daemon
from harness.process import ROOT

# Only Slurm's queue is known to admit the job, and its profile accepts any loss.
SITES = """\
profiles:
  - name: hpc
    allow: [all]
    slurm:
      partitions: [{name: batch, default: true, nodes: [{count: 1, cpu: 8, memory: 8Gi}]}]
  - name: cloud
    default_image: busybox
"""

SCRIPT = {"script": "#!/bin/sh\ntrue\n"}


@pytest.mark.parametrize("fields, chosen", [
    ({}, "slurm"),
    ({"schedule": {"cron": "0 3 * * *"}}, "kubernetes"),
    ({"annotations": {"team": "vision"}}, "kubernetes"),
])
def test_losses_rank_before_a_known_queue(folder, fields, chosen):
    doubts = runpy.run_path(str(ROOT / "examples/orchestrator.py"))["doubts"]
    (folder / "sites.yaml").write_text(SITES)
    targets = [{"format": "kubernetes", "profile": "cloud"}, {"format": "slurm", "profile": "hpc"}]
    job = {"name": "a", "groups": [{"containers": [SCRIPT]}], **fields}
    with Daemon("--config", "sites.yaml") as daemon, jobglot.Client(daemon.address) as client:
        verdicts = client.validate(job, targets).verdicts
    assert [verdict.valid for verdict in verdicts] == [True, True]
    assert min(verdicts, key=doubts).target.format == chosen
