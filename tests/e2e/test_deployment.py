"""The Dockerfile and deploy/ on the real cluster. With -s, the figures are printed."""

import base64
import contextlib
import json
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from harness.caller import THREADS
from harness.certificates import KeyPair
from harness.deployment import NETWORK, Installation, built_image, call_once, calling, is_ready
from harness.manifests import every_combination, of_kind, pod_template, render
from harness.process import output_of, run, wait_for
from harness.samples import MISSPELT_PROFILES, PROFILES, SCRIPT, job_file
from harness.webhook import config_map

# In one process, so that the image is built once.
pytestmark = pytest.mark.xdist_group("deployment")

OPERATOR_KINDS = ("ServiceMonitor", "PrometheusRule")


@pytest.fixture(scope="module")
def base(kubernetes_cluster, image):
    with Installation() as installation:
        installation.install(image)
        yield installation


def name_of(pod):
    return pod["metadata"]["name"]


def lives_of(pods):
    return {name_of(pod): pod["status"]["containerStatuses"][0]["restartCount"] for pod in pods}


def address_of(pod):
    return f"{pod['status']['podIP']}:50051"


def test_every_combination_is_accepted_as_restricted(kubernetes):
    documents = set()
    for objects in every_combination(kubernetes.namespace).values():
        # The level is enforced on pods alone.
        pod = {**pod_template(objects), "apiVersion": "v1", "kind": "Pod"}
        pod["metadata"] = {"name": "jobglot"}
        documents |= {json.dumps(each) for each in [*objects, pod]
                      if each["kind"] not in ("Namespace", "ServiceAccount", *OPERATOR_KINDS)}
    for kind in ("Namespace", "ServiceAccount"):
        kubernetes.kubectl("apply", "--validate=strict", "--filename=-",
                           stdin=json.dumps(of_kind(objects, kind)[0]))
    printed = kubernetes.kubectl("apply", "--server-side", "--dry-run=server", "--validate=strict",
                                 "--force-conflicts", "--warnings-as-errors", "--filename=-",
                                 stdin="\n".join(documents))
    assert printed.count("dry run") == len(documents)

    del pod["spec"]["securityContext"]["seccompProfile"]
    with pytest.raises(AssertionError, match='violates PodSecurity "restricted'):
        kubernetes.dry_run([json.dumps(pod)])


def test_the_prometheus_operator_s_objects_are_accepted(crds, kubernetes):
    if kubernetes.kubectl("get", "crds", "--output=name").count(".monitoring.coreos.com") < 2:
        pytest.skip("needs monitoring.coreos.com_servicemonitors.yaml and "
                    "monitoring.coreos.com_prometheusrules.yaml in the folder in JOBGLOT_CRDS")
    objects = render(("monitoring",), namespace=kubernetes.namespace)
    stored = kubernetes.dry_run([json.dumps(each) for each in objects
                                 if each["kind"] in OPERATOR_KINDS])
    assert {each["kind"] for each in stored} == set(OPERATOR_KINDS)


def test_the_runtimes_image_installs_itself_as_an_ordinary_user(images, tmp_path):
    tmp_path.chmod(0o777)
    with built_image("--target=runtime") as name:
        output_of("podman", "run", "--rm", "--read-only", "--cap-drop=all",
                  f"--volume={tmp_path}:/out", name, "install", "/out")
    assert (tmp_path / "jobglot-run").stat().st_uid == 65532
    assert output_of(tmp_path / "jobglot-run", "--version").startswith("jobglot-run ")


def test_the_image_is_bare_and_runs_read_only(image):
    manifest = output_of("podman", "run", "--rm", "--interactive", "--read-only", "--cap-drop=all",
                         "--read-only-tmpfs=false", "--entrypoint=jobglot", image,
                         "convert", "-", "--to=kubernetes", stdin=job_file())
    assert "kind: Job" in manifest
    assert output_of("podman", "inspect", "--format={{.Config.User}}", image) == "65532:65532\n"

    container = output_of("buildah", "from", "--pull-never", image).strip()
    try:
        root = Path(output_of("buildah", "mount", container).strip())
        files = [path for path in root.rglob("*") if path.is_file() and not path.is_symlink()]
        assert {path.name for path in files if path.stat().st_mode & 0o111
                and ".so" not in path.name} == {"jobglot", "jobglotd"}
        recorded = {path.name for path in root.glob("var/lib/dpkg/status.d/*")}
        assert {"libc6", "libssl3"} < recorded
        assert {path.parent.name for path in files if path.name == "copyright"} == recorded
        print(f"{sum(path.stat().st_size for path in files):,} bytes in {len(files)} files")
    finally:
        output_of("buildah", "rm", container)


