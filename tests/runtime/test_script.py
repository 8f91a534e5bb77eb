"""How a replica runs the script: its command line, its commands and its logs."""

import os
import shutil
import subprocess

import pytest

from harness.process import run
from harness.runtime import Job, run_job, runtime


def test_the_script_runs_once_and_every_replica_has_its_status():
    job = run_job('echo "once [$1] [$2]"; exit 7', 3, arguments=["a  b", ""])
    assert (job.statuses, job.logs) == ([7, 7, 7], ["once [a  b] []\n", "", ""])


@pytest.mark.parametrize(
    ("script", "printed"),
    [
        ("#!/usr/bin/awk -f\nBEGIN { print 6 * 7 }", "42"),
        ("#!/usr/bin/env bash\necho $((6 * 7))", "42"),
        ("#!  /bin/sh -e \necho 42; false; echo more", "42"),
        ("#!/elsewhere/bash\necho 42", "42"),
        ('#!/bin/sh\nhead -n1 "$0"', "#!/bin/sh"),
        ('#!/bin/bash\n[ "$1" ] && echo "$1" || srun -r1 -N1 "$0" 42', "42"),
    ],
)
def test_the_first_line_chooses_the_interpreter(script, printed):
    assert run_job(script, 2).lines == [printed]


def test_a_missing_interpreter_fails_every_replica():
    job = run_job("#!/bin/no-such-shell\n", 2)
    assert job.statuses == [1, 1]
    assert "the script needs /bin/no-such-shell, which the image lacks" in job.stderr


def test_a_program_in_place_of_a_script():
    done = run(runtime(), "slurm", "A='b  c' D=\\'$e", "--", "printenv", "A", "D")
    assert (done.returncode, done.stdout) == (0, "b  c\n'$e\n")


def test_the_script_has_a_session_and_default_signals():
    script = "grep -E '^Sig(Ign|Blk)' /proc/self/status | cut -f2 | cut -c10-"
    script += "\n[ $(cut -d' ' -f6 /proc/$$/stat) = $$ ] && [ $SLURM_TASK_PID = $$ ] && echo own"
    with Job(script, started=[]) as job:
        job.start(0, prefix=["sh", "-c", 'trap "" INT QUIT PIPE CHLD; exec "$@" <&-', "sh"])
        assert job.wait().lines == ["0000000", "0000000", "own"]


def test_settings_beat_and_remove_variables():
    env = {"A": "old", "B": "1", "BB": "2", "C_1": "3", "JOBGLOT_KEY": "secret"}
    job = run_job("echo $A $B $BB $C_1 $JOBGLOT_KEY", 1, "A=new --unset=B --unset=C_*", env=env)
    assert job.lines == ["new 2"]


@pytest.mark.parametrize(
    ("arguments", "env", "message"),
    [
        (["'open"], {}, "a quote in the settings is not closed"),
        (["--time=soon"], {}, "'--time=soon' is not valid"),
        (["--array=5-1"], {}, "'--array=5-1' is not valid"),
        (["--later"], {}, "needs a later jobglot-run"),
        (["", "--script"], {}, "must be followed by"),
        ([""], {}, "was given no script"),
        (["--array=1-2"], {}, "an array needs JOBGLOT_ARRAY_INDEX"),
        (["SLURM_JOB_NUM_NODES=2"], {"JOBGLOT_HOSTS": "127.0.0.1"}, "has 2 nodes, but"),
        (["SLURM_JOB_NUM_NODES=2"], {"JOBGLOT_HOSTS": "::1,::1", "JOBGLOT_RANK": "2"}, "no node"),
        (["SLURM_JOB_NUM_NODES=2"], {"JOBGLOT_HOSTS": "::1,::1", "JOBGLOT_RANK": "0"}, "a key"),
        ([""], {"JOBGLOT_PODS": "a-*.a", "JOB_COMPLETION_INDEX": "1"}, "the job has 1 pods"),
    ],
)
def test_bad_settings_say_what_is_wrong(arguments, env, message):
    done = run(runtime(), "slurm", *arguments, env=env)
    assert done.returncode == 1
    assert message in done.stderr


def test_pods_find_their_element_and_rank():
    script = "srun -l sh -c 'echo $JOBGLOT_ARRAY_INDEX $JOBGLOT_RANK $JOBGLOT_HOSTS' | sort"
    with Job(script, 2, "--array=3,10-14:4", env={"JOBGLOT_PODS": "127.0.1.*"}, started=[]) as job:
        for pod in (2, 3, 4, 5):
            job.start(pod, {"JOB_COMPLETION_INDEX": str(pod)})
        assert job.wait().logs[::2] == [
            "0: 10 0 127.0.1.2,127.0.1.3\n1: 10 1 127.0.1.2,127.0.1.3\n",
            "0: 14 0 127.0.1.4,127.0.1.5\n1: 14 1 127.0.1.4,127.0.1.5\n",
        ]


