"""Holds Jobglot's reading and writing of directives against sbatch 22.05 and 24.11."""

import json
import re

import pytest

from harness.cli import convert, jobglot
from harness.process import output_of, run

# Each entry is the directives of one script, a line for each. Together they use every option that
# sbatch 22.05 takes in a script.
OPTIONS = [
    "--account=a --acctg-freq=task=30 --batch=a100 --bb=x --begin=2099-01-02T03:04:05",
    "--chdir=/tmp --cluster-constraint=c --comment='a b' --constraint=a100 --container=/b",
    "--contiguous --core-spec=1 --cores-per-socket=2 --cpu-freq=low --cpus-per-task=2",
    "--deadline=2099-01-01 --delay-boot=5 --dependency=singleton --distribution=block:cyclic",
    "--error=e.%j --exclude=cpu1 --exclusive --export=ALL,A=1 --extra-node-info=1:2:1",
    "--export-file=/dev/null --get-user-env --gid=0 --uid=0 --gpu-bind=closest --gpu-freq=high",
    "--gpus-per-socket=1 --sockets-per-node=1 --gres-flags=enforce-binding --hold --ignore-pbs",
    "--hint=nomultithread --input=/dev/zero --job-name=n --kill-on-invalid-dep=yes --licenses=l:1",
    "--mail-type=ALL --mail-user=a@example.com --mcs-label=m --mem-bind=local --mincpus=2",
    "--network=n --nice=5 --no-kill --no-requeue --nodelist=cpu[1-2] --ntasks-per-core=1",
    "--ntasks-per-gpu=2 --gpus=2", "--ntasks-per-socket=2 --open-mode=append --output=o.%A_%a",
    "--overcommit --oversubscribe --parsable --partition=gpu,batch --prefer=a100 --priority=9",
    "--profile=task --propagate=STACK --qos=q --reboot --requeue --reservation=r --spread-job",
    "--signal=B:USR1@90 --switches=1@5 --thread-spec=1 --threads-per-core=1 --time-min=5",
    "--tmp=2G --use-min-nodes --wait --wait-all-nodes=1 --wckey=w --test-only",
    "--bbf=/dev/null --nodefile=/etc/hostname --ntasks-per-tres=1 --context=c", "--clusters=c",
    "--nice --propagate --no-kill=off --exclusive=user --get-user-env=5L --priority=TOP",
    "-A a -a 1-3 -b 2099-01-01 -c 2 -C a100 -d afterok:1 -D /tmp -e e -G 1 -H -i /dev/zero -J n",
    "-k -L l -m cyclic -n 2 -N 1 -o o -O -p gpu -q q -s -S 1 -t 5 -w gpu1 -W -x gpu2 -B 1",
    "-Aa -c2 -N1-2 -HOJname -koff -t5",
    "--acco a --job=n --part gpu --cpus-per-t=2 --tasks=2 --out o --exclus --mail-t end --dep=1",
    "-J 'a b'\"c\" # comment -N 4", "-J a\\#b\\\"c\\\\d", "-J a#b", "\t-J\ta\t", "-J\na", "-J=a",
    "--job-name= -N2", "-N2 '' -c 4", "-J \"it's\" --comment='$HOME `id`'", "-o \"%j\".out",
    "-J größe", "-N 1\n-N 2\n-c 4\n--cpus-per-task=2", "-A\n-N2", "-N2 --", "--wrap=ls -v -Q",
    "--mail-type=begin\n--mail-type=end,fail", "--mail-type=end\n--mail-type=none",
    "--mail-type=none\n--mail-type=fail", "--mail-type=end,nonsense",
    "--requeue --no-requeue", "--no-requeue --requeue",
    "-o none -e NONE --open-mode=t", "-D relative", "--priority=0", "-C a&b", "-C a|b", "-C [a*1]",
    "-d afterok:1:2,afterany:3_4", "-d afterok:1,afterok:2", "-d after:1+5", "-d afterok:1?after:2",
    "-N 2-4", "-N 2-2", "-N 1k", "-N 0", "-N4 -n2", "-N2-4 -n3 -c2", "-n8 -c2", "-N2 -n8 -c2",
    "-N2 --ntasks-per-node=4 -c2", "-n5 --ntasks-per-node=2 -c3", "-n2 --ntasks-per-node=4 -c2",
    "-J a -N1 --mem=1G -p gpu -t 5\nhetjob\n-N2 -c2 -p gpu\nHETJOB\n-n3 --mem=2G -p batch -q q",
    *(f"--time={time}" for time in (
        "45", "3:15", "0:01", "0:50:0", "100:00:00", "1-2", "1-2:30", "1-2:30:01", "0-0:90", "2-",
        "0", "-1", "infinite", "UNLIMITED", "007")),
    *(f"--{option}={size}" for option in ("mem", "mem-per-cpu", "tmp")
      for size in ("0", "3000", "100K", "2048kb", "5M", "3g", "4GB", "1T")),
    *(f"--gres={gres}" for gres in (
        "gpu", "gpu:2", "gpu:0", "gpu:a100", "gpu:a100:2", "gpu:1k", "gpu:a:1,gpu:b:1", "none",
        "gpu:1,nvme:10", "nvme:10,gpu:1", "nvme:10G,gpu:a100:1", "b:1,a:2", "mps")),
    "-G a100:2", "-N2 -G4", "-N2 --gpus-per-node=a100:2", "-N2 --gpus-per-node=2 -G4",
    "--gres=gpu:2 --gpus-per-node=2", "-n4 --gpus-per-task=1", "--gpus-per-node=a:1,b:1",
    "--ntasks-per-node=4 --gpus-per-task=1 --gres=gpu:4", "-G2 --cpus-per-gpu=3 --mem-per-gpu=1G",
    "--cpus-per-gpu=3 --mem-per-gpu=1G",
    *(f"--array={array}"
      for array in ("7", "0-9", "1-9%2", "1-9:3", "1,5,3", "[2-4]", "0-8:4,20%1")),
]