def test_two_replicas_answer_through_both_services(base):
    pods = base.settled()
    assert call_once(base.address("jobglot")) == "answered"
    before = [base.answered_by(pod) for pod in pods]
    with calling(base.address("jobglot-headless")) as tally:
        wait_for(lambda: all(base.answered_by(pod) > count + 20
                             for pod, count in zip(pods, before)) or None, "calls to both pods")
    assert tally["lost"] == {}

    # From inside the image, by the short name.
    assert "kind: Job" in base.kubectl(
        "exec", "--stdin", name_of(pods[0]), "--", "jobglot", "convert", "-", "--to=kubernetes",
        "--server=jobglot:50051", stdin=job_file())
    mounts = pods[0]["spec"]["containers"][0]["volumeMounts"]
    assert {each["name"] for each in mounts} == {"config", "cache"}
    assert '"level":"warning"' not in base.logs()
    wait_for(lambda: base.get("pdb")[0]["status"]["disruptionsAllowed"] == 1 or None,
             "the budget to allow one eviction")


def test_the_operator_s_profiles_reload(base):
    pods = base.settled()
    assert "INVALID_ARGUMENT" in call_once(address_of(pods[0]), "--profile=site")
    base.kubectl("patch", "configmap/jobglot-config",
                 "--patch", json.dumps({"data": {"profiles.yaml": PROFILES}}))
    wait_until_each_answers(base, pods, "--profile=site")


def wait_until_each_answers(installation, pods, *flags):
    def answered(pod):
        installation.sync_volumes()
        return call_once(address_of(pod), "--timeout=2", *flags) == "answered" or None

    for pod in pods:
        wait_for(lambda: answered(pod), f"{name_of(pod)} to answer")
    assert lives_of(installation.get("pods")) == lives_of(pods)


def rolling_restart(base, pods):
    def replaced():
        ready = {name_of(pod) for pod in base.get("pods") if is_ready(pod)}
        assert len(ready) >= 2
        return ready.isdisjoint(map(name_of, pods)) or None

    base.kubectl("rollout", "restart", "deployment/jobglot")
    wait_for(replaced, "the rollout", timeout=300)


def deleted_pod(base, pods):
    # Both in turn, so that one of them has the connections that came through the Service.
    for pod in pods:
        # One node updates its Service too soon for a missing drain to lose calls, so see the log.
        times = {each["event"]: datetime.fromisoformat(each["time"]) for each in base.delete(pod)}
        assert times["stopped"] - times["stopping"] >= timedelta(seconds=10)
        base.settled(gone=(name_of(pod),))


def pod_deleted_at_once(base, pods):
    for pod in pods:
        base.kubectl("delete", "pod", name_of(pod), "--force", "--grace-period=0")
        base.settled(gone=(name_of(pod),))


def killed_daemon(base, pods):
    for pod in pods:
        base.kill(pod)
        wait_for(lambda: lives_of(base.settled())[name_of(pod)] or None, "a restart")


@pytest.mark.parametrize("event", [rolling_restart, deleted_pod, pod_deleted_at_once,
                                   killed_daemon])
def test_no_call_is_lost(base, event):
    pods = base.settled()
    with contextlib.ExitStack() as stack:
        service, headless, stock = (
            stack.enter_context(calling(base.address(name), *flags))
            for name, *flags in [("jobglot",), ("jobglot-headless",), ("jobglot", "--stock")])
        event(base, pods)
        after = base.settled()
    print(f"\n{event.__name__}:\n  Service {service}\n  headless {headless}\n  stock {stock}")
    assert not lives_of(after).items() & lives_of(pods).items()
    assert (service["lost"], headless["lost"]) == ({}, {})
    assert min(service["calls"], headless["calls"]) > 100
    if event in (rolling_restart, deleted_pod):
        # Without retries only one kind of call may fail: one that arrives just as the server shuts
        # down. gRPC cancels it, or holds it until the connection closes, which can cost each thread
        # one call for each pod. A refused connection would cost every call until the next attempt.
        assert set(stock["lost"]) <= {"CANCELLED", "UNAVAILABLE"}
        assert stock["lost"].get("UNAVAILABLE", 0) <= THREADS * len(pods)


def secret(name, files):
    return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name},
            "stringData": {key: path.read_text() for key, path in files.items()}}


def tls_secret(name, pair):
    return secret(name, {"tls.crt": pair.cert, "tls.key": pair.key}) | {"type": "kubernetes.io/tls"}


def tls_flag(site, server, client):
    own = {"cert": str(client.cert), "key": str(client.key)} if client else {}
    return "--tls=" + json.dumps(
        {"ca": str(server.cert), "server_name": site.host("jobglot"), **own})


