"""Runs a generated job under a real shell, with stand-ins that record how they were called."""

import contextlib
import csv
import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from properties.places import HERE

# Where something arrived, and last what did: ("argument", "run", "1", "it").
Fact = tuple[str, ...]
Variables = dict[str, str]

STAND_INS = ("run", "wrap", "help", "fetch", "watch", "apptainer", "podman", "srun", "install",
             "python3", "mkdir")
RECORDER = """#!/bin/sh --
{{ printf '%s\\0' "$#" "$PWD" "$0" "$@"; /bin/cat /proc/$$/environ; }} >{calls}/$$
printf '\\0' >>{calls}/$$
/bin/cat >>{calls}/$$
case "${{0##*/}} $*" in
  "apptainer "*" cat /etc/passwd") echo / ;;  # The file of the image that is pulled.
  "mkdir -m 777 "*) /bin/mkdir "$@" ;;
esac
[ "${{0##*/}} $1" != "podman kill" ]  # No container is left to signal.
"""
# Waiting is all that takes time in a script that supervises containers.
# Stand-ins end at once, so a probe is only recorded.
NO_WAITING = """sleep() { :; }
probe() { command watch "$@" </dev/null; }
await_start() { :; }
readonly -f probe await_start
"""
OPTIONS_WITH_A_VALUE = {"--pwd", "--scratch", "--mount", "--workdir", "--tmpfs"}


@dataclass
class Call:
    words: list[str]
    variables: Variables
    directory: str = HERE
    stdin: str = ""
    script: str = ""  # Is given to the program as a file, as a batch manager spools it.


