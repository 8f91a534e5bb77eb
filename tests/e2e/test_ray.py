"""Jobs that are translated to a Jobs API request and run on the real Ray."""

import json
import re
import shutil
import uuid
from pathlib import Path

import pytest

from harness.cli import convert
from harness.process import wait_for
from harness.testbed import ENTRY_IMAGE

# Leaves a process in a session of its own, which only a search of the whole tree finds.
LINGER = "setsid sleep {tag} & echo OUT started; wait"


def request_for(script, container=None, group=None, flags=(), **job):
    main = {"script": script, **(container or {})}
    job.setdefault("groups", []).insert(0, {"containers": [main], **(group or {})})
    return convert(json.dumps(job), "ray", *flags)


def indices(last, **rest):
    return {"indices": [{"first": 0, "last": last}], **rest}


@pytest.fixture
def tag():
    """A number of seconds that tells this test's `sleep` from all others."""
    return f"300.{uuid.uuid4().int % 10**9}"


def is_running(tag):
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            if path.read_bytes() == f"sleep\0{tag}\0".encode():
                return True
        except OSError:
            pass
    return False


def stop_after(ray, documents, text, before_stop=lambda: None):
    """Stops the job once its log holds the text, and returns the whole log."""
    job = ray.call("", json.loads(documents[0]))["submission_id"]
    try:
        wait_for(lambda: re.search(text, ray.call(f"{job}/logs")["logs"], re.M), text, 120)
        before_stop()
    finally:
        ray.call(f"{job}/stop", {})
    wait_for(lambda: ray.call(job)["status"] == "STOPPED" or None, "the job to stop", 60)
    return ray.call(f"{job}/logs")["logs"]


def test_replicas_run_together_with_their_facts_and_gpus(ray, tmp_path):
    script = f"""cd {tmp_path}; touch $JOBGLOT_RANK; until [ -e 0 -a -e 1 ]; do sleep 0.2; done
        echo "OUT $JOBGLOT_RANK $JOBGLOT_SIZE $JOBGLOT_JOB_ID" \\
        "$JOBGLOT_HOSTS $ADDRESS $CUDA_VISIBLE_DEVICES $NAME $NODE" """
    facts = {"ADDRESS": "address", "NAME": "replica_name", "NODE": "node_name"}
    container = {
        "resources": {"gpus": 2, "cpu": 1.5, "memory": "1Gi"},
        "env": [{"name": name, "fact": fact} for name, fact in facts.items()],
    }
    outcome = ray.run(request_for(script, container, {"replicas": 2}))
    assert outcome.succeeded, outcome.output
    ranks, sizes, ids, hosts, addresses, gpus, names, nodes = zip(*map(str.split, outcome.printed))
    assert (ranks, sizes) == (("0", "1"), ("2", "2"))
    assert ids[0] == ids[1] and names[0] != names[1] and all(nodes)
    assert set(hosts) == {",".join(addresses)}
    assert len(set(",".join(gpus).split(","))) == 4


def test_every_line_arrives_once_and_unchanged(ray):
    script = "yes same | head -n 20000; seq 20000 | sed s/^/n/ >&2; printf 'no line end'"
    outcome = ray.run(request_for(script, group={"replicas": 2}))
    # Ray and the driver both say so when other tests' jobs crowd the node.
    lines = [line for line in outcome.output.partition("\nPLAN\n")[2].split("\n")
             if "(raylet)" not in line and not line.startswith("jobglot: waiting for")]
    expected = ["same"] * 20000 + [f"n{i + 1}" for i in range(20000)] + ["no line end"]
    assert sorted(filter(None, lines)) == sorted(2 * expected)


