"""The commands of docs/operate.md that need a real cluster."""

import json
import uuid

import pytest

from harness.cli import jobglot
from harness.deployment import CPU_REQUEST
from harness.operate import ON_KUBERNETES, ON_SLURM, following
from harness.process import ROOT, output_of, wait_for


def test_a_first_profile_for_slurm(slurm_cluster, tmp_path):
    with following(ON_SLURM, tmp_path) as reader:
        reader.run("scontrol show")
        reader.complete_the_profile()
        assert "current; profiles: lab" in reader.run("config check").stdout
    done = jobglot("validate", ROOT / "examples/hello.sbatch", "--target=slurm",
                   "--config", reader.profiles, "--profile=lab")
    assert "queue batch: fits" in done.stdout, done.stderr


@pytest.fixture
def name(kubernetes_cluster):
    """For the release and its namespace, which the page itself creates."""
    chosen = f"jobglot-{uuid.uuid4().hex[:10]}"
    yield chosen
    output_of("kubectl", "delete", "namespace", chosen, "--ignore-not-found", "--wait=false")


# With the other tests of the image, so that two builds never run at once.
@pytest.mark.xdist_group("deployment")
def test_from_the_nodes_to_a_service_that_answers(managers, kubernetes, image, name, tmp_path):
    managers.require("tools")
    repository, _, tag = image.rpartition(":")
    ours = {r"(--install |--namespace |deployment/|--server )jobglot\b": rf"\g<1>{name}",
            "registry.example.com/jobglot":
                f"{repository},image.tag={tag},resources.requests.cpu={CPU_REQUEST}",
            "my-orchestrator": kubernetes.namespace}

    def kubectl(*arguments):
        return output_of("kubectl", f"--namespace={name}", *arguments)

    def serves_the_change():
        # The kubelet would wait a minute or so, unless a pod changes.
        kubectl("annotate", "pods", "--all", "--overwrite", f"sync={uuid.uuid4()}")
        return "image: debian:12" in reader.run("exec --stdin", ours).stdout or None

    with following(ON_KUBERNETES, tmp_path) as reader:
        reader.run("get nodes")
        reader.complete_the_profile()
        assert "current; profiles: lab" in reader.run("config check").stdout
        assert "successfully rolled out" in reader.run("helm upgrade", ours).stdout
        assert "image: ubuntu:24.04" in reader.run("exec --stdin", ours).stdout

        reader.run("label namespace", ours)
        policies = json.loads(kubectl("get", "networkpolicies", "--output=json"))["items"]
        (caller,) = kubernetes.get(f"namespace/{kubernetes.namespace}")
        assert any(peer["namespaceSelector"]["matchLabels"].items()
                   <= caller["metadata"]["labels"].items()
                   for policy in policies for rule in policy["spec"].get("ingress", [])
                   for peer in rule["from"] if "namespaceSelector" in peer)

        watched = reader.run("logs deployment", ours).stdout
        assert "current; profiles: lab" in watched and '"event": "serving"' in watched

        pods = kubectl("wait", "pods", "--all", "--for=condition=Ready", "--timeout=100s")
        reader.edit_the_profile("ubuntu:24.04", "debian:12")
        reader.run("helm upgrade", ours)
        wait_for(serves_the_change, "the changed profile")
        assert set(pods.split()) <= set(
            kubectl("wait", "pods", "--all", "--for=condition=Ready", "--timeout=100s").split())
