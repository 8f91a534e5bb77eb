"""The example plugin against the real Nomad, and a team's plugin on the real API server."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.api_server import ApiServer
from harness.calls import ContinuousCalls
from harness.cli import convert
from harness.daemon import Daemon
from harness.plugins import (ExamplePlugin, HungPlugin, ScriptedPlugin, await_health, backends,
                             configuration, refusal_of)
from harness.process import ROOT, output_of, wait_for
from harness.samples import job
from harness.testbed import BUSYBOX_IMAGE
from harness.webhook import config_map

AWKWARD = "a 'b' \"c\", $HOME `id` $(id) \\ # é\n%{if} %%{ {{ env \"HOME\" }} {{{"
REFERENCES = "${NOMAD_TASK_NAME} $${a} $$${b} $$ ${"

SWEEP = (ROOT / "examples/plugin/sweep.json").read_text().replace("echo ", "echo OUT ")
SWEPT = [f"small, seed {index}" for index in range(4)]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The flags that make the example the backend "nomad"."""
    path = tmp_path_factory.mktemp("site") / "site.yaml"
    with ExamplePlugin() as plugin:
        path.write_text(configuration(plugin.entry("nomad")))
        yield "--config", path


def job_file(container, **fields):
    return json.dumps({"groups": [{"containers": [container]}], "retries": {"limit": 0}, **fields})


def test_an_array_runs_with_its_text_intact(nomad, site, tmp_path):
    folder = tmp_path / "it's ${here}"
    folder.mkdir()
    script = (f"#!/usr/bin/env python3\nimport json, os, sys\nown = {AWKWARD + REFERENCES!r}\n"
              "variables = map(os.getenv, ['JOBGLOT_ARRAY_INDEX', 'TEXT'])\n"
              "print('OUT', json.dumps([*variables, own, os.getcwd(), *sys.argv[1:]]))\n")
    container = {"script": script, "args": [AWKWARD, REFERENCES, ""],
                 "working_directory": str(folder), "env": [{"name": "TEXT", "value": AWKWARD}],
                 "resources": {"cpu": "1500m"}}
    text = job_file(container, name="7 up: go", array={"indices": [{"first": 0, "last": 1}]})
    outcome = nomad.run(convert(text, "nomad", "--strict", *site))
    assert outcome.succeeded, outcome.output
    assert [json.loads(each) for each in outcome.printed] == [
        [index, AWKWARD, AWKWARD + REFERENCES, str(folder), AWKWARD, REFERENCES, ""]
        for index in "01"]


def test_a_program_is_found_in_its_folder_and_fails_once(nomad, site, tmp_path):
    (tmp_path / "fail").write_text("#!/bin/sh\necho OUT ran\nexit 3\n")
    (tmp_path / "fail").chmod(0o755)
    text = job_file({"command": ["./fail"], "working_directory": str(tmp_path)})
    outcome = nomad.run(convert(text, "nomad", *site))
    assert (outcome.succeeded, outcome.printed) == (False, ["ran"])


def test_a_batch_script_has_slurms_variables_and_srun_on_nomad(nomad, site):
    script = "#!/bin/bash\n#SBATCH --array=0-1\nsrun echo OUT ${SLURM_ARRAY_TASK_ID}\n"
    outcome = nomad.run(convert(script, "nomad", *site))
    assert (outcome.succeeded, outcome.printed) == (True, ["0", "1"])


def test_a_nomad_job_does_the_same_after_a_round_trip_and_on_slurm(nomad, slurm, site):
    again = convert(SWEEP, "nomad", "--from", "nomad", "--strict", *site)
    script = convert(SWEEP, "slurm", "--from", "nomad", *site)
    for outcome in nomad.run([SWEEP]), nomad.run(again), slurm.run(script):
        assert (outcome.succeeded, outcome.printed) == (True, SWEPT)


def test_nomads_own_json_for_an_hcl_file_runs_on_kubernetes(nomad, kubernetes, site):
    hcl = """job "hello" {
      type = "batch"
      group "g" {
        count = 2
        task "t" {
          driver = "raw_exec"
          config {
            command = "/bin/sh"
            args = ["-c", "echo OUT $NOMAD_ALLOC_INDEX"]
          }
        }
      }
    }"""
    text = output_of("nomad", "job", "run", "-output", "-", stdin=hcl)
    outcome = kubernetes.run(
        convert(text, "kubernetes", "--from", "nomad", "--image", BUSYBOX_IMAGE, *site))
    assert (outcome.succeeded, outcome.printed) == (True, ["0", "1"])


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