@pytest.mark.parametrize("shell", ["/bin/bash", "/bin/bash -l", "/bin/sh", "/bin/bash -eu"])
@pytest.mark.parametrize("image_has_srun", [False, True])
def test_commands_outlast_a_reset_path(shell, image_has_srun, tmp_path):
    for name in ("sh", "sleep", "touch"):
        (tmp_path / name).symlink_to(shutil.which(name))
    if image_has_srun:
        (tmp_path / "srun").symlink_to(shutil.which("false"))
    script = f"""#!{shell}
PATH={tmp_path}
module load x && hostname
srun -n1 -N1 sh -c 'trap "echo reached; exit" USR1; touch up; while :; do sleep 0.05; done' &
until [ -e up ]; do sleep 0.05; done
kill -USR1 $!
wait
"""
    job = run_job(script, 2, env={"PATH": str(tmp_path), "HOME": str(tmp_path)})
    assert job.lines[-2:] == ["127.0.0.1", "reached"], job.stderr
    assert "skipped 'module load x'" in job.stderr


def test_the_images_own_module_and_startup_file_stay(tmp_path):
    (tmp_path / "start").write_text('module() { echo "own $1"; }\n')
    (tmp_path / "ml").symlink_to(shutil.which("echo"))
    env = {"BASH_ENV": str(tmp_path / "start"), "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    job = run_job("module load; ml short; missing", env=env)
    assert (job.status, job.lines) == (127, ["own load", "short"])
    assert "line 2: missing: command not found" in job.stderr


def test_the_private_folder_is_the_users_alone_and_is_removed():
    script = """rm -rf "$TMPDIR"/*; stat -c %a "$JOBGLOT_RUN_FOLDER"
env -i "$(which srun)" /bin/echo in"""
    with Job(script) as job:
        assert job.wait().lines == ["700", "in"]
        assert not list((job.scratch / "tmp").iterdir())


def test_one_file_keeps_the_order_of_both_streams(tmp_path):
    job = run_job("for i in $(seq 200); do echo o$i; echo e$i >&2; done", 1,
                  "--output=new/%x.log", cwd=tmp_path)
    expected = "".join(f"o{i}\ne{i}\n" for i in range(1, 201))
    assert (tmp_path / "new/test.log").read_text() == job.logs[0] == expected


def test_files_for_each_stream(tmp_path):
    for name in ("in", "out", "err"):
        (tmp_path / name).write_text(f"old {name}\n")
    job = run_job("cat; printf bad >&2", 1, "--input=in --output=out --error=err", cwd=tmp_path)
    assert (job.stdout, job.stderr) == ("old in\n", "bad")
    assert [(tmp_path / name).read_text() for name in ("out", "err")] == ["old in\n", "bad"]
    run_job("echo more", 1, "--output=out --append", cwd=tmp_path)
    assert (tmp_path / "out").read_text() == "old in\nmore\n"


@pytest.mark.parametrize("name", ["/dev/stdout", "/proc/self/fd/1", "/dev/null"])
def test_naming_the_log_neither_erases_nor_doubles_it(name):
    with Job("echo run", 1, f"--output={name}") as job:
        job.wait()
        job.start(0)
        assert job.wait().lines == ["run", "run"]


def test_files_that_cannot_be_written():
    job = run_job("echo run", 2, "--output=/dev/null/log")
    assert (job.statuses, job.stdout) == ([1, 1], "")
    assert "cannot open /dev/null/log" in job.stderr
    job = run_job("echo kept", 1, "--output=/dev/full")
    assert job.lines == ["kept"]
    assert "cannot write /dev/full: No space left" in job.stderr


def test_leftovers_end_with_the_script(tmp_path):
    script = """setsid sh -c 'trap "" TERM; echo $$ >a; exec sleep 600' &
srun -N1 -r1 sh -c 'echo $$ >b; exec sleep 600' &
until [ -s a ] && [ -s b ]; do sleep 0.05; done"""
    assert run_job(script, 2, "--grace=1", cwd=tmp_path).statuses == [0, 0]
    for name in "ab":
        assert not os.path.exists(f"/proc/{(tmp_path / name).read_text().strip()}")


def test_install_version_and_usage(tmp_path):
    assert run(runtime(), "install", tmp_path / "new", umask=0o077).returncode == 0
    copy = tmp_path / "new/jobglot-run"
    assert copy.stat().st_mode & 0o777 == 0o755
    assert subprocess.check_output([copy, "--version"], text=True).startswith("jobglot-run ")
    failed = run(runtime(), "install", "/dev/null/folder")
    assert (failed.returncode, "cannot copy itself" in failed.stderr) == (1, True)
    usage = run(runtime())
    assert (usage.returncode, "install FOLDER" in usage.stderr) == (2, True)
