"""Reads a qsub script. What the Job has no field for goes to its native_configs."""

import re
import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from jobglot.v1 import backend_plugin_pb2 as plugin
from jobglot.v1 import job_pb2 as model
from jobglot.v1.diagnostic_pb2 import SEVERITY_ERROR, SEVERITY_INFO

from . import qsub
from .qsub import CONTAINER

NUMBER = "[0-9]{1,9}"
UNITS = {"": "", "k": "k", "m": "M", "g": "G", "K": "Ki", "M": "Mi", "G": "Gi"}
OTHER_VARIABLES = re.compile(r"\b(SGE_\w+|NSLOTS|NHOSTS|PE_HOSTFILE|JOB_NAME|TMPDIR)\b")


@dataclass
class Option:
    name: str
    words: list[str]
    line: int

    @property
    def value(self) -> str:
        return " ".join(self.words)


def options_in(directive: str, line: int) -> list[Option]:
    # To qsub a backslash is plain text, and # starts a comment even between quotes.
    lexer = shlex.shlex(text := directive.partition("#")[0], posix=True)
    lexer.whitespace_split, lexer.escape = True, ""
    words = list(lexer)
    before = re.split("[\"']", text)[0]
    if before != text and len(words) > len(f"{before}x".split()):
        raise ValueError("qsub would join all that follows a quote into one word")
    options: list[Option] = []
    for word in words:
        if re.fullmatch("-[A-Za-z_@]+", word):
            options.append(Option(word[1:], [], line))
        elif options:
            options[-1].words.append(word)
        else:
            raise ValueError("it does not start with an option")
    return options


