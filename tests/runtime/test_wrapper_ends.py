"""What the shell around a job leaves at its end, when a manager kills whatever still runs."""

import contextlib
import json
import os
import shutil
import signal
import subprocess

import pytest
import yaml

from harness.cli import convert
from harness.process import wait_for

BODY = "echo out; echo err >&2; exit 3"
JOBS = {
    "slurm": f"#!/bin/sh\n#SBATCH -o out -e err\n{BODY}\n",
    "pbs": f"#!/bin/sh\n#PBS -o out -e err\n{BODY}\n",
    "lsf": f"#!/bin/sh\n#BSUB -o out -e err\n{BODY}\n",
    "gridengine": f"#!/bin/sh\n#$ -cwd -o out -e err\n{BODY}\n",
    "htcondor": "executable = /bin/sh\ntransfer_executable = false\noutput = out\nerror = err\n"
                f"arguments = \"-c '{BODY}'\"\nqueue\n",
}
AS_FIRST_PROCESS = ["unshare", "--map-root-user", "--pid", "--fork"]


def in_a_pod(job, folder):
    (manifest,) = convert(job, "kubernetes", "--image", "a", "--submit-dir", folder,
                          "--volume", f"lab:{folder}")
    (container,) = yaml.safe_load(manifest)["spec"]["template"]["spec"]["containers"]
    return [word.replace("$$", "$") for word in container["command"] + container.get("args", [])]


def on_ray(job, folder):
    (request,) = convert(job, "ray", "--submit-dir", folder, "--allow", "NATIVE_NOT_APPLIED")
    entrypoint = json.loads(request)["entrypoint"]
    _, has_plan, plan = entrypoint.partition("<<'PLAN'\n")
    if not has_plan:
        return ["bash", "-c", entrypoint]
    (group,) = (plan := json.loads(plan.removesuffix("PLAN\n")))["groups"]
    return ["bash", "-c", "\n".join(plan["script"]), "job", *group.get("call", [])]


STARTS = {"pod": lambda *job: AS_FIRST_PROCESS + in_a_pod(*job),
          "pod that shares its processes": in_a_pod, "ray": on_ray}


def started(where, job, folder, **variables):
    if where == "pod" and subprocess.run([*AS_FIRST_PROCESS, "true"]).returncode != 0:
        pytest.skip("needs user namespaces")
    variables |= {"PATH": f"{folder}:/usr/bin:/bin", "JOBGLOT_JOB_ID": "1"}
    return subprocess.Popen(STARTS[where](job, folder), cwd=folder, env=variables,
                            stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                            start_new_session=True)


def status_of(process):
    status = process.wait(120)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    return status


def program(path, text):
    path.write_text(f"#!/bin/bash\n{text}\n")
    path.chmod(0o755)


def transferring(folder, script, commands=""):
    program(folder / "run.sh", script)
    return f"executable = run.sh\nshould_transfer_files = YES\n{commands}\nqueue\n"


@pytest.mark.parametrize("where", STARTS)
@pytest.mark.parametrize("source", JOBS)
def test_a_slow_copy_is_waited_for(tmp_path, source, where):
    for name in ("tee", "dd"):
        program(tmp_path / name, f'[ -p /dev/stdin ] && sleep 0.7\nexec {shutil.which(name)} "$@"')
    status = status_of(started(where, JOBS[source], tmp_path))
    logs = [(tmp_path / name).read_text() for name in ("out", "err")]
    assert (status, logs) == (3, ["out\n", "err\n"])


@pytest.mark.parametrize("shell", ["/bin/sh", "/bin/bash"])
def test_only_the_run_that_asks_for_it_gives_grid_engine_the_status_99(tmp_path, shell):
    def status(header, code):
        (script,) = convert(f"#!{shell}\n{header}\nexit $(({code}))\n", "gridengine",
                            "--submit-dir", tmp_path)
        (tmp_path / "job").write_text(script)
        # One ID for all, as after Grid Engine has run a job again or its numbers have wrapped.
        variables = {"PATH": "/usr/bin:/bin", "JOB_ID": "6", "TMPDIR": str(tmp_path)}
        return subprocess.run([shell, "job"], cwd=tmp_path, env=variables).returncode

    assert [status("#BSUB -Q 7", code) for code in (7, 99, 3)] == [99, 1, 3]
    assert [status("#SBATCH -N1", code) for code in (99, 100, 0)] == [1, 1, 0]


