"""The alerts fire when they should, and no query asks for what a real daemon does not export."""

import json
import re
import shutil
import socket
from pathlib import Path

import grpc
import pytest
import yaml

from harness.certificates import KeyPair
from harness.daemon import Daemon
from harness.process import ROOT, output_of, wait_for
from harness.samples import MISSPELT_PROFILES

FOLDER = ROOT / "deploy/components/monitoring"
CASES = Path(__file__).with_name("alert_cases.yaml")
# As docs/service/deployment.md tells those without the operator to make it.
RULE_FILE = output_of("sed", "1,/^spec:/d", FOLDER / "alerts.yaml")
RULES = [rule for group in yaml.safe_load(RULE_FILE)["groups"] for rule in group["rules"]]
DASHBOARD = json.loads((FOLDER / "dashboard.json").read_text())
# Each query, with the text that is filled in from its result.
QUERIES = [(rule["expr"], rule["annotations"]["summary"]) for rule in RULES] + [
    (target["expr"].replace("$__rate_interval", "5m"), target.get("legendFormat", ""))
    for panel in DASHBOARD["panels"] for target in panel["targets"]]

# Prometheus adds these to what it scrapes.
TARGET = {"job": "jobglot", "namespace": "$namespace", "pod": "jobglot-0"}
GROUPING = re.compile(r"\bby \(([^)]*)\)")
# A word that is no operator, and neither calls a function nor stands in a range.
SELECTOR = re.compile(r"(?<![\w.])(?!or\b)([a-z_]\w*)\b(?!\s*\()(?:\{([^}]*)\})?")


def promtool(*arguments, **options):
    if shutil.which("promtool") is None:
        pytest.skip("promtool is not on the PATH")
    return output_of("promtool", *arguments, **options)


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """The labels of each series by metric, from a daemon that has every part and every trouble."""
    folder = tmp_path_factory.mktemp("daemon")
    pair = KeyPair.make(folder)
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        nobody = f"127.0.0.1:{refusing.getsockname()[1]}"
        (folder / "bad.yaml").write_text(MISSPELT_PROFILES)
        (folder / "lab.yaml").write_text(f"backends: [{{name: lab, endpoint: '{nobody}'}}]")
        (folder / "kubeconfig").write_text(f"""
            current-context: it
            contexts: [{{name: it, context: {{cluster: it, user: it}}}}]
            clusters: [{{name: it, cluster: {{server: "https://{nobody}"}}}}]
            users: [{{name: it, user: {{token: none}}}}]""")
        with Daemon("--config", folder, "--watch-config-maps", "--kubeconfig",
                    folder / "kubeconfig", *pair.webhook_flags()) as daemon:
            wait_for(lambda: "disconnected" in str(daemon.metrics()) or None, "the watch to fail")
            lines = list(daemon.metrics())
    series = {"up": [TARGET]}
    for line in lines:
        labels = dict(re.findall(r'(\w+)="([^"]*)"', line))
        assert not set(labels) & set(TARGET), f"Prometheus would rename a label of {line}"
        series.setdefault(line.partition("{")[0], []).append(labels | TARGET)
    # A status appears once it has happened.
    series["jobglot_calls_total"] += [series["jobglot_calls_total"][0] | {"status": code.name}
                                      for code in grpc.StatusCode]
    return series


def unknown_in(query, text, exported):
    """The metrics, labels and values that are asked for and that no series has."""
    unknown, labels = [], set()
    for metric, matchers in SELECTOR.findall(GROUPING.sub("", query)):
        if metric not in exported:
            unknown.append(metric)
            continue
        labels |= set(exported[metric][0])
        unknown += [f"{label}={value}"
                    for label, value in re.findall(r'(\w+)[!=~]+"([^"]*)"', matchers)
                    if not any(each.get(label) == value for each in exported[metric])]
    for grouping in reversed(GROUPING.findall(query)):  # The innermost first.
        unknown += sorted(set(grouping.split(", ")) - labels)
        labels &= set(grouping.split(", "))
    shown = re.findall(r"\{\{ ?(?:\$labels\.)?(\w+) ?\}\}", text)
    return unknown + sorted(set(shown) - labels)


def test_alerts_fire_when_they_should(tmp_path):
    (tmp_path / "rules.yaml").write_text(RULE_FILE)
    promtool("test", "rules", shutil.copy(CASES, tmp_path))


def test_each_alert_has_a_case_and_is_in_the_manual():
    names = {rule["alert"] for rule in RULES}
    assert set(re.findall(r"- alertname: (\w+)", CASES.read_text())) == names
    manual = (ROOT / "docs/service/deployment.md").read_text()
    assert set(re.findall(r"`(Jobglot\w+)`", manual)) == names


def test_each_metric_is_in_the_manual(exported):
    names = {re.sub("_(bucket|count|sum)$", "", name) for name in exported} - {"up"}
    manual = (ROOT / "docs/service/daemon.md").read_text()
    assert set(re.findall(r"`(jobglot_\w+)`", manual)) == names


def test_every_query_parses(tmp_path):
    rules = [{"record": f"query{number}", "expr": query}
             for number, (query, _) in enumerate(QUERIES)]
    (tmp_path / "all.yaml").write_text(json.dumps({"groups": [{"name": "all", "rules": rules}]}))
    assert f"{len(QUERIES)} rules found" in promtool("check", "rules", tmp_path / "all.yaml")


def test_queries_name_only_what_is_exported(exported):
    (choices,) = [each["query"] for each in DASHBOARD["templating"]["list"]
                  if each["type"] == "query"]
    metric, label = re.fullmatch(r"label_values\((\w+), (\w+)\)", choices).groups()
    assert {query: unknown for query, text in [*QUERIES, (metric, "{{%s}}" % label)]
            if (unknown := unknown_in(query, text, exported))} == {}


@pytest.mark.parametrize("query, text, unknown", [
    ("rate(jobglot_call_total[5m]) > 1e3", "", "jobglot_call_total"),
    ('jobglot_calls_total{code="OK"}', "", "code=OK"),
    ('jobglot_config_watch{state!="broken"}', "", "state=broken"),
    ("sum by (pod, code) (jobglot_calls_total)", "", "code"),
    ("sum by (pod) (jobglot_calls_total)", "{{ $labels.status }}", "status"),
    ("count by (pod) (count by (job, pod) (up))", "{{job}}", "job"),
])
def test_a_wrong_name_would_be_found(exported, query, text, unknown):
    assert unknown_in(query, text, exported) == [unknown]
