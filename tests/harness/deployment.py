"""Jobglot's own image, and deploy/ applied to the testbed's cluster."""

import contextlib
import json
import os
import re
import subprocess
import sys
import uuid
from collections.abc import Iterator, Sequence
from typing import Any

from harness.chart import CHART, helm
from harness.kubernetes import Kubernetes, Object
from harness.manifests import render
from harness.process import ROOT, output_of, wait_for
from harness.testbed import SCRIPT

CLUSTER_WIDE = {"ClusterRole", "ClusterRoleBinding", "ValidatingWebhookConfiguration"}
NETWORK = "job-testbed"
NODE = "10.213.0.1"
SERVICE_RANGE = "10.213.2.0/24"
# The API server's certificate names the node, and not the Service in front of it.
API_SERVER = [{"name": "KUBERNETES_SERVICE_HOST", "value": NODE},
              {"name": "KUBERNETES_SERVICE_PORT", "value": "16443"}]
# The node has few CPUs to give.
CPU_REQUEST = "50m"
CALLER = ("ip", "netns", "exec", NETWORK, "env", f"PYTHONPATH={ROOT}/tests:{ROOT}/clients/python",
          sys.executable, "-m", "harness.caller")


@contextlib.contextmanager
def built_image(*flags: str) -> Iterator[str]:
    """Builds the Dockerfile and pushes the result. JOBGLOT_IMAGE stands in for the default one."""
    if not flags and (given := os.environ.get("JOBGLOT_IMAGE")):
        yield given
        return
    output_of(SCRIPT.with_name("base-image.sh"), timeout=900)
    cache = output_of("ccache", "--get-config", "cache_dir").strip()
    os.makedirs(cache, exist_ok=True)
    # A new tag, since the node pulls none twice.
    image = f"localhost:5000/jobglot:{uuid.uuid4().hex[:10]}"
    log = output_of("buildah", "bud", "--pull-never", f"--volume={cache}:/ccache",
                    "--build-arg=CCACHE_DIR=/ccache", f"--tag={image}", *flags, ROOT,
                    timeout=3600)
    print(log[log.rfind("./dev build"):])
    try:
        output_of("buildah", "push", "--quiet", image, timeout=600)
        yield image
    finally:
        output_of("buildah", "rmi", image)


def is_ready(pod: Object) -> bool:
    return "deletionTimestamp" not in pod["metadata"] and any(
        (each["type"], each["status"]) == ("Ready", "True")
        for each in pod["status"].get("conditions", []))


