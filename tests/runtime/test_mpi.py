"""Real MPI libraries under jobglot-run, with two nodes on loopback."""

import shlex
from pathlib import Path

import pytest

from harness.mpi import LIBRARIES, build_worlds
from harness.process import output_of
from harness.runtime import run_job, runtime

FOUR = "OUT world 4 sum 6 node 2"
each_library = pytest.mark.parametrize("library", LIBRARIES)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = build_worlds(tmp_path_factory.mktemp("mpi"))
    settings = "SLURM_TASKS_PER_NODE=2(x2) SLURM_NTASKS=4"
    return lambda script: run_job(script, 2, settings, cwd=folder, hosts=["127.0.0.2", "127.0.0.3"])


def python(code):
    return f"/usr/bin/python3 -c {shlex.quote(code)}"


@each_library
def test_mpirun_fills_the_nodes(run, library):
    done = run(f"mpirun.{library} ./world.{library}")
    assert (done.status, done.lines) == (0, [FOUR]), done.stderr


@each_library
@pytest.mark.parametrize("options, expected", [
    ("", FOUR),
    ("--mpi=pmix --label", f"0: {FOUR}"),
    ("--mpi=pmi2", FOUR),
    ("-n5 --overcommit --distribution=cyclic", "OUT world 5 sum 10 node 3"),
    ("-N1 -n1", "OUT world 1 sum 0 node 1"),
])
def test_a_step_is_one_world_whose_ranks_are_its_tasks(run, library, options, expected):
    done = run(f"EXPECT_STEP=1 srun {options} ./world.{library}")
    assert (done.status, done.lines) == (0, [expected]), done.stderr


def test_a_wrapper_runs_several_programs_in_turn(run):
    done = run("srun sh -ec './world.mpich; ./world.openmpi; ./world.mpich'")
    assert (done.status, done.lines) == (0, [FOUR] * 3), done.stderr


def test_steps_side_by_side_are_worlds_apart(run):
    done = run("for each in mpich openmpi mpich; do srun --overlap ./world.$each & done; wait")
    assert done.lines == [FOUR] * 3, done.stderr


@pytest.mark.skipif(b"__asan_init" in runtime().read_bytes(), reason="only static builds preload")
@pytest.mark.parametrize("launcher", ["mpirun.mpich", "srun"])
def test_mpich_finalizes_over_tcp(run, launcher):
    done = run(f"UCX_TLS=tcp,self {launcher} ./world.mpich")
    assert (done.status, done.lines) == (0, [FOUR]), done.stderr


def test_mpi4py(run):
    code = "from mpi4py.MPI import COMM_WORLD as w; print(w.allgather(w.rank))"
    done = run(f"srun {python(code)}")
    assert (done.status, done.lines) == (0, ["[0, 1, 2, 3]"] * 4), done.stderr


def test_slurms_own_pmi2_library(run, tmp_path):
    output_of("gcc", Path(__file__).with_name("pmi2_client.c"), "-lpmi2", "-o", tmp_path / "client")
    done = run(f"srun --mpi=pmi2 {tmp_path}/client")
    assert (done.status, sorted(done.lines)) == (0, [
        f"{rank}/4 a;b={(rank + 1) % 4} a;b={rank | 1} (vector,(0,2,2))" for rank in range(4)])


@each_library
@pytest.mark.parametrize("fault, status, reason", [
    ("abort", 7, "called MPI_Abort with code 7"),
    ("exit", 3, "ended without calling MPI_Finalize"),
    ("crash", 137, "ended without calling MPI_Finalize"),
    ("leave", 1, "ended without calling MPI_Finalize"),
])
def test_a_rank_that_fails_ends_the_step(run, library, fault, status, reason):
    done = run(f"srun ./world.{library} {fault}")
    assert done.status == status, done.stderr
    assert f"task 3 {reason}" in done.stderr


@pytest.mark.parametrize("step, reason", [
    ("--mpi=none ./world.mpich", "with --mpi=none each task would be rank 0"),
    ("--mpi=none ./world.openmpi", "with --mpi=none each task would be rank 0"),
    ("sh -c '[ $SLURM_PROCID = 2 ] || ./world.mpich'", "task 2 ended without calling MPI_Init"),
    ("sh -c '[ $SLURM_PROCID = 2 ] || ./world.openmpi'", "task 2 ended without calling MPI_Init"),
    ("sh -c '[ $SLURM_PROCID = 2 ] && exec ./world.mpich; ./world.openmpi'", "another MPI library"),
])
def test_a_world_that_cannot_form_fails_and_says_why(run, step, reason):
    done = run(f"srun {step}")
    assert (done.status, done.lines) == (1, []), done.stderr
    assert reason in done.stderr


@each_library
def test_a_lone_task_runs_programs_side_by_side_and_outlives_them(run, library):
    program = f"./world.{library}"
    done = run(f"srun -N1 -n1 sh -c '{program} & {program}; wait; {program} abort; echo $?'")
    assert (done.status, done.lines) == (0, ["OUT world 1 sum 0 node 1"] * 2 + ["7"]), done.stderr


def test_a_client_without_the_secret_is_turned_away(run):
    code = """
import os, socket
for greeting in (b"cmd=initack pmiid=1\\n", b"cmd=abort exitcode=9\\n", b"\\xff" * 8 + bytes(8)):
    with socket.create_connection(os.environ["PMI_PORT"].split(":")) as server:
        server.sendall(greeting)
        assert server.recv(100) == b""
"""
    done = run(f"srun sh -ec {shlex.quote(python(code) + '; ./world.mpich')}")
    assert (done.status, done.lines) == (0, [FOUR]), done.stderr


def test_other_steps_are_left_alone(run):
    done = run("srun sh -c '[ $SLURM_PROCID = 0 ] && exit 5; sleep 0.2; echo ${PMI_RANK-none}'")
    assert (done.status, done.lines) == (5, ["none"] * 3)
    assert "MPI" not in done.stderr
