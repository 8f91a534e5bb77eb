"""Writes a job as a Nomad batch job, with one task that the driver raw_exec runs."""

import json
import math
import re
import unicodedata
from fractions import Fraction
from typing import Any

from google.protobuf.json_format import MessageToJson
from jobglot.v1 import backend_plugin_pb2 as plugin
from jobglot.v1 import job_pb2 as model
from jobglot.v1.diagnostic_pb2 import (IMPACT_HANDLING, IMPACT_NONE, IMPACT_RESULT, SEVERITY_ERROR,
                                       SEVERITY_WARNING)

from . import nomad
from .nomad import CONTAINER, GROUP

# Jobglot reports every other field that a job sets, so nothing below need mention them.
WRITTEN_FIELDS = [
    "name", "namespace", "retries.limit", "array.indices", "native_configs",
    "groups.name", "groups.replicas",
    *(f"groups.containers.{field}" for field in (
        "name", "command", "args", "script", "wrapper", "working_directory",
        "env.name", "env.value", "env.fact",
        "resources.cpu", "resources.memory", "resources.memory_is_limit")),
]

FACT_VALUES = {**{fact: text for text, fact in nomad.FACTS.items()},
               model.FACT_RANK: "0", model.FACT_SIZE: "1",
               model.FACT_HOSTS: "localhost", model.FACT_ALL_HOSTS: "localhost"}
SCALES = {"": Fraction(1),
          **{unit: Fraction(1, 1000) ** (i + 1) for i, unit in enumerate("mun")},
          **{unit: Fraction(1000) ** (i + 1) for i, unit in enumerate("kMGTPE")},
          **{f"{unit}i": Fraction(1024) ** (i + 1) for i, unit in enumerate("KMGTPE")}}

Json = dict[str, Any]


def amount(quantity: str) -> Fraction:
    """The value of a quantity such as "500m" or "16Gi"."""
    number = quantity.rstrip("numkKMGTPEi")
    return Fraction(number) * SCALES[quantity[len(number):]]


def stated(values: Json) -> Json:
    """Without the empty values, which leave the choice to Nomad."""
    return {key: value for key, value in values.items() if value}


