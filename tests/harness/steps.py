"""Generates jobs with many steps, and reads what their tasks saw, to compare two sruns."""

import random
import re
import shlex
from dataclasses import dataclass, field

# What each task prints, after its node and its GPUs. All have the prefix SLURM_.
TASK_VARIABLES = """STEP_NODELIST PROCID LOCALID NODEID GTIDS NTASKS NPROCS NNODES JOB_NUM_NODES
    TASKS_PER_NODE STEP_TASKS_PER_NODE STEP_NUM_NODES STEP_NUM_TASKS CPUS_ON_NODE CPUS_PER_TASK
    CPUS_PER_GPU NTASKS_PER_NODE NTASKS_PER_TRES DISTRIBUTION DIST_PLANESIZE OVERCOMMIT LABELIO GPUS
    GPUS_PER_NODE GPUS_ON_NODE TRES_BIND TRES_PER_TASK JOB_CPUS_PER_NODE JOB_NAME""".split()
FIELDS = ["label", "node", "gpus", "extra", *TASK_VARIABLES]

# `settle` waits for the real controller, which learns of a step's end after srun has returned.
# A refused step may have moved the controller's turn on, so one on the last node puts it back.
# `hold` starts a step that runs until `release`.
PREAMBLE = r"""#!/bin/bash
exec 2>&1
nodes=($(scontrol show hostnames))
echo "NODES ${nodes[*]}"
scontrol -d show job "$SLURM_JOB_ID" | grep IDX: | sed 's/^/GPUS/'
env | sed 's/^/VARIABLE /'
export EXTRA=own
settle() {
  while [ "$(squeue -h -s -j "$SLURM_JOB_ID" -o %%i 2>&- | grep -c '\.[0-9]')" -gt "$1" ]; do
    sleep 0.05
  done
}
step() {
  echo "STEP $1" && shift
  srun --immediate "$@" </dev/null
  status=$?
  echo "STATUS $status"
  [ $status != 1 ] || srun --external-launcher -N1 -n1 -w "${nodes[-1]}" true
  settle $held
}
hold() {
  coproc srun --immediate "$@" sh -c 'echo up; exec cat' 2>/dev/null
  exec 7<&"${COPROC[0]}" 8>&"${COPROC[1]}" {COPROC[1]}>&-
  if read -r <&7; then held=1; else settle 0; fi
}
release() { exec 8>&-; cat <&7 >/dev/null; wait; held=0; settle 0; }
held=0
show='echo "TASK|$SLURMD_NODENAME|$CUDA_VISIBLE_DEVICES|$EXTRA|%s"
  exit $((SLURM_PROCID * $0 %% 5))'
""" % "|".join(f"$SLURM_{name}" for name in TASK_VARIABLES)


@dataclass
class Shape:
    """A job: its options, and the size that the steps' options are chosen around."""

    flags: list[str]
    nodes: int
    tasks_per_node: int
    gpus_per_node: int = 0


def random_shape(rng: random.Random) -> Shape:
    with_gpus = rng.random() < 0.45
    nodes = rng.randint(1, 2) if with_gpus else rng.choice([1, 2, 2, 3, 4])
    per_node = rng.randint(1, 4)
    flags = [f"--nodes={nodes}"]
    shape = Shape(flags, nodes, per_node)
    count = rng.choice(["per node", "per node", "both", "total", "none", "none"])
    if count in ("per node", "both"):
        flags.append(f"--ntasks-per-node={per_node}")
    if count in ("total", "both"):
        uneven = count == "total" and not with_gpus
        flags.append(f"--ntasks={nodes * per_node + (rng.randrange(nodes) if uneven else 0)}")
    if count == "none":
        shape.tasks_per_node = 1
    cpus = rng.choice([None, None, None, 1, 2, 3])
    if cpus:
        flags.append(f"--cpus-per-task={cpus}")
    memory = ["--mem-per-cpu=100", "--mem-per-cpu=100", "--mem=800"]
    flags.append(rng.choice(memory + ["--mem-per-gpu=400"] * with_gpus))
    if rng.random() < 0.15:
        flags.append(rng.choice(["--distribution=cyclic", "--distribution=block", "--overcommit"]))
    if with_gpus:
        flags.append("--partition=gpu")
        shape.gpus_per_node = gpus = rng.randint(1, 4)
        ways = [[f"--gres=gpu:{gpus}"], [f"--gpus-per-node={gpus}"]]
        total = f"--gpus={gpus if nodes == 1 else nodes}"  # Slurm would spread more unevenly.
        ways.append([total])
        if count in ("per node", "both") or (count == "total" and nodes == 1):
            ways += [["--gpus-per-task=1"], ["--gpus-per-task=1", "--gpu-bind=none"]]
        if count == "none" and not cpus:
            ways += [[f"--gpus-per-node={gpus}", f"--ntasks-per-gpu={per_node}"],
                     [total, f"--ntasks-per-gpu={per_node}"],
                     [f"--gres=gpu:{gpus}", f"--cpus-per-gpu={per_node}"]] * 3
        flags += rng.choice(ways)
        if "--gpus-per-task=1" in flags:
            shape.gpus_per_node = per_node
    return shape


