"""A batch script's folder, logs, signals and restarts, on the real Kubernetes and Ray."""

import json
import os
import shutil
import tempfile
from pathlib import Path

import pytest

from harness.cli import convert
from harness.process import output_of, program, wait_for
from harness.testbed import BUSYBOX_IMAGE, SHELL_IMAGE

# With the first the script runs behind a few lines of shell, and with the second under the runtime.
WAYS = pytest.mark.parametrize("launcher", ["", "srun "], ids=["shell", "runtime"])

RESTRICTED = """
profiles:
  - name: lab
    runtime_image: {runtime_image}
    kubernetes:
      default-cpus: 10m
      default-memory: 256Mi
      default-security-context:
        runAsUser: 1234
        runAsNonRoot: true
        readOnlyRootFilesystem: true
        allowPrivilegeEscalation: false
        capabilities: {{drop: [ALL]}}
        seccompProfile: {{type: RuntimeDefault}}
"""

RESTARTS = """#!/bin/bash
#SBATCH -J again -N2 --mem=64M
echo "OUT run ${SLURM_RESTART_COUNT:-0} on $(srun hostname | sort -u | wc -l)"
[ "${SLURM_RESTART_COUNT:-0}" = 1 ] || { echo ready; %s; srun sleep 170; }
"""


@pytest.fixture
def folder():
    """One that every manager sees, and every user can write."""
    made = Path(tempfile.mkdtemp(prefix="jobglot-lab-"))
    made.chmod(0o777)
    yield made
    shutil.rmtree(made)


@pytest.fixture(scope="session")
def runtime_image(images):
    """As the Dockerfile's target `runtime` makes it."""
    name = f"localhost:5000/jobglot-run:{os.getpid()}"
    draft = output_of("buildah", "from", "scratch").strip()
    output_of("buildah", "copy", draft, program("jobglot-run-amd64"), "/jobglot-run")
    output_of("buildah", "config", "--user", "65532:65532", draft)
    output_of("buildah", "commit", "--rm", draft, name)
    output_of("buildah", "push", name)
    return name


def for_kubernetes(script, *flags):
    return convert(script, "kubernetes", "--image", SHELL_IMAGE, *flags)


def start(kubernetes, script, ready=1):
    kubernetes.create(for_kubernetes(script))
    wait_for(lambda: kubernetes.logs().count("ready") == ready or None, "the script", 120)


def pod_of(kubernetes, index):
    (pod,) = kubernetes.get("pods", f"--selector=batch.kubernetes.io/job-completion-index={index}")
    return pod["metadata"]["name"]


@WAYS
@pytest.mark.parametrize("target", ["kubernetes", "ray"])
def test_logs_reach_their_files_and_the_jobs_own_log(kubernetes, ray, folder, target, launcher):
    script = f"""#!/bin/bash
#SBATCH -J lab -a 7 --mem=64M -o 'logs/%x $%3a.out' -e %%%a.err
echo OUT first
{launcher}sh -c 'echo OUT problem >&2; seq 20000 | tail -n 1 >result'
sleep 100 &
echo OUT last >/dev/stdout
"""
    (folder / "%7.err").write_text("old\n")
    if target == "ray":
        outcome = ray.run(convert(script, "ray", "--submit-dir", folder))
    else:
        volume = kubernetes.claim("lab", folder)
        outcome = kubernetes.run(for_kubernetes(script, "--submit-dir", folder, "--volume", volume))
    assert (outcome.succeeded, outcome.printed) == (True, ["first", "last", "problem"])
    assert (folder / "logs/lab $007.out").read_text() == "OUT first\nOUT last\n"
    assert (folder / "%7.err").read_text() == "OUT problem\n"
    assert (folder / "result").read_text() == "20000\n"


@pytest.mark.parametrize("way", ["shell", "runtime", "runtime image"])
def test_applies_at_the_restricted_level(kubernetes, runtime_image, tmp_path, way):
    kubernetes.kubectl("label", "namespace", kubernetes.namespace,
                       "pod-security.kubernetes.io/enforce=restricted")
    kubernetes.kubectl("create", "service", "clusterip", "other", "--tcp=80")
    profile = tmp_path / "profiles.yaml"
    profile.write_text(RESTRICTED.format(runtime_image=runtime_image if "image" in way else "null"))
    launch = "\n" if way == "shell" else " -N2\nsrun "
    script = "#!/bin/bash\n#SBATCH -J safe" + launch + """sh -c '
  dd if=/dev/zero of=/dev/shm/batch bs=1M count=100 2>/dev/null && echo "OUT $(id -u) has room"
  env | grep _SERVICE_HOST | sed "s/^/OUT /"
  for node in $(echo "$SLURM_JOB_NODELIST" | tr , " "); do
    for _ in $(seq 30); do nc -w 1 "$node" 9 2>&1 | grep -q refused && continue 2; sleep 1; done
    exit 1
  done'
"""
    documents = for_kubernetes(script, "--config", profile, "--profile", "lab")
    assert any("binaryData" in each for each in documents) == (way == "runtime")
    for _ in range(2):
        kubernetes.kubectl("apply", "--filename=-", stdin="---\n".join(documents))
    outcome = kubernetes.outcome("job/safe")
    expected = ["1234 has room"] * (1 if way == "shell" else 2)
    assert (outcome.succeeded, outcome.printed) == (True, expected), outcome.output


