"""Kueue's objects mean the same after the real API server has stored and printed them."""

import json

import pytest

from harness.cli import convert, jobglot
from harness.process import ROOT, output_of

EXAMPLE = ROOT / "examples/sites/gpu-cluster-kueue.yaml"
KINDS = "localqueues.kueue.x-k8s.io,clusterqueues.kueue.x-k8s.io,resourceflavors.kueue.x-k8s.io"


def job(namespace, gpus, replicas=1, flavor=""):
    container = {"image": "busybox", "command": ["true"], "resources": {"cpu": "1", "gpus": gpus}}
    group = {"replicas": replicas, "placement": {"flavor": flavor}, "containers": [container]}
    return json.dumps({"name": "j", "namespace": namespace, "queue": "gpu-queue",
                       "groups": [group]})


def queues(config, namespace):
    listed = jobglot("queues", "--json", "--namespace", namespace, "--config", config)
    return json.loads(listed.stdout)["queues"]


def admission(config, text):
    checked = jobglot("validate", "-", "--target", "kubernetes", "--json", "--config", config,
                      stdin=text)
    return json.loads(checked.stdout)["verdicts"][0]["admissions"][0]


@pytest.fixture
def applied(crds, kubernetes, tmp_path):
    """The example, moved to the test's namespace and created on the server."""
    if "clusterqueues.kueue" not in output_of("kubectl", "get", "crds", "--output=name"):
        pytest.skip("needs Kueue's CustomResourceDefinitions")
    path = tmp_path / "example.yaml"
    path.write_text(EXAMPLE.read_text().replace("namespace: default",
                                                f"namespace: {kubernetes.namespace}"))
    try:
        kubernetes.kubectl("create", "--validate=strict", f"--filename={path}")
        yield path
    finally:
        kubernetes.kubectl("delete", "--ignore-not-found", f"--filename={path}")


# One at a time, since the example's cluster queue and flavors are in no namespace.
@pytest.mark.xdist_group("kueue")
@pytest.mark.parametrize("output", ["yaml", "json"])
def test_what_kubectl_prints_gives_the_same_answers(applied, kubernetes, tmp_path, output):
    space = kubernetes.namespace
    printed = tmp_path / f"printed.{output}"
    printed.write_text(kubernetes.kubectl("get", f"{KINDS},namespaces", f"--output={output}"))

    [queue] = queues(printed, space)
    assert [queue] == queues(applied, space)
    assert queue["active"]
    assert [flavor["name"] for flavor in queue["flavors"]] == ["a100", "l4"]

    for text, expected in [(job(space, "4"), ["FITS", "FITS", "FITS"]),
                           (job(space, "8", replicas=8), ["FITS", "FITS", "NEVER"]),
                           (job(space, "8", replicas=9), ["NEVER", "NEVER", "NEVER"]),
                           (job(space, "4", flavor="l4"), ["FITS", "NEVER", "FITS"])]:
        verdict = admission(printed, text)
        assert verdict == admission(applied, text)
        states = [each["state"] for each in [verdict, *verdict["flavors"]]]
        assert states == [f"ADMISSION_STATE_{state}" for state in expected]

    [pinned] = kubernetes.dry_run(convert(job(space, "4", flavor="l4"), "kubernetes",
                                          "--config", printed))
    pod = pinned["spec"]["template"]["spec"]
    assert pod["nodeSelector"] == {"nvidia.com/gpu.product": "NVIDIA-L4"}
    assert [each["key"] for each in pod["tolerations"]] == ["nvidia.com/gpu"]
