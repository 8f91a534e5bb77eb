"""`jobglot-run batch`: what scripts for PBS, LSF and Grid Engine get, with replicas on loopback."""

import functools
import re
import shlex

import pytest

from harness.mpi import LIBRARIES, build_worlds
from harness.runtime import Job, run_job, runtime

run = functools.partial(run_job, manager="batch")
SECOND = "second=${JOBGLOT_HOSTS#*,}\n"
RESTART = 199

# The variables by which mpirun recognises each manager, and a node file with a line for each slot.
DIALECTS = """
printf '%s\\n' 127.0.0.2 127.0.0.2 127.0.0.3 127.0.0.3 >nodes
printf '%s 1 all.q UNDEFINED\\n' 127.0.0.2 >pe
export PBS_ENVIRONMENT=PBS_BATCH PBS_NODEFILE=$PWD/nodes PBS_JOBID=1.server
export LSB_JOBID=1 LSB_HOSTS=127.0.0.2 LSB_MCPU_HOSTS='127.0.0.2 1'
export SGE_ROOT=$PWD PE_HOSTFILE=$PWD/pe ARC=lx-amd64 JOB_ID=1
"""


def test_the_script_runs_once_with_the_neutral_facts_and_nothing_of_slurm():
    script = """
        echo $JOBGLOT_HOSTS $JOBGLOT_ALL_HOSTS $JOBGLOT_ARRAY_INDEX $JOBGLOT_RESTART_COUNT $1
        for host in ${JOBGLOT_ALL_HOSTS//,/ }; do jobglot-rsh $host hostname; done
        env | grep ^SLURM; ls $JOBGLOT_RUN_FOLDER/bin | grep srun
        echo $JOBGLOT_JOB_ID"""
    settings = "--nodes=2,1 --array=3,7 --output=log.%j.%a.%N"
    with Job(script, 3, settings, arguments=["word"], env={"JOBGLOT_ARRAY_INDEX": "7"},
             started=[0, 1], manager="batch") as job:
        job.command[2] += " --group=1"
        job.start(2, {"JOBGLOT_RANK": "0"})
        done = job.wait()
        hosts, number = ["127.0.0.1", "127.0.0.2", "127.0.0.3"], done.lines[-1]
        assert done.lines == [f"{','.join(hosts[:2])} {','.join(hosts)} 7 0 word", *hosts, number]
        assert re.fullmatch(r"\d{7}", number)
        assert (job.cwd / f"log.{number}.7.127.0.0.1").read_text() == done.stdout
        assert (done.statuses, done.logs[1:]) == ([0, 0, 0], ["", ""])


def test_a_lone_node_reaches_itself():
    done = run('#!/bin/sh\n[ "$(jobglot-rsh "$JOBGLOT_HOSTS" hostname)" = "$JOBGLOT_HOSTS" ] &&'
               " PATH=/usr/bin:/bin && jobglot-rsh localhost echo here")
    assert (done.status, done.lines) == (0, ["here"]), done.stderr


def test_rsh_carries_words_environment_folder_streams_and_status():
    done = run(SECOND + """
        mkdir below; cd below; export OWN='a b'
        jobglot-rsh $second printf '[%s]' '$OWN; *' '' -n; echo
        printf 'in\\0put' | jobglot-rsh $second sh -c \\
            'tr "\\0" -; echo " $OWN ${PWD##*/} $JOBGLOT_RANK $HOSTNAME"; echo bad >&2; exit 7'
        echo $?
        jobglot-rsh $second sh -c 'kill -KILL $$'; echo $?
        jobglot-rsh $second jobglot-rsh ${JOBGLOT_HOSTS%,*} printenv JOBGLOT_RANK
        head -c 3000000 /dev/zero | jobglot-rsh $second cat | wc -c""", 2)
    assert done.lines == ["[$OWN; *][][-n]", "in-put a b below 1 127.0.0.2", "7", "137", "0",
                          "3000000"]
    assert done.stderr == "bad\n"


def test_rsh_gives_a_command_the_gpus_of_its_own_node_unless_the_script_chooses():
    show = "jobglot-rsh $second printenv CUDA_VISIBLE_DEVICES"
    with Job(f"{SECOND}{show}; CUDA_VISIBLE_DEVICES=5 {show}", 2, started=[],
             manager="batch") as job:
        for rank in range(2):
            job.start(rank, {"CUDA_VISIBLE_DEVICES": str(rank + 2)})
        assert job.wait().lines == ["3", "5"]


