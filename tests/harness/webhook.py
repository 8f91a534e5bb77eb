"""A client of the daemon's webhook that speaks as the API server does."""

import http.client
import json
import ssl
from typing import Any

from harness.certificates import KeyPair
from harness.daemon import Daemon, Json

LABEL = "jobglot.io/config"


def webhook_address(daemon: Daemon) -> str:
    return str(next(each["webhook_listen"] for each in daemon.log() if each["event"] == "serving"))


def config_map(text: str, name: str = "site", labelled: bool = True, **metadata: Any) -> Json:
    labels = {LABEL: "true"} if labelled else {}
    return {"apiVersion": "v1", "kind": "ConfigMap", "data": {"profiles.yaml": text},
            "metadata": {"name": name, "labels": labels, **metadata}}


def admission_review(new: Json | None, old: Json | None = None) -> Json:
    operation = "DELETE" if new is None else "CREATE" if old is None else "UPDATE"
    return {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview",
            "request": {"uid": "7", "namespace": "team", "operation": operation, "object": new,
                        "oldObject": old}}


class WebhookClient:
    def __init__(self, daemon: Daemon, trusted: KeyPair) -> None:
        host, port = webhook_address(daemon).split(":")
        self.address = (host, int(port))
        self.context = ssl.create_default_context(cafile=trusted.cert)

    def connect(self) -> http.client.HTTPSConnection:
        connection = http.client.HTTPSConnection(*self.address, context=self.context, timeout=60)
        connection.connect()
        return connection

    def send(self, body: Any, method: str = "POST", path: str = "/validate?timeout=5s",
             headers: dict[str, str] | None = None) -> tuple[int, str]:
        connection = self.connect()
        try:
            connection.request(method, path, body,
                               {"Content-Type": "application/json", **(headers or {})})
            reply = connection.getresponse()
            return reply.status, reply.read().decode()
        finally:
            connection.close()

    def review(self, new: Json | None, old: Json | None = None) -> Json:
        status, body = self.send(json.dumps(admission_review(new, old)))
        assert status == 200, body
        answer = json.loads(body)
        assert (answer["apiVersion"], answer["kind"]) == ("admission.k8s.io/v1", "AdmissionReview")
        assert answer["response"].pop("uid") == "7"
        return dict(answer["response"])
