"""The Python clients lose no call while replicas stop, die, hang or move."""

import contextlib
import signal
import socket
import socketserver
import struct
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from grpc import StatusCode

import jobglot
from harness.daemon import Daemon
from harness.process import wait_for
from harness.samples import job
from jobglot.v1 import translation_service_pb2 as api
from jobglot.v1 import translation_service_pb2_grpc as stubs


class Scripted(stubs.TranslationServiceServicer):
    """Fails as a real daemon cannot be made to on demand, and then answers."""

    def __init__(self):
        self.failures = []
        self.trailers = ()
        self.deadlines = []

    def ListBackends(self, request, context):
        self.deadlines.append(context.time_remaining())
        if self.failures:
            context.set_trailing_metadata(self.trailers)
            context.abort(self.failures.pop(0), "as scripted")
        return api.ListBackendsResponse(config_revision="answered")


@pytest.fixture
def scripted():
    service, server = Scripted(), grpc.server(ThreadPoolExecutor(2))
    stubs.add_TranslationServiceServicer_to_server(service, server)
    service.address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    server.start()
    yield service
    server.stop(None)


def test_passing_failures_are_retried_within_one_deadline(connect, scripted):
    scripted.failures = [StatusCode.UNAVAILABLE, StatusCode.RESOURCE_EXHAUSTED,
                         StatusCode.CANCELLED, StatusCode.INTERNAL, StatusCode.UNKNOWN,
                         StatusCode.UNAVAILABLE]
    assert connect(scripted.address).list_backends(timeout=9).config_revision == "answered"
    assert len(scripted.deadlines) == 7
    assert scripted.deadlines[-1] < 8.6


@pytest.mark.parametrize("code, trailers", [
    (StatusCode.UNIMPLEMENTED, ()),
    (StatusCode.INTERNAL, [("grpc-status-details-bin", b"\x08\x0d")]),
    (StatusCode.INVALID_ARGUMENT, [("grpc-status-details-bin", b"\x08\x03\x1a\x01\xff")]),
], ids=["lasting", "the-daemon's-own", "garbled-details"])
def test_other_failures_are_raised_at_once(connect, scripted, code, trailers):
    scripted.failures, scripted.trailers = [code], trailers
    with pytest.raises(jobglot.Error) as caught:
        connect(scripted.address).list_backends()
    assert (caught.value.code, caught.value.message) == (code, "as scripted")
    assert (caught.value.diagnostics, len(scripted.deadlines)) == ([], 1)


@pytest.mark.parametrize("code, trailers", [
    (StatusCode.INTERNAL, ()),
    (StatusCode.UNAVAILABLE, [("grpc-status-details-bin", b"\x08\x0e")]),
], ids=["broken-stream", "plugin-down"])
def test_a_failure_that_may_last_is_given_up(scripted, code, trailers):
    scripted.failures, scripted.trailers = [code] * 100, trailers
    with jobglot.Client(scripted.address) as client, pytest.raises(jobglot.Error, match=code.name):
        client.list_backends()
    assert len(scripted.deadlines) == 9


def test_the_timeout_ends_retries_and_the_cause_is_told(scripted, caplog):
    scripted.failures = [StatusCode.UNAVAILABLE] * 100
    with jobglot.Client(scripted.address, timeout=5) as client:
        with pytest.raises(jobglot.Error, match="UNAVAILABLE: as scripted"):
            client.list_backends()
    assert [record.levelname for record in caplog.records] == ["WARNING"]


def test_a_request_that_is_too_large_is_not_retried(connect, daemon, caplog):
    caplog.set_level("DEBUG", "jobglot")
    with pytest.raises(jobglot.Error, match="RESOURCE_EXHAUSTED"):
        connect(daemon.address).detranslate(b"#" * (17 << 20))
    assert "retrying" not in caplog.text


class NameServer(socketserver.UDPServer):
    """Gives `hosts` as the addresses of any name, as a cluster's does for a headless Service."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), None)
        self.hosts = []

    def finish_request(self, request, sender):
        query, reply_socket = request
        question = query[12:query.index(0, 12) + 5]
        hosts = self.hosts if question.endswith(b"\0\1\0\1") else []
        records = [b"\xc0\x0c" + struct.pack("!HHIH", 1, 1, 0, 4) + socket.inet_aton(host)
                   for host in hosts]
        header = query[:2] + struct.pack("!5H", 0x8180, 1, len(records), 0, 0)
        reply_socket.sendto(header + question + b"".join(records), sender)


class Replicas:
    """Daemons behind one name, each on a loopback address of its own."""

    def __init__(self, names):
        self._names, self._port, self.started = names, "0", []

    def add(self):
        host = f"127.0.0.{len(self.started) + 2}"
        replica = Daemon("--listen", f"{host}:{self._port}")
        self.started.append(replica)
        self._port = replica.address.partition(":")[2]
        self._names.hosts = [*self._names.hosts, host]
        return replica

    def withdraw(self, replica):
        gone = replica.address.partition(":")[0]
        self._names.hosts = [host for host in self._names.hosts if host != gone]

    @property
    def target(self):
        return f"dns://127.0.0.1:{self._names.server_address[1]}/jobglot.test:{self._port}"


@pytest.fixture
def replicas():
    with NameServer() as names:
        threading.Thread(target=names.serve_forever, args=(0.05,)).start()
        group = Replicas(names)
        yield group
        names.shutdown()
    for replica in group.started:
        replica.stop(signal.SIGKILL)


@contextlib.contextmanager
def continuous_calls(client, timeout):
    """Raises at its end if any call failed."""
    done = threading.Event()

    def call(name):
        while not done.is_set():
            assert client.detranslate(job(name), timeout=timeout).jobs[0].name == name
            time.sleep(0.002)

    with ThreadPoolExecutor() as pool:
        callers = [pool.submit(call, f"caller{number}") for number in range(4)]
        try:
            yield
        finally:
            done.set()
            for caller in callers:
                caller.result()


def wait_until_used(replica):
    def calls():
        return sum(count for series, count in replica.metrics().items()
                   if series.startswith("jobglot_calls_total"))

    before = calls()
    wait_for(lambda: calls() > before + 20 or None, f"calls to {replica.address}", timeout=60)


def test_replicas_are_replaced_one_by_one_and_then_all_at_once(connect, replicas):
    first, second = replicas.add(), replicas.add()
    # Shorter than gRPC's default pause between two look-ups.
    with continuous_calls(connect(replicas.target), timeout=25):
        wait_until_used(first)
        wait_until_used(second)
        successors = []
        for old, how in ((first, signal.SIGTERM), (second, signal.SIGKILL)):
            successors.append(replicas.add())
            replicas.withdraw(old)
            old.stop(how)
            wait_until_used(successors[-1])
        for old in successors:
            replicas.withdraw(old)
            old.stop(signal.SIGKILL)
        wait_until_used(replicas.add())


def test_calls_leave_a_replica_that_falls_silent(replicas):
    silent, sound = replicas.add(), replicas.add()
    with jobglot.Client(replicas.target) as client, continuous_calls(client, timeout=None):
        wait_until_used(silent)
        wait_until_used(sound)
        silent.process.send_signal(signal.SIGSTOP)
        wait_until_used(sound)
