"""The daemon follows a real API server, as an account that may only list and watch."""

import base64
import contextlib
import functools
import json
import os
import signal
import time

import pytest

from harness.certificates import make_certificate
from harness.cli import jobglot
from harness.crds import find_crds, read_crd
from harness.process import program, run
from harness.relay import Relay
from harness.samples import SCRIPT
from harness.teams import (BROKEN, KUEUE, KUEUE_KINDS, await_source, await_tag, await_watch,
                           calls_of, profile, status, tag_of, until)
from harness.webhook import LABEL

# One process runs them all, so that one server is started.
pytestmark = pytest.mark.xdist_group("discovery")

CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"


def relists(daemon):
    return [each["reason"] for each in daemon.log() if each["event"] == "config_relist"]


def test_two_teams_update_while_a_third_uploads_broken_yaml(teams):
    for team in ("red", "green", "blue"):
        teams.put(team, profile(0))
    with teams.daemon() as daemon:
        with (calls_of(daemon, "red") as red, calls_of(daemon, "green") as green,
              calls_of(daemon, "blue") as blue):
            for tag in "123":
                teams.put("blue", BROKEN + f"# {tag}\n")
                teams.put("red", profile(tag))
                teams.put("green", profile(tag))
                await_tag(daemon, "red", tag)
                await_tag(daemon, "green", tag)
            teams.put("blue", BROKEN, name="never-good")
            assert "line" in await_source(daemon, "blue/never-good", "REJECTED")["reason"]
            assert "profiles.yaml" in await_source(daemon, "blue/jobglot", "STALE")["reason"]
            teams.put("blue", profile(4))
            await_tag(daemon, "blue", "4")
        for calls in (red, green):
            assert (calls.answers[0], calls.answers[-1]) == ("0", "3")
            assert calls.answers == sorted(calls.answers)
        assert blue.answers == ["0", "4"]


def test_a_team_that_goes_beyond_the_limits_harms_only_itself(teams):
    aliases = "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
    texts = {
        "aliases": "a0: &a0 x\n" + aliases,
        "deep": "profiles: " + "[" * 500_000,
        "cycle": "profiles: [{name: a, extends: b}, {name: b, extends: a}]",
        "theirs": profile(9).replace("site", "red/site"),
        "their-child": "profiles: [{name: child, extends: red/site}]",
        "hosts": "PartitionName=a MaxTime=UNLIMITED State=UP Nodes=n[1-999999]",
    }
    teams.put("red", profile(1))
    with teams.daemon("--max-namespace-sources=6") as daemon, calls_of(daemon, "red") as calls:
        for name, text in [*texts.items(), ("too-many", profile(1))]:
            teams.put("blue", text, name)
        teams.put("red", profile(2))
        await_tag(daemon, "red", "2")
        assert {name: await_source(daemon, f"blue/{name}", "REJECTED")["diagnostics"][0]["code"]
                for name in [*texts, "too-many"]} == {
            "aliases": "LIMIT_EXCEEDED", "deep": "LIMIT_EXCEEDED", "cycle": "INVALID_VALUE",
            "theirs": "INVALID_VALUE", "their-child": "UNKNOWN_PROFILE", "hosts": "INVALID_VALUE",
            "too-many": "LIMIT_EXCEEDED"}
        ask = ("config", "status", "--server", daemon.address, "--namespace")
        assert jobglot(*ask, "blue").returncode == 1
        assert jobglot(*ask, "red").stdout.splitlines()[1:] == [
            "red/jobglot: current; profiles: red/site", "watch of configmaps: synced; objects: 8"]
    assert calls.answers == ["1", "2"]


def test_conflict_is_flagged_on_both_and_replicas_agree(teams):
    teams.put("red", profile("old"), name="z-older")
    time.sleep(1.1)  # Creation times are in whole seconds.
    with teams.daemon() as first, calls_of(first, "red") as calls:
        teams.put("red", profile("new"), name="a-newer")
        teams.put("green", profile("own"))
        await_tag(first, "green", "own")
        assert "red/z-older" in await_source(first, "red/a-newer", "CONFLICT")["reason"]
        assert "red/a-newer" in await_source(first, "red/z-older", "CONFLICT")["reason"]
        with teams.daemon() as second:
            assert tag_of(second, "red") == "old"
            assert status(second)["config_revision"] == status(first)["config_revision"]
        teams.server.request("DELETE", f"{teams.config_maps('red')}/z-older")
        await_source(first, "red/a-newer", "CURRENT")
    assert calls.answers == ["old", "new"]


