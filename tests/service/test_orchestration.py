"""What an orchestrator gets besides the documents: requirements, roles, labels and profiles."""

import asyncio

import pytest

import jobglot
from harness.daemon import Daemon, serialize
from harness.process import ROOT, wait_for

MANIFEST = """\
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: own}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {a: b}
---
apiVersion: batch/v1
kind: Job
metadata: {name: a, labels: {kueue.x-k8s.io/queue-name: gpu}}
spec:
  backoffLimitPerIndex: 0
  completionMode: Indexed
  completions: 2
  template:
    spec:
      restartPolicy: Never
      serviceAccountName: runner
      imagePullSecrets: [{name: registry}]
      volumes:
        - {name: a, persistentVolumeClaim: {claimName: own}}
        - {name: b, persistentVolumeClaim: {claimName: data}}
      containers:
        - name: main
          image: example.com/a:1
          command: [run]
          volumeMounts: [{name: b, mountPath: /data}]
          envFrom: [{configMapRef: {name: settings}}, {secretRef: {name: spare, optional: true}}]
          env: [{name: TOKEN, valueFrom: {secretKeyRef: {name: api, key: token}}}]
"""


def needs(reply):
    return [" ".join(each.values()).removeprefix("REQUIREMENT_KIND_")
            for each in reply.get("requirements", [])]


def test_requirements_leave_out_what_the_documents_bring(daemon):
    reply = daemon.call("Translate", {"source": {"content": MANIFEST}, "target": "kubernetes"})
    assert needs(reply) == ["SECRET api token", "SECRET registry", "CLAIM data",
                            "SERVICE_ACCOUNT runner", "OPERATOR kueue.x-k8s.io",
                            "VERSION kubernetes 1.29"]
    assert [each["role"] for each in reply["documents"]] == \
        ["ROLE_COMPANION", "ROLE_SUPPORT", "ROLE_JOB"]


def test_an_object_in_another_namespace_meets_no_requirement(daemon):
    def needs_with(namespace):
        text = (f"{{apiVersion: v1, kind: ServiceAccount, metadata: {{name: old, namespace: "
                f"{namespace}}}}}\n---\n{{apiVersion: v1, kind: Pod, metadata: {{name: a, "
                "namespace: team}, spec: {restartPolicy: Never, serviceAccount: old, "
                "containers: [{name: a, image: a}]}}")
        return needs(daemon.call("Translate",
                                 {"source": {"content": text}, "target": "kubernetes"}))

    assert (needs_with("team"), needs_with("other")) == ([], ["SERVICE_ACCOUNT old"])


def test_requirements_name_the_cluster_s_classes_and_schedulers(daemon):
    def needs_of(spec):
        pod = ("{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {restartPolicy: Never, "
               "containers: [{name: a, image: a}], %s}}" % spec)
        return needs(daemon.call("Translate", {"source": {"content": pod}, "target": "kubernetes"}))

    assert needs_of("priorityClassName: high, runtimeClassName: kata, schedulerName: volcano, "
                    "resourceClaims: [{name: a, resourceClaimTemplateName: gpus}], volumes: "
                    "[{name: v, csi: {driver: d, nodePublishSecretRef: {name: s}}}]") == \
        ["SECRET s", "VERSION kubernetes 1.34", "PRIORITY_CLASS high", "RUNTIME_CLASS kata",
         "SCHEDULER volcano", "DEVICE_CLAIM_TEMPLATE gpus"]
    assert not needs_of("schedulerName: default-scheduler, priorityClassName: system-node-critical")


@pytest.mark.parametrize("target, expected", [
    ("slurm", ["VARIABLE CLAIM_DATA", "VARIABLE TOKEN", "PROGRAM apptainer"]),
    ("kubernetes:jobset", ["OPERATOR jobset.x-k8s.io"]), ("kuberay", ["OPERATOR ray.io"])])
def test_each_target_has_its_own_requirements(daemon, target, expected):
    request = {"source": {"content": MANIFEST}, "allow": ["all"]}
    reply = daemon.call("Translate", {**request, "target": target})
    assert set(expected) <= set(needs(reply))
    assert reply["documents"][-1]["role"] == "ROLE_JOB"
    (verdict,) = daemon.call("Validate", {**request, "targets": [{"format": target}]})["verdicts"]
    assert needs(verdict) == needs(reply)


def test_labels_survive_on_slurm_unless_the_comment_is_taken(daemon):
    labels = {"example.com/run": "7", "note": "a b,c=%é"}
    job = {"labels": labels, "groups": [{"containers": [{"command": ["true"]}]}]}
    request = {"job": job, "target": "slurm", "strict": True}
    (script,) = daemon.call("Translate", request)["documents"]
    assert "#SBATCH --comment=labels:example.com/run=7,note=a%20b%2cc%3d%25%c3%a9\n" in \
        script["content"]
    assert daemon.call("Detranslate", {"source": script})["jobs"][0]["labels"] == labels
    for more in ({"native_configs": {"slurm": {"comment": "mine"}}}, {"labels": {"a": "b" * 2000}}):
        reply = daemon.call("Translate", {"job": {**job, **more}, "target": "slurm"})
        assert [(each["code"], each["field"]) for each in reply["diagnostics"]] == \
            [("FIELD_DROPPED", "labels")]
        assert "labels:" not in reply["documents"][0]["content"]


