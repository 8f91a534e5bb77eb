"""The training operators' kinds: on Slurm, as plain Jobs, and before the API server.

The operators do not run here. What their pods should see is taken from their source.
"""

import json
from pathlib import Path

import pytest

from harness.cli import convert
from harness.testbed import ENTRY_IMAGE, MPI_IMAGE, SHELL_IMAGE

KINDS = ["job", "jobset", "pytorchjob", "mpijob", "trainjob", "volcano"]
# Waits for a name to resolve, which takes a moment on Kubernetes.
RESOLVE = "until ping -c1 -W1 $host 2>&1 | grep -q ^PING; do sleep 1; done"
# Slurm's nodes also see the interfaces of other tests' pods. MPI would use those, and fail or hang
# when such a pod ends.
ONE_INTERFACE = {f"APPTAINERENV_{name}": "testbed0" for name in (
    "OMPI_MCA_btl_tcp_if_include", "OMPI_MCA_oob_tcp_if_include", "UCX_NET_DEVICES")}


def pods(script: str | None, name: str = "pytorch", image: str = SHELL_IMAGE, **more: object):
    command = {"command": ["sh", "-c", script]} if script else {}
    return {"spec": {"containers": [{"name": name, "image": image, **command, **more}]}}


def manifest(version: str, kind: str, name: str = "case", **spec: object) -> str:
    return json.dumps(
        {"apiVersion": version, "kind": kind, "metadata": {"name": name}, "spec": spec})


def pytorch_job(master: object, worker: object, policy: str = "Never", **spec: object) -> str:
    return manifest("kubeflow.org/v1", "PyTorchJob", **spec, pytorchReplicaSpecs={
        "Master": {"replicas": 1, "restartPolicy": policy, "template": master},
        "Worker": {"replicas": 2, "restartPolicy": policy, "template": worker}})


def volcano_job(plugins: list[str], *tasks: tuple[str, int, dict]) -> str:
    """The first task decides the outcome."""
    items = [{"name": name, "replicas": count,
              "template": {"spec": {**template["spec"], "restartPolicy": "Never"}}}
             for name, count, template in tasks]
    items[0]["policies"] = [{"event": "TaskCompleted", "action": "CompleteJob"}]
    return manifest("batch.volcano.sh/v1alpha1", "Job", tasks=items,
                    plugins={name: [] for name in plugins})


def runtime(policy: object, trainer: str, *jobs: tuple[str, object]) -> str:
    label = {"labels": {"trainer.kubeflow.org/trainjob-ancestor-step": "trainer"}}
    return manifest("trainer.kubeflow.org/v1alpha1", "ClusterTrainingRuntime", "shared",
                    mlPolicy=policy, template={"spec": {"replicatedJobs": [
                        {"name": name, "template": {"metadata": label if name == trainer else {},
                                                    "spec": {"template": template}}}
                        for name, template in jobs]}})


def train_job(**trainer: object) -> str:
    return manifest("trainer.kubeflow.org/v1alpha1", "TrainJob", runtimeRef={"name": "shared"},
                    trainer=trainer)


@pytest.fixture(params=["slurm", "kubernetes:job"])
def run(request, apptainer):
    """Translates a manifest for one of the two managers, and runs it there."""
    manager = request.getfixturevalue(request.param.partition(":")[0])
    if request.param == "slurm":
        manager.become_user()
        manager.env = {**manager.env, **ONE_INTERFACE}
    return lambda text, *flags: manager.run(convert(text, request.param, *flags))


def test_each_role_runs_its_own_command_with_its_own_variables(run):
    show = f"host=$MASTER_ADDR; {RESOLVE}; echo OUT $ROLE $RANK of $WORLD_SIZE"
    outcome = run(pytorch_job(
        pods(f"{show}; sleep 15", env=[{"name": "ROLE", "value": "it's first"}]),
        pods(show, env=[{"name": "ROLE", "value": "$x"}])))
    assert outcome.succeeded, outcome.output
    assert outcome.printed == ["$x 1 of 3", "$x 2 of 3", "it's first 0 of 3"]


def test_the_job_ends_with_its_master(run):
    outcome = run(pytorch_job(pods("sleep 3; echo OUT done"),
                              pods("trap exit TERM; sleep 600 & wait")))
    assert (outcome.succeeded, outcome.printed) == (True, ["done"]), outcome.output


def test_workers_that_outlast_their_master_finish(run):
    outcome = run(pytorch_job(pods("true"), pods("sleep 8; echo OUT saved $RANK")))
    assert (outcome.succeeded, outcome.printed) == (True, ["saved 1", "saved 2"]), outcome.output