def random_options(rng: random.Random, shape: Shape) -> list[str]:
    """Options for one step, as shell words. Some combinations cannot run, on purpose."""
    def hosts(count: int) -> str:
        return ",".join(f"${{nodes[{each}]}}" for each in rng.sample(range(shape.nodes), count))

    def up_to(most: int) -> int:
        return rng.randint(1, most + (rng.random() < 0.1))

    nodes = up_to(shape.nodes)
    named = min(nodes, shape.nodes)
    tasks = up_to(named * shape.tasks_per_node)
    gpus = up_to(shape.gpus_per_node or 1)
    arbitrary = ",".join(hosts(1) for _ in range(tasks))
    # Each row is a chance and the spellings or values to choose from.
    rows = [
        (0.55, [f"-N{nodes}", f"--nodes={nodes}", f"--nodes {nodes}", f"-N 1-{nodes}"]),
        (0.6, [f"-n{tasks}", f"--ntasks={tasks}", f"-n {tasks}", "-n1"]),
        (0.2, [f"--ntasks-per-node={up_to(shape.tasks_per_node)}", "--ntasks-per-no 1"]),
        (0.2, ["-c1", "-c2", f"--cpus-per-task={up_to(3)}"]),
        (0.3, [f"-w {hosts(named)}", f"--nodelist={hosts(1)}", f"-x {hosts(1)}",
               f"-r{rng.randrange(shape.nodes)}"]),
        (0.3, ["-m block", "-m cyclic", "-m cyclic:block", "--distribution='*:cyclic'", "-m pack",
               "-m block,pack", f"-m plane={rng.randint(1, 3)}", f"-m arbitrary -w {arbitrary}"]),
        (0.35, ["--exact", "--exact", "--exclusive", "--overlap", "--whole"]),
        (0.12, ["-O", "--overcommit"]),
        (0.25, ["--mem=200", "--mem=0", "--mem=1G", "--mem-per-cpu=50", "--mem-per-cpu=200M"]),
        (0.2, ["-l", "-E", "-J other", "--export=ALL,EXTRA=given", "--export=EXTRA=given",
               "--export=NONE", "--export=EXTRA", "--cpu-bind=none", "--mpi=none", "-u"]),
    ]
    if shape.gpus_per_node:
        rows += [
            (0.55, [f"--gres=gpu:{gpus}", f"--gpus-per-node={gpus}", f"-G{gpus}", "--gres=none",
                    "--gpus-per-task=1", f"--gpus-per-task={gpus}", "--gres=gpu:0",
                    f"--gres=gpu:a100:{gpus}", "--tres-per-task=gres/gpu=1"]),
            (0.25, ["--gpu-bind=none", "--gpu-bind=single:1", "--gpu-bind=single:2",
                    "--gpu-bind=per_task:1", "--gpu-bind=closest", "--cpus-per-gpu=1",
                    "--ntasks-per-gpu=1", "--ntasks-per-gpu=2"]),
        ]
    options = [rng.choice(choices) for chance, choices in rows if rng.random() < chance]
    if any("-per-gpu" in each for each in shape.flags + options):
        # Slurm would give GPUs to a step that declines them.
        return [each for each in options if each not in ("--gres=none", "--gres=gpu:0")]
    return options