def test_array_keeps_its_cap_and_outlives_a_failure(ray, tmp_path):
    script = f"""cd {tmp_path}; i=$JOBGLOT_ARRAY_INDEX; echo "OUT $i"; echo in; touch $i
        until [ -e 3 -a -e 7 ]; do sleep 0.2; done; sleep 3; echo out; test $i != 3"""
    array = {"indices": [{"first": 3, "last": 11, "step": 4}, {"first": 20}], "max_running": 2}
    outcome = ray.run(request_for(script, array=array))
    assert (outcome.succeeded, outcome.printed) == (False, ["11", "20", "3", "7"])
    running = peak = 0
    for line in outcome.output.splitlines():
        running += {"in": 1, "out": -1}.get(line, 0)
        peak = max(peak, running)
    assert peak == 2


@pytest.mark.parametrize("scope, printed", [("element", list("0011")), ("job", list("00"))])
def test_retries_count_by_scope(ray, scope, printed):
    retries = {"limit": 1, "scope": scope}
    script = 'echo "OUT $JOBGLOT_ARRAY_INDEX"; exit 1'
    outcome = ray.run(request_for(script, array=indices(1, max_running=1), retries=retries))
    assert (outcome.succeeded, outcome.printed) == (False, printed)


def test_exit_rules_decide_what_is_retried(ray, tmp_path):
    rules = [{"action": "ignore", "codes": [75]}, {"action": "fail_element", "codes": [3]},
             {"action": "fail_job", "codes": [1], "others": True}]
    script = f"""i=$JOBGLOT_ARRAY_INDEX; echo "OUT $i"
        case $i in 0) ! mkdir {tmp_path}/once || exit 75 ;; 1) exit 3 ;; 2) exit 42 ;; esac"""
    retries = {"limit": 2, "exit_rules": rules}
    outcome = ray.run(request_for(script, array=indices(3, max_running=1), retries=retries))
    assert (outcome.succeeded, outcome.printed) == (False, list("0012")), outcome.output


@pytest.mark.parametrize("job, host", [
    ({}, ""), ({"array": indices(0)}, " shard-0 shard-0 found")], ids=["alone", "indexed"])
def test_a_pod_keeps_its_log_its_thread_count_and_its_host_name(ray, job, host):
    script = """echo OUT a; echo OUT b >/dev/stderr; echo OUT c >/dev/stdout
        echo OUT threads ${OMP_NUM_THREADS-unset} ${JOB_COMPLETION_INDEX+$(uname -n) $HOSTNAME \
          $(getent hosts "$HOSTNAME" >/dev/null && echo found)}"""
    (document,) = request_for(script, name="shard", written_for="kubernetes", **job)
    assert ray.run([document]).printed == ["a", "b", "c", f"threads unset{host}"]
    # A count that the site sets is not Ray's own.
    request = json.loads(document)
    request.setdefault("runtime_env", {}).setdefault("env_vars", {})["OMP_NUM_THREADS"] = "1"
    assert f"threads 1{host}" in ray.run([json.dumps(request)]).printed


def test_a_probe_gates_a_pod_and_a_rule_tells_its_containers_apart(ray, tmp_path):
    probe = {"command": ["test", "-e", f"{tmp_path}/up"], "period": "1s", "failures": 60}
    store = {"name": "store", "sidecar": True, "startup_probe": probe,
             "script": f"sleep 3; touch {tmp_path}/up; sleep 300"}
    containers = [{"name": "first", "script": f"echo OUT $(ls {tmp_path}); exit 1"},
                  {"name": "the-second", "script": "sleep 1; exit 42"}]
    rules = [{"action": "ignore", "codes": [42], "container": "first"},
             {"action": "fail_job", "codes": [42], "container": "the-second"}]
    group = {"init_containers": [store], "containers": containers, "termination_grace": "1s"}
    job = {"groups": [group], "retries": {"limit": 2, "exit_rules": rules}}
    outcome = ray.run(convert(json.dumps(job), "ray"))
    assert (outcome.succeeded, outcome.printed) == (False, ["up"]), outcome.output[-1000:]


