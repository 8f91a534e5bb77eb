"""The daemon follows a real API server, as an account that may only list and watch."""

import base64
import contextlib
import functools
import json
import os
import signal
import time
import uuid
from urllib.parse import parse_qsl, urlsplit

import pytest

from harness.api_server import ApiServer, make_certificate
from harness.calls import ContinuousCalls
from harness.crds import find_crds, read_crd
from harness.daemon import Daemon, Refusal
from harness.process import program, run, wait_for
from harness.relay import Relay
from harness.samples import SCRIPT

# One process runs them all, so that one server is started.
pytestmark = pytest.mark.xdist_group("discovery")

LABEL = "jobglot.io/config"
KUEUE = "kueue.x-k8s.io"
KUEUE_KINDS = ["localqueues", "clusterqueues", "resourceflavors"]
RBAC = "/apis/rbac.authorization.k8s.io/v1"
CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
BROKEN = "profiles:\n  - name: site\n    default_image: [oops\n"


class Site:
    """What one test makes on the server: an account for its daemons, and teams' ConfigMaps."""

    def __init__(self, server, folder):
        self.server = server
        self.folder = folder
        self.account = f"jobglot-{uuid.uuid4().hex[:8]}"
        self.teams = set()
        self.token_file = folder / "token"
        self.renew_account()
        self.allow(["list", "watch"])
        user = f"system:serviceaccount:default:{self.account}"
        server.apply(f"{RBAC}/clusterrolebindings", {
            "metadata": {"name": self.account},
            "roleRef": {"kind": "ClusterRole", "name": self.account},
            "subjects": [{"kind": "User", "name": user}]})

    def renew_account(self):
        accounts = "/api/v1/namespaces/default/serviceaccounts"
        self.server.apply(accounts, {"metadata": {"name": self.account}})
        issued = self.server.request("POST", f"{accounts}/{self.account}/token", {"spec": {}})
        (self.folder / "next").write_text(issued["status"]["token"] + "\n")
        (self.folder / "next").replace(self.token_file)

    def allow(self, verbs):
        rules = [{"apiGroups": [""], "resources": ["configmaps", "namespaces"], "verbs": verbs},
                 {"apiGroups": [KUEUE], "resources": [*KUEUE_KINDS, "cohorts"], "verbs": verbs}]
        self.server.apply(f"{RBAC}/clusterroles",
                          {"metadata": {"name": self.account}, "rules": rules})

    def daemon(self, *flags, user=None, cluster=None, relay=None, timeout=4):
        if relay:
            cluster = {"server": f"https://127.0.0.1:{relay.port}"}
        path = self.server.kubeconfig(self.folder / "kubeconfig", user or {"tokenFile": "token"},
                                      cluster)
        return Daemon("--watch-config-maps", "--kubeconfig", path, f"--watch-timeout={timeout}",
                      *flags)

    def team(self, name):
        if name not in self.teams:
            self.server.apply("/api/v1/namespaces", {"metadata": {"name": name}})
            self.teams.add(name)
        return f"/api/v1/namespaces/{name}/configmaps"

    def put(self, team, text, name="jobglot", **metadata):
        metadata = {"name": name, "labels": {LABEL: "true"}} | metadata
        return self.server.apply(self.team(team),
                                 {"metadata": metadata, "data": {"profiles.yaml": text}})

    def requests(self, verb):
        """The query and the status of each request that the server has seen."""
        return [dict(parse_qsl(urlsplit(each["requestURI"]).query),
                     code=each["responseStatus"]["code"])
                for each in self.server.audit(self.account) if each["verb"] == verb]


@pytest.fixture(scope="module")
def server(managers, tmp_path_factory):
    managers.require("kubernetes")
    with ApiServer(tmp_path_factory.mktemp("api-server")) as running:
        yield running


@pytest.fixture
def site(server, tmp_path):
    made = Site(server, tmp_path)
    yield made
    for team in made.teams:
        server.request("DELETE", made.team(team))
    assert {each["verb"] for each in server.audit(made.account)} <= {"list", "watch"}


