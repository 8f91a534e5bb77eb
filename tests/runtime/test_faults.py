"""Replicas that are late, lost or false, and restarts."""

import contextlib
import hashlib
import hmac
import os
import signal
import socket
import struct
import threading

import pytest

from harness.process import wait_for
from harness.runtime import Job, run_job

STOPPED, RESTART = 198, 199
MANAGED = {"JOBGLOT_RESTARTS": ""}
HEADER = struct.Struct("<IHHQii")
CHALLENGE, JOIN, WELCOME = range(3)
FIRST_RUN_WAITS = """echo "run ${SLURM_RESTART_COUNT:-0}"
[ "$SLURM_RESTART_COUNT" ] || srun sh -c 'echo ready; exec sleep 600'; exit 0"""


def mac(key, message):
    return hmac.digest(key.encode(), message, hashlib.sha256)


def port_of(job, number=0):
    digest = mac(job.env["JOBGLOT_JOB_ID"], f"port -1 {number}".encode())
    return 25000 + int.from_bytes(digest[:4], "big") % 4400


def own_address():
    """One of many loopback addresses, so that tests side by side never want the same port."""
    return "127." + ".".join(str(1 + byte % 250) for byte in os.urandom(3))


def dial(job):
    def attempt():
        with contextlib.suppress(ConnectionError):
            address = job.env["JOBGLOT_HOSTS"].split(",")[0]
            return socket.create_connection((address, port_of(job)), 60)

    return wait_for(attempt, "the first replica's port", 60)


def frame(kind, data, node=0):
    return HEADER.pack(len(data), kind, node, 0, 0, 0) + data


def receive(connection):
    """The next message's data, or None if the connection is closed."""
    with contextlib.suppress(ConnectionError):
        if header := connection.recv(HEADER.size, socket.MSG_WAITALL):
            return connection.recv(HEADER.unpack(header)[0], socket.MSG_WAITALL)
    return None


def test_a_late_replica_is_waited_for():
    with Job("srun echo up", 3, started=[2]) as job:
        job.start(0)
        job.start(1)
        assert job.wait().lines == ["up"] * 3


def test_a_replica_that_never_comes_is_named():
    with Job("echo ran", 3, started=[0], env={"JOBGLOT_WAIT_SECONDS": "1"}) as job:
        finished = job.wait()
    assert (finished.status, finished.stdout) == (1, "")
    assert "without replica 1 (127.0.0.1), replica 2 (127.0.0.1)" in finished.stderr
    with Job("echo ran", 2, started=[1], env={"JOBGLOT_WAIT_SECONDS": "1"}) as job:
        finished = job.wait()
    assert finished.status == 1
    assert "without the first replica, 127.0.0.1: it does not answer" in finished.stderr


@pytest.mark.parametrize("rank", [0, 1])
def test_a_killed_replica_fails_the_job(rank):
    with Job(FIRST_RUN_WAITS, 3, env=MANAGED) as job:
        job.wait_for_log("ready", 3)
        job.replicas[rank].kill()
        finished = job.wait()
    assert finished.statuses[2] not in (0, STOPPED, RESTART)
    assert finished.statuses[1 - rank] == finished.statuses[2]
    assert "was killed, so the job fails" in finished.logs[1 - rank]


@pytest.mark.parametrize("rank", [0, 1])
def test_after_an_eviction_the_manager_restarts_the_others(rank):
    with Job(FIRST_RUN_WAITS, 3, env=MANAGED) as job:
        job.wait_for_log("ready", 3)
        job.replicas[rank].terminate()
        assert job.wait().statuses == [STOPPED if each == rank else RESTART for each in range(3)]
        for each in range(3):
            job.start(each, {"JOBGLOT_RESTARTS": "" if each == rank else "1"})
        finished = job.wait()
    assert (finished.statuses, finished.lines[-1]) == ([0, 0, 0], "run 1")


@pytest.mark.parametrize("rank", [0, 1])
def test_a_replacement_joins_only_the_next_attempt(rank):
    with Job(FIRST_RUN_WAITS, 3) as job:
        job.wait_for_log("ready", 3)
        evicted = job.replicas[rank]
        job.start(rank)
        evicted.terminate()
        finished = job.wait()
        assert evicted.wait(60) == STOPPED
    assert (finished.statuses, finished.lines[-1]) == ([0, 0, 0], "run 1")


@pytest.mark.parametrize("rank", [0, 1])
@pytest.mark.parametrize("settings", ["", "--no-requeue"])
def test_a_silent_replica_is_lost(rank, settings):
    with Job(FIRST_RUN_WAITS, 2, settings, env={**MANAGED, "JOBGLOT_SILENCE_SECONDS": "3"}) as job:
        job.wait_for_log("ready", 2)
        job.replicas[rank].send_signal(signal.SIGSTOP)
        job.replicas[1 - rank].wait(60)
        job.replicas[rank].send_signal(signal.SIGCONT)
        finished = job.wait()
    assert "has gone silent" in finished.logs[1 - rank]
    assert all(each != 0 and (each == RESTART) != bool(settings) for each in finished.statuses)


