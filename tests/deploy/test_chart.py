"""The Helm chart gives the objects that kustomize does, so that the two cannot drift apart."""

import json
import re

import pytest
import yaml

from harness.chart import CHART, helm, template
from harness.deployment import CLUSTER_WIDE, add_to_name, json_patch
from harness.manifests import COMPONENTS, of_kind, pod_template, render
from harness.manual import block_with
from harness.process import output_of, program
from harness.samples import PROFILES

# The values that stand for each component.
OPTIONS = {
    "discovery": {"discovery": {"enabled": True}},
    "json": {"json": {"enabled": True}},
    "monitoring": {"monitoring": {"enabled": True}},
    "mutual-tls": {"tls": {"secretName": "jobglot-tls", "clientCaSecretName": "jobglot-client-ca"}},
    "tls": {"tls": {"secretName": "jobglot-tls"}},
    "webhook": {"webhook": {"enabled": True, "secretName": "jobglot-webhook-tls",
                            "caBundle": "Y2E="}},
}
HELM_LABELS = {"app.kubernetes.io/instance", "app.kubernetes.io/managed-by", "helm.sh/chart"}
POD = "/spec/template/spec"
CONTAINER = f"{POD}/containers/0"
DIGEST = "sha256:" + "0123456789abcdef" * 4


def merged(*parts):
    values = {}
    for key, value in (item for part in parts for item in part.items()):
        values[key] = values[key] | value if key in values else value
    return values


EVERYTHING = merged(*OPTIONS.values())


@pytest.fixture(scope="module")
def version():
    return output_of(program("jobglotd"), "--version").split()[-1]


def comparable(node):
    """Without Helm's labels, and in order of name where kustomize's patches choose the order."""
    if isinstance(node, dict):
        return {key: comparable(value) for key, value in node.items() if key not in HELM_LABELS}
    if isinstance(node, list):
        named = all(isinstance(each, dict) and "name" in each for each in node)
        return [comparable(each)
                for each in (sorted(node, key=lambda each: each["name"]) if named else node)]
    return node


def by_name(objects):
    return {(each["kind"], each["metadata"]["name"]): comparable(each) for each in objects}


def kustomized(version, components=(), patches=(), config="profiles: []\n"):
    objects = render(
        components, namespace="elsewhere",
        patches=[json_patch("Deployment", [(f"{CONTAINER}/image", f"jobglot:{version}")]),
                 json_patch("ValidatingWebhookConfiguration",
                            [("/webhooks/0/clientConfig/caBundle", "Y2E=")]), *patches])
    for each in objects:
        if each["kind"] in CLUSTER_WIDE:
            add_to_name(each, "-elsewhere")
        if each["metadata"]["name"] == "jobglot-config":
            assert yaml.safe_load(each["data"]["profiles.yaml"]) == {"profiles": []}
            each["data"]["profiles.yaml"] = config
    # Helm keeps a release in a namespace, so that is no part of a chart.
    return by_name(each for each in objects if each["kind"] != "Namespace")


@pytest.mark.parametrize("values", [{}, EVERYTHING], ids=["defaults", "everything"])
def test_lint(values):
    assert "1 chart(s) linted, 0 chart(s) failed" in helm("lint", "--strict", CHART, values=values)


@pytest.mark.parametrize("chosen", [(), *((name,) for name in COMPONENTS), COMPONENTS],
                         ids=lambda chosen: "+".join(chosen) or "base")
def test_each_component_has_its_values(version, chosen):
    values = merged(*(OPTIONS[name] for name in chosen))
    assert by_name(template(values)) == kustomized(version, chosen)


