"""RayJobs on the real API server, and their work on the real Slurm and Ray. No operator runs."""

import json
import os
import re
import subprocess
import sys
import uuid
from pathlib import Path

import pytest
import yaml

from harness.cli import convert
from harness.process import output_of, wait_for

IMAGE = ("--image", "rayproject/ray:2.54.0")
FOREIGN = {
    "script": "#!/bin/bash\n#SBATCH -J My_Job -p gpu -t 1:00:00 --gres=gpu:1\nprep && fit\n",
    "nodes": "#!/bin/bash\n#SBATCH -N 3 -c 4 --mem=8G\nsrun hostname\n",
    "array": "#!/bin/bash\n#SBATCH --array=1-99:2%4 -t 10\necho $SLURM_ARRAY_TASK_ID\n",
    "groups": "#!/bin/bash\n#SBATCH -N 1\n#SBATCH hetjob\n#SBATCH -N 2\nsrun hostname\n",
    "request": '{"entrypoint": "fit", "entrypoint_num_cpus": 0.5, "runtime_env": {"pip": ["a"]}}',
    "deployment": """
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          replicas: 2
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec: {containers: [{name: a, image: b, command: [c], ports: [{containerPort: 80}]}]}
    """,
}


def ray_job(job, *flags):
    return yaml.safe_load(convert(job, "kuberay", *IMAGE, *flags)[-1])["spec"]


def kubelet_expands(text):
    return text.replace("$$", "$")


def through_submitter(spec, folder):
    """What `ray job submit` sends, when bash runs the line that the operator builds."""
    recorder = folder / "ray"
    recorder.write_text(f"#!{sys.executable}\nimport json, sys\nprint(json.dumps(sys.argv[1:]))\n")
    recorder.chmod(0o755)
    runtime_env = json.dumps(yaml.safe_load(spec.get("runtimeEnvYAML", "{}")))
    line = (f"if true ; then {recorder} job submit --runtime-env-json {json.dumps(runtime_env)} "
            f"-- {spec['entrypoint'].strip()} ; fi ;")
    words = json.loads(output_of("bash", "-ce", "--", kubelet_expands(line), cwd=folder))
    return {"entrypoint": subprocess.list2cmdline(words[5:]), "runtime_env": json.loads(words[3])}


def head_variables(spec):
    container = spec["rayClusterSpec"]["headGroupSpec"]["template"]["spec"]["containers"][0]
    return {each["name"]: kubelet_expands(each["value"]) for each in container.get("env", [])}


@pytest.mark.parametrize("name", FOREIGN)
def test_the_api_server_accepts_a_job_from_elsewhere(kubernetes, crds, name):
    stored = kubernetes.dry_run(convert(FOREIGN[name], "kuberay", *IMAGE))[-1]
    assert stored["kind"] == "RayJob"
    assert stored["spec"]["shutdownAfterJobFinishes"] is True


@pytest.mark.parametrize("container, printed", [
    ({"script": "echo prep >file && cat file; echo `echo fit` | tr a-z A-Z"}, "prep\nFIT\n"),
    ({"script": "#!/bin/bash\nx=(a 'b  \"c')\necho \"${x[1]}\" '$$' $(echo d)\n"}, 'b  "c $$ d\n'),
    ({"command": ["/bin/echo", "two  words", "", "it's so"]}, "two  words  it's so\n"),
    ({"command": ["/bin/echo", "$HOME", "a;b", "*", "it's", "a\\"]}, "$HOME a;b * it's a\\\n"),
    ({"command": ["/bin/echo", "$(A)/in", "$(B)"], "expand_references": True,
      "env": [{"name": "A", "value": "x  y"}]}, "x  y/in $(B)\n"),
])
def test_the_whole_entrypoint_gets_past_the_submitter(tmp_path, container, printed):
    spec = ray_job(json.dumps({"groups": [{"containers": [container]}]}), "--from", "jobglot")
    sent = through_submitter(spec, tmp_path)
    assert [each.name for each in tmp_path.iterdir()] == ["ray"]
    (tmp_path / "python").symlink_to(sys.executable)
    env = {"PATH": f"{tmp_path}:{os.environ['PATH']}", **head_variables(spec)}
    assert output_of("sh", "-c", sent["entrypoint"], env=env, cwd=tmp_path) == printed


@pytest.fixture
def site(slurm, ray, tmp_path):
    """Flags for a Slurm cluster that has Ray's programs on its nodes."""
    testbed = Path(os.environ.get("TESTBED_DIR", Path.home() / ".cache/job-testbed"))
    settings = {"container_runtime": "none", "setup": [f"PATH={testbed}/pkg/ray/bin:$PATH"]}
    config = tmp_path / "profiles.yaml"
    config.write_text(json.dumps({"profiles": [{"name": "site", "slurm": settings}]}))
    return "--config", config, "--profile", "site"


def processes_with(marker):
    found = []
    for environ in Path("/proc").glob("[0-9]*/environ"):
        try:
            found += [environ.parent.name] if marker.encode() in environ.read_bytes() else []
        except OSError:
            continue
    return found


# One at a time, since each would take the other's folder for one that it has left behind.
ONE_RAY_ON_SLURM = pytest.mark.xdist_group("ray-on-slurm")