def test_a_retry_can_succeed(ray, tmp_path):
    script = f"echo OUT attempt; ! mkdir {tmp_path}/once"
    outcome = ray.run(request_for(script, retries={"limit": 3}))
    assert (outcome.succeeded, outcome.printed) == (True, ["attempt"] * 2)


# A deadline includes the wait for a worker, which is long on a busy machine.
@pytest.mark.parametrize("limit", [{"time_limit": "5s"}, {"deadline": "50s"}])
def test_running_out_of_time_kills_the_whole_tree(ray, tag, limit):
    script = "trap '' TERM; " + LINGER.format(tag=tag)
    outcome = ray.run(request_for(script, group={"termination_grace": "1s"}, **limit))
    assert (outcome.succeeded, outcome.printed) == (False, ["started"])
    assert not is_running(tag)


def test_a_failed_replica_stops_its_peer(ray, tag, tmp_path):
    script = f"""cd {tmp_path}
        [ $JOBGLOT_RANK = 0 ] || {{ until [ -e up ]; do sleep 0.2; done; exit 3; }}
        trap 'echo OUT told; exit' TERM; setsid sleep {tag} & touch up; wait"""
    outcome = ray.run(request_for(script, group={"replicas": 2}))
    assert (outcome.succeeded, outcome.printed) == (False, ["told"])
    assert not is_running(tag)


def test_stop_gives_notice_and_leaves_nothing(ray, tag):
    def check_running():
        wait_for(lambda: is_running(tag) or None, "the sleep", 10)

    script = "trap 'sleep 4; echo OUT saved; exit' TERM; " + LINGER.format(tag=tag)
    log = stop_after(ray, request_for(script, time_limit="1h"), "^OUT started", check_running)
    assert "\nOUT saved\n" in log
    assert not is_running(tag)


def test_a_command_does_not_outlive_its_worker(ray, tag):
    # The worker is the one process that reads the command's output and is not its keeper.
    script = f"""setsid sleep {tag} & echo OUT started; sleep 1
        for fd in $(find /proc/[0-9]*/fd -lname "pipe:?$(stat -Lc %i /proc/$$/fd/1)?" 2>&-); do
          pid=$(echo $fd | cut -d/ -f3); grep -qs ^ray::Runner /proc/$pid/cmdline && kill -9 $pid
        done; wait"""
    outcome = ray.run(request_for(script, time_limit="1h"))
    assert (outcome.succeeded, outcome.printed) == (False, ["started"])
    wait_for(lambda: not is_running(tag) or None, "the sleep to end", 20)


# Loaded by each worker. The first `crashes` that are asked for their node end at once.
CRASHING_WORKER = """import os, socket, sys
real = socket.gethostname
def gethostname():
    if sys._getframe(1).f_code.co_name == "node":
        with open({log!r}, "a") as log:
            if log.tell() < {crashes}:
                print(end="x", file=log, flush=True)
                os._exit(1)
    return real()
socket.gethostname = gethostname
"""


@pytest.mark.parametrize("crashes, expected", [(2, (True, ["ran"])), (3, (False, []))])
def test_a_worker_that_crashes_as_it_starts_is_replaced_twice(ray, tmp_path, crashes, expected):
    log = tmp_path / "crashes"
    hook = CRASHING_WORKER.format(log=str(log), crashes=crashes)
    (tmp_path / "sitecustomize.py").write_text(hook)
    request = json.loads(request_for("echo OUT ran", time_limit="1h")[0])
    request["runtime_env"]["env_vars"]["PYTHONPATH"] = str(tmp_path)
    outcome = ray.run([json.dumps(request)])
    assert (outcome.succeeded, outcome.printed) == expected, outcome.output
    assert log.read_text() == "x" * crashes


