"""A batch script does on Kubernetes and Ray what it does on the real Slurm."""

import json
import shutil
import uuid
from pathlib import Path

import pytest
import yaml

from harness.cli import convert, translate
from harness.testbed import SHELL_IMAGE

WHO = "'echo OUT $0 $SLURM_PROCID/$SLURM_NTASKS $SLURM_LOCALID $SLURM_NODEID/$SLURM_NNODES'"

SCRIPTS = {
    "variables": """#!/bin/bash
#SBATCH -J My_Job -A physics -p gpu -N1 --ntasks-per-node=2 -c2 --mem=64M --gpus-per-node=2
for name in JOB_NAME JOB_ACCOUNT JOB_PARTITION NTASKS NPROCS NTASKS_PER_NODE TASKS_PER_NODE \\
    CPUS_PER_TASK CPUS_ON_NODE JOB_CPUS_PER_NODE MEM_PER_NODE GPUS_ON_NODE GPUS_PER_NODE NNODES \\
    JOB_NUM_NODES PROCID LOCALID NODEID ARRAY_TASK_ID MEM_PER_CPU; do
  name=SLURM_$name && echo "OUT $name=${!name}"
done
[[ $SLURM_JOB_ID =~ ^[0-9]+$ && $SLURM_JOBID = "$SLURM_JOB_ID" ]] && echo OUT numeric id
[[ $SLURM_NODELIST = "$(hostname)" && $SLURM_SUBMIT_DIR = "$PWD" ]] && echo OUT here
echo "OUT $(tr , '\\n' <<<"$CUDA_VISIBLE_DEVICES" | wc -l) GPUs"
""",
    "layouts": f"""#!/bin/bash
#SBATCH -N2 --ntasks-per-node=3 --mem=64M
second=$(scontrol show hostnames | tail -n 1)
srun bash -c {WHO} all
srun -n3 bash -c {WHO} three
srun --nodes 1 --ntasks=1 -w "$second" bash -c {WHO} named
srun -N1 -n1 -r1 bash -c {WHO} relative
srun -m cyclic bash -c {WHO} cyclic
flags=(--overlap -K1 --cpu-bind=none -un2)
srun "${{flags[@]}}" -- bash -c {WHO} array
srun bash -c 'echo OUT $SLURM_STEP_ID $SLURM_STEP_TASKS_PER_NODE $SLURM_GTIDS'
""",
    "one task on each node": f"""#!/bin/sh
#SBATCH -N2 --mem=64M
srun sh -c {WHO} default
srun -O --ntasks-per-node=2 sh -c {WHO} more
""",
    "child shells": f"""#!/bin/bash -l
#SBATCH -n2 -N1 --mem=64M
export PATH=${{PATH#*:}} who={WHO}
srun bash -c "$who" direct
bash -c 'srun bash -c "$who" child'
child=$(mktemp) && echo 'srun sh -c "$who" file' >"$child" && bash "$child"
""",
    "failures": """#!/bin/bash
#SBATCH -n3 -N1 --mem=64M
srun bash -c 'exit $((SLURM_PROCID * 2))'
echo "OUT highest status $?"
srun --kill-on-bad-exit bash -c '((SLURM_PROCID)) && exec sleep 100; sleep 1; exit 1'
echo "OUT failed: $(($? > 0)), cut short: $((SECONDS < 90))"
srun -n1 no-such-program
""",
    "a task fails on the second node": """#!/bin/bash
#SBATCH -N2 --mem=64M
srun bash -c 'echo OUT $SLURM_PROCID; sleep $((SLURM_NODEID * 8)); exit $SLURM_NODEID'
""",
    "streams": """#!/bin/bash
#SBATCH -n2 -N1 --mem=64M --export=ALL,FROM_HEADER=yes
cd "$(mktemp -d)"
echo input | srun -l cat | sed 's/^/OUT /'
srun -o 'task-%t.txt' bash -c 'echo $SLURM_PROCID; echo error >&2'
echo OUT $(cat task-0.txt task-1.txt)
srun -n1 --export=ALL,EXTRA=1 -D / bash -c 'echo "OUT $EXTRA $FROM_HEADER $PWD [$1]"' _ 'a  b'
""",
    "ways to call srun": """#!/bin/bash
#SBATCH -n2 -N1 --mem=64M -J name
cd "$(mktemp -d)"
printf '#!/bin/sh\\necho "OUT $SLURM_PROCID $*"' >program && chmod +x program
srun program in the working directory
srun --unbuffer --kill --exclusiv -n1 ./program short names
srun -N2 -n1 ./program more nodes than tasks
for count in 0 '' many; do srun -n "$count" ./program; echo "OUT status $?"; done
srun -o none ./program hidden
srun -o 'a&%2t-%x-%%.log' true && echo OUT *.log
for _ in 1 2; do srun -n1 --open-mode=append -o both echo appended; done; sed 's/^/OUT /' both
SLURM_LABELIO=1 srun echo label | sed 's/^/OUT /'
echo "OUT $(scontrol -o show job "$SLURM_JOB_ID" | cut -c1-6)"
""",
    "own file": """#!/bin/bash
#SBATCH -n2 -N1 --mem=64M
if [ "$1" = task ]; then echo "OUT task $SLURM_PROCID"; else srun bash -c "$(cat "$0")" _ task; fi
""",
    "gpus per task": """#!/bin/bash
#SBATCH -p gpu -N1 -n2 --gpus-per-task=2 --mem=64M
srun bash -c 'echo $CUDA_VISIBLE_DEVICES' | tr , '\\n' | sort -u | echo "OUT $(wc -l) GPUs"
srun bash -c 'echo "OUT $SLURM_PROCID has $(tr , "\\n" <<<$CUDA_VISIBLE_DEVICES | wc -l)"'
""",
    "steps side by side": """#!/bin/bash
#SBATCH -p gpu -N1 -n3 --gres=gpu:2 --mem-per-cpu=32M
cd "$(mktemp -d)"
hold='lock=gpu$CUDA_VISIBLE_DEVICES; mkdir "$lock" && sleep 2 && rmdir "$lock" && echo OUT own'
for option in --gres=gpu:1 --gpus-per-task=1 --gpus=1; do
  srun -n1 --exact "$option" sh -c "$hold" &
done
wait
""",
    "a step's own GPUs": """#!/bin/bash
#SBATCH -p gpu -N1 -n2 --gres=gpu:2 --mem=64M
show='set -- ${CUDA_VISIBLE_DEVICES//,/ }; echo "OUT $0: $# of ${SLURM_GPUS_ON_NODE:-0}"'
for option in --gres=none --gres=gpu:0 --gres=gpu:1 --gres=gpu:3; do
  srun -n1 "$option" bash -c "$show" "$option" || echo "OUT $option is refused"
done
CUDA_VISIBLE_DEVICES= srun -n1 --gres=gpu:2 bash -c "$show" hidden
""",
    "exported functions": """#!/bin/bash
#SBATCH -n2 -N1 --mem=64M
count() { echo "OUT function $SLURM_PROCID"; }
export -f count
srun bash -c count
""",
    "signals to a step": """#!/bin/bash
#SBATCH -n2 -N1 --mem=64M
cd "$(mktemp -d)"
srun bash -c 'trap "echo OUT USR1; touch got$SLURM_PROCID" USR1; echo $$ >pid$SLURM_PROCID
  for _ in $(seq 100); do sleep 1; done' &
until [ -s pid0 ] && [ -s pid1 ]; do sleep 1; done
kill -USR1 $!
for _ in $(seq 20); do [ -e got0 ] && [ -e got1 ] || sleep 1; done
kill $!
wait
for _ in $(seq 20); do kill -0 "$(cat pid0)" 2>/dev/null && sleep 1; done
echo "OUT stopped: $((SECONDS < 90))"
kill -0 "$(cat pid0)" 2>/dev/null || echo OUT gone
""",
    "input that stays open": """#!/bin/bash
#SBATCH -n2 -N1 --mem=64M
srun bash -c 'read -r line && echo "OUT $line"' < <(sleep 1; echo late; exec sleep 100 2>&-)
echo "OUT at once: $((SECONDS < 90))"
seq 100000 | srun wc -l | sed 's/^ */OUT /'
""",
    "no launcher": """#!/bin/bash
#SBATCH -J One_Task -p gpu -c3 --mem-per-cpu=20M --gres=gpu:2 --export=ALL,RATE=0.5
names='CPUS|MEM|GPUS|N[NTP]|TASKS|JOB_(CPU|NAM|NUM|PAR)|PROC|EXP'
env | grep -E "^(SLURM_($names)|RATE|OMP_|KUBERNETES)" | sed 's/^/OUT /'
[[ $SLURM_JOB_NODELIST = "$(hostname)" && $SLURM_SUBMIT_DIR = "$PWD" ]] && echo OUT here
echo "OUT $(tr , '\\n' <<<"$CUDA_VISIBLE_DEVICES" | wc -l) GPUs"
exit 3
""",
    "interrupts and times": """#!/bin/bash
#SBATCH -t 5 --mem=64M
set -u
trap 'echo OUT interrupted' INT && kill -INT $$
timeout -s INT 1 sleep 100
echo "OUT $((SECONDS < 90)) $((SLURM_JOB_END_TIME - SLURM_JOB_START_TIME))"
echo "OUT ${SLURM_JOB_PARTITION:+set}"
""",
    "tasks for each GPU": """#!/bin/bash
#SBATCH -p gpu -N1 --gpus=2 --ntasks-per-gpu=2 --mem=64M
srun bash -c 'echo "OUT $SLURM_PROCID/$SLURM_NTASKS sees $CUDA_VISIBLE_DEVICES"' |
  sed 's/s [0-9]$//'
env | grep -E '^(OMP_|KUBERNETES)' | sed 's/^/OUT /'
""",
    "array of two nodes": """#!/bin/bash
#SBATCH -N2 --array=3,7-8%2 --mem=64M
srun bash -c 'echo "OUT $SLURM_ARRAY_TASK_ID of $SLURM_ARRAY_TASK_COUNT: $SLURM_PROCID"'
echo "OUT $SLURM_ARRAY_TASK_ID on $(srun hostname | sort -u | wc -l)"
[ "$SLURM_ARRAY_TASK_ID" != 3 ]
""",
    "array": """#!/bin/bash
#SBATCH --array=2-8:3%2 --mem=64M
echo "OUT $SLURM_ARRAY_TASK_ID step $SLURM_ARRAY_TASK_STEP to $SLURM_ARRAY_TASK_MAX"
""",
}

