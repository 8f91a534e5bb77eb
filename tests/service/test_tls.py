"""TLS and mutual TLS on the gRPC port, and the plain port for probes."""

import shutil
import time

import grpc
import pytest

from harness.certificates import Authority
from harness.daemon import FREE_PORTS, Daemon, Refusal
from harness.process import program, run
from harness.samples import job_file

EXPIRY = 'jobglot_certificate_expiry_timestamp_seconds{use="grpc"}'
OPTIONS = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]


@pytest.fixture
def ours(tmp_path):
    return Authority(tmp_path / "ours")


@pytest.fixture
def theirs(tmp_path):
    return Authority(tmp_path / "theirs")


def tls_flags(issued):
    return "--tls-cert", issued.cert, "--tls-key", issued.key


def connect(daemon, trusted, client=None):
    own = (client.key.read_bytes(), client.cert.read_bytes()) if client else ()
    credentials = grpc.ssl_channel_credentials(trusted.cert.read_bytes(), *own)
    return grpc.secure_channel(daemon.address, credentials, OPTIONS)


def answers(daemon, channel):
    with channel:
        try:
            return bool(daemon.call("ListBackends", {}, channel=channel)["backends"])
        except Refusal as refusal:
            assert refusal.code == "UNAVAILABLE"
            return False


def events(daemon):
    return [each["event"] for each in daemon.log() if each["event"].startswith("certificate")]


def test_only_tls_is_spoken(ours, theirs):
    with Daemon(*tls_flags(ours.issue("server"))) as daemon:
        assert answers(daemon, connect(daemon, ours))
        assert not answers(daemon, connect(daemon, theirs))
        assert not answers(daemon, grpc.insecure_channel(daemon.address, OPTIONS))


def test_mutual_tls_takes_only_signed_clients(ours, theirs):
    with Daemon(*tls_flags(ours.issue("server")), "--tls-client-ca", ours.cert) as daemon:
        assert answers(daemon, connect(daemon, ours, ours.issue("client")))
        assert not answers(daemon, connect(daemon, ours))
        assert not answers(daemon, connect(daemon, ours, theirs.issue("client")))


def test_the_probe_port_has_health_and_nothing_else(ours):
    with Daemon(*tls_flags(ours.issue("server")), "--tls-client-ca", ours.cert,
                "--probe-listen", "127.0.0.1:0") as daemon:
        with grpc.insecure_channel(daemon.probe_address, OPTIONS) as channel:
            assert daemon.health(channel=channel) == "SERVING"
            with pytest.raises(Refusal, match="UNIMPLEMENTED"):
                daemon.call("ListBackends", {}, channel=channel)


def test_a_renewal_counts_once_it_is_whole(ours, theirs):
    served, renewed = ours.issue("server"), theirs.issue("server", days=9)
    with Daemon(*tls_flags(served)) as daemon, connect(daemon, ours) as earlier:
        assert daemon.health(channel=earlier) == "SERVING"
        assert round((daemon.metrics()[EXPIRY] - time.time()) / 86400) == 1
        shutil.copy(renewed.cert, served.cert)
        assert answers(daemon, connect(daemon, ours))
        shutil.copy(renewed.key, served.key)
        assert answers(daemon, connect(daemon, theirs))
        assert not answers(daemon, connect(daemon, ours))
        assert daemon.health(channel=earlier) == "SERVING"
        assert round((daemon.metrics()[EXPIRY] - time.time()) / 86400) == 9
        assert events(daemon) == ["certificate_kept", "certificate_changed"]


def test_the_clients_authority_is_reloaded_and_never_dropped(ours, theirs, tmp_path):
    trusted = tmp_path / "clients.crt"
    shutil.copy(ours.cert, trusted)
    old, new = ours.issue("client"), theirs.issue("client")
    with Daemon(*tls_flags(ours.issue("server")), "--tls-client-ca", trusted) as daemon:
        trusted.write_text("")
        assert answers(daemon, connect(daemon, ours, old))
        assert not answers(daemon, connect(daemon, ours))
        shutil.copy(theirs.cert, trusted)
        assert answers(daemon, connect(daemon, ours, new))
        assert not answers(daemon, connect(daemon, ours, old))


@pytest.mark.parametrize("flag", ["--tls-cert", "--tls-key", "--tls-client-ca"])
def test_an_unusable_file_stops_the_start(ours, tmp_path, flag):
    issued, bad = ours.issue("server"), tmp_path / "bad.pem"
    bad.write_text("no certificate\n")
    flags = {**FREE_PORTS, "--tls-cert": issued.cert, "--tls-key": issued.key, flag: bad}
    done = run(program("jobglotd"), *(f"{key}={value}" for key, value in flags.items()))
    assert done.returncode == 1 and f"{bad} does not hold" in done.stderr


@pytest.mark.parametrize("flags", [["--tls-cert", "a"], ["--tls-client-ca", "a"],
                                   ["--tls-cert", "", "--tls-key", ""]])
def test_half_of_tls_is_a_wrong_call(flags):
    assert run(program("jobglotd"), *flags, timeout=30).returncode == 2


def test_the_command_line(ours):
    client = ours.issue("client")
    with Daemon(*tls_flags(ours.issue("server")), "--tls-client-ca", ours.cert) as daemon:
        def convert(*flags):
            return run(program("jobglot"), "convert", "-", "--to", "slurm", "--server",
                       daemon.address, *flags, stdin=job_file())

        assert "#SBATCH" in convert("--tls-ca", ours.cert, *tls_flags(client)).stdout
        for flags in ([], ["--tls"], ["--tls-ca", ours.cert]):
            refused = convert(*flags)
            assert (refused.returncode, refused.stdout) == (1, "") and "--tls" in refused.stderr
        assert "is not a PEM file" in convert("--tls-ca", "/dev/null").stderr
