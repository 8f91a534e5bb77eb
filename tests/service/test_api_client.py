"""Answers that a real API server does not give on demand. The rest is in e2e/test_discovery.py."""

import http.server
import json
import ssl
import threading
import time
from contextlib import contextmanager

from harness.certificates import KeyPair
from harness.daemon import Daemon
from harness.process import wait_for
from harness.relay import Relay
from harness.teams import await_watch


@contextmanager
def answering(pair, code, headers):
    """Gives the server's port, and a list of the time and the path of each request."""
    seen = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append((time.monotonic(), self.path.partition("?")[0]))
            self.send_response(code)
            for name, value in {**headers, "Content-Length": "0"}.items():
                self.send_header(name, value)
            self.end_headers()

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pair.cert, pair.key)
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server.server_port, seen
        finally:
            server.shutdown()


def watching(pair, port, cluster=None, user=None, **variables):
    own = {"server": f"https://127.0.0.1:{port}", "certificate-authority": str(pair.cert)}
    path = pair.cert.with_name("kubeconfig")
    path.write_text(json.dumps({
        "current-context": "a",
        "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a"}}],
        "clusters": [{"name": "a", "cluster": own | (cluster or {})}],
        "users": [{"name": "a", "user": user or {"token": "abc"}}]}))
    return Daemon("--watch-config-maps", "--kubeconfig", path, variables=variables)


def test_retry_after_is_honoured(tmp_path):
    pair = KeyPair.make(tmp_path)
    with answering(pair, 429, {"Retry-After": "2"}) as (port, seen), watching(pair, port) as daemon:
        await_watch(daemon, "DISCONNECTED", "429")
        wait_for(lambda: len(seen) > 1 or None, "a second request")
    assert seen[1][0] - seen[0][0] >= 2


def test_no_proxy_is_used_and_no_redirect_is_followed(tmp_path):
    pair = KeyPair.make(tmp_path)
    headers = {"Location": "/elsewhere", "Retry-After": "300"}  # The wait must not delay the stop.
    with answering(pair, 307, headers) as (port, seen), Relay(port) as proxy:
        address = f"http://127.0.0.1:{proxy.port}"
        with watching(pair, port, https_proxy=address, ALL_PROXY=address, no_proxy="",
                      NO_PROXY="") as daemon:
            await_watch(daemon, "DISCONNECTED", "307")
        assert "work_abandoned" not in daemon.log_text()
    assert ([path for _, path in seen], proxy.connections) == (["/api/v1/configmaps"], 0)


def test_authorities_names_and_keys(tmp_path):
    pair = KeyPair.make(tmp_path, names="email:a@example.com")  # Only its common name is jobglot.
    good = KeyPair.make(tmp_path / "good")
    with answering(pair, 403, {}) as (port, seen):
        with watching(pair, port, {"tls-server-name": "jobglot"}) as daemon:
            await_watch(daemon, "DISCONNECTED", "hostname mismatch")
    assert seen == []
    mismatched = {"client-certificate": str(good.cert), "client-key": str(pair.key)}
    with answering(good, 403, {}) as (port, _):
        for cluster, user, reason in [
            ({"certificate-authority": None}, None, "403"),  # The system's authorities then count.
            ({"certificate-authority": str(good.key)}, None, "holds no PEM certificate"),
            ({}, mismatched, "must be a pair"),
        ]:
            with watching(good, port, cluster, user, SSL_CERT_FILE=str(good.cert)) as daemon:
                await_watch(daemon, "DISCONNECTED", reason)