def run_on_slurm(slurm, site, job):
    """The outcome and the exit status. Nothing that the job started may outlive it."""
    marker = uuid.uuid4().hex
    folders = set(Path("/tmp").glob("ray.[0-9]*"))
    outcome = slurm.run(convert(job, "slurm", *site), env={"A_MARKER": marker}, timeout=400)
    wait_for(lambda: not processes_with(marker) or None, "the job's processes to end", 20)
    assert set(Path("/tmp").glob("ray.[0-9]*")) <= folders
    (log,) = slurm.folder.glob("*.out")
    state = output_of("scontrol", "show", "job", re.findall(r"\d+", log.name)[-1])
    return outcome, int(re.findall(r"\bExitCode=(\d+)", state)[0])


@ONE_RAY_ON_SLURM
def test_a_ray_job_runs_on_slurm(slurm, site, tmp_path):
    (tmp_path / "main.py").write_text("""
import grpc, os, socket, subprocess, sys, ray
subprocess.run("setsid sleep 100 &", shell=True)  # Ray does not end this, and Slurm may not.
address = ray.init().address_info["gcs_address"]
channel = grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)])
call = channel.unary_unary("/ray.rpc.NodeInfoGcsService/GetClusterId")
token = ("authorization", "Bearer " + os.environ["RAY_AUTH_TOKEN"])
print("OUT asked", *(call.future(b"", 20, given).code().name for given in ([token], [])))
@ray.remote(resources={"spare": 1})
def task():
    return socket.gethostname(), os.environ["GREETING"], os.environ["PREPARED"]
host, *values = ray.get(task.remote())
print("OUT", host != socket.gethostname(), *values, ray.cluster_resources()["CPU"])
sys.exit(7)
""")
    small = {"object-store-memory": "100000000"}
    container = {"name": "ray", "image": "ray", "resources": {"limits": {"cpu": 1}}}
    worker = {**container, "command": ["export", "PREPARED=yes"]}
    job = {"apiVersion": "ray.io/v1", "kind": "RayJob", "metadata": {"name": "ray"}, "spec": {
        "entrypoint": f"python {tmp_path}/main.py",
        "runtimeEnvYAML": "env_vars: {GREETING: it's fine}",
        "rayClusterSpec": {
            "headGroupSpec": {"rayStartParams": {"num-cpus": "0", **small},
                              "template": {"spec": {"containers": [container]}}},
            "workerGroupSpecs": [
                {"groupName": "idle", "replicas": 0,
                 "template": {"spec": {"containers": [container]}}},
                {"groupName": "busy", "replicas": 1,
                 "rayStartParams": {"resources": r'"{\"spare\": 1}"', **small},
                 "template": {"spec": {"containers": [worker]}}}]}}}
    outcome, status = run_on_slurm(slurm, site, json.dumps(job))
    printed = ["True it's fine yes 1.0", "asked OK UNAUTHENTICATED"]
    assert (outcome.printed, status) == (printed, 7), outcome.output


@ONE_RAY_ON_SLURM
def test_a_ray_job_that_runs_out_of_time_is_not_retried(slurm, site):
    head = {"rayStartParams": {"object-store-memory": "100000000"},
            "template": {"spec": {"containers": [{"name": "ray", "image": "ray"}]}}}
    job = {"apiVersion": "ray.io/v1", "kind": "RayJob", "metadata": {"name": "ray"}, "spec": {
        "entrypoint": "sleep 300", "activeDeadlineSeconds": 5, "backoffLimit": 1,
        "rayClusterSpec": {"headGroupSpec": head}}}
    outcome, status = run_on_slurm(slurm, site, json.dumps(job))
    assert (outcome.output.count("passed the time limit"), status) == (1, 124), outcome.output


@ONE_RAY_ON_SLURM
def test_replicas_run_on_the_workers_that_were_written_for_them(slurm, site, tmp_path):
    """Slurm stands in for the operator: it starts the cluster that the RayJob describes."""
    script = 'echo "OUT $JOBGLOT_RANK of $JOBGLOT_SIZE"'
    resources = {"cpu": 1, "memory": "9Gi"}
    group = {"replicas": 2, "containers": [{"script": script, "resources": resources}]}
    spec = ray_job(json.dumps({"groups": [group]}), "--from", "jobglot")
    # After an edit the RayJob is read as a cluster, and no longer as two replicas.
    spec["rayClusterSpec"]["headGroupSpec"]["rayStartParams"]["num-gpus"] = "0"
    spec["runtimeEnvYAML"] = json.dumps(through_submitter(spec, tmp_path)["runtime_env"])
    job = {"apiVersion": "ray.io/v1", "kind": "RayJob", "metadata": {"name": "a"}, "spec": spec}
    outcome, status = run_on_slurm(slurm, site, json.dumps(job))
    assert (outcome.printed, status) == (["0 of 2", "1 of 2"], 0), outcome.output


def test_a_ray_job_runs_on_an_existing_ray(ray):
    job = """
        apiVersion: ray.io/v1
        kind: RayJob
        metadata: {name: a}
        spec:
          entrypoint: printenv LINE
          entrypointNumCpus: 1
          runtimeEnvYAML: "env_vars: {LINE: OUT here}"
          rayClusterSpec:
            headGroupSpec: {template: {spec: {containers: [{name: a, image: b}]}}}
    """
    (request,) = convert(job, "ray")
    assert json.loads(request)["entrypoint"] == "printenv LINE"
    assert json.loads(request)["entrypoint_num_cpus"] == 1
    assert ray.run([request]).printed == ["here"]
