"""Holds Jobglot's verdicts on partitions against `sbatch --test-only` of 22.05 and 24.11.

PARTITION_CASES and PARTITION_SEED choose other random jobs than the usual ones.
"""

import json
import os
import random
import re

from harness.cli import convert, jobglot
from harness.process import output_of

# Each entry is the directives of one script, a line for each.
TABLE = [
    "-J plain", "-p gpu", "-p gpus", "-p debug,nope", "-A any -q any",
    *(f"-p debug {time}" for time in (
        "-t 30", "-t 31", "-t 30:01", "-t 0", "-t UNLIMITED", "--time-min=30", "--time-min=31",
        "-t 31 --time-min=30", "-t 5 --time-min=6")),
    "-p gpu -t 7-0", "-p gpu -t 7-0:1", "-t UNLIMITED",
    "-N4", "-N5", "-p gpu -N2", "-p gpu -N3", "-p debug -N1-9", "-p debug -N3-9", "-N5 -n2",
    "-n256", "-n257", "-c64", "-c65", "-n4 -c33", "-n5 -c33", "-N1 -n64", "-N1 -n65", "-N1-2 -n129",
    "-N1 -n65 -O", "-N1 -n65 -c65 -O", "--mincpus=64", "--mincpus=65", "--ntasks-per-node=64",
    "--ntasks-per-node=65", "-n4 --ntasks-per-node=1", "-n5 --ntasks-per-node=1",
    "-N2 -n5 --ntasks-per-node=2", "-N2 -n3 --ntasks-per-node=64 -c2",
    "--sockets-per-node=2", "--sockets-per-node=3", "--cores-per-socket=33", "--threads-per-core=2",
    "-N1 -n4 --ntasks-per-socket=2", "-N1 -n5 --ntasks-per-socket=2", "-c64 --hint=nomultithread",
    "--mem=512G", "--mem=524289", "--mem=0", "-c64 --mem-per-cpu=8G", "-c64 --mem-per-cpu=8193",
    "-n4 --mem-per-cpu=300G", "-n5 --mem-per-cpu=300G", "--mincpus=64 --mem-per-cpu=9G",
    "--exclusive --mem-per-cpu=8G", "--exclusive --mem-per-cpu=9G", "--tmp=1T", "--tmp=1048577",
    *(f"--gres={gres}" for gres in (
        "gpu", "gpu:8", "gpu:9", "gpu:a100", "gpu:a100:8", "gpu:A100:1", "gpu:v100:1", "nvme:1",
        "gpu:0 -N4", "gpu:1 -N3", "gpu:1 -p debug", "gpu:8 --cpus-per-gpu=8", "none",
        "gpu:8 --cpus-per-gpu=9", "gpu:8 --mem-per-gpu=64G", "gpu:8 --mem-per-gpu=65G",
        "gpu:9 --gpus-per-node=2", "gpu:2 --gpus-per-task=1 -n5")),
    "-G16", "-G17", "-G a100:9", "-G v100:1", "-G9 -n1", "-G9 -N1", "-G1 -N2",
    "-G8 --mem-per-gpu=65G", "-G8 --cpus-per-gpu=9", "-G16 --cpus-per-gpu=9",
    "--gpus-per-node=a100:8 -N2", "--gpus-per-node=9", "-G3 --gpus-per-node=2",
    "-G4 --gpus-per-node=2", "-G4 --gpus-per-node=2 -N1", "-G6 --gpus-per-node=2",
    "--gpus-per-task=1", "--gpus-per-task=3 -n4", "--gpus-per-task=3 -n5", "--gpus-per-task=3 -N2",
    "--gpus-per-task=1 -N1-2", "--gpus-per-task=1 -N1 -c2", "-n65 -G1", "-n65 -G1 -N1-2",
    "--gpus-per-socket=1", "--gpus-per-socket=9 --sockets-per-node=1",
    "--gpus-per-socket=v100:1 --sockets-per-node=1",
    "-C a100", "-C a100 -N3", "-C a100 -p debug", "-C A100", "-C a100|nope", "-C a100&a100",
    "-w cpu1", "-w cpu[1-2],gpu1", "-w nope", "-w cpu1 -p gpu", "-w cpu1 --gres=gpu:1",
    "-w cpu[1-2] -N1", "-w cpu1 -N1 -n65", "-w cpu1 -x cpu1", "-x nope", "-x cpu[1-2] -N2",
    "-x cpu[1-2] -N3", "-x gpu[1-2] -G1", "-p debug -x cpu[1-2]", "-p debug -x gpu1",
    *(f"-p debug,batch {rest}" for rest in (
        "-G1", "-t 31", "-N2", "-N3", "-n128", "-n129", "-C a100", "-w gpu1", "-c65")),
    "-p gpu -G8\nhetjob\n-p debug -c64", "-p gpu -G8\nhetjob\n-p debug -c65",
    "-p gpu -t 31\nhetjob\n-p debug", "-p gpu -t 30\nhetjob\n-p debug",
    "-p gpu -G1\nhetjob\n-p nope", "-p debug\nhetjob\n-G1",
]

