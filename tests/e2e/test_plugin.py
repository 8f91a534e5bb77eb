"""The example plugin against the real Grid Engine, and a team's plugin on the real API server."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.api_server import ApiServer
from harness.calls import ContinuousCalls
from harness.cli import convert
from harness.daemon import Daemon
from harness.gridengine import GridEngine
from harness.plugins import (ExamplePlugin, HungPlugin, ScriptedPlugin, await_health, backends,
                             configuration, refusal_of)
from harness.process import wait_for
from harness.samples import job
from harness.testbed import BUSYBOX_IMAGE
from harness.webhook import config_map

AWKWARD = "a 'b' \"c\", $HOME `id` $(id) \\ # é\n#$ -h\n#$ -N other"

QSUB = """\
#!/bin/sh
#$ -N sweep -S /bin/sh  # a comment
#$ -t 2-6:2 -tc 2
#$ -l h_rt=0:5:0 -v WHO="the lab",PLACE=a\\b
printf 'OUT %s\\n' "$SGE_TASK_ID $NSLOTS $WHO $PLACE"
[ "$SGE_TASK_ID" != "${FAIL:-}" ]
"""
SWEPT = [f"{index} 1 the lab a\\b" for index in (2, 4, 6)]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The flags that make the example the backend "gridengine"."""
    path = tmp_path_factory.mktemp("site") / "site.yaml"
    with ExamplePlugin() as plugin:
        path.write_text(configuration(plugin.entry("gridengine")))
        yield "--config", path


@pytest.fixture
def gridengine(managers, tmp_path):
    managers.require("gridengine")
    return GridEngine(tmp_path)


def job_file(container, **fields):
    return json.dumps({"groups": [{"containers": [container]}], **fields})


def test_an_array_runs_with_its_text_intact(gridengine, site, tmp_path):
    folder = tmp_path / "it's here"
    folder.mkdir()
    script = ("#!/usr/bin/env python3\nimport json, os, sys\n#$ -h\n"
              "names = 'JOBGLOT_ARRAY_INDEX', 'TEXT', 'NSLOTS', 'JOB_NAME'\n"
              "print('OUT', json.dumps([*map(os.getenv, names), os.getcwd(), *sys.argv[1:]]))\n")
    container = {"script": script, "args": [AWKWARD, ""], "working_directory": str(folder),
                 "env": [{"name": "TEXT", "value": AWKWARD}],
                 "resources": {"cpu": "1500m", "memory": "10M"}}
    text = job_file(container, name="7 up: go", queue="all.q", time_limit="300s",
                    array={"indices": [{"first": 0, "last": 4, "step": 2}]})
    outcome = gridengine.run(convert(text, "gridengine", "--strict", *site))
    assert outcome.succeeded, outcome.output
    assert [json.loads(each) for each in outcome.printed] == [
        [index, AWKWARD, "2", "job-7_up__go", str(folder), AWKWARD, ""] for index in "024"]


# To Grid Engine, 99 would mean "run me again" and 100 "hold me".
@pytest.mark.parametrize("status", [3, 99, 100])
def test_a_job_that_fails_has_failed_and_ran_once(gridengine, site, status):
    text = job_file({"command": ["sh", "-c", f"echo OUT ran; exit {status}"]})
    outcome = gridengine.run(convert(text, "gridengine", *site))
    assert (outcome.succeeded, outcome.printed) == (False, ["ran"])


def test_a_batch_script_has_slurms_variables_on_grid_engine(gridengine, site):
    script = "#!/bin/bash\n#SBATCH --array=0-1\nsrun echo OUT $SLURM_ARRAY_TASK_ID\n"
    outcome = gridengine.run(convert(script, "gridengine", *site))
    assert (outcome.succeeded, outcome.printed) == (True, ["0", "1"])


def test_a_qsub_script_does_the_same_after_a_round_trip(gridengine, site):
    again = convert(QSUB, "gridengine", "--from", "gridengine", "--strict", *site)
    for outcome in gridengine.run([QSUB]), gridengine.run(again):
        assert (outcome.succeeded, outcome.printed) == (True, SWEPT)


def test_a_qsub_script_runs_on_slurm(slurm, site):
    script = convert(QSUB, "slurm", "--from", "gridengine", "--strict", *site)
    outcome = slurm.run(script)
    assert (outcome.succeeded, outcome.printed) == (True, SWEPT)
    outcome = slurm.run(script, env={"FAIL": "4"})
    assert (outcome.succeeded, outcome.printed) == (False, SWEPT)


def test_a_qsub_script_runs_on_kubernetes(kubernetes, site):
    outcome = kubernetes.run(
        convert(QSUB, "kubernetes", "--from", "gridengine", "--image", BUSYBOX_IMAGE, *site))
    assert (outcome.succeeded, outcome.printed) == (True, SWEPT)


def test_one_teams_hung_plugin_fails_no_other_call(managers, tmp_path):
    def publish(team, entry):
        server.apply("/api/v1/namespaces", {"metadata": {"name": team}})
        server.apply(f"/api/v1/namespaces/{team}/configmaps", config_map(configuration(entry)))

    def written(target):
        return daemon.call("Translate", {"job": job(), "target": target})["documents"][0]["content"]

    managers.require("kubernetes")
    with (ApiServer(tmp_path) as server, HungPlugin() as hung, ScriptedPlugin("one") as one,
          ScriptedPlugin("two") as two, ThreadPoolExecutor(16) as threads,
          Daemon("--watch-config-maps", "--kubeconfig", server.admin,
                 "--allow-endpoint", "127.0.0.1:*") as daemon):
        publish("red", hung.entry("lab", max_concurrency=16))
        publish("blue", one.entry("lab"))
        for name in ("red/lab", "blue/lab"):
            await_health(daemon, name, "SERVING")

        with (ContinuousCalls(lambda: written("kubernetes")) as built_in,
              ContinuousCalls(lambda: written("blue/lab")) as blue):
            held = [threads.submit(written, "red/lab") for _ in range(16)]
            hung.await_held(16)
            refusal = refusal_of(daemon, "Translate", {"job": job(), "target": "red/lab"})
            assert refusal.code == "RESOURCE_EXHAUSTED"

            enough = built_in.count + 100
            publish("blue", two.entry("lab"))
            wait_for(lambda: blue.answers == ["one", "two"] or None, "blue's update", 40)
            wait_for(lambda: built_in.count >= enough or None, "other calls", 40)
            server.request("DELETE", "/api/v1/namespaces/red/configmaps/site")
            wait_for(lambda: "red/lab" not in backends(daemon) or None, "red's plugin to go", 40)
            assert hung.held == 16

        hung.release()
        assert {each.result() for each in held} == {"written\n"}
        assert hung.requests["Write"][0].backend == "red/lab"
