"""Input, output and resources between a command and its tasks on other replicas."""

import hashlib
import os
import re
from pathlib import Path

from harness.process import wait_for
from harness.runtime import Job, run_job


def peak_megabytes(pid):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def test_every_byte_passes_both_ways(tmp_path):
    data = os.urandom(9_000_000)
    (tmp_path / "data").write_bytes(data)
    job = run_job("srun md5sum <data; cat data | srun -N1 -r2 cat | md5sum", 3, cwd=tmp_path)
    assert job.lines == [f"{hashlib.md5(data).hexdigest()}  -"] * 4


def test_lines_of_tasks_and_steps_do_not_mix():
    script = "{ for i in 1 2; do srun --overlap -l -n4 seq 100000 130000 & done; wait; } | cat"
    lines = run_job(script, 2).lines
    expected = [f"{task}: {number}" for task in range(4) for number in range(100000, 130001)]
    assert sorted(lines) == sorted(expected * 2)


def test_a_progress_bar_shows_before_its_line_ends():
    with Job("srun sh -c 'printf %2000s bar; sleep 600'") as job:
        job.wait_for_log("bar")


def test_files_of_a_step_also_reach_the_log_but_not_the_caller(tmp_path):
    job = run_job("echo \"[$(srun -o 'logs/%t' sh -c 'echo task $SLURM_PROCID')]\"", 2,
                  cwd=tmp_path)
    assert sorted(job.lines) == ["[]", "task 0", "task 1"]
    assert (tmp_path / "logs/1").read_text() == "task 1\n"


def test_a_task_that_never_reads_does_not_hold_up_one_that_does():
    reader = "if [ $SLURM_PROCID = 3 ]; then wc -l; touch read; fi"
    script = f"seq 300000 | srun -n4 sh -c '{reader}; until [ -e read ]; do sleep 0.05; done'"
    assert run_job(script, 2).lines == ["300000"]


def test_floods_with_a_stalled_reader_take_little_memory_and_block_nothing():
    script = """mkfifo stalled; exec 3<>stalled
yes | srun --overlap sh -c 'trap "touch got$SLURM_PROCID" USR1; yes & touch up$SLURM_PROCID
  while :; do sleep 0.05; done' >stalled &
until [ -e up0 ] && [ -e up1 ]; do sleep 0.05; done
sleep 1
kill -USR1 $!
until [ -e got0 ] && [ -e got1 ]; do sleep 0.05; done
srun --overlap echo other
echo "srun is $!"; wait"""
    with Job(script, 2, "--grace=1", env={"ASAN_OPTIONS": "quarantine_size_mb=1"}) as job:
        job.wait_for_log("srun is")
        assert job.log().count("other") == 2
        srun = int(re.search(r"srun is (\d+)", job.log())[1])
        for pid in (srun, job.replicas[0].pid, job.replicas[1].pid):
            assert peak_megabytes(pid) < 64


def test_a_stalled_log_blocks_neither_steps_nor_signals():
    script = """trap 'touch stopped' TERM
srun --overlap -o /dev/null -e /dev/null true
srun --overlap -o flood%t yes &
until [ -s flood1 ]; do sleep 0.05; done
sleep 1; echo "$(srun --overlap echo other)" >answer; wait"""
    read_end, write_end = os.pipe()
    with Job(script, 2, started=[1]) as job:
        job.start(0, stdout=write_end)
        os.close(write_end)
        wait_for(lambda: (job.cwd / "answer").exists() or None, "another step", 60)
        job.replicas[0].terminate()
        wait_for(lambda: (job.cwd / "stopped").exists() or None, "the trap", 60)
        assert (job.cwd / "answer").read_text() == "other\nother\n"
        assert (job.cwd / "flood1").stat().st_size < 4_000_000
        os.close(read_end)


def test_a_step_outlives_the_reader_of_its_output():
    script = """srun -N1 sh -c 'echo one; until [ -e gone ]; do sleep 0.05; done
  seq 99999; echo saved >f' | { head -n1; exec <&-; touch gone; }
echo "${PIPESTATUS[0]}"; cat f"""
    assert run_job(script, 2).lines == ["one", "0", "saved"]


def test_what_a_task_leaves_may_finish_its_output():
    script = """srun bash -c 'exec > >(sleep 0.05; tee out$SLURM_PROCID) 2>&-; echo last'
cat out?"""
    assert run_job(script, 2).lines == ["last"] * 4


def test_a_killed_command_ends_the_tasks_and_frees_their_cpus():
    script = """srun sh -c 'setsid sleep 600 & echo $! >pid$SLURM_PROCID; wait' &
until [ -s pid0 ] && [ -s pid1 ]; do sleep 0.05; done
kill -KILL $!
while kill -0 $(cat pid0 pid1) 2>/dev/null; do sleep 0.05; done
srun echo free"""
    assert run_job(script, 2).lines == ["free", "free"]


def test_a_step_ends_with_its_tasks_and_kills_what_they_left():
    script = """srun sh -c 'sleep 600 & echo $! >>pids
  sleep 600 >&- 2>&- & echo $! >>pids; printf end'
while kill -0 $(cat pids) 2>/dev/null; do sleep 0.05; done"""
    assert run_job(script, 2).stdout == "endend"


def test_a_task_on_another_node_starts_steps_with_its_folder_and_limits():
    inner = ("srun --overlap -N2 -n2 -w $SLURM_JOB_NODELIST "
             "sh -c 'echo $(hostname) $(umask) $(ulimit -n) $(pwd)'")
    script = f"cat >inner <<'END'\ncd /usr; umask 027; ulimit -Sn 99\n{inner}\nEND\n"
    job = run_job(script + "srun -N1 -n1 -w 127.0.0.2 sh inner", 2)
    assert sorted(job.lines) == [f"127.0.0.{node} 0027 99 /usr" for node in (1, 2)], job.stderr


def test_many_waiting_steps_each_run_once_and_never_too_many():
    task = "mkdir busy-$SLURMD_NODENAME && rmdir busy-$SLURMD_NODENAME && echo $0"
    script = f"for i in $(seq 150); do srun -Q -N1 -n1 --exact sh -c '{task}' $i & done; wait"
    assert sorted(map(int, run_job(script, 2, cpus=1).lines)) == list(range(1, 151))


def test_waiters_are_served_in_order_even_past_a_suspended_one():
    script = """srun sh -c 'touch up; until [ -e go ]; do sleep 0.05; done' &
until [ -e up ]; do sleep 0.05; done
for i in 0 1 2 3; do
  srun echo $i & pids[i]=$!
  # It has asked for its turn once it sleeps with its signals caught.
  until ls -l /proc/$!/fd | grep -q signalfd && grep -q '(sleeping)' /proc/$!/status
  do sleep 0.05; done
done
kill -STOP ${pids[0]}; touch go; wait ${pids[@]:1}; kill -CONT ${pids[0]}; wait"""
    assert run_job(script).lines == ["1", "2", "3", "0"]


def test_many_replicas():
    job = run_job("srun hostname | sort -u | wc -l", 32)
    assert (job.lines, set(job.statuses)) == (["32"], {0})
