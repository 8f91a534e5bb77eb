"""The metrics port, as one of the daemon's HTTP ports, beside clients that misbehave."""

import gzip
import http.client
import os
import resource
import socket
from contextlib import ExitStack, closing, suppress

from harness.daemon import Daemon


def connect(daemon):
    host, port = daemon.metrics_address.split(":")
    return socket.create_connection((host, int(port)), timeout=60)


def is_closed(link):
    link.setblocking(False)
    with suppress(BlockingIOError):
        return link.recv(1) == b""
    return False


def test_scrapes_are_answered_while_idle_connections_stay_open():
    with Daemon() as daemon, ExitStack() as stack:
        idle = [stack.enter_context(connect(daemon)) for _ in range(300)]
        assert "jobglot_calls_in_flight" in daemon.metrics()
        assert is_closed(idle[0]) and not is_closed(idle[-1])


def test_it_accepts_again_after_running_out_of_descriptors():
    with Daemon() as daemon:
        most = len(os.listdir(f"/proc/{daemon.process.pid}/fd")) + 20
        resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, (most, most))
        with ExitStack() as stack:
            idle = [stack.enter_context(connect(daemon)) for _ in range(50)]
            assert daemon.metrics() and is_closed(idle[0])
        assert daemon.metrics()


def test_paths_methods_and_compression(daemon):
    def ask(method, path, **headers):
        with closing(http.client.HTTPConnection(daemon.metrics_address, timeout=60)) as link:
            link.request(method, path, headers=headers)
            reply = link.getresponse()
            return reply.status, reply.getheader("Allow"), reply.read()

    assert ask("GET", "/")[0] == 404
    assert ask("POST", "/metrics")[:2] == (405, "GET")
    packed = ask("GET", "/metrics?a=b", **{"Accept-Encoding": "gzip"})[2]
    assert b"\njobglot_build_info{" in gzip.decompress(packed)
