"""The kubernetes backend's output, judged by a real API server and run on a real node."""

import json

import pytest

from harness.cli import convert
from harness.process import ROOT, output_of, wait_for
from harness.testbed import ENTRY_IMAGE, SHELL_IMAGE


def manifests(container, group=None, **job):
    """The documents for a neutral job with one container, which is not retried by default."""
    groups = [{"containers": [{"image": SHELL_IMAGE, **container}], **(group or {})}]
    retries = {} if job.get("kind") == "service" else {"retries": {"limit": 0}}
    return convert(json.dumps({"name": "job", "groups": groups, **retries, **job}), "kubernetes")


def test_text_arrives_unchanged(kubernetes):
    values = ["n", "off", "007", "1e3", "it's a fine day", "4,5", "$$", "$(V0)", "$$(V0)"]
    env = [{"name": f"V{index}", "value": value} for index, value in enumerate(values)]
    words = " ".join(f'"${each["name"]}"' for each in env)
    script = f"#!/bin/bash\nprintf 'OUT %s\\n' {words} \"$@\" $(echo \"pid $$\" | tr ' ' -)\n"
    outcome = kubernetes.run(manifests({"script": script, "env": env, "args": ["run.$$"]}))
    assert outcome.succeeded
    assert outcome.printed == sorted([*values, "run.$$", "pid-1"])


def test_array_keeps_its_indices_and_outlives_a_failed_element(kubernetes):
    script = 'echo "OUT $JOBGLOT_ARRAY_INDEX $SEED"; test "$SEED" != 3'
    container = {"script": script, "env": [{"name": "SEED", "fact": "FACT_ARRAY_INDEX"}]}
    indices = [{"first": 3, "last": 12, "step": 4}, {"first": 20}, {"first": 30, "last": 31}]
    outcome = kubernetes.run(manifests(container, array={"indices": indices, "max_running": 3}))
    assert not outcome.succeeded
    assert outcome.printed == sorted(f"{index} {index}" for index in (3, 7, 11, 20, 30, 31))


def test_array_of_an_entrypoint(kubernetes):
    container = {"image": ENTRY_IMAGE, "args": ["$(I)"], "expand_references": True,
                 "env": [{"name": "I", "fact": "FACT_ARRAY_INDEX"}]}
    outcome = kubernetes.run(manifests(container, array={"indices": [{"first": 4, "last": 5}]}))
    assert outcome.succeeded
    assert outcome.printed == ["[4]", "[5]"]


# A listener whose input has ended hangs up, perhaps before the other side has written.
RENDEZVOUS = """
if [ "$JOBGLOT_RANK" = 0 ]; then
  mkfifo /tmp/open && echo "OUT $(nc -l -p 7000 <>/tmp/open) of $JOBGLOT_SIZE"
else
  until echo "rank $JOBGLOT_RANK" | nc "${JOBGLOT_HOSTS%%,*}" 7000; do sleep 1; done
fi
"""


def test_replicas_find_each_other(kubernetes):
    outcome = kubernetes.run(manifests({"script": RENDEZVOUS}, {"replicas": 2}, name="2 Nodes"))
    assert outcome.succeeded
    assert outcome.printed == ["rank 1 of 2"]


def test_scheduled_replicas_find_each_other(kubernetes):
    schedule = {"cron": "@yearly"}
    kubernetes.create(manifests({"script": RENDEZVOUS}, {"replicas": 2}, schedule=schedule))
    run = kubernetes.kubectl("create", "job", "now", "--from=cronjob/job", "--dry-run=client",
                             "--output=json")
    assert kubernetes.run([run]).printed == ["rank 1 of 2"]


def test_one_failed_replica_fails_the_job(kubernetes):
    script = 'test "$JOBGLOT_RANK" = 0 && exec sleep 600'
    group = {"replicas": 2, "termination_grace": "1s"}
    assert not kubernetes.run(manifests({"script": script}, group)).succeeded


LONG = "Long_Name." * 9
PORTS = [{"port": 53, "expose": True}, {"port": 53, "protocol": "udp", "expose": True},
         {"port": 80, "name": "Web Interface, v2", "expose": True}]
ARRAY = {"indices": [{"first": 998, "last": 1000}]}


@pytest.mark.parametrize("container, group, job", [
    ({"name": LONG}, {"labels": {LONG: LONG}}, {"name": LONG, "annotations": {"a b": ""}}),
    ({"ports": PORTS}, {"replicas": 12}, {"name": LONG, "array": ARRAY}),
    ({"ports": PORTS}, {"replicas": 0}, {"name": LONG, "kind": "service", "time_limit": "1h"}),
    ({}, {"replicas": 2}, {"name": LONG, "schedule": {"cron": "*/5 1-3 * jan,jul sun"}}),
    ({}, {}, {"queue": "a,b", "priority_class": "High", "deadline": "1h"}),
    ({}, {}, {"suspended": True}),
    ({"command": ["a"]}, {}, {"array": ARRAY, "retries": {"count_lost_nodes": False}}),
    ({"command": ["a"]}, {}, {"array": ARRAY,
                              "retries": {"in_place": True, "count_lost_nodes": False}}),
    ({"resources": {"gpus": "0.5", "other": {"example.com/fpga": "1.5"}}}, {}, {}),
    ({"mounts": [{"volume": LONG, "path": "/m"}]},
     {"volumes": [{"name": LONG, "config_map": {"name": LONG}}]},
     {"config_maps": [{"name": LONG, "data": {"k": "v"}, "binary_data": {"b": "AAE="}}]}),
])
def test_server_accepts(kubernetes, container, group, job):
    documents = manifests(container, group, **job)
    assert len(kubernetes.dry_run(documents)) == len(documents)


def test_stored_objects_can_be_applied_again(kubernetes):
    container = {"command": ["sleep", "600"], "ports": [{"port": 80, "expose": True}]}
    group = {"termination_grace": "1s"}
    kubernetes.create(manifests(container, group, name="batch"))
    kubernetes.create(manifests(container, group, name="cron", schedule={"cron": "@yearly"}))
    kubernetes.create(manifests(container, group, name="web", kind="service"))
    kubernetes.kubectl("expose", "deployment/web", "--name=outside", "--type=NodePort")

    def both_pods_placed():
        return sum("nodeName" in pod["spec"] for pod in kubernetes.get("pods")) == 2 or None

    wait_for(both_pods_placed, "the pods", 120)
    stored = kubernetes.get("jobs,cronjobs,deployments,services,pods")
    for each in stored:
        each["metadata"]["name"] += "-copy"
    documents = convert(json.dumps({"apiVersion": "v1", "kind": "List", "items": stored}),
                        "kubernetes")
    for owned in ("uid", "nodeName", "kube-api-access", "clusterIP", "status"):
        assert owned not in "".join(documents)
    assert len(kubernetes.create(documents)) == len(stored) == 9


def test_schema_table_is_current(crds):
    generated = output_of(ROOT / "tools/generate_kubernetes_schema.py")
    assert generated == (ROOT / "translators/kube/pod/schema_table.inc").read_text()