HOST_NAMES = """#!/bin/sh
#SBATCH -N2 --mem=64M
export MASTER_ADDR=$(hostname) first=$(scontrol show hostnames "$SLURM_JOB_NODELIST" | head -n 1)
export count=$(srun hostname | sort -u | wc -l) address=$(srun -N1 -n1 -w "$first" hostname -i)
srun bash -c '
  [ "$MASTER_ADDR" = "$first" ] && [ -n "$address" ] && echo "OUT $count hosts"
  [ "$(hostname)" = "$first" ] && echo "OUT first is $SLURM_PROCID"
  if [ "$SLURM_PROCID" = 0 ]; then
    echo "OUT heard $(busybox nc -l -p 29611 -w 60 < <(sleep 60 2>&-) | head -n 1)"
  else
    for _ in $(seq 60); do echo hello | busybox nc -w 2 "$MASTER_ADDR" 29611 && break; sleep 1; done
  fi'
"""

HETEROGENEOUS = f"""#!/bin/bash
#SBATCH -N2 --mem=64M
#SBATCH hetjob
#SBATCH -N1 -n2 -c3 --mem=64M
srun bash -c {WHO} first
srun --het-group=1 bash -c {WHO} second
srun --het-group=0-1 bash -c {WHO} both
srun -n2 bash -c {WHO} left : -n1 bash -c {WHO} right
srun -N1 -n1 echo "OUT $SLURM_HET_SIZE $SLURM_CPUS_PER_TASK_HET_GROUP_1"
"""