# A random job takes at most one entry of each row, with that chance.
CHOICES = [
    (0.6, ["-p batch", "-p gpu", "-p gpu", "-p debug", "-p debug,gpu", "-p gpu,batch"]),
    (0.3, ["-t 29", "-t 30", "-t 31", "-t 7-0", "-t 7-0:1"]),
    (0.5, [f"-N {nodes}" for nodes in (1, 1, 2, 2, 3, 4, 5, "1-2", "2-4", "1-8")]),
    (0.5, [f"-n {tasks}" for tasks in (1, 2, 3, 4, 5, 8, 16, 17, 64, 65, 128, 129, 256, 257)]),
    (0.25, [f"--ntasks-per-node={tasks}" for tasks in (1, 2, 4, 8, 9, 32, 64, 65)]),
    (0.4, [f"-c {cpus}" for cpus in (1, 2, 4, 8, 9, 16, 32, 33, 64, 65)]),
    (0.45, [*(f"--mem={size}" for size in ("0", "1G", "524287", "512G", "524289")),
            *(f"--mem-per-cpu={size}" for size in ("1G", "8G", "8193", "64G", "256G", "257G"))]),
    (0.45, [f"--{option}{kind}{count}" for kind in ("", "a100:") for option, counts in (
        ("gres=gpu:", (1, 8, 9)), ("gpus-per-node=", (1, 8, 9)), ("gpus=", (1, 2, 8, 9, 16, 17)),
        ("gpus-per-task=", (1, 2, 4, 8, 9))) for count in counts]),
    (0.1, ["--tmp=1T", "--tmp=1048577"]),
    (0.12, ["-C a100"]),
    (0.15, ["-x cpu1", "-x gpu2", "-x cpu[1-2]", "-x cpu2,gpu[1-2]"]),
    (0.08, ["--exclusive"]),
]


def random_jobs():
    dice = random.Random(int(os.environ.get("PARTITION_SEED", "1")))
    return [" ".join(["-J random", *(dice.choice(row) for odds, row in CHOICES
                                     if dice.random() < odds)])
            for _ in range(int(os.environ.get("PARTITION_CASES", "200")))]


def script_of(directives):
    return "#!/bin/sh\n" + re.sub(r"(?m)^", "#SBATCH ", directives) + "\ntrue\n"


def describe_cluster(slurm, folder, *flags):
    folder.mkdir()
    for kind in ("partition", "node", "config"):
        printed = output_of("scontrol", *flags, "show", kind, env=slurm.env)
        (folder / f"{kind}.txt").write_text(printed)
    return folder


def verdicts_on(paths, config):
    """Whether each file is valid, and its admissions."""
    printed = jobglot("validate", *paths, "--target", "slurm", "--config", config, "--json").stdout
    decoder = json.JSONDecoder()
    verdicts = []
    while printed := printed.lstrip():
        response, end = decoder.raw_decode(printed)
        printed = printed[end:]
        verdicts.append((response["valid"], [admission for verdict in response.get("verdicts", [])
                                             for admission in verdict.get("admissions", [])]))
    return verdicts


def test_verdicts_agree_with_sbatch(each_slurm, tmp_path):
    jobs = TABLE + random_jobs()
    paths = [tmp_path / f"{number}.sbatch" for number in range(len(jobs))]
    for path, job in zip(paths, jobs):
        path.write_text(script_of(job))
    verdicts = verdicts_on(paths, describe_cluster(each_slurm, tmp_path / "site"))
    lines = describe_cluster(each_slurm, tmp_path / "lines", "--oneliner")
    assert verdicts_on(paths, lines) == verdicts
    taken = [each_slurm.accepts(script_of(job)) for job in jobs]

    wrong = [f"{job!r}: sbatch {'takes' if real else 'refuses'} it; {admissions}"
             for job, real, (valid, admissions) in zip(jobs, taken, verdicts, strict=True)
             if valid != real or (valid and admissions[0]["state"] != "ADMISSION_STATE_FITS")]
    assert not wrong, "\n".join(wrong)
    assert 0.25 < sum(taken) / len(taken) < 0.75


def test_a_flavor_becomes_a_constraint_that_sbatch_takes(each_slurm, tmp_path):
    job = {"groups": [{"placement": {"flavor": "8xa100-64cpu-512g"}, "replicas": 2,
                       "containers": [{"script": "#!/bin/sh\ntrue\n"}]}]}
    config = describe_cluster(each_slurm, tmp_path / "site")
    (script,) = convert(json.dumps(job), "slurm", "--from", "jobglot", "--config", config)
    assert each_slurm.parsed(script)["constraint"] == "a100"
    assert each_slurm.accepts(script)