def test_an_entrypoint_gets_its_rank_through_a_reference(run):
    template = pods(None, image=ENTRY_IMAGE, args=["$(RANK)/$(PET_NNODES)", "torchrun"])
    outcome = run(pytorch_job(template, template))
    assert outcome.succeeded, outcome.output
    assert outcome.printed == ["[0/3]", "[1/3]", "[2/3]", *["[torchrun]"] * 3]


def test_a_container_restarts_in_place_and_a_failure_without_restarts_fails_the_job(run):
    flaky = pods("[ $RANK != 0 ] || [ -e /v/tried ] || { touch /v/tried; exit 3; }",
                 volumeMounts=[{"name": "v", "mountPath": "/v"}])
    flaky["spec"]["volumes"] = [{"name": "v", "emptyDir": {}}]
    assert run(pytorch_job(flaky, flaky, "OnFailure")).succeeded
    assert not run(pytorch_job(flaky, flaky, "Never"), "--name", "once").succeeded


def test_hosts_reach_pods_that_have_no_names_of_their_own(slurm, tmp_path):
    (config := tmp_path / "site.yaml").write_text(
        "profiles: [{name: bare, slurm: {container_runtime: none}}]")
    template = pods('[ $MASTER_ADDR = "${JOBGLOT_ALL_HOSTS%%,*}" ] && echo OUT $RANK torchrun')
    outcome = slurm.run(convert(pytorch_job(template, template), "slurm", "--config", config,
                                "--profile", "bare", "--allow", "all"))
    assert outcome.printed == ["0 torchrun", "1 torchrun", "2 torchrun"], outcome.output


def test_volcanos_plugins_name_the_tasks_hosts(run):
    show = (f"for host in $(cat /etc/volcano/worker.host) $MASTER_ADDR; do {RESOLVE}; done; "
            '[ "$(tr "\\n" , </etc/volcano/worker.host)" = "$VC_WORKER_HOSTS" ] && '
            '[ "$(cat /etc/volcano/VC_WORKER_*)" = "$VC_WORKER_HOSTS$VC_WORKER_NUM" ] && '
            "echo OUT $VC_TASK_INDEX $RANK $VC_WORKER_NUM; sleep 10")
    outcome = run(volcano_job(["env", "pytorch"], ("master", 1, pods(f"{show}; sleep 5")),
                              ("worker", 2, pods(show))))
    assert outcome.succeeded, outcome.output
    assert outcome.printed == ["0 0 2", "0 1 2", "1 2 2"]


def test_a_train_job_takes_its_runtime_from_the_configuration(run, tmp_path: Path):
    (config := tmp_path / "runtime.yaml").write_text(
        runtime({"torch": {}}, "node", ("node", pods(None, "node"))))
    show = f"host=$PET_MASTER_ADDR; {RESOLVE}; echo OUT $PET_NODE_RANK $PET_NNODES; sleep 10"
    job = train_job(numNodes=2, command=["sh", "-c", show])
    outcome = run(job, "--config", config)
    assert (outcome.succeeded, outcome.printed) == (True, ["0 2", "1 2"]), outcome.output
    assert len(convert(job, "kubernetes", "--config", config)) == 1


def mpi_job(command: str, **spec: object) -> str:
    return manifest("kubeflow.org/v2beta1", "MPIJob", **spec, slotsPerWorker=2,
                    runPolicy={"backoffLimit": 0}, mpiReplicaSpecs={
                        "Launcher": {"template": pods(command, image=MPI_IMAGE)},
                        "Worker": {"replicas": 2, "template": pods(None, image=MPI_IMAGE)}})


SSHD = "mkdir -p /run/sshd; /usr/sbin/sshd -D"
MPI_JOBS = {
    "open-mpi": mpi_job("mpirun.openmpi --hostfile /etc/mpi/hostfile "
                        "-mca plm_rsh_args '-p 2222' world.openmpi"),
    "mpich": mpi_job("mpirun.mpich world.mpich", mpiImplementation="MPICH"),
    "volcano": volcano_job(
        ["mpi"],
        ("master", 1, pods("mpirun.openmpi --host $MPI_HOST,$MPI_HOST world.openmpi",
                           image=MPI_IMAGE)),
        ("worker", 2, pods(SSHD, image=MPI_IMAGE))),
    "train-job": "\n---\n".join([
        runtime({"mpi": {"numProcPerNode": 2, "runLauncherAsNode": True}}, "launcher",
                ("node", pods(SSHD, "node", MPI_IMAGE)),
                ("launcher", pods(None, "node", MPI_IMAGE))),
        train_job(numNodes=2, command=["mpirun.openmpi", "world.openmpi"])]),
}