def profile(tag):
    return f"profiles:\n  - name: site\n    default_image: example.com/image:{tag}\n"


def tag_of(daemon, team):
    """The tag that the team's profile gives a job, or None if there is no such profile."""
    request = {"source": {"content": SCRIPT}, "target": "kubernetes", "profile": f"{team}/site"}
    try:
        text = daemon.call("Translate", request)["documents"][0]["content"]
    except Refusal as refusal:
        if [each["code"] for each in refusal.diagnostics] != ["UNKNOWN_PROFILE"]:
            raise
        return None
    return text.partition("example.com/image:")[2].split()[0]


def calls_of(daemon, team):
    return ContinuousCalls(lambda: tag_of(daemon, team))


def status(daemon):
    return daemon.call("GetConfigStatus", {})


def until(probe, wanted):
    with contextlib.suppress(TimeoutError):
        wait_for(lambda: probe() == wanted or None, "", timeout=20)
        return
    assert probe() == wanted


def await_tag(daemon, team, tag):
    until(lambda: tag_of(daemon, team), tag)


def await_source(daemon, name, state):
    def find():
        return next((each for each in status(daemon).get("sources", []) if each["name"] == name),
                    {"state": "SOURCE_STATE_GONE"})
    until(lambda: find()["state"], f"SOURCE_STATE_{state}")
    return find()


def await_watch(daemon, state, reason="", resource="configmaps"):
    seen = []

    def matches():
        seen[:] = [each for each in status(daemon)["watches"] if each["resource"] == resource]
        return (seen[0]["state"] == f"WATCH_STATE_{state}" and reason in seen[0].get("reason", "")
                or seen[0])
    until(matches, True)
    return seen[0]


def relists(daemon):
    return [each["reason"] for each in daemon.log() if each["event"] == "config_relist"]


def test_two_teams_update_while_a_third_uploads_broken_yaml(site):
    for team in ("red", "green", "blue"):
        site.put(team, profile(0))
    with site.daemon() as daemon:
        with (calls_of(daemon, "red") as red, calls_of(daemon, "green") as green,
              calls_of(daemon, "blue") as blue):
            for tag in "123":
                site.put("blue", BROKEN + f"# {tag}\n")
                site.put("red", profile(tag))
                site.put("green", profile(tag))
                await_tag(daemon, "red", tag)
                await_tag(daemon, "green", tag)
            site.put("blue", BROKEN, name="never-good")
            assert "line" in await_source(daemon, "blue/never-good", "REJECTED")["reason"]
            assert "profiles.yaml" in await_source(daemon, "blue/jobglot", "STALE")["reason"]
            site.put("blue", profile(4))
            await_tag(daemon, "blue", "4")
        for calls in (red, green):
            assert (calls.answers[0], calls.answers[-1]) == ("0", "3")
            assert calls.answers == sorted(calls.answers)
        assert blue.answers == ["0", "4"]


def test_conflict_is_flagged_on_both_and_replicas_agree(site):
    site.put("red", profile("old"), name="z-older")
    time.sleep(1.1)  # Creation times are in whole seconds.
    with site.daemon() as first, calls_of(first, "red") as calls:
        site.put("red", profile("new"), name="a-newer")
        site.put("green", profile("own"))
        await_tag(first, "green", "own")
        assert "red/z-older" in await_source(first, "red/a-newer", "CONFLICT")["reason"]
        assert "red/a-newer" in await_source(first, "red/z-older", "CONFLICT")["reason"]
        with site.daemon() as second:
            assert tag_of(second, "red") == "old"
            assert status(second)["config_revision"] == status(first)["config_revision"]
        site.server.request("DELETE", f"{site.team('red')}/z-older")
        await_source(first, "red/a-newer", "CURRENT")
    assert calls.answers == ["old", "new"]


