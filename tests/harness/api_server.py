"""A real kube-apiserver and etcd for one test file, which it may stop. No controller runs."""

import contextlib
import http.client
import json
import secrets
import shutil
import socket
import ssl
import subprocess
from pathlib import Path
from typing import Any

from harness.certificates import make_certificate
from harness.process import Result, output_of, run, wait_for

Json = dict[str, Any]

AUDIT_POLICY = {
    "apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["RequestReceived"],
    "rules": [{"level": "Metadata", "userGroups": ["system:serviceaccounts"]}],
}


def _free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as held:
        ports = [held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
                 for _ in range(count)]
    return ports


class ApiServer:
    """Serves on loopback within a `with` block. The testbed's kubectl must be on the PATH."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.port, etcd_port, peer_port = _free_ports(3)
        self._etcd_url = f"http://127.0.0.1:{etcd_port}"
        self._peer_url = f"http://127.0.0.1:{peer_port}"
        self._programs = Path(shutil.which("kubectl") or "").resolve().parent
        self._running: dict[str, subprocess.Popen[bytes]] = {}
        # It is its own authority, and that of client certificates.
        self.authority = make_certificate(folder / "tls", "/CN=localhost",
                                          "-addext", "subjectAltName=IP:127.0.0.1,DNS:api.test")
        self._tls = ssl.create_default_context(cafile=self.authority)
        self._token = secrets.token_hex()
        (folder / "tokens.csv").write_text(f"{self._token},admin,admin,system:masters\n")
        (folder / "audit.json").write_text(json.dumps(AUDIT_POLICY))
        self.admin = self.kubeconfig(folder / "admin", {"token": self._token})

    def __enter__(self) -> "ApiServer":
        try:
            self._spawn("etcd", "--data-dir=etcd", f"--listen-client-urls={self._etcd_url}",
                        f"--advertise-client-urls={self._etcd_url}",
                        f"--listen-peer-urls={self._peer_url}")
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for name in list(self._running):
            self.stop(name)

    def start(self) -> None:
        self._spawn(
            "kube-apiserver", f"--etcd-servers={self._etcd_url}", f"--secure-port={self.port}",
            "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/24",
            "--tls-cert-file=tls.crt", "--tls-private-key-file=tls.key", "--client-ca-file=tls.crt",
            "--token-auth-file=tokens.csv", "--authorization-mode=RBAC",
            "--service-account-issuer=https://api.test", "--service-account-key-file=tls.crt",
            "--service-account-signing-key-file=tls.key",
            "--audit-policy-file=audit.json", "--audit-log-path=audit.log",
            # Pages then come from etcd, and expire as soon as it is compacted.
            "--feature-gates=ListFromCacheSnapshot=false")
        wait_for(self._ready, "the API server to start")

    def stop(self, name: str = "kube-apiserver") -> None:
        process = self._running.pop(name)
        process.kill()
        process.wait()

    def compact(self) -> None:
        """Has etcd forget all but the present."""
        now = self.request("GET", "/api/v1/namespaces?limit=1")["metadata"]["resourceVersion"]
        output_of(self._programs / "etcdctl", f"--endpoints={self._etcd_url}", "compact", now)

    def kubeconfig(self, path: Path, user: Json, cluster: Json | None = None) -> Path:
        """Writes one. `cluster` overrides the settings that lead to this server."""
        own = {"server": f"https://127.0.0.1:{self.port}",
               "certificate-authority": str(self.authority)}
        path.write_text(json.dumps({
            "apiVersion": "v1", "kind": "Config", "current-context": "test",
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "clusters": [{"name": "test", "cluster": own | (cluster or {})}],
            "users": [{"name": "test", "user": user}]}))
        return path

    def kubectl(self, *arguments: str, stdin: str | bytes = "") -> str:
        done = self.try_kubectl(*arguments, stdin=stdin)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def try_kubectl(self, *arguments: str, stdin: str | bytes = "") -> Result:
        return run("kubectl", f"--kubeconfig={self.admin}", f"--cache-dir={self.folder}/cache",
                   *arguments, stdin=stdin)

    def request(self, method: str, path: str, body: Json | None = None) -> Json:
        """As the administrator, and far quicker than kubectl. A PATCH is a merge patch."""
        code, reply = self._send(method, path, body)
        assert code < 300, reply
        return dict(json.loads(reply))

    def apply(self, collection: str, body: Json) -> Json:
        """Creates the object, or merges it into the one of its name."""
        code, reply = self._send("PATCH", f"{collection}/{body['metadata']['name']}", body)
        if code == 404:
            return self.request("POST", collection, body)
        assert code < 300, reply
        return dict(json.loads(reply))

    def audit(self, account: str) -> list[Json]:
        """The server's record of a service account's requests."""
        lines = (self.folder / "audit.log").read_text().split("\n")[:-1]
        entries = {each["auditID"]: each for each in map(json.loads, lines)}
        return [each for each in entries.values()
                if each["user"]["username"].endswith(f":{account}")]

    def _send(self, method: str, path: str, body: Json | None = None) -> tuple[int, bytes]:
        kind = "merge-patch+json" if method == "PATCH" else "json"
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": f"application/{kind}"}
        link = http.client.HTTPSConnection("127.0.0.1", self.port, context=self._tls, timeout=60)
        with contextlib.closing(link):
            link.request(method, path, json.dumps(body) if body else None, headers)
            reply = link.getresponse()
            return reply.status, reply.read()

    def _spawn(self, name: str, *flags: str) -> None:
        with (self.folder / f"{name}.log").open("a") as log:
            self._running[name] = subprocess.Popen([self._programs / name, *flags],
                                                   cwd=self.folder, stdout=log, stderr=log)

    def _ready(self) -> bool | None:
        for name, process in self._running.items():
            assert process.poll() is None, (self.folder / f"{name}.log").read_text()[-2000:]
        with contextlib.suppress(OSError):
            return self._send("GET", "/readyz")[0] == 200 or None
        return None