class Sandbox:
    """`facts_of` empties the folder for each job."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._bin, self._calls, self._outer = root / "bin", root / "calls", root / "outer"
        self._folder = self._outer / "job"
        self._bin.mkdir()
        self._calls.mkdir()
        self._recorder = root / "recorder"
        self._recorder.write_text(RECORDER.format(calls=self._calls))
        self._recorder.chmod(0o755)
        (root / "bash_env").write_text(NO_WAITING)
        for name in STAND_INS:
            (self._bin / name).symlink_to(self._recorder)
        self._known: dict[str, frozenset[Fact]] = {}

    def facts_of(self, call: Call, program: str, directory: str) -> frozenset[Fact]:
        """The job may start `program` and enter `directory`, if such files can exist."""
        key = repr((call, program, directory))
        if key not in self._known:
            shutil.rmtree(self._outer, ignore_errors=True)
            self._folder.mkdir(parents=True)
            with contextlib.suppress(OSError, ValueError):
                os.makedirs(directory.replace(HERE, str(self._folder)))
            if program not in STAND_INS and not program.startswith("/"):
                with contextlib.suppress(OSError, ValueError):
                    (self._folder / program).parent.mkdir(parents=True, exist_ok=True)
                    (self._folder / program).symlink_to(self._recorder)
            facts = set(self._follow(call))
            if any(each.name == "canary" for each in self._outer.rglob("*")):
                facts.add(("canary", ""))
            self._known[key] = frozenset(facts)
        return self._known[key]

    def _follow(self, call: Call) -> Iterator[Fact]:
        program = call.words[0]
        if program in ("/bin/sh", "sh", "bash", "env") or program.startswith(str(self._root)):
            for each in self._run(call):
                yield from self._follow(each)
        elif program in ("apptainer", "podman", "srun"):
            yield from self._follow_runtime(call)
        elif program == "python3" and call.stdin:
            yield from self._follow_plan(call)
        else:
            yield "directory", program, call.directory
            yield "input", program, call.stdin
            yield from (("argument", program, str(i), word) for i, word in enumerate(call.words))
            if program != "mkdir":  # The script's own, which need not get the job's variables.
                yield from (("variable", program, *each) for each in call.variables.items())

    def _run(self, call: Call) -> list[Call]:
        text = " ".join([*call.words, call.stdin, call.script])
        spooled = self._root / "script"
        spooled.write_bytes(call.script.encode())
        words = [*call.words, str(spooled)] if call.script else call.words
        # What the job demands of its submitter.
        demanded = {name: HERE for name in re.findall(r"\$\{(\w+):?\?", text)}
        variables = {"PATH": f"{self._bin}:{self._folder}:/usr/bin:/bin", "LC_ALL": "C.UTF-8",
                     "TMPDIR": str(self._folder), "BASH_ENV": str(self._root / "bash_env"),
                     "SLURM_JOB_NUM_NODES": "1", **demanded, **call.variables}
        subprocess.run(words, env=variables, cwd=self._folder, input=call.stdin.encode(),
                       capture_output=True, timeout=120)
        return [self._take_call(each) for each in list(self._calls.iterdir())]

    def _take_call(self, record: Path) -> Call:
        text = record.read_bytes().decode(errors="surrogateescape")
        record.unlink()
        text = re.sub(r"jobglot\.\w{8}\b/?|tmp\.\w{10}", "temporary/", text)
        count, directory, program, *rest = text.split("\0")
        end = rest.index("", int(count))
        program = program.removeprefix(f"{self._bin}/").removeprefix(f"{self._folder}/")
        variables = dict(each.split("=", 1) for each in rest[int(count):end])
        for name in ("_", "SHLVL", "PWD", "OLDPWD", "SLURM_TASK_PID", "SLURM_JOB_START_TIME",
                     "SLURM_JOB_END_TIME"):
            variables.pop(name, None)
        return Call([program, *rest[:int(count)]], variables,
                    directory.replace(str(self._folder), HERE), "\0".join(rest[end + 1:]))

    def _follow_runtime(self, call: Call) -> Iterator[Fact]:
        """Reads the options as the real program does, and goes on with what it would start."""
        runtime, *words = call.words
        if runtime != "srun" and words.pop(0) not in ("run", "exec"):
            return
        variables = {name.removeprefix("APPTAINERENV_"): value
                     for name, value in call.variables.items()}
        while words and words[0].startswith("-") and (word := words.pop(0)) != "--":
            option, _, value = word.partition("=")
            value = words.pop(0) if word in OPTIONS_WITH_A_VALUE else value
            if option == "--env" and "=" in value:
                name, _, variables[name] = value.partition("=")
            elif option == "--mount":
                fields = next(csv.reader([value], strict=True))
                yield from (("option", option, str(i), each) for i, each in enumerate(fields))
            elif option == "--container-image":
                # Enroot has "#" after a registry.
                yield from (("image", each) for each in (value, value.replace("#", "/", 1)))
            elif option not in ("--name", "--env", "--container-env", "--env-file", "--scratch",
                                "--tmpfs"):
                yield "option", option, value
        if runtime != "srun":
            yield "image", words.pop(0)
        if words and words != ["cat", "/etc/passwd"]:
            yield from self._follow(Call(words, variables, stdin=call.stdin))

    def _follow_plan(self, call: Call) -> Iterator[Fact]:
        """Does for each group what the driver on Ray does."""
        def text(lines: str | list[str]) -> str:
            return lines if isinstance(lines, str) else "\n".join(lines)

        plan = json.loads(call.stdin)
        for group in plan["groups"]:
            variables = {name: value for name, value in group.pop("env", {}).items()
                         if isinstance(value, str)}
            words = [text(word) for word in group.pop("command", [])]
            words = words or ["bash", "-c", text(plan["script"]), "job", *group.pop("call", [])]
            group.pop("container", None)
            yield from leaves(group, "plan")
            yield from self._follow(Call(words, variables))


def leaves(value: object, *above: str) -> Iterator[Fact]:
    """What is no string shows as its repr, so that a text that became a number differs."""
    if isinstance(value, dict | list):
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(each, *above, key if isinstance(key, str) else f"<{key!r}>")
    else:
        yield *above, value if isinstance(value, str) else f"<{value!r}>"