def test_rsh_runs_more_commands_than_slots_and_passes_signals_on():
    done = run(SECOND + """
        for each in 1 2 3; do
            jobglot-rsh $second sh -c "trap 'echo got; exit 4' USR1; touch up$each
                                       while :; do sleep 0.05; done" &
        done
        until [ -e up1 -a -e up2 -a -e up3 ]; do sleep 0.05; done
        kill -USR1 $(jobs -p); wait $!; echo status $?; wait""", 2)
    assert sorted(done.lines) == ["got"] * 3 + ["status 4"], done.stderr


@pytest.mark.parametrize("words, message", [
    ("elsewhere true", "'elsewhere' is not in JOBGLOT_ALL_HOSTS"),
    ("localhost", "usage: jobglot-rsh HOST COMMAND"),
])
def test_rsh_refuses_what_it_cannot_run(words, message):
    done = run(f"jobglot-rsh {words}")
    assert done.status == 255
    assert message in done.stderr


@pytest.mark.parametrize("settings", [
    "--nodes=0", "--nodes=1,x", "--nodes=16385", "--slots=0", "--slots=4097", "--slots=many",
    "--nodes=2 --slots=4", "--restart-on=", "--signal=NONE",
])
def test_bad_settings_are_named(settings):
    done = run("echo ran", 1, settings)
    assert (done.status, done.lines) == (1, [])
    assert settings.split()[-1].split("=")[0] in done.stderr


def test_chosen_statuses_restart_the_whole_job():
    script = SECOND + """jobglot-rsh $second printenv JOBGLOT_RESTART_COUNT
        statuses=(99 3 4); exit ${statuses[JOBGLOT_RESTART_COUNT]}"""
    done = run(script, 2, "--restart-on=1-3,99 --no-requeue")
    assert (done.statuses, done.lines) == ([4, 4], ["0", "1", "2"]), done.stderr
    done = run(script, 2, "--restart-on=99", env={"JOBGLOT_RESTARTS": ""})
    assert (done.statuses, done.lines) == ([RESTART] * 2, ["0"]), done.stderr


def test_a_script_that_is_stopped_or_killed_does_not_restart():
    assert run("kill -KILL $$", 1, "--restart-on=1-255").status == 137
    with Job("trap 'exit 99' TERM; echo ready; sleep 60 & wait", 1, "--restart-on=99",
             manager="batch") as job:
        job.wait_for_log("ready")
        job.replicas[0].terminate()
        assert job.wait().lines == ["ready"]


@pytest.mark.parametrize("option, warned", [("USR2", ["child", "script"]), ("B:USR2", ["script"])])
def test_the_warning_reaches_the_process_group_or_only_the_script(option, warned):
    done = run("""trap 'echo script' USR2
        sh -c "trap 'echo child; exit' USR2; until [ -e over ]; do sleep 0.05; done" &
        wait; touch over; wait""", 1, f"--time=600 --signal={option}@597")
    assert sorted(done.lines) == warned, done.stderr


@pytest.fixture(scope="module")
def run_mpi(tmp_path_factory):
    folder = build_worlds(tmp_path_factory.mktemp("mpi"))
    return lambda script, slots="2(x2)": run(
        script, 2, f"--slots={slots}", cwd=folder, hosts=["127.0.0.2", "127.0.0.3"])


@pytest.mark.parametrize("library", LIBRARIES)
def test_mpirun_fills_the_slots(run_mpi, library):
    done = run_mpi(f"mpiexec.{library} ./world.{library}", "3,1")
    assert (done.status, done.lines) == (0, ["OUT world 4 sum 6 node 3"]), done.stderr


@pytest.mark.parametrize("library, options, ranks", [
    *[(library, options, "0011") for library in LIBRARIES
      for options in ("", "-np 4 -machinefile $PBS_NODEFILE")],
    ("openmpi", "--hostfile unique", "0011"),
    ("openmpi", "-npernode 1", "01"),
    ("mpich", "-np 2 -ppn 1 --hostfile $PBS_NODEFILE", "01"),
])
def test_mpirun_is_not_misled_by_a_managers_variables(run_mpi, library, options, ranks):
    # A rank's parent is mpirun's daemon, whose environment tells which replica started it.
    rank = r"tr '\0' '\n' </proc/$PPID/environ | sed -n s/^JOBGLOT_RANK=//p"
    done = run_mpi(f"{DIALECTS}sort -u nodes >unique\n"
                   f"mpirun.{library} {options} sh -c {shlex.quote(rank)}")
    assert (done.status, sorted(done.lines)) == (0, list(ranks)), done.stderr


@pytest.mark.skipif(b"__asan_init" in runtime().read_bytes(), reason="only static builds preload")
def test_mpich_finalizes_over_tcp(run_mpi):
    done = run_mpi("UCX_TLS=tcp,self mpirun.mpich ./world.mpich")
    assert (done.status, done.lines) == (0, ["OUT world 4 sum 6 node 2"]), done.stderr