class Writer:
    def __init__(self, request: plugin.WriteRequest) -> None:
        self.request = request
        self.job = request.job
        self.group = self.job.groups[0]
        self.container = self.group.containers[0]
        self.response = plugin.WriteResponse()

    def write(self) -> plugin.WriteResponse:
        self.check_shape()
        task = {"Name": self.container.name or "main", "Driver": "raw_exec", **self.program(),
                **stated({"Env": self.env(), "Resources": self.resources()})}
        group = {"Name": self.group.name or "main", "Count": self.count(), **self.retries(),
                 "Tasks": [task]}
        job = {"ID": self.job_id(), "Type": "batch", **stated({"Namespace": self.job.namespace}),
               **self.native(), "TaskGroups": [group]}
        text = json.dumps({"Job": job}, indent=2, ensure_ascii=False)
        self.response.documents.add(name=f"{job['ID']}.json", content=f"{text}\n")
        return self.response

    def refuse(self, field: str, message: str, hint: str) -> None:
        """For a job that cannot be written at all."""
        self.response.diagnostics.add(severity=SEVERITY_ERROR, code="UNSUPPORTED", field=field,
                                      message=message, hint=hint)

    def report(self, impact: Any, code: str, field: str, message: str, hint: str = "") -> None:
        """For a job that is written, but differs. Jobglot derives the severity from the impact."""
        self.response.diagnostics.add(severity=SEVERITY_WARNING, impact=impact, code=code,
                                      field=field, message=message, hint=hint)

    def check_shape(self) -> None:
        counts = {"groups": len(self.job.groups), f"{GROUP}.replicas": self.group.replicas,
                  f"{GROUP}.containers": len(self.group.containers)}
        for field, count in counts.items():
            if count > 1:
                self.refuse(field, f"there are {count}, and this plugin writes one",
                            "make a job of each")

    def job_id(self) -> str:
        name = re.sub(r"\s", "-", self.job.name)
        if name != self.job.name:
            self.report(IMPACT_NONE, "RENAMED", "name", f"the job is called {name}")
        return name or "job"

    def count(self) -> int:
        if not self.job.HasField("array"):
            return 1
        indices, *others = self.job.array.indices
        if others or indices.first != 0 or indices.step > 1:
            self.refuse("array.indices", "Nomad numbers allocations from 0, without gaps",
                        "use the indices 0 to N")
        return int(indices.last) + 1

    def retries(self) -> Json:
        limit = self.job.retries.limit
        was_default = nomad.default_retries_spelling(self.request.backend) in self.job.spellings
        if not self.job.retries.HasField("limit") or (
                was_default and limit == nomad.DEFAULT_RETRIES):
            return {}
        if limit:
            self.report(IMPACT_HANDLING, "BEHAVIOR_DIFFERS", "retries.limit",
                        "Nomad counts only the failures of the last 24 hours")
        return {"RestartPolicy": {"Attempts": 0, "Mode": "fail"},
                "ReschedulePolicy": {"Attempts": limit, "Unlimited": False}}

    def resources(self) -> Json:
        resources, field = self.container.resources, f"{CONTAINER}.resources"
        written = {}
        if (speed := nomad.mhz_per_cpu(self.request)) is None:
            self.response.diagnostics.add(severity=SEVERITY_ERROR, **nomad.BAD_MHZ)
        elif resources.cpu:
            written["CPU"] = self.rounded(f"{field}.cpu", amount(resources.cpu) * speed, 1, "MHz")
        if resources.memory:
            mebibytes = amount(resources.memory) / SCALES["Mi"]
            written["MemoryMB"] = self.rounded(f"{field}.memory", mebibytes, 10, "MiB")
            if not resources.memory_is_limit:
                self.report(IMPACT_HANDLING, "BEHAVIOR_DIFFERS", f"{field}.memory",
                            "Nomad may stop a task that uses more memory than it has reserved")
        return written

    def rounded(self, field: str, exact: Fraction, least: int, unit: str) -> int:
        whole = max(least, math.ceil(exact))
        if whole != exact:
            self.report(IMPACT_NONE, "VALUE_ROUNDED", field, f"it is rounded up to {whole} {unit}")
        return whole

    def env(self) -> Json:
        written = {}
        for index, variable in enumerate(self.container.env):
            field, source = f"{CONTAINER}.env[{index}]", variable.WhichOneof("source")
            if source == "fact" and variable.fact in FACT_VALUES:
                written[variable.name] = FACT_VALUES[variable.fact]
            elif source == "fact":
                self.report(IMPACT_RESULT, "FIELD_DROPPED", field, "this fact is not provided",
                            "let the program find it out")
            elif nomad.REFERENCE.search(variable.value):
                self.refuse(field, "Nomad would replace the ${...} in this value",
                            "set the variable in the script")
            elif source in ("value", None):  # Jobglot reports the other sources.
                written[variable.name] = variable.value
        # Jobglot offers this to every array, but a job that is written for Nomad has its own.
        if self.job.written_for == self.request.backend and (
                "JOBGLOT_ARRAY_INDEX" not in nomad.program_text(self.container)):
            written.pop("JOBGLOT_ARRAY_INDEX", None)
        return {name: value for name, value in written.items()
                if not (value in nomad.FACTS and value == f"${{{name}}}")}  # Nomad sets these.

    def program(self) -> Json:
        container, script, templates = self.container, self.container.script, []
        words = [self.literal("command", each) for each in container.command]
        if script:
            text = script if script.startswith("#!") else f"#!/bin/sh\n{script}"
            templates = [{**nomad.SCRIPT_TEMPLATE,
                          "EmbeddedTmpl": text.replace("{{", nomad.TEMPLATE_BRACES)}]
            words = [nomad.SCRIPT_PATH]
        elif not words:
            self.refuse(f"{CONTAINER}.command", "raw_exec cannot run an image's entrypoint",
                        "give a command or a script")
            return {}
        words += [self.literal("args", each) for each in container.args]
        if wrapper := 'exec "$@"' if nomad.needs_path_search(container) else container.wrapper:
            words[:0] = [*nomad.WRAPPER_SHELL, self.literal("wrapper", wrapper), nomad.WRAPPER_NAME]
        folder = self.literal("working_directory", container.working_directory)
        if folder and not folder.startswith("/"):
            self.refuse(f"{CONTAINER}.working_directory", "Nomad takes no relative folder",
                        "give its whole path")
        config = stated({"command": words[0], "args": words[1:], "work_dir": folder})
        return stated({"Config": config, "Templates": templates})

    def literal(self, field: str, text: str) -> str:
        """Every string of a job is literal, and must reach the program as it is."""
        if not unicodedata.is_normalized("NFC", text):
            self.report(IMPACT_RESULT, "BEHAVIOR_DIFFERS", f"{CONTAINER}.{field}",
                        "Nomad changes this text to Unicode's composed form",
                        "put it into a script or a variable")
        return nomad.escaped(text)

    def native(self) -> Json:
        # A Struct holds every number as a float, and Nomad refuses 50.0 for an integer.
        settings: Json = json.loads(
            MessageToJson(self.job.native_configs[self.request.backend], sort_keys=True),
            parse_float=lambda text: int(float(text)) if text.endswith(".0") else float(text))
        for key in sorted(settings.keys() - nomad.NATIVE_KEYS):
            self.refuse(f"native_configs.{self.request.backend}.{key}",
                        "this key is not supported", f"use only {', '.join(nomad.NATIVE_KEYS)}")
        return settings
