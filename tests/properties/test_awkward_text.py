"""Text in a job arrives unchanged, or a diagnostic says why not. It never becomes anything else.

Each string gets harmless text first. Awkward text must then show up wherever that did, and
nothing else may appear. ROUNDS and SEED in the environment try more texts, or others.
"""

import os
from dataclasses import dataclass, field

import pytest

from harness.daemon import Daemon
from properties import managers
from properties.places import HARMLESS, all_places, string_fields, texts_for
from properties.sandbox import Call, Sandbox

ROUNDS = int(os.environ.get("ROUNDS", 1))
SEED = os.environ.get("SEED", "")
PROFILES = "profiles:\n" + "".join(
    f"  - {{name: {runtime}, slurm: {{container_runtime: {runtime}}}}}\n"
    for runtime in ("podman", "pyxis", "none"))


@dataclass(frozen=True)
class Route:
    target: str
    profile: str = ""
    job: dict = field(default_factory=dict)
    group: dict = field(default_factory=dict)


ROUTES = {
    "jobglot": Route("jobglot"),
    "kubernetes": Route("kubernetes"),
    "kubernetes-with-slurm-variables": Route("kubernetes", job={"written_for": "slurm"}),
    "kuberay": Route("kuberay"),
    "skyshift": Route("skyshift"),
    "ray": Route("ray"),
    "ray-with-driver": Route("ray", job={"time_limit": "60s"}),
    "slurm-apptainer": Route("slurm"),
    "slurm-podman": Route("slurm", "podman"),
    "slurm-pyxis": Route("slurm", "pyxis"),
    "slurm-on-several-nodes": Route("slurm", "none", group={"replicas": 2}),
    "pbs": Route("pbs"),
    "lsf": Route("lsf"),
    "gridengine": Route("gridengine"),
}


@pytest.fixture(scope="module")
def translator(tmp_path_factory):
    profiles = tmp_path_factory.mktemp("config") / "profiles.yaml"
    profiles.write_text(PROFILES)
    with Daemon("--config", profiles) as daemon:
        yield daemon


@pytest.fixture(scope="module")
def places(translator):
    return all_places(translator)


def request_for(place, text, route):
    request = place.request_with(text)
    job = request["job"] = {**route.job, **request["job"]}
    job["groups"][0].update(route.group)
    return {**request, "target": route.target, "profile": route.profile}


def observe(request, response, sandbox):
    container = request["job"]["groups"][0]["containers"][0]
    program, directory = container.get("command", ["run"])[0], container.get("working_directory")
    facts = set()
    for each in getattr(managers, request["target"])(
            [document["content"] for document in response["documents"]]):
        is_call = isinstance(each, Call)
        facts |= sandbox.facts_of(each, program, directory or "") if is_call else {each}
    return facts


def is_explained(response, paths):
    """Whether a warning or a note of renaming is about one of the fields, or what holds it."""
    def concerns(name, path):
        # A diagnostic spells a key with escapes, so any key of the mapping will do.
        is_key = path.endswith(".") and name.startswith(path)
        is_unmounted = ".mounts[" in name and ".volumes[" in path
        return is_key or is_unmounted or f"{path}.".startswith((name + ".", name + "["))

    return any(concerns(each["field"], path)
               for each in response.get("diagnostics", []) for path in paths
               if "field" in each
               and (each["severity"] == "SEVERITY_WARNING" or each["code"] == "RENAMED"))


def shape_of(facts):
    # Shells and managers add variables of their own, according to the way that a job takes.
    return {fact[:-1] for fact in facts if fact[0] != "variable"}


def faults_of(place, text, plain, facts, explained):
    """Compares the facts with `plain`, which harmless text gave."""
    def with_text(part):
        old, new = place.value_for(HARMLESS), place.value_for(text)
        return part.replace(old, new) if old in part else part.replace(HARMLESS, text)

    if ("canary", "") in facts:
        yield "it was run"
    expected = {tuple(map(with_text, fact)) for fact in plain}
    keys = {key for each in shape_of(facts) for key in each}
    keys -= {key for each in shape_of(expected) for key in each}
    pieces = {key for key in keys if key in text and key != text and not key.isdigit()}
    yield from (f"{key!r} became a key" for key in pieces)
    if not explained:
        yield from (f"missing: {fact!r:.300}" for fact in expected - plain - facts)
        yield from (f"new or gone: {each!r}" for each in shape_of(facts) ^ shape_of(expected))


def test_every_string_field_has_a_place(places):
    assert string_fields() - {each.field.removesuffix(" key") for each in places} == set()


@pytest.mark.parametrize("name", ROUTES)
def test_text_stays_text(translator, places, name, tmp_path):
    sandbox = Sandbox(tmp_path)
    faults, compared = [], 0
    for place in places:
        texts = [HARMLESS, *texts_for(place, SEED + name, ROUNDS)]
        requests = [request_for(place, text, ROUTES[name]) for text in texts]
        results = translator.call("BatchTranslate", {"requests": requests})["results"]
        plain = set()
        for text, request, result in zip(texts, requests, results):
            if "error" in result:
                assert result["error"]["code"] == 3 and result["error"]["diagnostics"], request
                continue
            facts = observe(request, result["response"], sandbox)
            if text == HARMLESS:
                plain = facts
                continue
            # An empty string is an unset field.
            explained = not text or not plain or is_explained(
                result["response"], [place.path, *place.paths_with(text)])
            compared += not explained and any(HARMLESS in part for fact in plain for part in fact)
            faults += [f"{place.path} = {text!r}: {fault}"
                       for fault in faults_of(place, text, plain, facts, explained)][:2]
    assert not faults, "\n".join(faults)
    assert compared >= 10 * ROUNDS, "a route that refuses or drops nearly all text proves little"