def test_heartbeats_keep_a_quiet_job_alive():
    assert run_job("sleep 4", 2, env={**MANAGED, "JOBGLOT_SILENCE_SECONDS": "3"}).statuses == [0, 0]


def test_a_requeue_from_a_task():
    script = """echo "run ${SLURM_RESTART_COUNT:-0} of $SLURM_JOB_ID"
[ "$SLURM_RESTART_COUNT" = 2 ] || srun -N1 -r1 sh -c 'scontrol requeue $SLURM_JOB_ID; sleep 600'"""
    job = run_job(script, 2)
    number = job.lines[0].split()[-1]
    assert (job.statuses, job.lines) == ([0, 0], [f"run {run} of {number}" for run in range(3)])
    assert run_job(script, 2, env=MANAGED).statuses == [RESTART, RESTART]
    refused = run_job("scontrol requeue $SLURM_JOB_ID || echo refused", 1, "--no-requeue")
    assert (refused.status, refused.lines) == (0, ["refused"])


@pytest.mark.parametrize("status", [STOPPED, RESTART])
def test_a_scripts_own_status_is_not_taken_for_the_runtimes(status):
    assert run_job(f"exit {status}", 2, env=MANAGED).statuses == [1, 1]
    assert run_job(f"exit {status}", 2).statuses == [status, status]


def test_a_peer_with_another_key_is_refused():
    with Job("srun echo up", 2, started=[0]) as job:
        dial_up = {"JOBGLOT_KEY": "another", "JOBGLOT_WAIT_SECONDS": "3"}
        assert job.start(1, dial_up).wait(60) == 1
        assert job.log() == ""
        assert "refuses this replica's key" in job.log(1)
        job.start(1)
        assert job.wait().lines == ["up", "up"]


def test_garbage_and_silent_connections_keep_nobody_out():
    with Job("srun echo up", 2, started=[0], hosts=[own_address()] * 2) as job:
        with contextlib.ExitStack() as stack:
            for garbage in (b"GET / HTTP/1.1\r\n" * 9, frame(JOIN, b"short"), frame(19, b"x" * 99)):
                connection = stack.enter_context(dial(job))
                assert receive(connection)
                connection.sendall(garbage)
                assert receive(connection) is None
            for _ in range(600):
                stack.enter_context(dial(job))
            job.start(1)
            assert job.wait().lines == ["up", "up"]


@pytest.mark.parametrize(
    ("rank", "port_offset", "fresh", "admitted"),
    [(1, 0, True, True), (2, 0, True, False), (1, 1, True, False), (1, 0, False, False)],
    ids=["right", "for another rank", "for another port", "for another challenge"],
)
def test_a_proof_is_hmac_sha256_and_serves_once(rank, port_offset, fresh, admitted):
    key = "longer than a block " * 4
    with Job("", 3, started=[0], hosts=[own_address()] * 3, env={"JOBGLOT_KEY": key}) as job:
        with dial(job) as earlier, dial(job) as connection:
            challenges = receive(earlier), receive(connection)
            said = os.urandom(32) + bytes(7)  # A nonce, and an empty introduction.
            exchange = f" {rank} {port_of(job) + port_offset} ".encode() + challenges[fresh] + said
            connection.sendall(frame(JOIN, mac(key, b"other" + exchange) + said, node=1))
            assert receive(connection) == (mac(key, b"first" + exchange) if admitted else None)


def test_a_false_first_replica_on_the_jobs_port_is_passed_over():
    address = own_address()
    with Job("srun echo up", 2, started=[], hosts=[address] * 2) as job:
        heard = []

        def pretend(server):
            with server.accept()[0] as connection:
                tag = mac(job.env["JOBGLOT_JOB_ID"], b"jobglot-run 1 -1")
                connection.sendall(frame(CHALLENGE, tag + bytes(32)))
                heard.append(receive(connection))
                connection.sendall(frame(WELCOME, heard[0][:32]))
                heard.append(receive(connection))

        # From its second connection on, it says nothing.
        with socket.create_server((address, port_of(job))) as server:
            thread = threading.Thread(target=pretend, args=[server], daemon=True)
            thread.start()
            job.start(1)
            thread.join(60)
            job.start(0)
            assert job.wait().lines == ["up", "up"]
    assert job.env["JOBGLOT_JOB_ID"].encode() not in heard[0]
    assert heard[1] is None


@pytest.mark.parametrize("nodes", [1, 2])
def test_no_replica_listens_while_the_script_runs(nodes):
    script = """listening=$(awk '$4 == "0A" { print "socket:[" $10 "]" }' /proc/net/tcp*)
for pid in $PPID $(srun sh -c 'echo $PPID'); do readlink /proc/$pid/fd/*; done >open
grep -c socket open; grep -cFx "$listening" open"""
    sockets, listening = run_job(script, nodes).lines
    assert (int(sockets) > 0, listening) == (True, "0")