def test_deleted_and_unlabelled_config_maps_go(site):
    for team in ("red", "green", "blue"):
        site.put(team, profile(1))
    with site.daemon() as daemon, calls_of(daemon, "blue") as calls:
        site.server.request("DELETE", f"{site.team('red')}/jobglot")
        site.put("green", profile(1), labels={LABEL: None})
        await_tag(daemon, "red", None)
        await_tag(daemon, "green", None)
        assert [each["name"] for each in status(daemon)["sources"]] == ["blue/jobglot"]
        site.put("green", profile(2))
        await_tag(daemon, "green", "2")
    assert calls.answers == ["1"]


def test_variables_and_endpoints_need_the_operators_leave(site, monkeypatch):
    monkeypatch.setenv("SITE_ZONE", "north-7")
    site.put("red", profile(1) + "    kubernetes: {default-env-vars-from-env: {ZONE: SITE_ZONE}}\n")
    with Relay(site.server.port) as plugin:
        endpoint = f"127.0.0.1:{plugin.port}"
        site.put("green", f"backends: [{{name: lab, endpoint: '{endpoint}'}}]\n")
        with site.daemon() as daemon:
            assert "--allow-env" in await_source(daemon, "red/jobglot", "REJECTED")["reason"]
            assert "--allow-endpoint" in await_source(daemon, "green/jobglot", "REJECTED")["reason"]
        assert plugin.connections == 0
        with site.daemon("--allow-env=SITE_*", f"--allow-endpoint={endpoint}") as daemon:
            assert await_source(daemon, "green/jobglot", "CURRENT")["backends"] == ["green/lab"]
            request = {"source": {"content": SCRIPT}, "target": "kubernetes", "profile": "red/site"}
            assert "north-7" in daemon.call("Translate", request)["documents"][0]["content"]


def test_restart_beside_bad_sources(site, tmp_path):
    cache = ("--cache-dir", tmp_path / "cache")
    for team in ("red", "green", "blue"):
        site.put(team, profile(1))
    with site.daemon(*cache) as daemon:
        site.put("blue", BROKEN)
        await_source(daemon, "blue/jobglot", "STALE")
    site.put("red", profile(2))
    site.server.request("DELETE", f"{site.team('green')}/jobglot")

    # With no waiting: the first call must already see the first list.
    with site.daemon(*cache) as daemon:
        assert [tag_of(daemon, team) for team in ("red", "green", "blue")] == ["2", None, "1"]
        await_source(daemon, "blue/jobglot", "STALE")
    with site.daemon() as daemon:
        assert [tag_of(daemon, team) for team in ("red", "green", "blue")] == ["2", None, None]
        await_source(daemon, "blue/jobglot", "REJECTED")


def test_api_server_goes_away_and_comes_back(site, tmp_path):
    cache = ("--cache-dir", tmp_path / "cache")
    site.put("red", profile(1))
    with contextlib.ExitStack() as stack:
        running = stack.enter_context(site.daemon(*cache))
        calls = stack.enter_context(calls_of(running, "red"))
        asleep = stack.enter_context(site.daemon(timeout=60))
        # So that the watch which breaks has lasted, and is resumed.
        time.sleep(1.1)
        asleep.process.send_signal(signal.SIGSTOP)
        try:
            site.put("green", profile(1), labels={})
            site.server.stop()
            await_watch(running, "DISCONNECTED", "cannot be reached")
            series = 'jobglot_config_watch{resource="configmaps",state="disconnected"}'
            assert running.metrics()[series] == 1
            cached, empty = (stack.enter_context(site.daemon(*flags)) for flags in (cache, ()))
            assert (tag_of(cached, "red"), tag_of(empty, "red")) == ("1", None)
        finally:
            site.server.start()
            asleep.process.send_signal(signal.SIGCONT)
        site.put("red", profile(2))
        for daemon in (running, asleep, cached, empty):
            await_tag(daemon, "red", "2")
            await_watch(daemon, "SYNCED")
        # The new server knows nothing of the version at which this one fell asleep.
        assert "410: too old resource version" in relists(asleep)[0]
    assert calls.answers == ["1", "2"]


