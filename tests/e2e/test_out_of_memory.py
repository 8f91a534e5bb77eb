"""Statuses of real jobs that use too much memory. test_run.py has Kubernetes' case."""

import json
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness.cli import jobglot
from harness.process import output_of, run, wait_for

HUNGRY = "x=$(head -c 200000000 /dev/zero | tr '\\0' x)"


def outcomes(printed):
    """By the jobs' names: the phase, the reason and the exit code, as far as they are known."""
    statuses = json.loads(jobglot("status", "--json", stdin=printed).stdout).get("statuses", [])
    return {each["name"]: " ".join(re.sub("^(PHASE|REASON)_", "", str(each[key]))
                                   for key in ("phase", "reason", "exit_code") if key in each)
            for each in statuses}


def test_slurm_tells_of_the_script_and_of_its_steps(managers, tmp_path):
    jobs = {
        "script": (HUNGRY, "FAILED OUT_OF_MEMORY"),
        "step": ("srun bash hungry.sh", "FAILED OUT_OF_MEMORY 1"),
        "element": ("#SBATCH -a 0-1\n((SLURM_ARRAY_TASK_ID == 0)) || srun bash hungry.sh",
                    "FAILED OUT_OF_MEMORY 1"),
        "tolerated": ("srun bash hungry.sh; true", "SUCCEEDED 0"),
        "killed": ("srun bash -c 'kill -KILL $$'", "FAILED PROGRAM_FAILED 137"),
    }
    (tmp_path / "hungry.sh").write_text(HUNGRY)
    with managers.briefly("slurm-limits") as env, ThreadPoolExecutor() as pool:
        def end_of(name):
            script = f"#!/bin/bash\n#SBATCH --mem=64M\n{jobs[name][0]}\n"
            return jobglot("run", "-", "--to", "slurm", "--name", name, stdin=script, env=env,
                           cwd=tmp_path, timeout=240)

        ends = list(pool.map(end_of, jobs))
        assert [(each.returncode, "failed (out of memory)" in each.stderr) for each in ends] == \
            [(1, True), (1, True), (1, True), (0, False), (137, False)], ends
        for command in ("scontrol --details show job", "scontrol -do show job", "squeue --json"):
            assert outcomes(output_of(*command.split(), env=env)) == \
                {name: outcome for name, (_, outcome) in jobs.items()}, command


def test_grid_engine_tells_when_processes_pass_a_limit_together(gridengine):
    # Each process stays under the limit, which also caps its own address space.
    script = "#!/bin/bash\nfor _ in {1..12}; do (x=$(printf %10000000s); sleep 200; :) & done; wait"
    expected = {"-l h_vmem=100M": 137, "-l h_vmem=50M -pe smp 2": 137, "-l s_vmem=100M": 152}
    jobs = [output_of("qsub", "-terse", "-cwd", "-N", "hungry", *each.split(), stdin=script,
                      cwd=gridengine.folder).strip() for each in expected]

    def record_of(job):
        # Before the cluster's first job has ended, qacct prints a remark in place of a record.
        printed = run("qacct", "-j", job).stdout
        return printed if "jobnumber" in printed else None

    for job, code in zip(jobs, expected.values()):
        printed = wait_for(lambda: record_of(job), "the job's end")
        assert outcomes(printed) == {"hungry": f"FAILED OUT_OF_MEMORY {code}"}, printed


def test_htcondor_tells_why_its_policy_holds_a_job(managers):
    with managers.briefly("htcondor-limits") as env, tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o777)
        script = f"#!/bin/bash\n#SBATCH --mem=64M\n{HUNGRY}\nsleep 200; :\n"
        done = jobglot("run", "-", "--to", "htcondor", "--name", "hungry", "--detach", stdin=script,
                       env=env, cwd=folder)
        assert done.returncode == 0, done.stderr

        def held():
            return output_of("condor_q", "-json", "-constraint", "JobStatus == 5", env=env,
                             cwd=folder).strip() or None

        assert outcomes(wait_for(held, "the hold")) == {"hungry": "SUSPENDED OUT_OF_MEMORY"}


def test_ray_tells_of_a_task_a_replica_and_a_driver(managers, tmp_path):
    (tmp_path / "hungry.py").write_text(
        "import sys, time\n"
        "def hold():\n"
        "    data = b'x' * (2500 << 20)\n"
        "    time.sleep(200)\n"
        "if 'task' in sys.argv:\n"
        "    import ray\n"
        # Ray's thread for logs can crash at the exit, which pushes the cause out of the record.
        "    ray.init(log_to_driver=False)\n"
        "    ray.get(ray.remote(max_retries=0)(hold).remote())\n"
        "hold()\n")
    command = ["python", str(tmp_path / "hungry.py")]
    jobs = [({"entrypoint": " ".join([*command, "task"])}, "out of memory"),
            ({"retries": {"limit": 0}, "time_limit": "600s",
              "groups": [{"containers": [{"command": command}]}]}, "out of memory"),
            # Ray would kill this one too if the memory of the others were still held.
            ({"entrypoint": "sleep 2; exit 1"}, "program failed"),
            ({"entrypoint": " ".join(command)}, "out of memory")]
    with managers.briefly("ray-limits") as env:
        for job, reason in jobs:
            done = jobglot("run", "-", "--to", "ray", stdin=json.dumps(job), env=env, cwd=tmp_path,
                           timeout=300)
            assert done.returncode == 1 and f"failed ({reason})" in done.stderr, done
