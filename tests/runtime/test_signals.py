"""Stopping a job: signals to its replicas, and its time limit."""

import signal

import pytest

from harness.runtime import Job, run_job

STOPPED, RESTART = 198, 199

# It counts its signals, and saves its state well after the script's shell has died.
SAVER = """cat >saver <<'END'
count=0
trap 'count=$((count + 1))' TERM
echo ready
until [ $count != 0 ]; do sleep 0.05; done
sleep 0.5; sleep 0.2
echo "saved after $count" | tee -a saved
END
"""


@pytest.mark.parametrize(("rank", "sent"), [(0, signal.SIGTERM), (1, signal.SIGINT)])
def test_a_signal_to_any_replica_reaches_every_process_once(rank, sent):
    script = SAVER + "(setsid sh saver &); srun sh -c '(setsid sh saver &); sh saver; :'"
    with Job(script, 2, "--no-requeue") as job:
        job.wait_for_log("ready", 5)
        job.replicas[rank].send_signal(sent)
        finished = job.wait()
        assert (job.cwd / "saved").read_text() == "saved after 1\n" * 5
    assert finished.lines.count("saved after 1") == 5
    assert (finished.statuses[rank], finished.statuses[1 - rank]) == (STOPPED, 143)


def test_signals_to_all_replicas_still_count_once():
    with Job(SAVER + "srun sh saver", 3, env={"JOBGLOT_RESTARTS": ""}) as job:
        job.wait_for_log("ready", 3)
        for replica in job.replicas.values():
            replica.terminate()
        finished = job.wait()
    assert (finished.statuses, finished.lines.count("saved after 1")) == ([STOPPED] * 3, 3)


def test_what_ignores_the_signal_is_killed_after_the_grace():
    script = "trap '' TERM; srun sh -c 'trap \"\" TERM; echo ready; sleep 600'"
    with Job(script, 2, "--grace=1 --no-requeue") as job:
        job.wait_for_log("ready", 2)
        job.replicas[0].terminate()
        assert job.wait().statuses == [STOPPED, 137]


def test_the_time_limit_fails_the_job_whatever_the_script_says():
    script = "trap 'srun echo late; exit 0' TERM; sleep 600 & wait"
    job = run_job(script, 2, "--time=2", env={"JOBGLOT_RESTARTS": ""})
    assert (job.statuses, job.stdout) == ([143, 143], "")
    assert "the job has reached its time limit" in job.stderr


def test_a_signal_at_the_time_limit_restarts_nothing():
    script = "trap 'echo near' USR1; sleep 600 & wait; wait"
    with Job(script, 2, "--time=4 --signal=B:USR1@1", env={"JOBGLOT_RESTARTS": ""}) as job:
        job.wait_for_log("near")
        job.replicas[1].terminate()
        assert job.wait().statuses == [143, 143]


@pytest.mark.parametrize(("prefix", "expected"), [("B:", ["script"]), ("", ["task", "task"])])
def test_the_warning_goes_to_the_script_or_to_the_tasks(prefix, expected):
    script = """trap 'echo script; exit' USR1
srun sh -c 'trap "echo task; exit" USR1; sleep 600 & wait' & wait"""
    job = run_job(script, 2, f"--time=600 --signal={prefix}USR1@597")
    assert (job.status, job.lines) == (0, expected)


def test_a_user_signal_to_the_first_replica_goes_to_the_script():
    with Job("trap 'exit 5' USR2; echo ready; sleep 600 & wait") as job:
        job.wait_for_log("ready")
        job.replicas[0].send_signal(signal.SIGUSR2)
        assert job.wait().status == 5


def test_a_trap_may_requeue_at_the_time_limit():
    script = "trap 'scontrol requeue $SLURM_JOB_ID' TERM; sleep 600 & wait"
    assert run_job(script, 2, "--time=2", env={"JOBGLOT_RESTARTS": ""}).statuses == [RESTART] * 2


def test_one_job_leaves_another_alone():
    with Job("echo ready; until [ -e go ]; do sleep 0.05; done") as other:
        other.wait_for_log("ready")
        assert run_job("sleep 600", 1, "--time=1").status == 143
        (other.cwd / "go").touch()
        assert other.wait().status == 0