def test_watch_is_renewed_from_its_bookmark_without_a_list(site):
    site.put("red", profile(1))
    with Relay(site.server.port) as relay, site.daemon(relay=relay, timeout=6) as daemon:
        with calls_of(daemon, "red") as calls:
            # No event tells of this one, so only a bookmark can carry the watch past it.
            unseen = int(site.put("green", "", labels={})["metadata"]["resourceVersion"])
            until(lambda: int(site.requests("watch")[-1]["resourceVersion"]) >= unseen, True)
            time.sleep(1.1)
            relay.cut()
            site.put("red", profile(2))
            await_tag(daemon, "red", "2")
    assert len(site.requests("list")) == 1
    assert calls.answers == ["1", "2"]


def test_silent_network_is_noticed_and_delays_neither_start_nor_stop(site):
    site.put("red", profile(1))
    with Relay(site.server.port) as relay, site.daemon(relay=relay, timeout=2) as daemon:
        with calls_of(daemon, "red") as calls:
            await_watch(daemon, "SYNCED")
            relay.silent = True
            site.put("red", profile(2))
            with site.daemon(relay=relay, timeout=3600) as late:
                await_watch(late, "DISCONNECTED")
            await_watch(daemon, "DISCONNECTED")
            assert tag_of(daemon, "red") == "1"
            relay.silent = False
            await_tag(daemon, "red", "2")
    assert calls.answers == ["1", "2"]


def test_pages_are_joined_and_an_expired_one_starts_the_list_again(site):
    for number in range(510):
        site.server.request("POST", site.team(f"many-{number // 30}"), {
            "metadata": {"name": f"n{number}", "labels": {LABEL: "true"}},
            "data": {"profiles.yaml": "profiles: []"}})
    site.put("red", profile(1))

    def expire_second_page(connection):
        if connection == 2:
            site.server.request("DELETE", f"{site.team('many-0')}/n0")
            site.server.compact()

    with Relay(site.server.port) as relay:
        relay.on_connection = expire_second_page
        with site.daemon(relay=relay, timeout=60) as daemon:
            assert await_watch(daemon, "SYNCED")["objects"] == 510
            assert tag_of(daemon, "red") == "1"
            assert "many-0/n0" not in daemon.log_text()
    assert [("continue" in each, each["code"]) for each in site.requests("list")] == [
        (False, 200), (True, 410), (False, 200), (True, 200)]


def test_odd_objects_do_not_stop_the_others(site):
    # JSON spells each of these bytes in six, so that they overflow a page.
    for number in range(6):
        site.put("blue", "<" * 1_000_000, name=f"large-{number}")
    deep = functools.reduce(lambda inner, _: {"f:a": inner}, range(200), {})
    managed = [{"manager": "m", "operation": "Update", "apiVersion": "v1",
                "fieldsType": "FieldsV1", "fieldsV1": deep}]
    site.put("green", profile(1))
    stored = site.put("green", profile(1), managedFields=managed)
    assert json.dumps(stored).count('"f:a"') == 200
    site.put("red", profile(1))
    with site.daemon(timeout=60) as daemon:
        await_tag(daemon, "red", "1")
        assert tag_of(daemon, "green") == "1"
        assert int(site.requests("list")[1]["limit"]) < 500
        site.server.apply(site.team("blue"), {
            "metadata": {"name": "bytes", "labels": {LABEL: "true"}},
            "binaryData": {"a.yaml": base64.b64encode(bytes(range(256))).decode()}})
        site.put("green", profile(2))
        await_tag(daemon, "green", "2")
        await_source(daemon, "blue/bytes", "REJECTED")


def test_token_is_read_again_and_never_shown(site):
    site.put("red", profile(1))
    tokens = [site.token_file.read_text().strip()]
    with site.daemon(timeout=2) as daemon, calls_of(daemon, "red") as calls:
        # The server remembers a good token for 10 s, and a damaged one fails at once.
        site.token_file.write_text(tokens[0][:-8])
        shown = json.dumps(await_watch(daemon, "DISCONNECTED", "401"))
        site.put("red", profile(2))
        site.renew_account()
        tokens.append(site.token_file.read_text().strip())
        await_tag(daemon, "red", "2")
        shown += daemon.log_text() + json.dumps(status(daemon))
    assert calls.answers == ["1", "2"]
    assert not any(part[:20] in shown for token in tokens for part in token.split("."))


