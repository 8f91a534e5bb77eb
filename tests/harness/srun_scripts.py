"""The scripts of tests/runtime/slurm, each with the output that it has on Slurm 24.11."""

import re
from pathlib import Path

from harness.process import ROOT
from harness.runtime import Finished, Job

SCRIPTS = sorted((ROOT / "tests/runtime/slurm").glob("*.sbatch"))
VARIABLES = {
    "nodes": "JOB_NUM_NODES",
    "ntasks": "NTASKS",
    "ntasks-per-node": "NTASKS_PER_NODE",
    "cpus-per-task": "CPUS_PER_TASK",
    "gres": "GPUS_ON_NODE",
    "job-name": "JOB_NAME",
    "partition": "JOB_PARTITION",
}


def text_of(path: Path) -> str:
    """The script, with what it prints kept apart from what its job's log gets besides."""
    return re.sub(r"(?m)^(?=[^#])", "exec >printed\n", path.read_text(), count=1)


def run_on_loopback(path: Path, folder: Path) -> Finished:
    """Runs the script in a job of the size that its directives ask for."""
    groups = [dict(re.findall(r"--([\w-]+)=(?:gpu:)?(\S+)", line))
              for line in re.findall(r"(?m)^#SBATCH (--.*)", path.read_text())]
    settings = ["SLURM_TASKS_PER_NODE="]
    places: list[tuple[int, int]] = []
    for number, group in enumerate(groups):
        nodes = int(group["nodes"])
        tasks = int(group.get("ntasks-per-node") or group["ntasks"])
        own = {VARIABLES[key]: value for key, value in group.items() if key != "time"}
        own["JOB_CPUS_PER_NODE"] = f"{tasks * int(group.get('cpus-per-task', 1))}(x{nodes})"
        suffixes = [""] * (number == 0) + [f"_HET_GROUP_{number}"] * (len(groups) > 1)
        for suffix in suffixes:
            settings += [f"SLURM_{name}{suffix}={value}" for name, value in own.items()]
        places += [(number, rank) for rank in range(nodes)]
    if len(groups) > 1:
        settings.append(f"SLURM_HET_SIZE={len(groups)}")
    if "time" in groups[0]:
        settings.append(f"--time={int(groups[0]['time']) * 60}")
    hosts = [f"127.0.0.{number + 1}" for number in range(len(places))]
    env = {"JOBGLOT_ALL_HOSTS": ",".join(hosts)} if len(groups) > 1 else {}
    with Job(text_of(path), len(hosts), " ".join(settings), hosts=hosts, env=env, cwd=folder,
             started=[]) as job:
        stated = job.command[2]
        for number, (component, rank) in enumerate(places):
            job.command[2] = f"{stated} --group={component}"
            job.start(number, {"JOBGLOT_RANK": str(rank)})
        return job.wait(300)