def native_outcome(slurm, script):
    outcome = slurm.run([script])
    assert outcome.printed, outcome.output
    return outcome.succeeded, outcome.printed


def for_kubernetes(script, *flags):
    return convert(script, "kubernetes", "--image", SHELL_IMAGE, *flags)


@pytest.mark.parametrize("script", SCRIPTS.values(), ids=SCRIPTS)
def test_on_kubernetes(slurm24, kubernetes, script):
    outcome = kubernetes.run(for_kubernetes(script))
    assert (outcome.succeeded, outcome.printed) == native_outcome(slurm24, script), outcome.output


def test_nodes_reach_each_other_by_name(slurm, kubernetes):
    outcome = kubernetes.run(for_kubernetes(HOST_NAMES))
    assert (outcome.succeeded, outcome.printed) == native_outcome(slurm, HOST_NAMES), outcome.output


@pytest.mark.parametrize("name", ["variables", "no launcher", "layouts", "failures", "array",
                                  "array of two nodes"])
def test_on_ray(slurm24, ray, name):
    outcome = ray.run(convert(SCRIPTS[name], "ray"))
    expected = native_outcome(slurm24, SCRIPTS[name])
    assert (outcome.succeeded, outcome.printed) == expected, outcome.output


def test_in_a_container_on_ray(slurm24, ray, apptainer, tmp_path):
    profile = tmp_path / "profiles.yaml"
    site = {"container_runtime": "apptainer", "container_flags": ["--no-https"],
            "setup": [f"PATH=$PATH:{Path(shutil.which('apptainer')).parent}"]}
    profile.write_text(json.dumps({"profiles": [{"name": "lab", "ray": site}]}))
    script = SCRIPTS["one task on each node"]
    flags = ("--image", SHELL_IMAGE, "--config", profile)
    (request,) = convert(script, "ray", *flags, "--profile", "lab")
    outcome = ray.run([request])
    assert (outcome.succeeded, outcome.printed) == native_outcome(slurm24, script), outcome.output
    (job,) = convert(request, "jobglot", *flags, "--source-profile", "lab", "--strict")
    assert "written_for: slurm" in job and "jobglot-run" not in job