class TestWithDiscoveryWebhookAndMutualTls:
    @pytest.fixture(scope="class")
    def site(self, kubernetes_cluster, image, tmp_path_factory):
        with Installation() as site:
            names = ",".join(f"DNS:{name}" for name in (
                site.host("jobglot"), f"jobglot-webhook.{site.namespace}.svc"))
            site.server, site.renewed, site.webhook, site.client = (
                KeyPair.make(tmp_path_factory.mktemp("pair"), names=names) for _ in range(4))
            site.apply([tls_secret("jobglot-tls", site.server),
                        tls_secret("jobglot-webhook-tls", site.webhook),
                        secret("jobglot-client-ca", {"ca.crt": site.client.cert})])
            site.install(image, ("discovery", "mutual-tls", "webhook"),
                         ca_bundle=base64.b64encode(site.webhook.cert.read_bytes()).decode())
            # Sooner than the autoscaler would.
            site.kubectl("scale", "deployment/jobglot", "--replicas=2")
            site.settled()
            yield site

    @staticmethod
    def tls(site, client):
        return tls_flag(site, site.server, client)

    def test_only_known_clients_are_answered(self, site):
        address = site.address("jobglot")
        assert call_once(address, self.tls(site, site.client)) == "answered"
        for flags in [(), (self.tls(site, None),), (self.tls(site, site.webhook),)]:
            assert "UNAVAILABLE" in call_once(address, "--timeout=1", *flags)

    def test_a_team_s_config_map_is_served(self, site):
        site.apply([config_map(PROFILES)])
        wait_until_each_answers(site, site.settled(), self.tls(site, site.client),
                                f"--profile={site.namespace}/site")
        events = map(json.loads, site.logs().splitlines())
        states = {each["resource"]: each["state"] for each in events
                  if each["event"] == "config_watch"}
        assert len(states) == 6 and set(states.values()) <= {"synced", "not_installed"}

    def test_a_bad_config_map_is_refused(self, site):
        def refusal():
            # A dry run, since the webhook is passed over until the API server can reach it.
            done = run("kubectl", "apply", f"--namespace={site.namespace}", "--dry-run=server",
                       "--filename=-", stdin=json.dumps(bad))
            return done.stderr or None

        bad = config_map(MISSPELT_PROFILES, name="bad")
        wait_for(refusal, "the webhook")
        with pytest.raises(AssertionError, match="(?s)denied the request.*default_imgae"):
            site.apply([bad])

    def test_a_renewed_certificate_is_picked_up(self, site):
        pods = site.settled()
        site.server = site.renewed
        assert call_once(address_of(pods[0]), "--timeout=1",
                         self.tls(site, site.client)) != "answered"
        site.apply([tls_secret("jobglot-tls", site.renewed)])
        wait_until_each_answers(site, pods, self.tls(site, site.client))


def test_the_chart_is_installed_and_answers(kubernetes_cluster, image, tmp_path):
    with Installation() as site:
        site.kubectl("label", "namespace", site.namespace,
                     "pod-security.kubernetes.io/enforce=restricted")
        server, client = (KeyPair.make(tmp_path / name, names=f"DNS:{site.host('jobglot')}")
                          for name in ("server", "client"))
        site.apply([tls_secret("server", server), secret("callers", {"ca.crt": client.cert}),
                    config_map(PROFILES)])
        values = {"replicas": {"min": 2, "max": 2}, "config": PROFILES,
                  "tls": {"secretName": "server", "clientCaSecretName": "callers"},
                  "json": {"enabled": True}, "discovery": {"enabled": True}}
        with site.release(image, values) as notes:
            assert f"jobglot.{site.namespace}:8080" in notes and "with mutual TLS" in notes
            site.settled()
            tls = tls_flag(site, server, client)
            # The operator's profile, and the team's.
            for profile in ("site", f"{site.namespace}/site"):
                assert call_once(site.address("jobglot"), tls, f"--profile={profile}") == "answered"

            (service,) = site.get("service/jobglot")
            host = f"{site.host('jobglot')}:8080"
            request = {"source": {"content": SCRIPT}, "target": "kubernetes", "profile": "site"}
            reply = output_of(
                "ip", "netns", "exec", NETWORK, "curl", "--fail-with-body", "--noproxy", "*",
                "--cacert", server.cert, "--cert", client.cert, "--key", client.key,
                "--resolve", f"{host}:{service['spec']['clusterIP']}",
                "--max-time", "30", "--json", json.dumps(request),
                f"https://{host}/jobglot.v1.TranslationService/Translate")
            assert "example.com/site:7" in json.loads(reply)["documents"][0]["content"]