def random_script(rng: random.Random, shape: Shape, count: int) -> str:
    """A script of `count` steps. A quarter of them find another step running."""
    lines = []
    for number in range(count):
        options = " ".join(random_options(rng, shape))
        other = None
        if rng.random() < 0.25:
            other = rng.choice(["-N1 -n1", "-N1 -n1 --exact", "-N1 -n1 --exact --mem=200",
                                "-N1 -n1 --exact --mem=200 --gres=gpu:1", "--exact --mem=200"])
            if "--overlap" in options and "--mem=" not in options:
                # Slurm would count the other step's memory against --mem-per-cpu.
                options = re.sub(r"--mem-per-cpu=\S+", "", options) + " --mem=200"
        title = f"{number}: srun {options}" + (f" beside srun {other}" if other else "")
        failing = rng.choice([0, 0, 0, 3])
        command = f'step {shlex.quote(title)} {options} /bin/sh -c "$show" {failing}'
        lines.append(f"hold {other}; {command}; release" if other else command)
    return PREAMBLE + "\n".join(lines) + "\necho END\n"


@dataclass
class Step:
    title: str
    status: int = -1
    tasks: list[dict[str, str]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list, compare=False)

    def meets_fault_of_slurm(self, job_counts_tasks: bool) -> bool:
        """Whether the real srun refused this step for a reason in docs/behaviour/srun.md."""
        said = " ".join(self.errors)
        options, _, beside = self.title.partition(" beside ")
        names_nodes = re.search(r" (-[rwx]|--nodelist)", options) is not None
        never_starts = not beside or (names_nodes and not job_counts_tasks)
        return self.status == 1 and not self.tasks and (
            "with and without type identification" in said
            or "SLURM_TRES_PER_TASK is mutually exclusive" in said
            or ("--tres-per-task=gres" in options and "cpu:#" in said)
            or (never_starts and "Requested nodes are busy" in said))


def expand(hosts: str) -> list[str]:
    """The names in a list such as cpu[1-2],gpu1."""
    names = []
    for stem, ranges in re.findall(r"([^,\[\]]+)(?:\[(.*?)\])?", hosts):
        for first, last in re.findall(r"(\d+)-?(\d*)", ranges):
            names += [f"{stem}{each}" for each in range(int(first), int(last or first) + 1)]
        if not ranges:
            names.append(stem)
    return names


class Transcript:
    """A generated script's output, with nodes and GPUs numbered by their position in the job."""

    def __init__(self, output: str) -> None:
        assert output.endswith("END\n"), output[-3000:]
        self.variables: dict[str, str] = {}
        self.steps: list[Step] = []
        self.nodes: list[str] = []
        self._gpus: dict[str, list[str]] = {}
        for line in output.splitlines():
            self._read(line)
        for step in self.steps:
            step.tasks.sort(key=lambda task: int(task["PROCID"]))
            if not step.tasks:
                step.warnings.clear()  # They depend on which of several faults is found first.

    def _read(self, line: str) -> None:
        kind, _, rest = line.partition(" ")
        if kind == "NODES":
            self.nodes = rest.split()
        elif found := re.match(r"GPUS +Nodes=(\S+).*IDX:([\d,-]+)", line):
            self._gpus.update(dict.fromkeys(expand(found[1]), expand(f"#[{found[2]}]")))
        elif kind == "VARIABLE":
            name, _, value = rest.partition("=")
            self.variables[name] = value
        elif kind == "STEP":
            self.steps.append(Step(rest))
        elif kind == "STATUS":
            self.steps[-1].status = int(rest)
        elif "TASK|" in line:
            self.steps[-1].tasks.append(self._task(line))
        elif line.startswith("srun: warning") and self.steps:
            self.steps[-1].warnings.append(line)
        elif self.steps and line != "END":
            self.steps[-1].errors.append(line)

    def positions(self, hosts: str) -> str:
        return ",".join(str(self.nodes.index(each)) for each in expand(hosts))

    def _task(self, line: str) -> dict[str, str]:
        task = dict(zip(FIELDS, line.split("|"), strict=True))
        if (own := self._gpus.get(task["node"])) and task["gpus"]:
            task["gpus"] = ",".join(str(own.index(f"#{each}")) for each in task["gpus"].split(","))
        for name in ("node", "STEP_NODELIST"):
            task[name] = self.positions(task[name])
        task["TRES_PER_TASK"] = ",".join(sorted(task["TRES_PER_TASK"].split(",")))
        return task