JOB = {"groups": [{"containers": [{"command": ["true"]}]}]}


def test_a_stale_profile_says_so_and_a_removed_one_loses_its_series(tmp_path):
    site = tmp_path / "site.yaml"
    site.write_text("profiles: [{name: b, kubernetes: {}, slurm: {}}, {name: a}]\n")
    with Daemon("--config", tmp_path) as daemon:
        def states():
            return {each["name"]: each["state"]
                    for each in daemon.call("ListProfiles", {})["profiles"]}

        def codes(profile):
            reply = daemon.call("Validate",
                                {"job": JOB, "targets": [{"format": "slurm", "profile": profile}]})
            assert reply.get("diagnostics") == reply["verdicts"][0].get("diagnostics")
            return [each["code"] for each in reply.get("diagnostics", [])]

        def labels():
            return {each.partition('profile="')[2].partition('"')[0] for each in daemon.metrics()}

        assert daemon.call("ListProfiles", {})["profiles"] == [
            {"name": "a", "state": "SOURCE_STATE_CURRENT", "source": str(site)},
            {"name": "b", "state": "SOURCE_STATE_CURRENT", "source": str(site),
             "managers": ["kuberay", "kubernetes", "slurm"]}]
        assert (codes("a"), codes("made-up")) == ([], ["UNKNOWN_PROFILE"])
        assert labels() == {"", "a"}
        assert daemon.metrics()[
            'jobglot_calls_total{backend="slurm",method="Validate",profile="a",status="OK"}'] == 1

        site.write_text("profiles: [{name: a, default_imgae: x}]\n")
        wait_for(lambda: states()["a"] == "SOURCE_STATE_STALE" or None, "the stale state")
        (tmp_path / "child.yaml").write_text("profiles: [{name: c, extends: a}]\n")
        wait_for(lambda: states().get("c") == "SOURCE_STATE_STALE" or None, "the stale child")
        assert codes("a") == codes("c") == ["PROFILE_STALE"]

        (tmp_path / "child.yaml").unlink()
        site.write_text("profiles: [{name: b}]\n")
        wait_for(lambda: list(states()) == ["b"] or None, "the removal")
        assert labels() == {""}


def test_a_call_without_a_cluster_of_its_own_is_told_of_a_stale_default_one(tmp_path):
    (tmp_path / "site.yaml").write_text("profiles: [{name: a}]")
    printed = (ROOT / "examples/sites/hpc-scontrol.txt").read_text()
    (tmp_path / "cluster.txt").write_text(printed)
    with Daemon("--config", tmp_path) as daemon:
        def notes():
            return [str(daemon.call("Translate", {"job": JOB, "target": "slurm", "profile": each}))
                    .count("PROFILE_STALE") for each in ("", "a")]

        assert notes() == [0, 0]
        (tmp_path / "cluster.txt").write_text("")
        wait_for(lambda: notes() == [1, 1] or None, "the notes")
        (tmp_path / "cluster.txt").write_text(printed)
        wait_for(lambda: notes() == [0, 0] or None, "the repair")


def test_a_profile_is_stale_while_its_cluster_file_is(tmp_path):
    (tmp_path / "site.yaml").write_text("profiles: [{name: a, cluster_files: [a.txt]}, {name: b}]")
    printed = "PartitionName=p Default=YES MaxTime=UNLIMITED State=UP\n"
    (tmp_path / "a.txt").write_text(printed)
    with Daemon("--config", tmp_path) as daemon:
        def stale():
            return [each["name"] for each in daemon.call("ListProfiles", {})["profiles"]
                    if each["state"] == "SOURCE_STATE_STALE"]

        (tmp_path / "a.txt").write_text("")
        assert wait_for(lambda: stale() or None, "the stale state") == ["a"]
        (tmp_path / "a.txt").write_text(printed)
        wait_for(lambda: not stale() or None, "the recovery")


def test_the_python_clients_mark_only_the_calls_inside_the_block():
    async def call(address):
        async with jobglot.AsyncClient(address) as client:
            with jobglot.request_id("second"):
                await client.list_profiles()

    with Daemon() as daemon, jobglot.Client(daemon.address) as client:
        with jobglot.request_id("first"):
            client.list_profiles()
        client.list_profiles()
        asyncio.run(call(daemon.address))
        marks = [each["request_id"] for each in daemon.log() if each["event"] == "call"]
    assert marks == ["first", "second"]


def test_a_call_for_a_kind_is_counted_under_its_format():
    with Daemon() as daemon, jobglot.Client(daemon.address) as client:
        client.translate("#!/bin/sh\n#SBATCH -J a\necho\n", "kubernetes:job", image="busybox")
        counted = [name for name, count in daemon.metrics().items()
                   if name.startswith("jobglot_calls_total") and count]
    assert len(counted) == 1 and 'backend="kubernetes"' in counted[0]


def test_only_a_marked_call_is_logged_by_default():
    with Daemon() as daemon:
        send = daemon.channel.unary_unary("/jobglot.v1.TranslationService/ListBackends")
        send(serialize("ListBackends", {}))
        send(serialize("ListBackends", {}), metadata=[("x-request-id", 'run "7"' + "x" * 500)])
        (call,) = [each for each in daemon.log() if each["event"] == "call"]
    assert call["request_id"].startswith('run "7"x') and len(call["request_id"]) < 140