@pytest.mark.xdist_group("mpi")
@pytest.mark.parametrize("name", MPI_JOBS)
def test_a_launcher_reaches_its_workers_without_sshd(run, mpi_image_on_slurm, name):
    outcome = run(MPI_JOBS[name])
    assert (outcome.succeeded, outcome.printed) == (True, ["world 4 sum 6 node 2"]), outcome.output


@pytest.mark.xdist_group("mpi")
def test_ssh_reaches_the_workers_and_their_variables_are_their_own(run, mpi_image_on_slurm):
    show = "sh -c 'echo OUT rank $THREADS ${ONLY_HERE-unset}'"
    job = json.loads(mpi_job(
        "for host in $(/etc/mpi/discover_hosts.sh); do ssh -o BatchMode=yes me@$host true || exit; "
        f"done; echo OUT launcher $THREADS $ONLY_HERE; mpirun.openmpi --map-by node -n 2 {show}"))
    for role, variables in (("Launcher", {"THREADS": "1", "ONLY_HERE": "set"}),
                            ("Worker", {"THREADS": "16"})):
        job["spec"]["mpiReplicaSpecs"][role]["template"]["spec"]["containers"][0]["env"] = [
            {"name": name, "value": value} for name, value in variables.items()]
    outcome = run(json.dumps(job))
    assert outcome.succeeded, outcome.output
    assert outcome.printed == ["launcher 1 set", "rank 16 unset", "rank 16 unset"]


@pytest.mark.xdist_group("mpi")
def test_the_ranks_get_only_what_the_launcher_passes_on(run, mpi_image_on_slurm):
    show = "sh -c 'echo OUT rank ${RATE-unset} ${SEED-unset} $PASSED $(printenv EPOCHS)'"
    job = json.loads(mpi_job("export SEED=7 PASSED=yes; echo OUT launcher ${EPOCHS-unset} $RATE; "
                             f"mpirun.openmpi --map-by node -n 2 -x PASSED {show}"))
    for role, name in (("Launcher", "RATE"), ("Worker", "EPOCHS")):
        job["spec"]["mpiReplicaSpecs"][role]["template"]["spec"]["containers"][0]["env"] = [
            {"name": name, "value": "1"}]
    outcome = run(json.dumps(job))
    assert outcome.succeeded, outcome.output
    assert outcome.printed == ["launcher unset 1", *["rank unset unset yes 1"] * 2]


@pytest.mark.xdist_group("mpi")
def test_the_ranks_get_nothing_that_a_script_of_the_launchers_exports(run, mpi_image_on_slurm):
    outcome = run(mpi_job("echo export SEED=7 >/tmp/env.$$.sh; . /tmp/env.$$.sh; "
                          "mpirun.openmpi --map-by node -n 2 sh -c 'echo OUT ${SEED-unset}'"))
    assert (outcome.succeeded, outcome.printed) == (True, ["unset"] * 2), outcome.output


@pytest.mark.xdist_group("mpi")
def test_a_launcher_with_an_init_container_keeps_a_node_of_its_own(slurm, mpi_image_on_slurm):
    job = json.loads(MPI_JOBS["open-mpi"])
    launcher = job["spec"]["mpiReplicaSpecs"]["Launcher"]["template"]["spec"]
    launcher["initContainers"] = pods("echo OUT first", "prepare")["spec"]["containers"]
    slurm.become_user()
    outcome = slurm.run(convert(json.dumps(job), "slurm"))
    assert outcome.succeeded, outcome.output
    assert outcome.printed == ["first", "world 4 sum 6 node 2"]


SOURCES = {
    "script": "#!/bin/bash\n#SBATCH -J My_Job -N3 -t5 --gpus-per-node=2 -p gpu\nsrun hostname\n",
    "array": "#!/bin/bash\n#SBATCH -J sweep -N2 --array=1-2\nsrun hostname\n",
    "replicas": "{retries: {limit: 2}, groups: [{replicas: 2, containers: [{args: [a]}]}]}",
    "pytorchjob": pytorch_job(pods("torchrun a"), pods("torchrun b"), "OnFailure"),
    "repeated": pytorch_job(*[pods("torchrun --master-port $(MASTER_PORT) a",
                                   env=[{"name": "MASTER_PORT", "value": "1"}])] * 2),
    **MPI_JOBS,
}