def test_the_runtimes_image_serves_a_pod_that_runs_as_root(kubernetes, runtime_image, tmp_path):
    profile = tmp_path / "profiles.yaml"
    site = {"default-cpus": "10m", "default-pod-security-context": {"runAsUser": 0}}
    profile.write_text(json.dumps(
        {"profiles": [{"name": "lab", "runtime_image": runtime_image, "kubernetes": site}]}))
    script = '#!/bin/sh\nsrun echo "OUT $(id -u)"\n'
    outcome = kubernetes.run(for_kubernetes(script, "--config", profile, "--profile", "lab"))
    assert (outcome.succeeded, outcome.printed) == (True, ["0"]), outcome.output


def test_a_stored_job_reads_back(kubernetes):
    body = 'srun echo "$$ $(date)"\n'
    kubernetes.create(for_kubernetes(f"#!/bin/sh\n#SBATCH -J kept -N2 -a 2-4%2 -t 9\n{body}"))
    stored = kubernetes.kubectl("get", "job/kept", "configmap/kept-runtime", "--output=yaml")
    (job,) = convert(stored, "jobglot", "--strict")
    assert "written_for: slurm" in job and "replicas: 2" in job and "max_running: 2" in job
    assert body in job and "jobglot-run" not in job


def test_the_runtime_needs_no_shell(kubernetes):
    script = '#!/bin/awk -f\n#SBATCH -N2 --mem=64M\nBEGIN {print "OUT", ENVIRON["SLURM_NNODES"]}\n'
    documents = convert(script, "kubernetes", "--image", BUSYBOX_IMAGE)
    assert "/bin/sh" not in documents[-1]
    assert kubernetes.run(documents).printed == ["2"]


@pytest.mark.parametrize("launcher", ["", "srun -l "], ids=["shell", "runtime"])
def test_deletion_reaches_every_process_and_leaves_it_time(kubernetes, launcher):
    count = 2 if launcher else 1
    start(kubernetes, f"""#!/bin/bash
#SBATCH -N{count}
{launcher}bash -c 'trap "trap : TERM; sleep 2; sleep 2; echo saved; sleep 20" TERM; echo ready
  while :; do sleep 1; done'
echo unreached
""", count)
    kubernetes.kubectl("delete", "jobs", "--all", "--wait=false")
    wait_for(lambda: kubernetes.logs().count("saved") == count or None, "the traps", 60)


def test_requeue_gives_new_pods(kubernetes):
    outcome = kubernetes.run(for_kubernetes(RESTARTS % 'scontrol requeue "$SLURM_JOB_ID"'))
    assert (outcome.succeeded, outcome.printed) == (True, ["run 0 on 2", "run 1 on 2"])
    assert len(kubernetes.get("pods")) == 4


def test_requeue_on_ray(ray):
    outcome = ray.run(convert(RESTARTS % 'scontrol requeue "$SLURM_JOB_ID"', "ray"))
    assert (outcome.succeeded, outcome.printed) == (True, ["run 0 on 2", "run 1 on 2"])


@pytest.mark.parametrize("index", [0, 1])
def test_eviction_restarts_the_whole_job(kubernetes, index):
    start(kubernetes, RESTARTS % "true")
    pod = pod_of(kubernetes, index)
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod}}
    path = f"/api/v1/namespaces/{kubernetes.namespace}/pods/{pod}/eviction"
    kubernetes.kubectl("create", "--raw", path, "--filename=-", stdin=json.dumps(eviction))
    outcome = kubernetes.outcome("job/again", timeout=160)
    assert outcome.succeeded and "run 1 on 2" in outcome.printed, outcome.output


@pytest.mark.parametrize("flags", [(), ("--grace-period=1",)], ids=["gently", "at once"])
def test_deleting_one_pod_fails_the_job(kubernetes, flags):
    start(kubernetes, RESTARTS % "true")
    kubernetes.kubectl("delete", "pod", pod_of(kubernetes, 1), "--wait=false", *flags)
    assert not kubernetes.outcome("job/again", timeout=120).succeeded