ONLY_IN_22 = ["--power=level", "--exclusive -s", "-s --exclusive"]

ONLY_IN_24 = [
    "--container=/b --container-id=i", "--segment=1", "--stepmgr",
    "--oom-kill-step=1", "--exclusive=topo", "-N 1,2", "-N 1-3:2", "--tres-per-task=cpu=2",
    "--gres=gpu:1 --tres-bind=gres/gpu:closest", "--gres-flags=multiple-tasks-per-sharing",
]

# Options of later releases, which neither takes.
IN_NEITHER = ["--external", "--consolidate-segments", "--spread-segments", "--resources=a:1",
              "--mem-update=5@1", "--runtime=a", "--requeue=expedite"]

REFUSED = [
    "--mem=1.5G", "--mem=1Gi", "--mem=-1", "--mem=G", "--tmp=x", "--mem=1 --mem-per-cpu=1",
    "-t 1h", "-t 1:2:3:4", "-t 1:", "-t 1:2-3", "-t 1-2:", "--time=", "--time-min=x",
    "-N x", "-N 4-2", "-N 2-", "-N 1.5", "-n 0", "-n 2k", "-c 0", "-c 1.5", "--ntasks-per-node=0",
    "-a 5-1", "-a 1-5:0", "-a a", "-a 1:2", "--gres=gpu:1.5", "-c2 --cpus-per-gpu=2 -G1",
    "--mail-type=often", "--open-mode=x", "--exclusive=yes", "--exclusive user", "--hint=fast",
    "--signal=NOPE", "--signal=USR1@99999", "--kill-on-invalid-dep=1", "--wait-all-nodes=2",
    "--begin=whenever", "-m sideways", "--gres-flags=x", "--priority=-1", "--switches=0", "-kx",
    "--hold=1", "-J", "-Z", "--no", "--mail=a", "-J a b", "--mem = 1G", "-J 'a", "-N1 : -N1",
    "-- -N2", "N=2", "-J '' -N2", "–N 2", "--ntasks-per-gpu=1 --gpus-per-task=1",
    "-S 1 --thread-spec=1", "--mem=1G\nhetjob\n--mem-per-cpu=1G",
]

# sbatch lists an option that a later one cancelled, with the winner's name for its value.
CANCELLED = {("requeue", "no-requeue"), ("no-requeue", "requeue"),
             ("exclusive", "oversubscribe"), ("oversubscribe", "exclusive")}


def script_of(options):
    lines = "".join(f"#SBATCH {line}\n" for line in options.split("\n"))
    return f"#!/bin/bash\n{lines}hostname\n"