def test_deleted_and_unlabelled_config_maps_go(teams):
    for team in ("red", "green", "blue"):
        teams.put(team, profile(1))
    with teams.daemon() as daemon, calls_of(daemon, "blue") as calls:
        teams.server.request("DELETE", f"{teams.config_maps('red')}/jobglot")
        teams.put("green", profile(1), labels={LABEL: None})
        await_tag(daemon, "red", None)
        await_tag(daemon, "green", None)
        assert [each["name"] for each in status(daemon)["sources"]] == ["blue/jobglot"]
        teams.put("green", profile(2))
        await_tag(daemon, "green", "2")
    assert calls.answers == ["1"]


def test_variables_and_endpoints_need_the_operators_leave(teams, monkeypatch):
    monkeypatch.setenv("SITE_ZONE", "north-7")
    reads_zone = "    kubernetes: {default-env-vars-from-env: {ZONE: SITE_ZONE}}\n"
    teams.put("red", profile(1) + reads_zone)
    with Relay(teams.server.port) as plugin:
        endpoint = f"127.0.0.1:{plugin.port}"
        teams.put("green", f"backends: [{{name: lab, endpoint: '{endpoint}'}}]\n")
        with teams.daemon() as daemon:
            assert "--allow-env" in await_source(daemon, "red/jobglot", "REJECTED")["reason"]
            assert "--allow-endpoint" in await_source(daemon, "green/jobglot", "REJECTED")["reason"]
        assert plugin.connections == 0
        with teams.daemon("--allow-env=SITE_*", f"--allow-endpoint={endpoint}") as daemon:
            assert await_source(daemon, "green/jobglot", "CURRENT")["backends"] == ["green/lab"]
            request = {"source": {"content": SCRIPT}, "target": "kubernetes", "profile": "red/site"}
            assert "north-7" in daemon.call("Translate", request)["documents"][0]["content"]


def test_restart_beside_bad_sources(teams, tmp_path):
    cache = ("--cache-dir", tmp_path / "cache")
    for team in ("red", "green", "blue"):
        teams.put(team, profile(1))
    with teams.daemon(*cache) as daemon:
        teams.put("blue", BROKEN)
        await_source(daemon, "blue/jobglot", "STALE")
    teams.put("red", profile(2))
    teams.server.request("DELETE", f"{teams.config_maps('green')}/jobglot")

    # With no waiting: the first call must already see the first list.
    with teams.daemon(*cache) as daemon:
        assert [tag_of(daemon, team) for team in ("red", "green", "blue")] == ["2", None, "1"]
        await_source(daemon, "blue/jobglot", "STALE")
    with teams.daemon() as daemon:
        assert [tag_of(daemon, team) for team in ("red", "green", "blue")] == ["2", None, None]
        await_source(daemon, "blue/jobglot", "REJECTED")


def test_api_server_goes_away_and_comes_back(teams, tmp_path):
    cache = ("--cache-dir", tmp_path / "cache")
    teams.put("red", profile(1))
    with contextlib.ExitStack() as stack:
        running = stack.enter_context(teams.daemon(*cache))
        calls = stack.enter_context(calls_of(running, "red"))
        asleep = stack.enter_context(teams.daemon(timeout=60))
        # So that the watch which breaks has lasted, and is resumed.
        time.sleep(1.1)
        asleep.process.send_signal(signal.SIGSTOP)
        try:
            teams.put("green", profile(1), labels={})
            teams.server.stop()
            await_watch(running, "DISCONNECTED", "cannot be reached")
            series = 'jobglot_config_watch{resource="configmaps",state="disconnected"}'
            assert running.metrics()[series] == 1
            cached, empty = (stack.enter_context(teams.daemon(*flags)) for flags in (cache, ()))
            assert (tag_of(cached, "red"), tag_of(empty, "red")) == ("1", None)
        finally:
            teams.server.start()
            asleep.process.send_signal(signal.SIGCONT)
        teams.put("red", profile(2))
        for daemon in (running, asleep, cached, empty):
            await_tag(daemon, "red", "2")
            await_watch(daemon, "SYNCED")
        # The new server knows nothing of the version at which this one fell asleep.
        assert "410: too old resource version" in relists(asleep)[0]
    assert calls.answers == ["1", "2"]


