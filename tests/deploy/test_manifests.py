"""What can be said of deploy/ without a cluster."""

import os
import re
from pathlib import Path

import pytest

from harness.manifests import (COMBINATIONS, COMPONENTS, build, every_combination, of_kind,
                               pod_template, render)
from harness.process import ROOT, program, run

# What each component sets, beyond the base.
SETTINGS = {
    "discovery": {"WATCH_CONFIG_MAPS", "WATCH_QUEUES"},
    "json": {"HTTP_LISTEN"},
    "monitoring": set(),
    "mutual-tls": {"TLS_CERT", "TLS_KEY", "TLS_CLIENT_CA"},
    "tls": {"TLS_CERT", "TLS_KEY"},
    "webhook": {"WEBHOOK_LISTEN", "WEBHOOK_CERT", "WEBHOOK_KEY"},
}


def container_of(objects):
    (container,) = pod_template(objects)["spec"]["containers"]
    return container


def settings_of(objects):
    return {each["name"].removeprefix("JOBGLOTD_"): each.get("value", "1")
            for each in container_of(objects)["env"]}


def values_under(node, key):
    if isinstance(node, dict):
        yield from [node[key]] if key in node else []
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from values_under(child, key)


def check_settings(objects, chosen):
    base = settings_of(every_combination("elsewhere")[()])
    assert set(settings_of(objects)) == set(base).union(*(SETTINGS[name] for name in chosen))


def check_paths(objects):
    mounts = {each["mountPath"]: each["name"] for each in container_of(objects)["volumeMounts"]}
    paths = [Path(value) for value in settings_of(objects).values() if value.startswith("/")]
    assert {str(path.parent if path.suffix else path) for path in paths} == set(mounts)
    volumes = pod_template(objects)["spec"]["volumes"]
    assert sorted(each["name"] for each in volumes) == sorted(mounts.values())


def check_ports(objects):
    ports = {each["name"]: each["containerPort"] for each in container_of(objects)["ports"]}
    assert ports == {name.removesuffix("LISTEN").strip("_").lower() or "grpc":
                     int(address.removeprefix("0.0.0.0:"))
                     for name, address in settings_of(objects).items() if name.endswith("LISTEN")}
    assert [each["port"] for each in values_under(container_of(objects), "grpc")] == [
        ports["probe"]] * 3
    policies = [each["spec"].get("ingress") for each in of_kind(objects, "NetworkPolicy")]
    for_others = set(ports) - {"probe"}
    assert set(values_under(policies, "port")) == for_others
    assert set(values_under(of_kind(objects, "Service"), "targetPort")) == for_others


@pytest.mark.parametrize("chosen", COMBINATIONS, ids=lambda chosen: "+".join(chosen) or "base")
def test_components_compose(chosen):
    objects = every_combination("elsewhere")[chosen]
    check_settings(objects, chosen)
    check_paths(objects)
    check_ports(objects)
    assert set(values_under(objects, "namespace")) == {"elsewhere"}
    has_token = pod_template(objects)["spec"]["automountServiceAccountToken"]
    assert has_token == bool(of_kind(objects, "ClusterRole")) == ("discovery" in chosen)


def test_components_need_no_order_and_no_namespace():
    objects = render(COMPONENTS[::-1])
    check_settings(objects, COMPONENTS)
    check_paths(objects)
    assert set(values_under(objects, "namespace")) == {"jobglot"}
    assert {each["kind"] for each in objects if "namespace" not in each["metadata"]} == {
        "Namespace", "ClusterRole", "ClusterRoleBinding", "ValidatingWebhookConfiguration"}


def test_selectors_find_the_pods():
    objects = render(COMPONENTS)
    labels = pod_template(objects)["metadata"]["labels"]
    for kind, key in [("PodDisruptionBudget", "selector"), ("NetworkPolicy", "podSelector"),
                      ("ServiceMonitor", "selector")]:
        selectors = [each["spec"][key] for each in of_kind(objects, kind)]
        assert selectors and all(each == {"matchLabels": labels} for each in selectors), kind
    for service in of_kind(objects, "Service"):
        assert service["spec"]["selector"] == service["metadata"]["labels"] == labels


def test_each_pod_is_scraped_once():
    objects = render(COMPONENTS)
    (monitor,) = of_kind(objects, "ServiceMonitor")
    (endpoint,) = monitor["spec"]["endpoints"]
    (service,) = [each for each in of_kind(objects, "Service")
                  if endpoint["port"] in values_under(each["spec"]["ports"], "name")]
    assert service["metadata"]["labels"][monitor["spec"]["jobLabel"]] == "jobglot"


def test_the_daemon_knows_every_setting():
    variables = {f"JOBGLOTD_{name}": value
                 for name, value in settings_of(render(COMPONENTS)).items()}

    def status(**more):
        return run(program("jobglotd"), "--help", env=os.environ | variables | more).returncode

    assert (status(), status(JOBGLOTD_DRAIN_DELAI="1")) == (0, 2)


def test_the_daemon_stops_before_it_is_killed():
    objects = render()
    settings = settings_of(objects)
    assert (0 < int(settings["DRAIN_DELAY"])
            < pod_template(objects)["spec"]["terminationGracePeriodSeconds"]
            - int(settings["SHUTDOWN_GRACE"]))


def test_discovery_can_only_read():
    (role,) = of_kind(render(("discovery",)), "ClusterRole")
    assert {verb for rule in role["rules"] for verb in rule["verbs"]} == {"list", "watch"}
    assert not {"*", "secrets"} & {name for rule in role["rules"] for name in rule["resources"]}


def test_the_manual_s_overlay_changes_profiles_without_a_rollout():
    blocks = re.findall(r"(?s)```yaml\n(.*?)```", (ROOT / "docs/service/deployment.md").read_text())
    one, other = (build({"kustomization.yaml": "".join(blocks), "profiles.yaml": text})
                  for text in ("one", "other"))
    assert {"profiles.yaml": "other"} in values_under(other, "data")
    assert pod_template(one) == pod_template(other)
    assert container_of(one)["image"] == "registry.example.com/jobglot:0.1.0"
    (webhook,) = of_kind(one, "ValidatingWebhookConfiguration")
    assert webhook["webhooks"][0]["clientConfig"]["caBundle"]
