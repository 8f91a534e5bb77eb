"""Callers that connect too often, ask for too much or never read cannot shut the others out."""

import contextlib
import os
import resource
import socket
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from bench import workloads
from bench.instruments import megabytes
from harness import http2
from harness.daemon import SERVICE, Daemon, Refusal, serialize
from harness.process import has_ipv6, wait_for
from harness.samples import job

TRANSLATE = f"/{SERVICE}/Translate"
SMALL = {"job": job(), "target": "slurm"}


def new_channel(address):
    return grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0),
                                           ("grpc.use_local_subchannel_pool", 1)])


def is_served(daemon, request):
    """On a new connection. None if it is not."""
    with new_channel(daemon.address) as channel, contextlib.suppress(Refusal):
        return daemon.call("Translate", request, channel=channel)["documents"]


def calls(daemon, status):
    return sum(count for series, count in daemon.metrics().items()
               if series.startswith("jobglot_calls_total") and f'"{status}"' in series)


@pytest.mark.parametrize("scarce", ["descriptors", "connections"])
def test_a_full_port_is_not_ready_and_accepts_again(scarce):
    flags = ["--max-connections=20"] if scarce == "connections" else []
    with Daemon("--probe-listen", "127.0.0.1:0", *flags) as daemon:
        with new_channel(daemon.probe_address) as probes:
            assert daemon.health(channel=probes) == "SERVING"
            if scarce == "descriptors":
                most = len(os.listdir(f"/proc/{daemon.process.pid}/fd")) + 20
                resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, (most, most))
            host, port = daemon.address.split(":")
            with contextlib.ExitStack() as flood:
                for _ in range(60):
                    flood.enter_context(socket.create_connection((host, int(port)), timeout=60))
                wait_for(lambda: daemon.health(channel=probes) == "NOT_SERVING" or None,
                         "the probe")
                assert daemon.health("liveness", probes) == "SERVING"
            wait_for(lambda: is_served(daemon, SMALL), "a new connection")
            wait_for(lambda: daemon.health(channel=probes) == "SERVING" or None, "the probe")


def test_a_connection_with_too_many_streams_is_closed(daemon):
    with http2.Connection(daemon.address) as connection, contextlib.suppress(ConnectionError):
        most = connection.settings[http2.MAX_CONCURRENT_STREAMS]
        assert most == 384
        connection.start(TRANSLATE, None, most + 1)
        while connection.socket.recv(1 << 16):
            pass
    assert is_served(daemon, SMALL)


def test_a_flood_of_streams_without_requests_ends_at_the_memory_limit():
    with Daemon() as daemon:
        limit = 2 * int(megabytes(daemon)) + 100
    with Daemon(f"--max-memory-mib={limit}") as daemon:
        with http2.Connection(daemon.address, polite=False) as flood, ThreadPoolExecutor() as pool:
            # It reads meanwhile, since gRPC neither reads nor closes while its own write is stuck.
            pool.submit(flood.start, TRANSLATE, None, 100 * limit)
            with contextlib.suppress(ConnectionError):
                while flood.socket.recv(1 << 16):
                    pass
        assert "connections_dropped" in [entry["event"] for entry in daemon.log()]
        wait_for(lambda: is_served(daemon, SMALL), "a new connection")


@pytest.mark.parametrize("open_window, listen", [
    pytest.param(False, "127.0.0.1:0", id="flow control"),
    pytest.param(True, "127.0.0.1:0", id="TCP"),
    pytest.param(True, "[::1]:0", id="IPv6",
                 marks=pytest.mark.skipif(not has_ipv6(), reason="it needs IPv6"))])
def test_unread_replies_count_until_their_caller_is_dropped(open_window, listen):
    large = workloads.sweep()
    with Daemon("--listen", listen) as daemon, \
            http2.Connection(daemon.address, open_window) as deaf:
        deaf.start(TRANSLATE, serialize("Translate", large), 3)
        wait_for(lambda: calls(daemon, "OK") + calls(daemon, "RESOURCE_EXHAUSTED") == 3 or None,
                 "the calls to end")
        assert daemon.call("Translate", SMALL)["documents"]
        wait_for(lambda: is_served(daemon, workloads.sweep(elements=30)), "room for a large reply")
        # Only the daemon can end this, since the caller has sent nothing wrong.
        with contextlib.suppress(ConnectionError):
            while deaf.socket.recv(1 << 20):
                pass


def test_a_small_request_with_a_large_reply_is_answered_whole(daemon):
    documents = daemon.call("Translate", workloads.sweep(elements=50))["documents"]
    assert sum(each["name"].endswith(".job.yaml") for each in documents) == 50


def test_the_targets_of_a_call_share_its_budget():
    request = workloads.sweep(elements=10)
    del request["target"]
    with Daemon("--max-reply-bytes=2000000") as daemon:
        few = daemon.call("Validate", request | {"targets": [{"format": "kubernetes"}] * 2})
        assert [verdict["valid"] for verdict in few["verdicts"]] == [True, True]
        with pytest.raises(Refusal, match="targets: .* limit of 2000000 bytes"):
            daemon.call("Validate", request | {"targets": [{"format": "kubernetes"}] * 5000})


def test_a_call_that_ends_without_a_request_fails_alone(daemon):
    without_request = daemon.channel.stream_unary(f"/{SERVICE}/ListBackends")
    for _ in range(3):
        assert without_request.future(iter(()), timeout=60).code() == grpc.StatusCode.INTERNAL
        assert daemon.call("ListBackends", {})["backends"]