def components_of(slurm, script):
    """What sbatch's parser saw in each component of the script, or nothing if it refused."""
    said = run("sbatch", "--verbose", "--test-only", stdin=script, cwd="/", env=slurm.env).stderr
    tables = re.findall(r"(?s)sbatch: defined options\n(.*?)end of defined options", said)
    return [dict(set(re.findall(r"(?m)^sbatch: ([a-z][\w-]*) *: (.*)$", each)) - CANCELLED)
            for each in tables]


def job_of(options):
    return convert(script_of(options), "jobglot", "--from", "slurm")[0]


@pytest.mark.parametrize("options", OPTIONS + ONLY_IN_22 + ONLY_IN_24)
def test_sbatch_sees_the_same_options_after_a_round_trip(slurm, slurm24, options):
    (again,) = convert(job_of(options), "slurm", "--from", "jobglot")
    for cluster, lacks in (slurm, ONLY_IN_24), (slurm24, ONLY_IN_22):
        seen = components_of(cluster, script_of(options))
        assert bool(seen) == (options not in lacks)
        assert not seen or components_of(cluster, again) == seen


def test_a_version_gets_only_what_its_sbatch_takes(each_slurm, tmp_path):
    config = tmp_path / "config.txt"
    config.write_text(output_of("scontrol", "show", "config", env=each_slurm.env))
    for options in ONLY_IN_22 + ONLY_IN_24 + IN_NEITHER:
        script = script_of(options)
        done = jobglot("convert", "-", "--to", "slurm", "--config", config, stdin=script)
        if done.returncode == 0:
            assert components_of(each_slurm, done.stdout), options
        else:
            assert "FIELD_DROPPED" in done.stderr and not components_of(each_slurm, script), options


@pytest.mark.parametrize("options", REFUSED)
def test_what_sbatch_refuses_is_refused_with_its_line(slurm, slurm24, options):
    assert not slurm.accepts(script_of(options))
    assert not slurm24.accepts(script_of(options))
    done = jobglot("validate", "-", "--from", "slurm", "--json", stdin=script_of(options))
    assert done.returncode == 1
    errors = [each for each in json.loads(done.stdout)["diagnostics"]
              if each["severity"] == "SEVERITY_ERROR"]
    assert errors[0]["line"] == 2 + options.count("\n")


def test_every_option_in_the_help_is_known(each_slurm):
    usage = output_of("sbatch", "--help", env=each_slurm.env)
    names = set(re.findall(r"(?m)^ +(?:-\w, +)?--([a-z][a-z-]+)", usage))
    assert len(names) > 80
    done = jobglot("validate", "-", "--from", "slurm", "--json",
                   stdin=script_of("\n".join(f"--{name}=1" for name in sorted(names))))
    assert [each["path"] for each in json.loads(done.stdout)["diagnostics"]
            if each["code"] in ("NATIVE_UNKNOWN", "SYNTAX_ERROR")] == []


@pytest.mark.parametrize("counts, nodes", [
    ({"replicas": 3}, 3), ({"replicas": 2, "tasks": 8}, 2), ({"replicas": 2, "tasks": 5}, 2),
    ({"tasks": 4}, 1), ({"replicas": 2, "tasks_per_replica": 4}, 2)])
def test_each_replica_of_a_foreign_job_gets_its_cpus(each_slurm, counts, nodes):
    container = {"script": '#!/bin/sh\necho "CPUS $SLURM_CPUS_ON_NODE"\n', "resources": {"cpu": 6}}
    job = json.dumps({"groups": [{**counts, "containers": [container]}]})
    outcome = each_slurm.run(convert(job, "slurm", "--from", "jobglot"))
    cpus = [int(count) for count in re.findall(r"CPUS (\d+)", outcome.output)]
    assert len(cpus) == nodes and min(cpus) >= 6


def test_text_in_a_job_sets_no_option(each_slurm):
    container = {"script": "#!/bin/sh\n#SBATCH -N 3\n#PBS -q debug\n#BSUB -J other\ntrue\n"}
    job = {"name": "a\" -N 4 #'\\ b", "groups": [{"containers": [container]}]}
    (script,) = convert(json.dumps(job), "slurm", "--from", "jobglot")
    assert each_slurm.parsed(script) == {"job-name": job["name"], "ignore-pbs": "set"}