@pytest.mark.parametrize("command", ["$show", "srun $show"])
def test_programs_can_be_interrupted(slurm, ray, command):
    script = "#!/bin/sh\nshow='awk /SigIgn/{print(\"OUT\",substr($2,16))} /proc/self/status'\n"
    outcome = ray.run(convert(f"{script}{command}\n", "ray"))
    assert (outcome.succeeded, outcome.printed) == (True, ["0"]), outcome.output
    assert native_outcome(slurm, f"{script}{command}\n") == (True, ["0"])


@pytest.mark.parametrize("name", ["layouts", "failures"])
def test_inside_an_image_on_slurm(slurm, slurm24, apptainer, name):
    outcome = slurm.run(convert("---\n".join(for_kubernetes(SCRIPTS[name])), "slurm"))
    expected = native_outcome(slurm24, SCRIPTS[name])
    assert (outcome.succeeded, outcome.printed) == expected, outcome.output


@pytest.mark.parametrize("shell", ["/bin/bash", "/bin/bash -l", "/bin/sh"])
def test_image_directive_and_what_cannot_travel(kubernetes, shell):
    script = f"""#!{shell}
#SBATCH --container-image='{SHELL_IMAGE.replace("/", "#", 1)}'
set -e
module load gcc
echo OUT ran
"""
    response = translate(script, "kubernetes")
    warnings = [each for each in response["diagnostics"] if each["severity"] == "SEVERITY_WARNING"]
    assert [(each["code"], each["line"]) for each in warnings] == [("HOST_DEPENDENCY", 4)]
    outcome = kubernetes.run([each["content"] for each in response["documents"]])
    assert (outcome.succeeded, outcome.printed) == (True, ["ran"]), outcome.output


def test_heterogeneous_steps_on_ray(slurm24, ray):
    outcome = ray.run(convert(HETEROGENEOUS, "ray"))
    expected = native_outcome(slurm24, HETEROGENEOUS)
    assert (outcome.succeeded, outcome.printed) == expected, outcome.output


def test_heterogeneous_steps_in_a_job_set(slurm24, kubernetes):
    """There is no JobSet operator, so this test makes its Jobs and its Service."""
    runtime, job_set = map(yaml.safe_load, for_kubernetes(HETEROGENEOUS))
    name = job_set["metadata"]["name"]
    labels = {"jobset.sigs.k8s.io/jobset-uid": str(uuid.uuid4())}
    objects = [runtime, {"apiVersion": "v1", "kind": "Service", "metadata": {"name": name},
                         "spec": {"clusterIP": "None", "publishNotReadyAddresses": True,
                                  "selector": labels}}]
    for each in job_set["spec"]["replicatedJobs"]:
        spec = each["template"]["spec"]
        spec["template"]["metadata"] = {"labels": labels}
        spec["template"]["spec"]["subdomain"] = name
        objects.append({"apiVersion": "batch/v1", "kind": "Job", "spec": spec,
                        "metadata": {"name": f"{name}-{each['name']}-0"}})
    outcome = kubernetes.run([json.dumps(each) for each in objects])
    expected = native_outcome(slurm24, HETEROGENEOUS)
    assert (outcome.succeeded, outcome.printed) == expected, outcome.output
