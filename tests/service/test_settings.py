"""Flags, variables and the settings file, and their order."""

import pytest

from harness.daemon import Daemon, Refusal
from harness.process import program, run
from harness.samples import PROFILES, job


@pytest.fixture
def settings(tmp_path):
    return tmp_path / "settings.yaml"


def replica_limit(daemon):
    large = job()
    large["groups"][0]["replicas"] = 50
    with pytest.raises(Refusal) as refused:
        daemon.call("Translate", {"job": large, "target": "jobglot"})
    return refused.value.diagnostics[0]["message"].split()[-1]


@pytest.mark.parametrize("flags, variables, limit", [
    ([], {}, "3"),
    ([], {"JOBGLOTD_MAX_REPLICAS": "4"}, "4"),
    ([], {"JOBGLOTD_MAX_REPLICAS": ""}, "3"),
    (["--max-replicas", "5"], {"JOBGLOTD_MAX_REPLICAS": "4"}, "5"),
    (["--max-replicas=5"], {}, "5"),
])
def test_a_flag_beats_a_variable_which_beats_the_file(settings, flags, variables, limit):
    settings.write_text("# Limits\nmax-replicas: 3\nwatch-queues: false\n")
    with Daemon("--settings", settings, *flags, variables=variables) as daemon:
        assert replica_limit(daemon) == limit


def test_lists_are_replaced(settings, tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.yaml").write_text(PROFILES.replace("name: site", f"name: {name}"))
    settings.write_text(f"config:\n  - {tmp_path}/a.yaml\n  - {tmp_path}/b.yaml\n")

    def sources(**variables):
        with Daemon(variables={"JOBGLOTD_SETTINGS": str(settings), **variables}) as daemon:
            return [each["name"][-6] for each in daemon.call("GetConfigStatus", {})["sources"]]

    assert sources() == ["a", "b"]
    assert sources(JOBGLOTD_CONFIG=f"{tmp_path}/b.yaml,{tmp_path}/c.yaml") == ["b", "c"]
    (tmp_path / "c.yaml").rename(tmp_path / "b,c.yaml")
    with Daemon("--settings", settings, "--config", tmp_path / "b,c.yaml") as daemon:
        (only,) = daemon.call("GetConfigStatus", {})["sources"]
        assert only["state"] == "SOURCE_STATE_CURRENT"


def test_the_variables_of_a_service_named_jobglotd_are_passed_over():
    links = {"JOBGLOTD_SERVICE_HOST": "10.0.0.1", "JOBGLOTD_PORT_50051_TCP": "tcp://10.0.0.1:50051"}
    with Daemon(variables=links) as daemon:
        assert daemon.health() == "SERVING"


@pytest.mark.parametrize("text, said", [
    ("threads: 1\ntls-cret: a\n", ["settings.yaml:2", '"tls-cert"']),
    ("threads: 1\ndrain-delay: soon\n", ["--drain-delay is set by", "settings.yaml:2"]),
    ("watch-queues: perhaps\n", ["--watch-queues is set by", "settings.yaml:1"]),
    ("listen: [a, b]\n", ["settings.yaml:1", "takes one value"]),
    ("tls-cert:\n", ["settings.yaml:1", "takes one value"]),
    ("settings: other.yaml\n", ["settings.yaml:1", "cannot be set in the file"]),
    ('cache-dir: "open\nthreads: 1\n', ["settings.yaml", "line 1", "close the quote"]),
    ("threads: 1\nthreads: 2\n", ["settings.yaml", "line 2"]),
    ("threads: 1\n---\ntls-cert: a\n", ["settings.yaml", "one mapping"]),
    ("- threads\n", ["settings.yaml", "one mapping"]),
    (",", ["settings.yaml", "not valid YAML"]),
])
def test_a_bad_file_is_a_wrong_call(settings, text, said):
    settings.write_text(text)
    done = run(program("jobglotd"), "--settings", settings, timeout=30)
    assert done.returncode == 2 and all(each in done.stderr for each in said), done.stderr


@pytest.mark.parametrize("name, value", [("JOBGLOTD_TLS_CRET", "a"), ("JOBGLOTD_THREADS", "0")])
def test_a_bad_variable_is_a_wrong_call(name, value):
    done = run("env", f"{name}={value}", program("jobglotd"), timeout=30)
    assert done.returncode == 2 and name in done.stderr