def test_watch_is_renewed_from_its_bookmark_without_a_list(teams):
    teams.put("red", profile(1))
    with Relay(teams.server.port) as relay, teams.daemon(relay=relay, timeout=10) as daemon:
        with calls_of(daemon, "red") as calls:
            # No event tells of this one, so only a bookmark can carry the watch past it.
            unseen = int(teams.put("green", "", labels={})["metadata"]["resourceVersion"])
            until(lambda: int(teams.requests("watch")[-1]["resourceVersion"]) >= unseen, True)
            time.sleep(1.1)
            relay.cut()
            teams.put("red", profile(2))
            await_tag(daemon, "red", "2")
    assert len(teams.requests("list")) == 1
    assert calls.answers == ["1", "2"]


def test_silent_network_is_noticed_and_delays_neither_start_nor_stop(teams):
    teams.put("red", profile(1))
    with Relay(teams.server.port) as relay, teams.daemon(relay=relay, timeout=2) as daemon:
        with calls_of(daemon, "red") as calls:
            await_watch(daemon, "SYNCED")
            relay.silent = True
            teams.put("red", profile(2))
            with teams.daemon(relay=relay, timeout=3600) as late:
                await_watch(late, "DISCONNECTED")
            await_watch(daemon, "DISCONNECTED")
            assert tag_of(daemon, "red") == "1"
            relay.silent = False
            await_tag(daemon, "red", "2")
    assert calls.answers == ["1", "2"]


def test_pages_are_joined_and_an_expired_one_starts_the_list_again(teams):
    for number in range(510):
        teams.server.request("POST", teams.config_maps(f"many-{number // 30}"), {
            "metadata": {"name": f"n{number}", "labels": {LABEL: "true"}},
            "data": {"profiles.yaml": "profiles: []"}})
    teams.put("red", profile(1))

    def expire_second_page(connection):
        if connection == 2:
            teams.server.request("DELETE", f"{teams.config_maps('many-0')}/n0")
            teams.server.compact()

    with Relay(teams.server.port) as relay:
        relay.on_connection = expire_second_page
        with teams.daemon(relay=relay, timeout=60) as daemon:
            assert await_watch(daemon, "SYNCED")["objects"] == 510
            await_tag(daemon, "red", "1")
            assert "many-0/n0" not in daemon.log_text()
    assert [("continue" in each, each["code"]) for each in teams.requests("list")] == [
        (False, 200), (True, 410), (False, 200), (True, 200)]


def test_odd_objects_do_not_stop_the_others(teams):
    # JSON spells each of these bytes in six, so that they overflow a page.
    for number in range(6):
        teams.put("blue", "<" * 1_000_000, name=f"large-{number}")
    deep = functools.reduce(lambda inner, _: {"f:a": inner}, range(200), {})
    managed = [{"manager": "m", "operation": "Update", "apiVersion": "v1",
                "fieldsType": "FieldsV1", "fieldsV1": deep}]
    teams.put("green", profile(1))
    stored = teams.put("green", profile(1), managedFields=managed)
    assert json.dumps(stored).count('"f:a"') == 200
    teams.put("red", profile(1))
    with teams.daemon(timeout=60) as daemon:
        await_tag(daemon, "red", "1")
        await_tag(daemon, "green", "1")
        assert int(teams.requests("list")[1]["limit"]) < 500
        teams.server.apply(teams.config_maps("blue"), {
            "metadata": {"name": "bytes", "labels": {LABEL: "true"}},
            "binaryData": {"a.yaml": base64.b64encode(bytes(range(256))).decode()}})
        teams.put("green", profile(2))
        await_tag(daemon, "green", "2")
        await_source(daemon, "blue/bytes", "REJECTED")


def test_token_is_read_again_and_never_shown(teams):
    teams.put("red", profile(1))
    tokens = [teams.token_file.read_text().strip()]
    with teams.daemon(timeout=2) as daemon, calls_of(daemon, "red") as calls:
        # The server remembers a good token for 10 s, and a damaged one fails at once.
        teams.token_file.write_text(tokens[0][:-8])
        shown = json.dumps(await_watch(daemon, "DISCONNECTED", "401"))
        teams.put("red", profile(2))
        teams.renew_token()
        tokens.append(teams.token_file.read_text().strip())
        await_tag(daemon, "red", "2")
        shown += daemon.log_text() + json.dumps(status(daemon))
    assert calls.answers == ["1", "2"]
    assert not any(part[:20] in shown for token in tokens for part in token.split("."))