def test_a_command_can_trap_a_signal_that_ray_s_workers_ignore(ray, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import signal\nsignal.signal(signal.SIGHUP, signal.SIG_IGN)\n")
    request = json.loads(request_for("trap 'echo OUT told' HUP; kill -HUP $$", time_limit="1h")[0])
    request["runtime_env"]["env_vars"]["PYTHONPATH"] = str(tmp_path)
    outcome = ray.run([json.dumps(request)])
    assert (outcome.succeeded, outcome.printed) == (True, ["told"]), outcome.output


def test_a_service_starts_again(ray):
    stop_after(ray, request_for("echo OUT up", kind="service"), r"^OUT up\n(.*\n)*OUT up")


def test_a_request_beyond_the_cluster_says_so(ray):
    documents = request_for("echo OUT ran", {"resources": {"gpus": 5}}, {"replicas": 2})
    assert "\nOUT ran" not in stop_after(ray, documents, "^jobglot: .*grow.*'GPU': 10")


def test_groups_with_init_containers_and_an_auxiliary_one(ray, tag, tmp_path):
    store = {"name": "store", "auxiliary": True}
    store["containers"] = [{"script": f"touch {tmp_path}/up; sleep {tag}"}]
    wait = {"name": "wait", "script": f"until [ -e {tmp_path}/up ]; do sleep 0.2; done; echo OUT a"}
    container = {"name": "main", "working_directory": str(tmp_path)}
    group = {"name": "work", "init_containers": [wait]}
    outcome = ray.run(request_for('echo "OUT b $(ls)"', container, group, groups=[store]))
    assert (outcome.succeeded, outcome.printed) == (True, ["a", "b up"])
    assert not is_running(tag)


def test_an_allowed_secret_comes_from_the_nodes(ray):
    def run(name):
        container = {"env": [{"name": name, "secret": {"name": "hub", "key": "token"}}]}
        flags = ("--allow", "SECRET_FROM_ENVIRONMENT")
        return ray.run(request_for(f'echo "OUT ${name}"', container, flags=flags))

    missing = run("TOKEN")
    assert not missing.succeeded and re.search(": TOKEN: .*Ray nodes", missing.output)
    # The testbed starts Ray with this variable.
    assert run("RAY_USAGE_STATS_ENABLED").printed == ["0"]


def test_a_ray_program_finds_the_cluster_from_under_the_driver(ray):
    script = """python -c 'import ray; ray.init(); print("OUT", ray.cluster_resources()["GPU"])'"""
    outcome = ray.run(request_for(script, time_limit="1h", written_for="ray"))
    assert (outcome.succeeded, outcome.printed) == (True, ["8.0"])


def test_variables_expand_on_slurm_as_on_ray(ray, slurm):
    variables = {"A": "x", "B": '$A ${A}y ${UNSET} $UNSET ${unset} $$ `id` "\\'}
    request = json.dumps({
        "entrypoint": 'printf "OUT %s\\n" "$B $OMP_NUM_THREADS"', "entrypoint_num_cpus": 2.5,
        "runtime_env": {"env_vars": variables},
    })
    expected = ['x xy  $UNSET ${unset} $$ `id` "\\ 2']
    assert ray.run([request]).printed == expected
    assert slurm.run(convert(request, "slurm")).printed == expected


@pytest.mark.parametrize("runtime", ["apptainer", "podman"])
def test_a_runtime_runs_the_entrypoint_of_an_image(ray, apptainer, tmp_path, runtime):
    config = tmp_path / "profiles.yaml"
    # The testbed's registry has no TLS.
    flag = {"apptainer": "--no-https", "podman": "--tls-verify=false"}[runtime]
    site = {"container_runtime": runtime, "container_flags": [flag]}
    site["setup"] = [f"PATH=$PATH:{Path(shutil.which('apptainer')).parent}"]
    config.write_text(json.dumps({"profiles": [{"name": "site", "ray": site}]}))
    container = {"image": ENTRY_IMAGE, "args": ["two words"]}
    job = json.dumps({"groups": [{"replicas": 2, "containers": [container]}]})
    outcome = ray.run(convert(job, "ray", "--config", config, "--profile", "site"))
    assert outcome.succeeded, outcome.output[-1000:]
    assert outcome.printed == ["[two words]"] * 2
