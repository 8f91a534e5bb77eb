"""Certificates for the daemon's webhook, and a client that speaks as the API server does."""

import http.client
import json
import ssl
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.daemon import Daemon, Json
from harness.process import output_of

LABEL = "jobglot.io/config"


@dataclass
class KeyPair:
    cert: Path
    key: Path

    @classmethod
    def make(cls, folder: Path, algorithm: str = "ec", names: str = "IP:127.0.0.1") -> "KeyPair":
        """A new one for these names, which signs itself."""
        folder.mkdir(exist_ok=True)
        pair = cls(folder / "tls.crt", folder / "tls.key")
        curve = ("-pkeyopt", "ec_paramgen_curve:P-256") if algorithm == "ec" else ()
        output_of("openssl", "req", "-x509", "-newkey", algorithm, *curve, "-nodes", "-days", "1",
                  "-subj", "/CN=jobglot", "-addext", f"subjectAltName={names}",
                  "-out", pair.cert, "-keyout", pair.key)
        return pair

    def flags(self, address: str = "127.0.0.1:0") -> tuple[str | Path, ...]:
        return ("--webhook-listen", address, "--webhook-cert", self.cert, "--webhook-key", self.key)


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
