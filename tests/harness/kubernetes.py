"""Runs documents on the real Kubernetes."""

import json
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness.outcome import Outcome
from harness.process import output_of, run, wait_for

Object = dict[str, Any]


def _objects_in(printed: str) -> Iterator[Object]:
    """kubectl prints either a List, or one JSON object after another."""
    decoder = json.JSONDecoder()
    while printed := printed.lstrip():
        found, end = decoder.raw_decode(printed)
        yield from found["items"] if found["kind"] == "List" else [found]
        printed = printed[end:]


def _drop_cpu(node: Any) -> None:
    if isinstance(node, dict):
        for amounts in (node.get("requests"), node.get("limits")):
            if isinstance(amounts, dict):
                amounts.pop("cpu", None)
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            _drop_cpu(child)


def _verdict(workload: Object) -> bool | None:
    status = workload.get("status", {})
    ends = {each["type"] for each in status.get("conditions", []) if each["status"] == "True"}
    ends.add(status.get("phase"))
    if ends & {"Complete", "Succeeded"}:
        return True
    return False if "Failed" in ends else None


class Kubernetes:
    """A fresh namespace, which `close` deletes."""

    def __init__(self) -> None:
        self.namespace = f"test-{uuid.uuid4().hex[:10]}"
        self._volumes: list[str] = []
        output_of("kubectl", "create", "namespace", self.namespace)
        # A pod is refused until its namespace has a service account.
        self.kubectl("wait", "--for=create", "serviceaccount/default", "--timeout=100s")

    def close(self) -> None:
        output_of("kubectl", "delete", f"namespace/{self.namespace}", *self._volumes,
                  "--wait=false")

    def claim(self, name: str, folder: Path) -> str:
        """Makes a claim that holds the folder, and returns it as `--volume` takes it."""
        volume = f"{self.namespace}-{name}"
        self._volumes.append(f"persistentvolume/{volume}")
        size = {"storage": "1Gi"}
        shared: Object = {"accessModes": ["ReadWriteMany"], "storageClassName": ""}
        self._create([json.dumps(each) for each in (
            {"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": volume},
             "spec": {**shared, "capacity": size, "hostPath": {"path": str(folder)}}},
            {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": name},
             "spec": {**shared, "resources": {"requests": size}, "volumeName": volume}})])
        return f"{name}:{folder}"

    def kubectl(self, *arguments: str, stdin: str = "") -> str:
        return output_of("kubectl", "--namespace", self.namespace, *arguments, stdin=stdin)

    def get(self, *names: str) -> list[Object]:
        return list(_objects_in(self.kubectl("get", "--output=json", *names)))

    def dry_run(self, documents: list[str]) -> list[Object]:
        """The objects that the server would store. Fails if it refuses one or any field of it."""
        return self._create(documents, "--dry-run=server")

    def create(self, documents: list[str], keep_cpu: bool = False) -> list[Object]:
        """Creates the objects, by default without CPU amounts: the one node has few to give."""
        objects = self._create(documents, "--dry-run=client", validate="false")
        if not keep_cpu:
            _drop_cpu(objects)
        # Not as a List, which kubectl would check itself rather than leave to the server.
        return self._create(["\n".join(json.dumps(each, ensure_ascii=False) for each in objects)])

    def run(self, documents: list[str], keep_cpu: bool = False, timeout: float = 180) -> Outcome:
        """Creates the objects, and waits for the Jobs and Pods among them to end."""
        created = [each for each in self.create(documents, keep_cpu)
                   if each["kind"] in ("Job", "Pod")]
        assert created, "the documents hold no Job and no Pod"
        return self.outcome(*(f"{each['kind']}/{each['metadata']['name']}" for each in created),
                            timeout=timeout)

    def outcome(self, *names: str, timeout: float = 180) -> Outcome:
        """Waits for the named Jobs and Pods to end."""
        def all_succeeded() -> bool | None:
            verdicts = [_verdict(each) for each in self.get(*names)]
            return None if None in verdicts else all(verdicts)

        try:
            return Outcome(wait_for(all_succeeded, " and ".join(names), timeout), self.logs())
        except TimeoutError as error:
            raise TimeoutError(f"{error}\n{self.kubectl('events')}\n{self.logs()}") from None

    def logs(self) -> str:
        command = ("kubectl", "--namespace", self.namespace, "logs", "--all-containers")
        pods = self.kubectl("get", "pods", "--output=name").split()
        return "".join(run(*command, "--ignore-errors", pod).stdout for pod in pods)

    def _create(self, documents: list[str], *flags: str, validate: str = "strict") -> list[Object]:
        stream = "\n---\n".join(text.removesuffix("\n") for text in documents) + "\n"
        command = ("create", f"--validate={validate}", "--output=json", "--filename=-", *flags)
        return list(_objects_in(self.kubectl(*command, stdin=stream)))
