"""How the daemon starts and stops."""

import json
import signal

import pytest

from harness.daemon import FREE_PORTS, Daemon
from harness.process import program, run


def start_failure(**flags):
    given = {**FREE_PORTS, **{f"--{key.replace('_', '-')}": value for key, value in flags.items()}}
    done = run(program("jobglotd"), *(f"{key}={value}" for key, value in given.items()), timeout=30)
    assert done.returncode == 1
    last = [json.loads(line) for line in done.stderr.splitlines()][-1]
    assert (last["level"], last["event"]) == ("error", "start_failed")
    return last["reason"]


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT], ids=lambda each: each.name)
def test_signal_ends_it_cleanly(how):
    with Daemon() as daemon:
        daemon.call("ListBackends", {})
        assert daemon.stop(how) == 0
        assert [entry["event"] for entry in daemon.log()] == ["serving", "stopping", "stopped"]


def test_restart_on_the_same_ports():
    with Daemon() as first:
        first.call("ListBackends", {})
        first.metrics()
    with Daemon("--listen", first.address, "--metrics-listen", first.metrics_address) as second:
        assert second.address == first.address
        assert second.call("ListBackends", {})["backends"]


def test_port_in_use(daemon):
    assert daemon.address in start_failure(listen=daemon.address)


def test_metrics_port_in_use(daemon):
    assert daemon.metrics_address in start_failure(metrics_listen=daemon.metrics_address)


@pytest.mark.parametrize("address", ["50051", "127.0.0.1", "127.0.0.1:", "127.0.0.1:70000"])
def test_malformed_address_is_a_wrong_call(address):
    done = run(program("jobglotd"), "--listen", address, "--metrics-listen=127.0.0.1:0", timeout=30)
    assert done.returncode == 2 and "HOST:PORT" in done.stderr


def test_help_shows_the_defaults():
    done = run(program("jobglotd"), "--help")
    assert done.returncode == 0
    assert "127.0.0.1:50051" in done.stdout and "127.0.0.1:9464" in done.stdout