def test_missing_permission_is_named(teams):
    teams.put("red", profile(1))
    teams.allow(["get"])
    with teams.daemon(timeout=2) as daemon:
        await_watch(daemon, "DISCONNECTED", "lets it list configmaps")
        teams.allow(["list"])
        await_watch(daemon, "DISCONNECTED", "lets it watch configmaps")
        await_tag(daemon, "red", "1")
        teams.allow(["list", "watch"])
        await_watch(daemon, "SYNCED")


def test_client_certificate_and_data_in_place(teams, tmp_path):
    def encoded(path):
        return base64.b64encode(path.read_bytes()).decode()

    authority = teams.server.authority
    make_certificate(tmp_path / "me", f"/CN=system:serviceaccount:default:{teams.account}",
                     "-CA", authority, "-CAkey", authority.with_suffix(".key"))
    user = {"client-certificate": "me.crt", "client-key-data": encoded(tmp_path / "me.key")}
    cluster = {"certificate-authority": None, "certificate-authority-data": encoded(authority),
               "tls-server-name": "api.test"}
    teams.put("red", profile(1))
    with teams.daemon(user=user, cluster=cluster) as daemon:
        await_tag(daemon, "red", "1")


def test_server_must_have_the_authority_and_the_name(teams, tmp_path, monkeypatch):
    # The system's authorities do not count beside the cluster's.
    monkeypatch.setenv("SSL_CERT_FILE", str(teams.server.authority))
    other = make_certificate(tmp_path / "other", "/CN=other")
    for cluster, reason in [
        ({"certificate-authority": str(other)}, "self-signed certificate"),
        # That is only the certificate's common name.
        ({"server": f"https://localhost:{teams.server.port}"}, "hostname mismatch"),
        ({"tls-server-name": "127.0.0.2"}, "IP address mismatch"),
        ({"certificate-authority": "absent.crt"}, "absent.crt"),
    ]:
        with teams.daemon(cluster=cluster) as daemon:
            await_watch(daemon, "DISCONNECTED", reason)
    assert teams.server.audit(teams.account) == []


@pytest.mark.parametrize("user, cluster, reason", [
    ({"exec": {"command": "true"}}, {}, "exec is not supported; give the user a token"),
    ({"auth-provider": {"name": "oidc"}}, {}, "auth-provider is not supported"),
    ({}, {"insecure-skip-tls-verify": True}, "insecure-skip-tls-verify is not supported"),
    ({}, {"server": "http://127.0.0.1:1"}, "https://HOST"),
    ({}, {"server": "https://me:hunter2@127.0.0.1:1"}, "https://HOST"),
    ({"client-key-data": "hunter2!"}, {}, "client-key-data is not base64"),
])
def test_unusable_kubeconfig_is_refused(api_server, tmp_path, user, cluster, reason):
    path = api_server.kubeconfig(tmp_path / "kubeconfig", user, cluster)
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


def test_kueue_is_installed_changed_and_removed(teams):
    files = find_crds([f"{KUEUE}_{kind}" for kind in KUEUE_KINDS])
    server = teams.server
    teams.put("red", profile(1))

    def queues():
        listed = daemon.call("ListQueues", {"namespace": "red"}).get("queues", [])
        return [(each["name"], each["active"]) for each in listed]

    def admission():
        container = {"image": "a", "command": ["a"], "resources": {"cpu": "8"}}
        job = {"namespace": "red", "queue": "main", "groups": [{"containers": [container]}]}
        reply = daemon.call("Validate", {"job": job, "targets": [{"format": "kubernetes"}]})
        return reply["verdicts"][0]["admissions"][0]["state"].removeprefix("ADMISSION_STATE_")

    with teams.daemon("--watch-queues", timeout=2) as daemon, calls_of(daemon, "red") as calls:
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
        until(admission, "UNKNOWN")
        server.apply(CRDS, cohort_crd("v1alpha1"))
        await_watch(daemon, "SYNCED", resource=f"cohorts.{KUEUE}")
        put_kueue(server, "Cohort", "all", cpu_quota(4), version="v1alpha1")
        until(admission, "FITS")
        before = status(daemon)["config_revision"]
        server.apply(CRDS, cohort_crd("v1alpha1", "v1beta2"))
        until(lambda: status(daemon)["config_revision"] == before, False)
        with teams.daemon("--watch-queues") as second:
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
