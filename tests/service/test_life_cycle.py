"""How the daemon starts and stops."""

import collections
import json
import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from harness.daemon import FREE_PORTS, SERVICE, Daemon
from harness.process import program, run, wait_for
from harness.samples import job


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


def test_it_drains_before_it_stops():
    with Daemon("--drain-delay", "600", "--probe-listen", "127.0.0.1:0") as daemon:
        probes = grpc.insecure_channel(daemon.probe_address, [("grpc.enable_http_proxy", 0)])
        for _ in range(2):
            daemon.process.terminate()
            wait_for(lambda: daemon.health() == "NOT_SERVING" or None, "the daemon to drain")
            for channel in (daemon.channel, probes):
                states = [daemon.health(name, channel) for name in ("", SERVICE, "liveness")]
                assert states == ["NOT_SERVING", "NOT_SERVING", "SERVING"]
            assert daemon.call("Translate", {"job": job(), "target": "slurm"})["documents"]
        probes.close()
        assert daemon.stop(signal.SIGINT) == 0


def test_a_call_in_flight_is_finished():
    batch = {"requests": [{"job": job(), "target": "kubernetes"}] * 5000}
    with Daemon("--shutdown-grace", "120") as daemon, ThreadPoolExecutor() as pool:
        call = pool.submit(daemon.call, "BatchTranslate", batch)
        while not call.done() and daemon.metrics()["jobglot_calls_in_flight"] == 0:
            pass
        daemon.process.terminate()
        assert len(call.result()["results"]) == 5000
        assert daemon.process.wait(timeout=60) == 0


def test_it_stops_amid_calls_that_come_and_are_cancelled():
    def flood(daemon):
        method = daemon.channel.unary_unary(f"/{SERVICE}/ListBackends")
        while daemon.process.poll() is None:
            calls = [method.future(b"", timeout=60) for _ in range(40)]
            for call in calls[::2]:
                call.cancel()
            answered.update(call.code() for call in calls[1::2])

    answered = collections.Counter()
    with Daemon() as daemon, ThreadPoolExecutor() as pool:
        flooding = pool.submit(flood, daemon)
        wait_for(lambda: answered[grpc.StatusCode.OK] > 200 or None, "answers")
        daemon.process.terminate()
        assert daemon.process.wait(timeout=60) == 0
        flooding.result()


def test_no_work_is_left_after_replies_that_were_slow_to_send():
    batch = {"requests": [{"job": job(), "target": "slurm"}] * 500}
    with Daemon("--shutdown-grace", "1") as daemon, ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: daemon.call("BatchTranslate", batch), range(8)))
        assert daemon.stop() == 0
        assert daemon.log()[-1]["event"] == "stopped"


def test_an_idle_client_does_not_hold_up_the_exit():
    preface_and_settings = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + b"\0\0\0\4\0\0\0\0\0"
    with Daemon("--shutdown-grace", "600") as daemon:
        host, port = daemon.address.split(":")
        with socket.create_connection((host, int(port)), timeout=60) as idle:
            idle.sendall(preface_and_settings)
            assert idle.recv(1)
            daemon.process.terminate()
            # Left to itself, gRPC waits 20 s for such a client.
            assert daemon.process.wait(timeout=15) == 0
        assert [entry["event"] for entry in daemon.log()] == ["serving", "stopping", "stopped"]


def test_work_that_outlasts_the_grace_is_abandoned(tmp_path):
    profiles, pipe = tmp_path / "profiles.yaml", tmp_path / "pipe"
    profiles.write_text("profiles: []")
    with Daemon("--shutdown-grace", "0", "--team-config", profiles) as daemon:
        os.mkfifo(pipe)
        pipe.replace(profiles)
        # It opens once the daemon reads it, and that reading lasts until it is closed.
        with profiles.open("w"):
            assert daemon.stop() == 0
        assert [entry["event"] for entry in daemon.log()][-2:] == ["work_abandoned", "stopped"]


def test_an_old_connection_is_asked_to_leave():
    with Daemon("--max-connection-age", "1") as daemon:
        states = []
        daemon.channel.subscribe(states.append)

        def connections():
            daemon.call("ListBackends", {})
            return states.count(grpc.ChannelConnectivity.READY)

        wait_for(lambda: connections() > 1 or None, "a second connection", timeout=60)
        daemon.channel.unsubscribe(states.append)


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
