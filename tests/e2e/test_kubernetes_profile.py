"""Profiled workloads on the real Kubernetes."""

import json

import pytest

from harness.cli import convert
from harness.process import ROOT
from harness.testbed import SHELL_IMAGE

SITES = {
    "full": ROOT / "tests/translators/kube/site_defaults/full.yaml",
    "gpu-cluster": ROOT / "examples/sites",
}
DEMANDING = """
name: train-%s
interruptible: true
data: {inputs: [{uri: "store:in", path: set}], outputs: [{uri: "store:out"}]}
groups:
  - replicas: 2
    containers: [{image: trainer, command: [fit], resources: {gpus: 1, gpu_models: [a100, l4]}}]
"""
ODD_NAME = "it's $(HOME) $$ `id` {path}"


@pytest.mark.parametrize("target, kind", [("kubernetes", "Job"), ("kuberay", "RayJob")])
def test_the_server_takes_profiled_output(kubernetes, crds, target, kind):
    for profile, config in SITES.items():
        flags = ["--from", "jobglot", "--config", config, "--profile", profile]
        if target == "kuberay":  # Ray's pods cannot wait for the upload.
            flags += ["--allow", "BEHAVIOR_DIFFERS:data.outputs"]
        workload = kubernetes.dry_run(convert(DEMANDING % profile, target, *flags))[-1]
        assert workload["kind"] == kind
        assert "-uploader" in json.dumps(workload)


def job_on_store(name, store, script, **data):
    container = {"image": SHELL_IMAGE, "script": script,
                 "mounts": [{"volume": "s", "path": "/store"}]}
    group = {"volumes": [{"name": "s", "host": {"path": store, "create": True}}],
             "containers": [container]}
    return json.dumps({"name": name, "retries": {"limit": 0}, "data": data, "groups": [group]})


@pytest.fixture
def run_on_store(kubernetes, tmp_path):
    """Runs a script in a job whose co-pilot copies from and to a folder of the node."""
    pilot = {"image": SHELL_IMAGE, "start-timeout": "20s", "timeout": "1m", "storage": "10Mi",
             "download-command": ["cp", "-r", "{uri}", "{path}"],
             "upload-command": ["cp", "-r", "{path}", "{uri}"]}
    section = {"default-memory": "64Mi", "co-pilot": pilot}
    config = tmp_path / "site.yaml"
    config.write_text(json.dumps({"profiles": [{"name": "site", "kubernetes": section}]}))

    def run(name, script, **data):
        job = job_on_store(name, f"/tmp/{kubernetes.namespace}", script, **data)
        flags = ("--from", "jobglot", "--config", config, "--profile", "site")
        return kubernetes.run(convert(job, "kubernetes", *flags))

    return run


def test_data_goes_in_and_comes_out(run_on_store):
    stored = run_on_store("first", "echo hello > /var/flyte/outputs/word",
                          outputs=[{"uri": f"/store/{ODD_NAME}", "path": "word"}])
    assert stored.succeeded, stored
    fetched = run_on_store("second", "tr a-z A-Z < /var/flyte/inputs/a/b; ls /store; rm /store/*",
                           inputs=[{"uri": f"/store/{ODD_NAME}", "path": "a/b"}])
    assert fetched.succeeded, fetched
    assert f"HELLO\n{ODD_NAME}\n" in fetched.output


def test_a_failed_download_fails_the_job(run_on_store):
    outcome = run_on_store("missing", "echo started", inputs=[{"uri": "/store/none", "path": "a"}])
    assert not outcome.succeeded
    assert "/store/none" in outcome.output and "started" not in outcome.output


def test_a_failed_upload_fails_the_job(run_on_store):
    outcome = run_on_store("lost", "echo worked", outputs=[{"uri": "/store/a", "path": "none"}])
    assert not outcome.succeeded
    assert "worked" in outcome.output and "the upload failed" in outcome.output