def test_a_script_s_own_copy_is_waited_for(tmp_path):
    script = "#!/bin/bash\n#SBATCH -o out\nexec > >(sleep 0.1; tee own)\necho last\n"
    assert status_of(started("pod", script, tmp_path)) == 0
    assert [(tmp_path / name).read_text() for name in ("own", "out")] == ["last\n"] * 2


def test_elements_that_share_a_log_split_no_lines(tmp_path):
    script = "#!/bin/bash\n#$ -cwd -t 1-3 -j y -o out\n" \
             'for i in $(seq 30000); do echo "task $SGE_TASK_ID line $i"; done\n'
    elements = [started("pod that shares its processes", script, tmp_path,
                        JOBGLOT_ARRAY_INDEX=str(index), JOB_COMPLETION_INDEX=str(index - 1))
                for index in (1, 2, 3)]
    assert [status_of(each) for each in elements] == [0, 0, 0]
    assert sorted((tmp_path / "out").read_text().splitlines()) == \
        sorted(f"task {task} line {i + 1}" for task in (1, 2, 3) for i in range(30000))


def test_a_log_that_is_shared_outlasts_a_failed_copy(tmp_path):
    program(tmp_path / "dd", "exit 1")
    script = "#!/bin/bash\n#$ -cwd -j y -o out\nsleep 0.2; echo last\n"
    assert status_of(started("ray", script, tmp_path)) == 0
    lost, last = (tmp_path / "out").read_text().splitlines()
    assert ("some output is lost" in lost, last) == (True, "last")


def test_only_what_has_changed_in_a_folder_comes_back(tmp_path):
    (tmp_path / "data").mkdir()
    for name in ("kept", "moved", "edited"):
        (tmp_path / "data" / name).write_text(name)
    os.utime(tmp_path / "data/kept", (1, 1))
    program(tmp_path / "run.sh", "cd data; mv moved \"it's done\"; printf EDITED >edited")
    job = "executable = run.sh\ntransfer_input_files = data\nqueue\n"
    assert status_of(started("ray", job, tmp_path)) == 0
    assert {each.name: each.read_text() for each in (tmp_path / "data").iterdir()} == \
        {"kept": "kept", "moved": "moved", "it's done": "moved", "edited": "EDITED"}
    assert (tmp_path / "data/kept").stat().st_mtime == 1


def test_files_behind_a_link_stay_where_they_are(tmp_path):
    (tmp_path / "store").mkdir()
    (tmp_path / "store/a").write_text("stored")
    job = transferring(tmp_path, f"ln -s {tmp_path}/store out; ln -s {tmp_path}/run.sh own",
                       'transfer_output_files = out, own\n'
                       'transfer_output_remaps = "out/a = b; own = run.sh"')
    assert status_of(started("ray", job, tmp_path)) == 0
    assert [(tmp_path / name).read_text() for name in ("store/a", "b")] == ["stored"] * 2


@pytest.mark.parametrize("commands, status", [("", 143), ("checkpoint_exit_code = 85", 85)])
def test_a_job_that_is_stopped_returns_no_files(tmp_path, commands, status):
    (tmp_path / "result").write_text("good\n")
    script = f"trap 'exit {status % 143}' TERM; echo half >result; touch {tmp_path}/ready\n" \
             "while sleep 0.1; do :; done"
    job = started("pod that shares its processes", transferring(tmp_path, script, commands),
                  tmp_path)
    wait_for(lambda: (tmp_path / "ready").exists() or None, "the job")
    job.terminate()
    assert (status_of(job), (tmp_path / "result").read_text()) == (status, "good\n")


@pytest.mark.parametrize("when, kept", [("ON_EXIT", "half\n"), ("ON_SUCCESS", "good\n")])
def test_a_job_that_fails_returns_files_as_it_asks(tmp_path, when, kept):
    (tmp_path / "result").write_text("good\n")
    job = transferring(tmp_path, "echo half >result; exit 2",
                       f"when_to_transfer_output = {when}\nsuccess_exit_code = 0")
    assert (status_of(started("ray", job, tmp_path)), (tmp_path / "result").read_text()) == \
        (2, kept)
