"""Every place in a request that holds a string, found by reflection."""

import copy
import json
import random
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import yaml

from harness.daemon import Daemon, Json, message_class
from harness.process import ROOT

JOB = message_class("jobglot.v1.Job").DESCRIPTOR
TEXTS: list[str] = yaml.safe_load((ROOT / "tests/fuzz/awkward.yaml").read_text())["texts"]
HARMLESS = "zq7harmless"
# Absolute, yet inside whatever folder the job runs in.
HERE = "/proc/self/cwd"

# What no feature of the conformance suite sets.
MORE_FEATURES = [{"job": {"written_for": "ray", "read_from": "kuberay",
                          "spellings": ["slurm:one"]},
                  "group": {"spellings": ["slurm:two"]},
                  "container": {"spellings": ["slurm:three"]}}]

# These hold code or a path, so the text goes where it is a word or a name.
FRAMES = {"jobglot.v1.Container.script": "#!/bin/sh\nrun {word}\n",
          "jobglot.v1.Container.wrapper": 'wrap {word}\nexec "$@"\n',
          "jobglot.v1.Schedule.cron": "@{text}"}
# Each of these stands alone on a command line, where its first character can make it an option.
WHOLE_WORDS = {f"jobglot.v1.{name}" for name in (
    "Container.command", "Container.image", "EnvVar.name", "EnvVar.value", "Mount.sub_path")}


@dataclass(frozen=True)
class Place:
    """One string of `request`, which is `original` there."""

    field: str
    path: str
    request: Json
    original: str

    def value_for(self, text: str) -> str:
        frame = HERE + "/{text}" if self.original.startswith("/") else "{text}"
        return FRAMES.get(self.field, frame).format(text=text, word=shlex.quote(text))

    def request_with(self, text: str) -> Json:
        """Every string that equals this one changes too, so that references hold."""
        changed: Json = _replaced(self.request, self.original, self.value_for(text))
        return changed

    def paths_with(self, text: str) -> list[str]:
        """The fields that `request_with` changes. For a key, its mapping and a dot."""
        job = self.request_with(text)["job"]
        return [path.removesuffix(value) if field.endswith(" key") else path
                for field, path, value in _strings(job, JOB, "") if value == self.value_for(text)]


class Key(str):
    """A key of the user's, as opposed to a field's name."""


def _replaced(value: Any, old: str, new: str) -> Any:
    if isinstance(value, dict):
        return {Key(new) if isinstance(key, Key) and key == old else key: _replaced(each, old, new)
                for key, each in value.items()}
    if isinstance(value, list):
        return [_replaced(each, old, new) for each in value]
    return new if value == old else value


def _free_strings(value: Any, field: str, path: str) -> Iterator[tuple[str, str, str]]:
    """Those of a map or a Struct. Marks the keys as the user's."""
    if isinstance(value, dict):
        for name in list(value):
            value[Key(name)] = value.pop(name)
            yield f"{field} key", f"{path}.{name}", name
            yield from _free_strings(value[name], field, f"{path}.{name}")
    elif isinstance(value, list):
        for index, each in enumerate(value):
            yield from _free_strings(each, field, f"{path}[{index}]")
    elif isinstance(value, str) and not field.endswith("binary_data"):
        yield field, path, value


def _strings(message: Json, descriptor: Any, above: str) -> Iterator[tuple[str, str, str]]:
    """The field's full name, the path and the value of each string."""
    for name, value in message.items():
        field = descriptor.fields_by_name[name]
        if _is_part_of_the_model(field):
            items = enumerate(value) if isinstance(value, list) else [(-1, value)]
            for index, item in items:
                path = f"{above}{name}[{index}]." if index >= 0 else f"{above}{name}."
                yield from _strings(item, field.message_type, path)
        elif _holds_strings(field):
            yield from _free_strings(value, field.full_name, above + name)


def _is_part_of_the_model(field: Any) -> bool:
    kind = field.message_type
    return bool(kind and kind.file == JOB.file and not kind.GetOptions().map_entry)


def _holds_strings(field: Any) -> bool:
    if field.message_type is None:
        return bool(field.type == field.TYPE_STRING)
    return bool(field.message_type.GetOptions().map_entry or field.message_type.name == "Struct")


def string_fields(descriptor: Any = JOB) -> set[str]:
    """The full name of each field, at any depth, that can hold a string."""
    names: set[str] = set()
    for field in descriptor.fields:
        if _is_part_of_the_model(field):
            names |= string_fields(field.message_type)
        elif _holds_strings(field):
            names.add(field.full_name)
    return names


def _merge(into: Json, part: Json) -> None:
    for key, value in part.items():
        into[key] = into.get(key, []) + value if isinstance(value, list) else value


def _confined(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _confined(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_confined(each) for each in value]
    return HERE + value if isinstance(value, str) and value.startswith("/") else value


def _feature_jobs(daemon: Daemon) -> Iterator[Json]:
    suite = yaml.safe_load((ROOT / "tests/conformance/features.yaml").read_text())
    for feature in [*suite["features"].values(), *MORE_FEATURES]:
        job = copy.deepcopy(suite["base"])
        _merge(job, feature.get("job", {}))
        _merge(job["groups"][0], feature.get("group", {}))
        _merge(job["groups"][0]["containers"][0], feature.get("container", {}))
        source = {"format": "jobglot", "content": json.dumps(_confined(job))}
        yield daemon.call("Detranslate", {"source": source})["jobs"][0]


def all_places(daemon: Daemon) -> list[Place]:
    """Each field, in the first feature that sets it; each string of native_configs; the image."""
    places: dict[str, Place] = {}
    for job in _feature_jobs(daemon):
        for field, path, value in list(_strings(job, JOB, "")):
            is_native = "native_configs." in path
            places.setdefault(f"{field} {path}" if is_native else field,
                              Place(field, path, {"job": job}, value))
    bare = {"job": {"groups": [{"containers": [{"command": ["run"]}]}]}, "image": "given:1"}
    return [*places.values(), Place("image", "groups[0].containers[0].image", bare, "given:1")]


def texts_for(place: Place, seed: str, rounds: int) -> Iterator[str]:
    """In each round: one text alone, several that fit on a line, and several of any kind."""
    chance = random.Random(f"{seed} {place.path} {place.field}")
    if place.field in WHOLE_WORDS:
        yield from (each for each in TEXTS if each.startswith(("-", "~", "=", "#")))
    for _ in range(rounds):
        yield chance.choice(TEXTS)
        yield "".join(chance.sample([each for each in TEXTS if each.isprintable()], 10))
        yield "".join(chance.sample(TEXTS, 4)) + chr(chance.choice(
            [chance.randrange(1, 0xD800), chance.randrange(0xE000, 0x110000)]))
