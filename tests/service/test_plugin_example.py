"""What the example plugin makes of awkward jobs and files. Nomad runs its output in e2e."""

import json

import pytest

from harness.daemon import Daemon
from harness.plugins import ExamplePlugin, configuration, refusal_of
from harness.process import ROOT

SWEEP = (ROOT / "examples/plugin/sweep.json").read_text()
# It has no policies, uses a variable that only Nomad has, and escapes text.
PLAIN = json.dumps({"Job": {
    "ID": "a", "Type": "batch", "Name": "b", "Namespace": "lab", "Priority": 70,
    "Affinities": [{"LTarget": "${node.class}", "RTarget": "big", "Operand": "=", "Weight": 50}],
    "TaskGroups": [{"Name": "g", "Count": 2, "Tasks": [{
        "Name": "t", "Driver": "raw_exec", "Env": {"NODE": "${node.unique.name}", "EMPTY": ""},
        "Config": {"command": "/bin/sh", "args": ["-c", "ls $${NOMAD_TASK_DIR} %%{a}"],
                   "work_dir": "/tmp"},
        "Resources": {"CPU": 150}}]}]}})
TASK = "Job.TaskGroups[0].Tasks[0]"
CONTAINER = "groups[0].containers[0]"


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    path = tmp_path_factory.mktemp("site") / "site.yaml"
    profiles = [{"name": "bad", "nomad": {"mhz_per_cpu": "fast"}}]
    with ExamplePlugin() as plugin:
        path.write_text(configuration(plugin.entry("nomad"), profiles=profiles))
        with Daemon("--config", path) as running:
            yield running


def source(text):
    return {"source": {"format": "nomad", "content": text}}


def request(container=None, **fields):
    containers = [{"command": ["true"], **(container or {})}]
    return {"job": {"groups": [{"containers": containers}], **fields}, "target": "nomad"}


def written(daemon, call):
    return daemon.call("Translate", call)["documents"][0]["content"]


def found(diagnostics):
    return [(each["code"], each["field"]) for each in diagnostics]


def test_a_file_comes_back_as_it_was(daemon):
    strictly = {"target": "nomad", "strict": True}
    # As text, so that 70.0 does not pass for 70.
    assert json.loads(written(daemon, source(PLAIN) | strictly), parse_float=str) == json.loads(
        PLAIN)
    sweep = json.loads(written(daemon, source(SWEEP) | strictly))
    del sweep["Job"]["TaskGroups"][0]["Tasks"][0]["Env"]["JOBGLOT_ARRAY_INDEX"]
    assert sweep == json.loads(SWEEP)


def test_a_batch_script_comes_back_from_nomad(daemon):
    body = 'echo "${SLURM_ARRAY_TASK_ID}" {{a}}\n'
    script = f"#!/bin/sh\n#SBATCH --array=0-2\n{body}"
    there = written(daemon, {"source": {"content": script}, "target": "nomad"})
    back = written(daemon, source(there) | {"target": "slurm"})
    assert "#SBATCH --array=0-2\n" in back and back.endswith(body) and "JOBGLOT" not in back


def test_what_only_nomad_has_is_reported_elsewhere(daemon):
    diagnostics = refusal_of(daemon, "Translate", source(PLAIN) | {"target": "slurm"}).diagnostics
    assert [each["path"] for each in diagnostics if each["severity"] == "SEVERITY_ERROR"] == [
        f"{TASK}.Config"]
    assert {each["path"] for each in diagnostics if each["code"] == "NATIVE_NOT_APPLIED"} == {
        "Job.Name", "Job.Priority", "Job.Affinities"}


@pytest.mark.parametrize("old, new, code, path, line", [
    ('"batch",', '"batch"', "SYNTAX_ERROR", None, 5),
    ('"small"', '"\\ud800"', "SYNTAX_ERROR", None, None),
    pytest.param('"dc1"', "9" * 400, "SYNTAX_ERROR", None, None, id="endless"),
    ('"Count": 4', '"Count": 4, "Count": 5', "SYNTAX_ERROR", None, None),
    ('"batch"', '"service"', "UNSUPPORTED", "Job.Type", 4),
    ('"Datacenters": ["dc1"]', '"Periodic": {"Spec": "@daily"}', "UNSUPPORTED", "Job.Periodic", 5),
    ('"Count": 4', '"Count": "4"', "WRONG_TYPE", "Job.TaskGroups[0].Count", 8),
    ('0, "Mode"', '2, "Mode"', "UNSUPPORTED", "Job.TaskGroups[0].RestartPolicy", 9),
    ('"Driver": "raw_exec",', "", "UNSUPPORTED", f"{TASK}.Driver", 12),
    ("$MODEL", "${MODEL}", "UNSUPPORTED", f"{TASK}.Config.args", 14),
    ('"small"', '"${meta.size}"', "UNSUPPORTED", f"{TASK}.Env.MODEL", 15),
    ('"CPU"', '"Cores"', "UNSUPPORTED", f"{TASK}.Resources.Cores", 16),
])
def test_what_is_not_read_is_refused_with_its_place(daemon, old, new, code, path, line):
    (said,) = refusal_of(daemon, "Detranslate", source(SWEEP.replace(old, new))).diagnostics
    assert (said["code"], said.get("path"), said.get("line")) == (code, path, line)


@pytest.mark.parametrize("call, field", [
    (request(array={"indices": [{"first": 1, "last": 3}]}), "array.indices"),
    (request(native_configs={"nomad": {"Type": "system"}}), "native_configs.nomad.Type"),
    (request({"env": [{"name": "A", "value": "${HOME}"}]}), f"{CONTAINER}.env[0]"),
    (request({"env": [{"name": "A", "fact": "FACT_ADDRESS"}]}), f"{CONTAINER}.env[0]"),
    (request({"args": ["e\u0301"]}), f"{CONTAINER}.args"),
    (request({"working_directory": "here"}), f"{CONTAINER}.working_directory"),
    (request() | {"profile": "bad"}, None),
])
def test_what_would_not_run_alike_is_refused(daemon, call, field):
    assert [each.get("field") for each in refusal_of(daemon, "Translate", call).diagnostics] == [
        field]


@pytest.mark.parametrize("resources, amounts", [
    ({"memory": "1e9", "cpu": "100m"}, {"MemoryMB": 954, "CPU": 100}),
    ({"memory": "1Mi", "cpu": "4"}, {"MemoryMB": 10, "CPU": 4000}),
])
def test_amounts_are_rounded_up_with_a_note(daemon, resources, amounts):
    call = request({"resources": resources | {"memory_is_limit": True}}) | {"strict": True}
    reply = daemon.call("Translate", call)
    (group,) = json.loads(reply["documents"][0]["content"])["Job"]["TaskGroups"]
    assert group["Tasks"][0]["Resources"] == amounts
    assert found(reply["diagnostics"]) == [("VALUE_ROUNDED", f"{CONTAINER}.resources.memory")]
