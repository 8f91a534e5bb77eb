"""Writes a job as a qsub script."""

import math
import re
import shlex
from fractions import Fraction

from google.protobuf.struct_pb2 import ListValue
from jobglot.v1 import backend_plugin_pb2 as plugin
from jobglot.v1 import job_pb2 as model
from jobglot.v1.diagnostic_pb2 import SEVERITY_ERROR, SEVERITY_INFO, SEVERITY_WARNING

from . import qsub
from .qsub import CONTAINER, GROUP

# Jobglot reports every other field that a job sets, so nothing below need mention them.
WRITTEN_FIELDS = [
    "name", "queue", "account", "time_limit", "retries", "array", "native_configs",
    "groups.name", "groups.replicas",
    *(f"groups.containers.{field}" for field in (
        "name", "command", "args", "script", "wrapper", "working_directory",
        "env.name", "env.value", "env.fact", "resources.cpu", "resources.memory",
        "resources.memory_per_cpu", "resources.memory_is_limit")),
]

SCALES = {"": Fraction(1),
          **{unit: Fraction(1, 1000) ** (i + 1) for i, unit in enumerate("mun")},
          **{unit: Fraction(1000) ** (i + 1) for i, unit in enumerate("kMGTPE")},
          **{f"{unit}i": Fraction(1024) ** (i + 1) for i, unit in enumerate("KMGTPE")}}
FACTS = {model.FACT_RANK: "0", model.FACT_SIZE: "1", model.FACT_JOB_ID: "$JOB_ID",
         **dict.fromkeys((model.FACT_HOSTS, model.FACT_ALL_HOSTS, model.FACT_NODE_NAME,
                          model.FACT_REPLICA_NAME), "$HOSTNAME")}
# Grid Engine runs a job again that exits with 99, and holds one that exits with 100.
LAST_LINES = ["status=$?", 'case $status in 99 | 100) exit 1 ;; *) exit "$status" ;; esac']


def amount(quantity: str) -> Fraction:
    number = quantity.rstrip("numkKMGTPEi")
    return Fraction(number) * SCALES[quantity[len(number):]]


def fits_directive(word: str) -> bool:
    return word.isprintable() and not re.search(r"""^$|^-\D|[#"']""", word)


def quoted(text: str) -> str:
    """One word for the shell, no line of which is a directive."""
    return shlex.quote(text).replace(f"\n{qsub.PREFIX}", f"\n''{qsub.PREFIX}")