def test_missing_permission_is_named(site):
    site.put("red", profile(1))
    site.allow(["get"])
    with site.daemon(timeout=2) as daemon:
        await_watch(daemon, "DISCONNECTED", "lets it list configmaps")
        site.allow(["list"])
        await_watch(daemon, "DISCONNECTED", "lets it watch configmaps")
        assert tag_of(daemon, "red") == "1"
        site.allow(["list", "watch"])
        await_watch(daemon, "SYNCED")


def test_client_certificate_and_data_in_place(site, tmp_path):
    def encoded(path):
        return base64.b64encode(path.read_bytes()).decode()

    authority = site.server.authority
    make_certificate(tmp_path / "me", f"/CN=system:serviceaccount:default:{site.account}",
                     "-CA", authority, "-CAkey", authority.with_suffix(".key"))
    user = {"client-certificate": "me.crt", "client-key-data": encoded(tmp_path / "me.key")}
    cluster = {"certificate-authority": None, "certificate-authority-data": encoded(authority),
               "tls-server-name": "api.test"}
    site.put("red", profile(1))
    with site.daemon(user=user, cluster=cluster) as daemon:
        await_tag(daemon, "red", "1")


def test_server_must_have_the_authority_and_the_name(site, tmp_path, monkeypatch):
    # The system's authorities do not count beside the cluster's.
    monkeypatch.setenv("SSL_CERT_FILE", str(site.server.authority))
    other = make_certificate(tmp_path / "other", "/CN=other")
    for cluster, reason in [
        ({"certificate-authority": str(other)}, "self-signed certificate"),
        # That is only the certificate's common name.
        ({"server": f"https://localhost:{site.server.port}"}, "hostname mismatch"),
        ({"tls-server-name": "127.0.0.2"}, "IP address mismatch"),
        ({"certificate-authority": "absent.crt"}, "absent.crt"),
    ]:
        with site.daemon(cluster=cluster) as daemon:
            await_watch(daemon, "DISCONNECTED", reason)
    assert site.server.audit(site.account) == []


@pytest.mark.parametrize("user, cluster, reason", [
    ({"exec": {"command": "true"}}, {}, "exec is not supported; give the user a token"),
    ({"auth-provider": {"name": "oidc"}}, {}, "auth-provider is not supported"),
    ({}, {"insecure-skip-tls-verify": True}, "insecure-skip-tls-verify is not supported"),
    ({}, {"server": "http://127.0.0.1:1"}, "https://HOST"),
    ({}, {"server": "https://me:hunter2@127.0.0.1:1"}, "https://HOST"),
    ({"client-key-data": "hunter2!"}, {}, "client-key-data is not base64"),
])
def test_unusable_kubeconfig_is_refused(server, tmp_path, user, cluster, reason):
    path = server.kubeconfig(tmp_path / "kubeconfig", user, cluster)
    done = run(program("jobglotd"), "--watch-queues", "--kubeconfig", path)
    assert done.returncode == 1
    assert reason in done.stderr and "hunter2" not in done.stderr


def test_outside_a_pod_a_kubeconfig_is_asked_for():
    outside = {key: value for key, value in os.environ.items() if "KUBERNETES" not in key}
    done = run(program("jobglotd"), "--watch-config-maps", env=outside)
    assert done.returncode == 1
    assert "pass --kubeconfig" in done.stderr


def put_kueue(server, kind, name, spec, namespace="", version="v1beta2"):
    place = f"namespaces/{namespace}/" if namespace else ""
    server.apply(f"/apis/{KUEUE}/{version}/{place}{kind.lower()}s", {
        "apiVersion": f"{KUEUE}/{version}", "kind": kind, "metadata": {"name": name}, "spec": spec})


def cpu_quota(cpus):
    flavor = {"name": "plain", "resources": [{"name": "cpu", "nominalQuota": cpus}]}
    return {"resourceGroups": [{"coveredResources": ["cpu"], "flavors": [flavor]}]}