def test_other_values_do_what_patches_do(version):
    config = PROFILES + '    # "{{ no template }}", \\ and 键\n'
    variable = {"name": "SITE_ACCOUNT", "value": "0123"}
    toleration = {"key": "system", "operator": "Exists"}
    injection = {"cert-manager.io/inject-ca-from": "elsewhere/webhook"}
    values = merged(EVERYTHING, {
        "image": {"repository": "example.com/jobglot", "tag": "7", "pullSecrets": ["pull"]},
        "replicas": {"min": 3, "max": 5}, "resources": {"limits": {"memory": "3Gi"}},
        "config": config, "discovery": {"apiServerPorts": [8443]},
        "webhook": {"annotations": injection}, "monitoring": {"labels": {"release": "metrics"}},
        "extraArgs": ["--log-level=debug"], "extraEnv": [variable],
        "podAnnotations": {"team": "a"}, "nodeSelector": {"pool": "b"},
        "tolerations": [toleration]})
    discovery_policy = json_patch("NetworkPolicy", [("/spec/egress/0/ports", [{"port": 8443}])])
    discovery_policy["target"]["name"] = "jobglot-discovery"
    assert by_name(template(values)) == kustomized(version, COMPONENTS, config=config, patches=[
        json_patch("Deployment", [
            (f"{CONTAINER}/image", "example.com/jobglot:7"),
            (f"{CONTAINER}/resources/limits/memory", "3Gi"),
            (f"{CONTAINER}/args", ["--log-level=debug"]),
            (f"{CONTAINER}/env/-", variable),
            (f"{POD}/imagePullSecrets", [{"name": "pull"}]),
            (f"{POD}/nodeSelector", {"pool": "b"}),
            (f"{POD}/tolerations", [toleration]),
            ("/spec/template/metadata/annotations", {"team": "a"})]),
        json_patch("HorizontalPodAutoscaler", [("/spec/minReplicas", 3), ("/spec/maxReplicas", 5)]),
        json_patch("ValidatingWebhookConfiguration", [("/metadata/annotations", injection)]),
        json_patch("ServiceMonitor|PrometheusRule", [("/metadata/labels/release", "metrics")]),
        discovery_policy])


def test_equal_bounds_need_no_autoscaler():
    objects = template({"replicas": {"min": 3, "max": 3}})
    assert of_kind(objects, "Deployment")[0]["spec"]["replicas"] == 3
    assert of_kind(objects, "HorizontalPodAutoscaler") == []


def test_a_digest_replaces_the_tag():
    (container,) = pod_template(template({"image": {"digest": DIGEST}}))["spec"]["containers"]
    assert container["image"] == f"jobglot@{DIGEST}"


def test_names_and_selectors_follow_the_release():
    first = json.dumps(template(EVERYTHING))
    # No selector finds another release's pods.
    assert first.count('"app.kubernetes.io/name":') == first.count('"app.kubernetes.io/instance":')
    renamed = re.sub(r'("name"|"serviceAccountName"): "jobglot\b', r'\1: "b-jobglot', first)
    expected = json.loads(renamed.replace('/instance": "jobglot"', '/instance": "b"'))
    of_kind(expected, "PrometheusRule")[0]["spec"]["groups"][0]["name"] = "jobglot"
    assert template(EVERYTHING, release="b") == expected


@pytest.mark.parametrize("release", ["1jobglot", "a.b"])
def test_any_release_gives_services_valid_names(release):
    names = [each["metadata"]["name"] for each in of_kind(template({}, release=release), "Service")]
    assert names and all(re.fullmatch("[a-z][-a-z0-9]*", each) for each in names), names


def test_a_package_holds_the_linked_files(tmp_path, version):
    helm("package", CHART, "--destination", tmp_path)
    assert template(EVERYTHING, chart=tmp_path / f"jobglot-{version}.tgz") == template(EVERYTHING)


def test_the_manual_s_command_sets_the_image_and_the_profiles(tmp_path):
    (tmp_path / "deploy").symlink_to(CHART.parent)
    (tmp_path / "site").mkdir()
    (tmp_path / "site/profiles.yaml").write_text(PROFILES)
    command = block_with("docs/service/deployment.md", "sh", "helm install")
    expected = template({"image": {"repository": "registry.example.com/jobglot"},
                         "config": PROFILES}, namespace="jobglot")
    printed = output_of("bash", "-e", "-c", command.replace("helm install", "helm template"),
                        cwd=tmp_path)
    assert list(yaml.safe_load_all(printed)) == expected


def sections():
    defaults = yaml.safe_load((CHART / "values.yaml").read_text())
    return [key for key, value in defaults.items() if isinstance(value, dict) and value]


@pytest.mark.parametrize("values, named", [
    ({"replicaCount": 3}, "replicaCount"),
    *(({section: {"misspelt": "a"}}, "misspelt") for section in sections()),
    ({"resources": {"limits": {"memroy": "1Gi"}}}, "memroy"),
    ({"json": {"enabled": "false"}}, "enabled"),
    ({"replicas": {"min": 11}}, "above replicas.max"),
    # An empty list of ports would allow them all.
    ({"discovery": {"apiServerPorts": []}}, "apiServerPorts"),
    ({"tls": {"clientCaSecretName": "a"}}, "needs tls.secretName"),
    ({"webhook": {"enabled": True, "caBundle": "Y2E="}}, "needs webhook.secretName"),
    ({"webhook": {"enabled": True, "secretName": "a"}}, "needs webhook.caBundle"),
], ids=lambda each: each if isinstance(each, str) else next(iter(each)))
def test_bad_values_are_refused(values, named):
    with pytest.raises(AssertionError, match=named):
        template(values)