class Writer:
    def __init__(self, request: plugin.WriteRequest) -> None:
        self.request = request
        self.job = request.job
        self.container = self.job.groups[0].containers[0]
        self.from_qsub = qsub.spelling(request.backend) in self.job.spellings
        self.response = plugin.WriteResponse()
        self.directives: list[str] = []
        self.index = "$SGE_TASK_ID"
        self.slots = 1

    def write(self) -> plugin.WriteResponse:
        self.check_shape()
        name = self.name()
        self.scheduling()
        self.array()
        self.resources()
        shell, body = self.program(self.environment())
        self.option(f"{CONTAINER}.script", "S", shell)
        self.native()
        self.response.documents.add(name=f"{name or 'job'}.qsub",
                                    content="\n".join([f"#!{shell}", *self.directives, body]))
        return self.response

    def refuse(self, field: str, message: str, hint: str, code: str = "UNSUPPORTED") -> None:
        self.response.diagnostics.add(severity=SEVERITY_ERROR, code=code, field=field,
                                      message=message, hint=hint)

    def warn(self, field: str, message: str, code: str = "FIELD_DROPPED") -> None:
        self.response.diagnostics.add(severity=SEVERITY_WARNING, code=code, field=field,
                                      message=message)

    def note(self, field: str, message: str, code: str) -> None:
        self.response.diagnostics.add(severity=SEVERITY_INFO, code=code, field=field,
                                      message=message)

    def option(self, field: str, name: str, *words: str) -> None:
        """Directives have no escapes, and only the last word of one can be quoted."""
        if " " in "".join(words[:-1]) or not all(map(fits_directive, words)):
            self.refuse(field, f"the value cannot stand after -{name} in a qsub script",
                        "leave out quotes, #, control characters and a leading hyphen",
                        "INVALID_VALUE")
        shown = (f'"{word}"' if " " in word else word for word in words)
        self.directives.append(" ".join([qsub.PREFIX, f"-{name}", *shown]))

    def check_shape(self) -> None:
        group = self.job.groups[0]
        counts = {"groups": len(self.job.groups), f"{GROUP}.replicas": group.replicas,
                  f"{GROUP}.containers": len(group.containers),
                  "array.indices": len(self.job.array.indices)}
        for field, count in counts.items():
            if count > 1:
                self.refuse(field, f"there are {count}, and a qsub script holds one",
                            "make a job of each")
        if not (self.container.command or self.container.script):
            self.refuse(f"{CONTAINER}.command", "Grid Engine cannot run an image's entrypoint",
                        "give a command or a script")

    def name(self) -> str:
        if not self.job.name:
            return ""
        name = re.sub(r"[^A-Za-z0-9_.+=-]", "_", self.job.name)[:200]
        if not re.match(r"(?i)(?!(none|all|template)$)[a-z_]", name):
            name = f"job-{name}"
        if name != self.job.name:
            self.note("name", f"the job is called {name}", "RENAMED")
        self.option("name", "N", name)
        return name

    def scheduling(self) -> None:
        job, retries = self.job, self.job.retries
        if job.queue:
            self.option("queue", "q", job.queue)
        if job.account:
            self.option("account", "A", job.account)
        if job.HasField("time_limit"):
            seconds = job.time_limit.seconds + (job.time_limit.nanos > 0)
            self.option("time_limit", "l", f"h_rt={seconds}")
        if retries.HasField("count_lost_nodes"):
            self.option("retries", "r", "n" if retries.count_lost_nodes else "y")
        if retries.limit > 0:
            self.warn("retries.limit", "Grid Engine does not retry a job that fails")
        if retries.scope == model.RETRY_SCOPE_JOB and job.HasField("array"):
            self.warn("retries.scope", "an element that fails does not stop the others")

    def array(self) -> None:
        if not self.job.HasField("array"):
            return
        indices = self.job.array.indices[0]
        shift = 1 if indices.first == 0 else 0
        if shift:
            self.index = "$((SGE_TASK_ID - 1))"
            self.note("array", "tasks count from 1, so each is one above its index", "CONVERTED")
        first, last = indices.first + shift, max(indices.first, indices.last) + shift
        self.option("array", "t", f"{first}-{last}" + (f":{indices.step}" if indices.step else ""))
        if self.job.array.max_running:
            self.option("array.max_running", "tc", str(self.job.array.max_running))

    def resources(self) -> None:
        resources, field = self.container.resources, f"{CONTAINER}.resources"
        if resources.cpu:
            self.slots = max(1, math.ceil(amount(resources.cpu)))
            if self.slots != amount(resources.cpu):
                self.note(f"{field}.cpu", f"it is rounded up to {self.slots}", "VALUE_ROUNDED")
            self.option(f"{field}.cpu", "pe", qsub.parallel_environment(self.request),
                        str(self.slots))
        # It counts address space, and would kill a job that was sized for another manager.
        resource = "h_vmem" if resources.memory_is_limit and self.from_qsub else "mem_free"
        if resources.memory_is_limit and resource != "h_vmem":
            self.warn(f"{field}.memory_is_limit", "the memory is asked for, but is no limit")
        if resources.memory or resources.memory_per_cpu:
            each = (amount(resources.memory) / self.slots if resources.memory
                    else amount(resources.memory_per_cpu)) / SCALES["Mi"]
            if each.denominator != 1:
                self.note(f"{field}.memory", "it is rounded up to MiB a slot", "VALUE_ROUNDED")
            size = f"{math.ceil(each)}M" if each % 1024 else f"{each / 1024}G"
            self.option(f"{field}.memory", "l", f"{resource}={size}")

    def environment(self) -> list[str]:
        """Gives -v what it can hold, and returns the assignments that are left to the shell."""
        facts = FACTS | {model.FACT_ARRAY_INDEX: self.index}
        assignments = []
        latest = {each.name: (i, each) for i, each in enumerate(self.container.env)}
        if self.from_qsub and "JOBGLOT_ARRAY_INDEX" not in self.container.script:
            latest.pop("JOBGLOT_ARRAY_INDEX", None)  # Jobglot offers it to every array.
        for name, (i, variable) in latest.items():
            field, source = f"{CONTAINER}.env[{i}]", variable.WhichOneof("source")
            if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
                self.warn(field, "a shell cannot set a variable of this name")
            elif source == "fact" and variable.fact not in facts:
                self.warn(field, "Grid Engine does not tell a job this")
            elif source == "fact" and facts[variable.fact] != f"${name}":
                assignments.append(f'{name}="{facts[variable.fact]}"')
            elif source not in ("value", None) or (name, variable.value) == (
                    "NSLOTS", str(self.slots)):
                continue  # Grid Engine sets it, or Jobglot reports it.
            elif self.from_qsub and re.fullmatch(r"[\w ./:=@%+-]+", variable.value):
                self.option(field, "v", f"{name}={variable.value}")
            else:
                assignments.append(f"{name}={quoted(variable.value)}")
        return assignments

    def program(self, assignments: list[str]) -> tuple[str, str]:
        """The script's interpreter, and its text after the directives."""
        container = self.container
        first, _, rest = container.script.partition("\n")
        as_it_is = self.from_qsub and re.fullmatch(r"#!/\S+", first) and not (
            assignments or container.args or container.wrapper or container.working_directory
            or f"\n{qsub.PREFIX}" in container.script)
        if as_it_is:
            return first[2:], rest

        # In one command, so that no variable changes what another is made of.
        lines = ["export " + " \\\n  ".join(assignments)] if assignments else []
        if container.working_directory:
            lines.append(f"cd -- {quoted(container.working_directory)} || exit")
        words = [quoted(each) for each in container.command]
        if container.script:
            # Grid Engine removes the folder that mktemp uses.
            lines += ['set -- "$(mktemp)"', f'printf %s {quoted(container.script)} >"$1" || exit']
            interpreter = first[2:].strip().split(maxsplit=1) if first.startswith("#!") else []
            words = [*map(quoted, interpreter or ["/bin/sh"]), '"$1"']
        if container.wrapper:
            words = ["/bin/sh", "-c", quoted(container.wrapper), "sh", *words]
        # With exec, a command's name is never taken for a keyword or an assignment.
        lines.append(f"(exec {' '.join([*words, *map(quoted, container.args)])})")
        return "/bin/sh", "\n".join([*lines, *LAST_LINES, ""])

    def native(self) -> None:
        settings = dict(self.job.native_configs[self.request.backend].items())
        if not self.from_qsub and "wd" not in settings:
            settings.setdefault("cwd", True)  # Rather than the home folder.
        written = {each.split()[1][1:] for each in self.directives}
        for name, value in sorted(settings.items()):
            field = f"native_configs.{self.request.backend}.{name}"
            if not re.fullmatch("[A-Za-z_]+", name) or name in qsub.REFUSED_OPTIONS:
                self.refuse(field, "this is no option that can be written",
                            "give an option of qsub, without its hyphen")
            elif name in written - qsub.LIST_OPTIONS:
                self.warn(field, f"it replaces the job's own -{name}", "NATIVE_OVERRIDE")
            if value is not False and value is not None:
                self.option(field, name, *words_of(value))


def words_of(value: object) -> list[str]:
    """What follows an option of native_configs: nothing for `true`, one word, or a list of them."""
    if isinstance(value, bool):
        return []
    if isinstance(value, float):
        return [str(value).removesuffix(".0")]
    if isinstance(value, ListValue):
        return [word for each in value.items() for word in words_of(each)]
    return [value if isinstance(value, str) else ""]  # An empty word is refused.