@pytest.mark.parametrize("source", SOURCES)
def test_the_api_server_takes_every_kind(kubernetes, crds, source):
    for kind in KINDS:
        documents = convert(SOURCES[source], f"kubernetes:{kind}", "--image", SHELL_IMAGE,
                            "--allow", "all")
        assert len(kubernetes.dry_run(documents)) == len(documents), kind


@pytest.mark.parametrize("kind", KINDS[1:])
def test_a_profile_chooses_the_kind_and_reaches_its_pods(kubernetes, crds, tmp_path, kind):
    (config := tmp_path / "site.yaml").write_text(json.dumps({"profiles": [{
        "name": "site", "default_image": SHELL_IMAGE,
        "kubernetes": {"kind": kind, "default-node-selector": {"pool": "training"}}}]}))
    site = ("--config", config, "--profile", "site")
    documents = convert(SOURCES["script"], "kubernetes", *site)
    assert kubernetes.dry_run(documents)[-1]["kind"].lower() == kind.replace("volcano", "job")
    assert "pool: training" in "".join(documents)
    (alone,) = convert(train_job(numNodes=2), "kubernetes", *site)
    assert "pool" in json.dumps(kubernetes.dry_run([alone])[0]["spec"]["runtimePatches"])


def test_a_train_job_in_the_neutral_file_finds_its_runtime_in_the_configuration(tmp_path):
    (config := tmp_path / "runtime.yaml").write_text(
        runtime({"torch": {}}, "node", ("node", pods("true", "node"))))
    (neutral,) = convert(train_job(numNodes=2), "jobglot")
    assert SHELL_IMAGE in convert(neutral, "slurm", "--config", config)[0]


def pod_of(workload: dict, name: str, template: dict, labels: dict, **spec: str) -> dict:
    """A pod as an operator would make it. Volcano's annotation names the workload's UID."""
    group = f"{workload['metadata']['name']}-{workload['metadata']['uid']}"
    return {"apiVersion": "v1", "kind": "Pod",
            "metadata": {"name": name, "labels": {"pod": name, "job": "all", **labels},
                         "annotations": {"scheduling.k8s.io/group-name": group}},
            "spec": {**template["spec"], "restartPolicy": "Never", **spec}}


def objects_of_operator(workload: dict) -> list[dict]:
    """The pods, Services and Secret for a workload, named as its operator names them."""
    name, spec = workload["metadata"]["name"], workload["spec"]
    index = "training.kubeflow.org/replica-index"
    if workload["kind"] == "PyTorchJob":
        role = spec["pytorchReplicaSpecs"]["Worker"]
        made = [pod_of(workload, f"{name}-worker-{i}", role["template"], {index: str(i)})
                for i in range(role["replicas"])]
        services = {pod["metadata"]["name"]: {"pod": pod["metadata"]["name"]} for pod in made}
    else:
        if workload["kind"] == "MPIJob":
            roles = spec["mpiReplicaSpecs"]
            hosts = [(f"{name}-launcher", roles["Launcher"])] + [
                (f"{name}-worker-{i}", roles["Worker"]) for i in range(roles["Worker"]["replicas"])]
        else:
            (task,), index = spec["tasks"], "volcano.sh/task-index"
            hosts = [(f"{name}-{task['name']}-{i}", task) for i in range(task["replicas"])]
        made = [pod_of(workload, host, role["template"], {index: str(i)}, hostname=host,
                       subdomain=name) for i, (host, role) in enumerate(hosts)]
        services = {name: {"job": "all"}}
    secrets = {f"{name}-ssh": "ssh-privatekey", f"{name}-key": "key"}
    return [
        *({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": secret},
           "stringData": {key: "0123456789" * 4}} for secret, key in secrets.items()),
        *({"apiVersion": "v1", "kind": "Service", "metadata": {"name": service},
           "spec": {"clusterIP": "None", "selector": selector}}
          for service, selector in services.items()),
        *made]


@pytest.mark.parametrize("kind", ["pytorchjob", "mpijob", "volcano"])
def test_a_scripts_nodes_find_each_other_in_the_operators_pods(kubernetes, crds, kind):
    script = ("#!/bin/bash\n#SBATCH -J case -N3 --array=7\n"
              "srun sh -c 'echo OUT $SLURM_PROCID $SLURM_ARRAY_TASK_ID'\n")
    *others, workload = convert(script, f"kubernetes:{kind}", "--image", SHELL_IMAGE)
    objects = objects_of_operator(kubernetes.dry_run([workload])[0])
    outcome = kubernetes.run([*others, *map(json.dumps, objects)])
    assert (outcome.succeeded, outcome.printed) == (True, ["0 7", "1 7", "2 7"]), outcome.output