class Reader:
    def __init__(self, request: plugin.ReadRequest) -> None:
        self.request = request
        self.response = plugin.ReadResponse()
        self.located = self.response.jobs.add()
        self.job = self.located.job
        self.container = self.job.groups.add().containers.add()
        self.shell = ""
        self.native: dict[str, list[str]] = {}

    def read(self) -> plugin.ReadResponse:
        # Each sets a field and returns its name, or returns None for a value that it cannot hold.
        lifters: dict[str, Callable[[str], str | None]] = {
            "N": self.name, "A": self.account, "q": self.queue, "t": self.array, "r": self.rerun,
            "tc": self.max_running, "pe": self.slots, "l": self.resource, "v": self.variable,
            "S": self.interpreter}
        self.job.retries.limit = 0
        for option in self.options():
            lift = lifters.get(option.name)
            field = (lift(option.value) if lift else None) or self.keep(option)
            self.located.origins.add(field=field, path=f"-{option.name}", line=option.line)
        for name, words in self.native.items():
            self.job.native_configs[self.request.backend][name] = (
                words if len(words) > 1 else words[0] if words else True)
        self.script()
        self.environment()
        return self.response

    def options(self) -> Iterator[Option]:
        """Those that count, with one for each entry of -l and -v."""
        found: dict[str, Option] = {}
        for option in self.directives():
            if option.name in qsub.REFUSED_OPTIONS:
                self.refuse("UNSUPPORTED", option.line, f"-{option.name} is not supported")
            elif option.name in ("l", "v"):
                for entry in filter(None, option.value.split(",")):
                    key = f"{option.name} {entry.partition('=')[0]}"
                    found[key] = Option(option.name, [entry], option.line)
            elif option.name in qsub.LIST_OPTIONS and option.name in found:
                found[option.name].words = [f"{found[option.name].value},{option.value}"]
            else:
                found[option.name] = option
        return iter(found.values())

    def directives(self) -> Iterator[Option]:
        for number, line in enumerate(self.request.content.split("\n"), start=1):
            if not line.startswith(qsub.PREFIX):
                continue
            try:
                yield from options_in(line.removeprefix(qsub.PREFIX), number)
            except ValueError as fault:
                self.refuse("SYNTAX_ERROR", number, f"the directive cannot be read: {fault}")

    def refuse(self, code: str, line: int, message: str) -> None:
        self.response.diagnostics.add(severity=SEVERITY_ERROR, code=code, line=line,
                                      message=message, hint="mend or remove the directive")

    def keep(self, option: Option) -> str:
        earlier = self.native.get(option.name)
        self.native[option.name] = [f"{earlier[0]},{option.value}"] if earlier else option.words
        return f"native_configs.{self.request.backend}.{option.name}"

    def name(self, value: str) -> str:
        self.job.name = value
        return "name"

    def account(self, value: str) -> str:
        self.job.account = value
        return "account"

    def queue(self, value: str) -> str:
        self.job.queue = value
        return "queue"

    def interpreter(self, value: str) -> str | None:
        if not re.fullmatch(r"/[^\s,:]+", value):
            return None
        self.shell = value
        return f"{CONTAINER}.script"

    def rerun(self, value: str) -> str | None:
        if value not in ("y", "yes", "n", "no"):
            return None
        self.job.retries.count_lost_nodes = value.startswith("n")
        return "retries.count_lost_nodes"

    def array(self, value: str) -> str | None:
        if not (found := re.fullmatch(f"({NUMBER})(?:-({NUMBER})(?::({NUMBER}))?)?", value)):
            return None
        first, last, step = found.groups()
        self.job.array.indices.add(first=int(first), last=int(last) if last else None,
                                   step=int(step) if step else None)
        return "array"

    def max_running(self, value: str) -> str | None:
        if not re.fullmatch(NUMBER, value) or int(value) == 0:
            return None
        self.job.array.max_running = int(value)
        return "array.max_running"

    def slots(self, value: str) -> str | None:
        environment, _, count = value.partition(" ")
        if environment != qsub.parallel_environment(self.request) or not count.isdecimal():
            return None
        self.container.resources.cpu = count
        return f"{CONTAINER}.resources.cpu"

    def resource(self, value: str) -> str | None:
        resources = self.container.resources
        if found := re.fullmatch(f"h_rt=(?:({NUMBER}):({NUMBER}):)?({NUMBER})", value):
            hours, minutes, seconds = (int(each or 0) for each in found.groups())
            self.job.time_limit.seconds = (hours * 60 + minutes) * 60 + seconds
            return "time_limit"
        found = re.fullmatch(r"(h_vmem|mem_free)=([0-9]+(?:\.[0-9]+)?)([kmgKMG]?)", value)
        if not found or resources.memory_per_cpu:
            return None
        resources.memory_per_cpu = found[2] + UNITS[found[3]]
        resources.memory_is_limit = found[1] == "h_vmem"
        return f"{CONTAINER}.resources.memory_per_cpu"

    def variable(self, value: str) -> str | None:
        name, _, text = value.partition("=")
        if not text:  # It comes from the submitter's environment.
            return None
        self.container.env.add(name=name, value=text)
        return f"{CONTAINER}.env[{len(self.container.env) - 1}]"

    def script(self) -> None:
        lines = self.request.content.split("\n")
        own_shebang = lines.pop(0) if lines[0].startswith("#!") else ""
        shebang = f"#!{self.shell}" if self.shell else own_shebang or "#!/bin/sh"
        if not self.shell:
            self.response.diagnostics.add(
                severity=SEVERITY_INFO, code="ASSUMED", line=1,
                message=f"without -S the queue chooses the shell; it is taken to be {shebang[2:]}")
        # A directive below the first command may also be text that the script uses, and stays.
        top = next((i for i, line in enumerate(lines) if line.strip() and line[0] != "#"),
                   len(lines))
        comments = [line for line in lines[:top] if not line.startswith(qsub.PREFIX)]
        self.container.script = "\n".join([shebang, *comments, *lines[top:]])
        self.located.origins.add(field=f"{CONTAINER}.script", path="script",
                                 line=top - len(comments) + bool(own_shebang))
        self.job.spellings.append(qsub.spelling(self.request.backend))

    def environment(self) -> None:
        """Asks for the variables that any manager can give, and owns up to the others."""
        script, env = self.container.script, self.container.env
        for name, fact in qsub.OWN_VARIABLES.items():
            is_set = fact != model.FACT_ARRAY_INDEX or self.job.HasField("array")
            if is_set and re.search(rf"\b{name}\b", script):
                env.add(name=name, fact=fact)
        if "NSLOTS" in script and "pe" not in self.native:
            env.add(name="NSLOTS", value=self.container.resources.cpu or "1")
        given = {each.name for each in env}
        for found in OTHER_VARIABLES.finditer(script):
            if found[0] not in given:
                self.job.written_for = self.request.backend
                before = self.request.content.partition(found[0])[0]
                self.located.origins.add(field="written_for", path=found[0],
                                         line=before.count("\n") + 1)
                break
