"""What the example plugin makes of awkward jobs and scripts. Grid Engine runs its output in e2e."""

import pytest

from harness.plugins import ExamplePlugin, refusal_of, serving
from harness.process import ROOT

SWEEP = (ROOT / "examples/sweep.qsub").read_text()
MANY = """\
#!/bin/bash
# A comment.
#$ -S /bin/bash -cwd -j y -p -10 -o "my logs"
#$ -N first -l gpu=1,h_rt=INFINITY -l arch=lx-amd64 -pe mpi 8-16 -v HOME,A=b -q a.q -q b.q
#$ -N second -r y
mpirun -n "$NSLOTS" ./solve
"""


@pytest.fixture(scope="module")
def grid(tmp_path_factory):
    with (ExamplePlugin() as plugin,
          serving(tmp_path_factory.mktemp("site"), plugin.entry("ge")) as daemon):
        yield daemon


def source(script):
    return {"source": {"format": "ge", "content": script}}


def read(grid, script):
    return grid.call("Detranslate", source(script))["jobs"][0]


def request(container=None, **fields):
    containers = [{"command": ["true"], **(container or {})}]
    return {"job": {"groups": [{"containers": containers}], **fields}, "target": "ge"}


def found(diagnostics):
    return [(each["code"], each["field"]) for each in diagnostics]


@pytest.mark.parametrize("script", [SWEEP, MANY], ids=["sweep", "many"])
def test_a_script_comes_back_as_the_same_job(grid, script):
    reply = grid.call("Translate", source(script) | {"target": "ge", "strict": True})
    assert read(grid, reply["documents"][0]["content"]) == read(grid, script)


def test_what_the_job_has_no_field_for_is_kept_and_reported_elsewhere(grid):
    job = read(grid, MANY)
    assert (job["name"], job["queue"]) == ("second", "a.q,b.q")
    assert job["native_configs"]["ge"] == {
        "cwd": True, "j": "y", "o": "my logs", "p": "-10", "pe": ["mpi", "8-16"], "v": "HOME",
        "l": "gpu=1,h_rt=INFINITY,arch=lx-amd64"}
    diagnostics = refusal_of(grid, "Translate", source(MANY) | {"target": "slurm"}).diagnostics
    assert {each["path"]: each["line"] for each in diagnostics} == {
        "-cwd": 3, "-j": 3, "-o": 3, "-p": 3, "-l": 4, "-pe": 4, "-v": 4, "NSLOTS": 6}


@pytest.mark.parametrize("directive", ['-A "a b" -N c', '-o "a#b"', "-soft -q a.q"])
def test_a_directive_that_does_not_mean_what_it_seems_to_is_refused(grid, directive):
    refusal = refusal_of(grid, "Detranslate", source(f"#$ -S /bin/sh\ntrue\n#$ {directive}\n"))
    assert (refusal.code, [each["line"] for each in refusal.diagnostics]) == (
        "INVALID_ARGUMENT", [3])


@pytest.mark.parametrize("fields, field", [
    ({"account": "a#b"}, "account"),
    ({"queue": "-h"}, "queue"),
    ({"native_configs": {"ge": {"pe": ["a b", 2]}}}, "native_configs.ge.pe"),
    ({"native_configs": {"ge": {"M": "a\ntouch b"}}}, "native_configs.ge.M"),
    ({"native_configs": {"ge": {"M": {"a": 1}}}}, "native_configs.ge.M"),
    ({"native_configs": {"ge": {"a\nb": True}}}, r"native_configs.ge.a\nb"),
    ({"array": {"indices": [{"first": 1}, {"first": 5}]}}, "array.indices"),
])
def test_what_a_directive_cannot_hold_is_refused(grid, fields, field):
    refusal = refusal_of(grid, "Translate", request(**fields))
    assert [each["field"] for each in refusal.diagnostics] == [field]


@pytest.mark.parametrize("resources, directive", [
    ({"memory": "1Gi", "cpu": "4"}, "mem_free=256M"), ({"memory": "1e9"}, "mem_free=954M"),
    ({"memory_per_cpu": "1.5G"}, "mem_free=1431M"), ({"cpu": "100m"}, "-pe smp 1"),
])
def test_amounts_are_rounded_up(grid, resources, directive):
    reply = grid.call("Translate", request({"resources": resources}))
    assert f" {directive}\n" in reply["documents"][0]["content"]


def test_it_reports_what_it_cannot_carry_of_the_fields_that_it_writes(grid):
    env = [{"name": "a.b", "value": "c"}, {"name": "IP", "fact": "FACT_ADDRESS"}]
    reply = grid.call("Translate", request({"env": env}, retries={"limit": 2}, name="a",
                                           native_configs={"ge": {"N": "b"}}) | {"allow": ["all"]})
    assert found(reply["diagnostics"]) == [
        ("FIELD_DROPPED", "retries.limit"), ("FIELD_DROPPED", "groups[0].containers[0].env[0]"),
        ("FIELD_DROPPED", "groups[0].containers[0].env[1]"),
        ("NATIVE_OVERRIDE", "native_configs.ge.N")]
