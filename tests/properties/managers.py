"""What each manager makes of a translation, by parsers that are not Jobglot's."""

import itertools
import json
import os
import re
import shlex
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import unquote

import yaml

from harness.daemon import Json
from properties.sandbox import Call, Fact, Variables, leaves

# Yields the settings that the manager reads, and the programs that it starts.
Manager = Callable[[list[str]], Iterator[Fact | Call]]


def _load(document: str) -> Json:
    loaded: Json = yaml.load(document, yaml.CSafeLoader)
    return loaded


def _expand(text: str, variables: Variables) -> str:
    """As the kubelet does. It would know HOME if the pod set it."""
    known = {"HOME": "expanded", **variables}
    return re.sub(r"\$(\$|\(([^)]*)\))",
                  lambda found: "$" if found[1] == "$" else known.get(found[2], found[0]), text)


def _take_variables(container: Json) -> Variables:
    variables: Variables = {}
    listed = container.pop("env", [])
    for each in listed:
        if "valueFrom" in each:
            container.setdefault("env", []).append(each)
        variables[each["name"]] = _expand(each.get("value", ""), variables)
    return variables


def _containers(value: Any) -> Iterator[Json]:
    if isinstance(value, dict | list):
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            is_list = key in ("containers", "initContainers")
            yield from each if is_list else _containers(each)


def _as_ray_sets(variables: Variables) -> Variables:
    return {name: re.sub(r"\$(\w+|\{\w+\})", "expanded", value, flags=re.ASCII)
            for name, value in variables.items()}


def jobglot(documents: list[str]) -> Iterator[Fact | Call]:
    yield from leaves([_load(each) for each in documents])


def kubernetes(documents: list[str]) -> Iterator[Fact | Call]:
    # The key of an included file is made up. Its path stands beside the key.
    objects = [_load(re.sub(r'(?m)(?:(?<=^  )|(?<=key: ))"0-[\w.-]*"', "file", each))
               for each in documents]
    for container in _containers(objects):
        variables = _take_variables(container)
        for probe in ("startupProbe", "livenessProbe"):
            check = container.get(probe, {}).get("exec", {}).get("command", [])
            check[:] = [_expand(word, variables) for word in check]
        words = container.pop("command", []) + container.pop("args", [])
        if words:
            yield Call([_expand(word, variables) for word in words], variables)
    yield from leaves(objects)


def kuberay(documents: list[str]) -> Iterator[Fact | Call]:
    objects = [_load(each) for each in documents]
    head, *_ = [_take_variables(each) for each in _containers(objects)]
    spec = objects[-1]["spec"]
    spec["runtimeEnvYAML"] = _load(spec.get("runtimeEnvYAML", "{}"))
    entrypoint = spec.pop("entrypoint")
    spec.pop("submissionMode", None)  # It is chosen so that no submitter's shell sees the text.
    if "JOBGLOT_ENTRYPOINT" in head:
        yield Call(["sh", "-c", head.pop("JOBGLOT_ENTRYPOINT")], head)
    else:
        yield Call(["bash", "-c", entrypoint], head)
    yield from leaves(objects)


def skyshift(documents: list[str]) -> Iterator[Fact | Call]:
    (job,) = [_load(each) for each in documents]
    yield Call(["sh", "-c", job["spec"].pop("run", "")], job["spec"].pop("envs", {}))
    for name in set(job["spec"].get("resources", ())) - {"cpus", "gpus", "memory", "disk"}:
        # A GPU model is a key, in capitals.
        job["spec"]["resources"]["model"] = [name.upper(), job["spec"]["resources"].pop(name)]
    yield from leaves(job)


def ray(documents: list[str]) -> Iterator[Fact | Call]:
    (request,) = [json.loads(each) for each in documents]
    variables = request.get("runtime_env", {}).pop("env_vars", {})
    yield Call(["sh", "-c", request.pop("entrypoint")], _as_ray_sets(variables))
    yield from leaves(request)


def slurm(documents: list[str]) -> Iterator[Fact | Call]:
    (script,) = documents
    interpreter, *lines = script.split("\n")
    for line in itertools.takewhile(lambda each: each.strip()[:1] in ("", "#"), lines):
        for word in shlex.split(line[7:], comments=True) if line.startswith("#SBATCH") else []:
            option, _, value = word.partition("=")
            is_labels = option == "--comment" and value.startswith("labels:")
            yield "directive", option, unquote(value) if is_labels else value
    yield Call([os.path.basename(interpreter)], {}, script=script)


def _batch_script(prefix: str, documents: list[str]) -> Iterator[Fact | Call]:
    """A directive may stand on any line, as Grid Engine and LSF read them."""
    (script,) = documents
    interpreter, *lines = script.split("\n")
    for line in lines:
        if line.startswith(prefix + " "):
            # To Grid Engine, a backslash is plain text.
            text = line.replace("\\", "\\\\") if prefix == "#$" else line
            option, *words = shlex.split(text[len(prefix):], comments=True)
            yield "directive", option, " ".join(words)
    yield Call([os.path.basename(interpreter)], {}, script=script)


def pbs(documents: list[str]) -> Iterator[Fact | Call]:
    return _batch_script("#PBS", documents)


def lsf(documents: list[str]) -> Iterator[Fact | Call]:
    return _batch_script("#BSUB", documents)


def gridengine(documents: list[str]) -> Iterator[Fact | Call]:
    return _batch_script("#$", documents)