class Installation(Kubernetes):
    """A fresh namespace for deploy/, kept apart from others on the same cluster."""

    def __init__(self) -> None:
        super().__init__()
        self._cluster_wide: list[str] = []
        # The testbed has no default route, and a packet must have a route before kube-proxy's rules
        # see it. Without this only pods reach a Service, and the API server does not.
        output_of("ip", "-netns", NETWORK, "route", "replace", SERVICE_RANGE, "dev", "testbed0")

    def __enter__(self) -> "Installation":
        return self

    def __exit__(self, *_: object) -> None:
        if self._cluster_wide:
            self.kubectl("delete", "--ignore-not-found", *self._cluster_wide)
        self.close()

    def apply(self, objects: list[Object]) -> None:
        self.kubectl("apply", "--filename=-", stdin="\n".join(map(json.dumps, objects)))

    def install(self, image: str, components: tuple[str, ...] = (), ca_bundle: str = "") -> None:
        container = "/spec/template/spec/containers/0"
        deployment = [
            (f"{container}/image", image),
            (f"{container}/resources/requests/cpu", CPU_REQUEST),
            *((f"{container}/env/-", variable) for variable in API_SERVER),
            # Shorter, and so harder on clients. This cluster's DNS keeps an answer for 1 s.
            ("/spec/minReadySeconds", 3)]
        webhook = [
            ("/webhooks/0/clientConfig/caBundle", ca_bundle),
            ("/webhooks/0/namespaceSelector",
             {"matchLabels": {"kubernetes.io/metadata.name": self.namespace}})]
        objects = render(components, namespace=self.namespace, patches=[
            json_patch("Deployment", deployment),
            json_patch("ValidatingWebhookConfiguration", webhook)])
        for each in objects:
            if each["kind"] in CLUSTER_WIDE:
                add_to_name(each, f"-{self.namespace}")
                self._cluster_wide.append(f"{each['kind']}/{each['metadata']['name']}")
        self.apply(objects)

    @contextlib.contextmanager
    def release(self, image: str, values: Object) -> Iterator[str]:
        """Installs the chart for the length of the block, and gives what helm printed."""
        repository, _, tag = image.rpartition(":")
        target = ("jobglot", f"--namespace={self.namespace}")
        try:
            yield helm("install", *target, CHART, values={
                "image": {"repository": repository, "tag": tag}, "extraEnv": API_SERVER,
                "resources": {"requests": {"cpu": CPU_REQUEST}}, **values})
        finally:
            helm("uninstall", *target, "--ignore-not-found")

    def settled(self, gone: tuple[str, ...] = ()) -> list[Object]:
        """Waits for two ready pods and no other, with none of these names."""
        def pods() -> list[Object] | None:
            found = self.get("pods")
            done = all(is_ready(pod) and pod["metadata"]["name"] not in gone for pod in found)
            return found if done and len(found) == 2 else None

        try:
            return wait_for(pods, "two ready pods", timeout=300)
        except TimeoutError as error:
            raise TimeoutError(f"{error}\n{self.kubectl('events')}\n{self.logs()}") from None

    def sync_volumes(self) -> None:
        """The kubelet would wait a minute or so, unless a pod changes."""
        self.kubectl("annotate", "pods", "--all", "--overwrite", f"sync={uuid.uuid4()}")

    def delete(self, pod: Object) -> list[Object]:
        """Deletes the pod gracefully, and gives its log after the first line."""
        name = pod["metadata"]["name"]
        with subprocess.Popen(["kubectl", "--namespace", self.namespace, "logs", "--follow", name],
                              stdout=subprocess.PIPE) as log:
            assert log.stdout and log.stdout.readline()
            self.kubectl("delete", "pod", name, "--wait=false")
            return [json.loads(line) for line in log.stdout]

    def kill(self, pod: Object) -> None:
        """Ends the pod's daemon with SIGKILL, as a crash would."""
        container = pod["status"]["containerStatuses"][0]["containerID"].partition("://")[2]
        output_of(SCRIPT, "_enter", "kubernetes", "ctr", "--namespace=k8s.io", "task", "kill",
                  "--signal=SIGKILL", container)

    def answered_by(self, pod: Object) -> int:
        text = self.kubectl("get", "--raw", f"/api/v1/namespaces/{self.namespace}/pods/"
                            f"{pod['metadata']['name']}:9464/proxy/metrics")
        counts = re.findall(r'(?m)^jobglot_calls_total\{.*"Translate".*"OK"\} (\S+)$', text)
        return sum(int(float(each)) for each in counts)

    def host(self, service: str) -> str:
        return f"{service}.{self.namespace}.svc.cluster.local"

    def address(self, service: str) -> str:
        return f"dns://{NODE}:53/{self.host(service)}:50051"


def add_to_name(cluster_wide: Object, suffix: str) -> None:
    """A binding's role gets the suffix too."""
    cluster_wide["metadata"]["name"] += suffix
    if "roleRef" in cluster_wide:
        cluster_wide["roleRef"]["name"] += suffix


def json_patch(kind: str, values: Sequence[tuple[str, Any]]) -> Object:
    steps = [{"op": "add", "path": path, "value": value} for path, value in values]
    return {"target": {"kind": kind}, "patch": json.dumps(steps)}


def call_once(address: str, *flags: str) -> str:
    """Gives "answered", or the error."""
    return output_of(*CALLER, address, "--once", *flags).strip()


@contextlib.contextmanager
def calling(address: str, *flags: str) -> Iterator[Object]:
    """Calls throughout the block. After it, the result has `calls`, `lost` and `slowest`."""
    with subprocess.Popen([*CALLER, address, *flags], text=True, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as caller:
        first = caller.stdout and caller.stdout.readline()
        assert first == "answered\n", first
        tally: Object = {}
        try:
            yield tally
        finally:
            tally.update(json.loads(caller.communicate(timeout=120)[0]))
