"""A manager kills what is left when a job's first process ends. The log must be whole by then."""

import contextlib
import json
import os
import shutil
import signal
import subprocess

import pytest
import yaml

from harness.cli import convert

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
    (request,) = convert(job, "ray", "--submit-dir", folder)
    entrypoint = json.loads(request)["entrypoint"]
    _, has_plan, plan = entrypoint.partition("<<'PLAN'\n")
    if not has_plan:
        return ["bash", "-c", entrypoint]
    (group,) = (plan := json.loads(plan.removesuffix("PLAN\n")))["groups"]
    return ["bash", "-c", "\n".join(plan["script"]), "job", *group.get("call", [])]


STARTS = {"pod": lambda *job: AS_FIRST_PROCESS + in_a_pod(*job),
          "pod that shares its processes": in_a_pod, "ray": on_ray}


@pytest.mark.parametrize("start", STARTS)
@pytest.mark.parametrize("source", JOBS)
def test_a_slow_copy_is_waited_for(tmp_path, source, start):
    if start == "pod" and subprocess.run([*AS_FIRST_PROCESS, "true"]).returncode != 0:
        pytest.skip("needs user namespaces")
    slow = tmp_path / "tee"
    slow.write_text(f'#!/bin/sh\n[ -p /dev/stdin ] && sleep 0.3\nexec {shutil.which("tee")} "$@"\n')
    slow.chmod(0o755)
    job = subprocess.Popen(STARTS[start](JOBS[source], tmp_path), cwd=tmp_path,
                           env={"PATH": f"{tmp_path}:/usr/bin:/bin", "JOBGLOT_JOB_ID": "1"},
                           stdin=subprocess.DEVNULL, start_new_session=True)
    status = job.wait(60)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(job.pid, signal.SIGKILL)
    logs = [(tmp_path / name).read_text() for name in ("out", "err")]
    assert (status, logs) == (3, ["out\n", "err\n"])