def cohort_crd(*versions):
    """Kueue's name for the kind, and any fields."""
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {"metadata": {"name": f"cohorts.{KUEUE}"}, "spec": {
        "group": KUEUE, "scope": "Cluster", "names": {"plural": "cohorts", "kind": "Cohort"},
        "versions": [{"name": each, "served": True, "storage": each == versions[0],
                      "schema": schema} for each in versions]}}


def test_kueue_is_installed_changed_and_removed(site):
    files = find_crds([f"{KUEUE}_{kind}" for kind in KUEUE_KINDS])
    server = site.server
    site.put("red", profile(1))

    def queues():
        listed = daemon.call("ListQueues", {"namespace": "red"}).get("queues", [])
        return [(each["name"], each["active"]) for each in listed]

    def admission():
        container = {"image": "a", "command": ["a"], "resources": {"cpu": "8"}}
        job = {"namespace": "red", "queue": "main", "groups": [{"containers": [container]}]}
        reply = daemon.call("Validate", {"job": job, "targets": [{"format": "kubernetes"}]})
        return reply["verdicts"][0]["admissions"][0]["state"].removeprefix("ADMISSION_STATE_")

    with site.daemon("--watch-queues", timeout=2) as daemon, calls_of(daemon, "red") as calls:
        for kind in KUEUE_KINDS:
            await_watch(daemon, "NOT_INSTALLED", resource=f"{kind}.{KUEUE}")
            server.kubectl("create", "--validate=false", "--filename=-",
                           stdin=read_crd(files[f"{KUEUE}_{kind}"]))
        for kind in KUEUE_KINDS:
            await_watch(daemon, "SYNCED", resource=f"{kind}.{KUEUE}")
        put_kueue(server, "ResourceFlavor", "plain", {})
        put_kueue(server, "ClusterQueue", "shared", cpu_quota(4) | {"namespaceSelector": {}})
        put_kueue(server, "LocalQueue", "main", {"clusterQueue": "shared"}, "red")
        until(queues, [("main", True)])
        assert admission() == "NEVER"
        put_kueue(server, "ClusterQueue", "shared", cpu_quota(8))
        until(admission, "FITS")

        selector = {"namespaceSelector": {"matchLabels": {"paid": "yes"}}}
        put_kueue(server, "ClusterQueue", "shared", selector)
        until(admission, "NEVER")
        server.apply("/api/v1/namespaces", {"metadata": {"name": "red", "labels": {"paid": "yes"}}})
        until(admission, "FITS")

        # An old Kueue's cohort lends what the queue lacks, and then Kueue is upgraded.
        put_kueue(server, "ClusterQueue", "shared", cpu_quota(4) | {"cohortName": "all"})
        until(admission, "NEVER")
        server.apply(CRDS, cohort_crd("v1alpha1"))
        await_watch(daemon, "SYNCED", resource=f"cohorts.{KUEUE}")
        put_kueue(server, "Cohort", "all", cpu_quota(4), version="v1alpha1")
        until(lambda: admission() == "NEVER", False)
        before = status(daemon)["config_revision"]
        server.apply(CRDS, cohort_crd("v1alpha1", "v1beta2"))
        until(lambda: status(daemon)["config_revision"] == before, False)
        with site.daemon("--watch-queues") as second:
            assert status(second)["config_revision"] == status(daemon)["config_revision"]

        deep = functools.reduce(lambda inner, _: {"a": inner}, range(200), {})
        put_kueue(server, "Cohort", "odd", deep)
        assert "nested too deeply" in await_source(daemon, "Cohort/odd", "REJECTED")["reason"]
        put_kueue(server, "LocalQueue", "main", {"stopPolicy": "Hold"}, "red")
        until(queues, [("main", False)])

        server.request("DELETE", f"{CRDS}/localqueues.{KUEUE}")
        await_watch(daemon, "NOT_INSTALLED", resource=f"localqueues.{KUEUE}")
        assert queues() == []
    assert calls.answers == ["1"]
