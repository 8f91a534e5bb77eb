"""A plugin keeps a name that a built-in backend has taken since the plugin was configured."""

import json

import pytest

from harness.certificates import KeyPair
from harness.cli import convert, jobglot
from harness.daemon import Daemon
from harness.plugins import ScriptedPlugin, configuration, refusal_of
from harness.webhook import WebhookClient, config_map

NAMES = ["gridengine", "htcondor", "lsf", "pbs"]
# The built-in backends know neither this key nor such a parallel environment.
SECTION = {"own_key": "a", "parallel_environment": ["b"]}
PLAIN = {"groups": [{"containers": [{"command": ["true"]}]}]}
QSUB = "#!/bin/sh\n#$ -N sweep\n#$ -t 1-4\necho $SGE_TASK_ID\n"


@pytest.fixture(scope="module")
def plugin():
    with ScriptedPlugin() as running:
        running.replies["Describe"]["written_fields"].append("native_configs")
        yield running


@pytest.fixture(scope="module")
def site(plugin, tmp_path_factory):
    path = tmp_path_factory.mktemp("site") / "site.yaml"
    path.write_text(configuration(*map(plugin.entry, NAMES),
                                  profiles=[{"name": "lab", **dict.fromkeys(NAMES, SECTION)}]))
    return path


@pytest.fixture(scope="module")
def daemon(site):
    with Daemon("--config", site) as running:
        yield running


@pytest.mark.parametrize("name", NAMES)
def test_calls_sections_and_settings_of_that_name_are_the_plugins(daemon, plugin, name):
    job = PLAIN | {"written_for": name, "native_configs": {name: {"own": "x"}}}
    reply = daemon.call("Translate", {"job": job, "target": name, "profile": "lab", "strict": True})
    assert reply["documents"][0]["content"] == "written\n"
    sent = plugin.requests["Write"][-1]
    assert (sent.backend, sent.settings["own_key"]) == (name, "a")
    assert (sent.job.written_for, sent.job.native_configs[name]["own"]) == (name, "x")

    read = daemon.call("Detranslate", {"source": {"format": name, "content": QSUB}})
    assert read["jobs"][0]["name"] == "read"
    listed = daemon.call("ListBackends", {})["backends"]
    assert [each.get("plugin") for each in listed if each["name"] == name] == [True]

    # The built-in backend would have provided its variables on Slurm.
    refusal = refusal_of(daemon, "Translate", {"job": job, "target": "slurm"})
    assert {(each["code"], each["field"]) for each in refusal.diagnostics} == {
        ("BEHAVIOR_DIFFERS", "written_for"), ("NATIVE_NOT_APPLIED", f"native_configs.{name}.own")}


def test_detection_picks_neither_the_hidden_backend_nor_the_plugin(daemon):
    assert daemon.call("Detranslate", {"source": {"content": QSUB}})["format"] == "slurm"


def test_the_command_line_calls_the_plugin(site):
    flags = "--config", site, "--profile", "lab"
    assert convert(json.dumps(PLAIN), "gridengine", *flags) == ["written\n"]
    assert jobglot("config", "check", site).returncode == 0


def test_the_webhook_admits_such_a_config_map(site, plugin, tmp_path):
    pair = KeyPair.make(tmp_path)
    with Daemon("--allow-endpoint", plugin.endpoint, *pair.webhook_flags()) as daemon:
        assert WebhookClient(daemon, pair).review(config_map(site.read_text())) == {"allowed": True}
