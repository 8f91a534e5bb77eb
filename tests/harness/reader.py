"""Follows a page of the manual from top to bottom, with one shell and one Python."""

import contextlib
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

from harness.daemon import Daemon
from harness.manual import PROMPT, assert_shows
from harness.process import CLI, ROOT

# A Python block is followed by what it prints.
BLOCK = re.compile(r"(?s)```(console|sh|python)\n(.*?)```\n(?:\n```text\n.*?```\n)?")
# These build or install, so a Reader leaves them to other tests, and `./dev test` to .ci/run.
RUN_ELSEWHERE = ("./dev serve", "./dev test", "pip install ")

# Each runs the code up to a NUL, answers with a NUL, and ends at the first failure.
SHELL = ("bash", "-e", "-o", "pipefail", "-c", f"""
python3() {{ {shlex.quote(sys.executable)} "$@"; }}
while IFS= read -r -d '' code; do eval "$code" </dev/null; printf '\\0'; done""")
PYTHON = (sys.executable, "-u", "-c", """
import sys
names = {}
while code := "".join(iter(lambda: sys.stdin.read(1).strip("\\0"), "")):
    exec(code, names)
    print(end="\\0")""")

# What differs from one `jobglot run` to the next: its lines of progress, and the end of its name.
PROGRESS = re.compile(r"(?m)^(jobglot: note: \S+: (pending|running)|jobglot-run: waiting).*\n")
FRESH_NAME = re.compile(r"(?<=\w)-[0-9a-f]{5}\b")


class Interpreter:
    def __init__(self, command: tuple[str, ...], env: dict[str, str]) -> None:
        self._process = subprocess.Popen(command, env=env, text=True, start_new_session=True,
                                         stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                         stderr=subprocess.STDOUT)

    def run(self, code: str, timeout: float = 300) -> str:
        """What the code prints on both streams."""
        assert self._process.stdin and self._process.stdout
        print(code, end="\0", file=self._process.stdin, flush=True)
        watchdog = threading.Timer(timeout, self._kill)
        watchdog.start()
        printed = ""
        while (character := self._process.stdout.read(1)) not in ("\0", ""):
            printed += character
        watchdog.cancel()
        assert character, f"this failed, or took more than {timeout} s:\n{code}\n{printed}"
        return printed

    def close(self) -> None:
        self._kill()
        self._process.communicate()

    def _kill(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)


class Reader(contextlib.ExitStack):
    """Works in the current folder, on a copy of the examples.

    `stand_ins` maps text of the page and the examples, such as an image's name, to what is used in
    its place. Each address that a daemon listens on joins it, with a free port.
    """

    def __init__(self, stand_ins: dict[str, str] | None = None, **variables: str) -> None:
        super().__init__()
        self.stand_ins = dict(stand_ins or {})
        shutil.copytree(ROOT / "examples", "examples")
        for example in Path("examples").rglob("*.yaml"):
            example.write_text(self._adapt(example.read_text()))
        env = {**os.environ, "PATH": f"{CLI.parent}:{os.environ['PATH']}", "no_proxy": "127.0.0.1",
               "PYTHONPATH": str(ROOT / "clients/python"), **variables}
        self._shell = self.enter_context(contextlib.closing(Interpreter(SHELL, env)))
        self._python = self.enter_context(contextlib.closing(Interpreter(PYTHON, env)))

    def follow(self, page: Path) -> None:
        """Fails unless each sh and Python block succeeds, and the page shows what is printed."""
        assert_shows(page, BLOCK.sub(self._follow_block, page.read_text()))

    def _follow_block(self, block: re.Match[str]) -> str:
        language, code = block.groups()
        if language == "python":
            return f"```python\n{code}```\n\n```text\n{self._run(self._python, code)}```\n"
        if language == "console":
            return f"```console\n{''.join(map(self._show, PROMPT.findall(code)))}```\n"
        if code.startswith("jobglotd "):
            self._start_daemon(code)
        else:
            self._run(self._shell, "\n".join(
                line for line in code.splitlines() if not line.startswith(RUN_ELSEWHERE)))
        return block[0]

    def _show(self, shown: str) -> str:
        command = shown.replace("\n> ", "\n").replace("build/bin/", "")
        # A page may show a failure.
        printed = self._run(self._shell, f"{{ {command}\n}} || true")
        return f"$ {shown}\n{printed}"

    def _start_daemon(self, code: str) -> None:
        (line,) = code.splitlines()
        flags = shlex.split(line.removesuffix("&"))[1:]
        daemon = self.enter_context(Daemon(*(re.sub(r":\d+$", ":0", each) for each in flags)))
        for flag, address in (("--listen", daemon.address), ("--http-listen", daemon.http_address)):
            if flag in flags:
                self.stand_ins[flags[flags.index(flag) + 1]] = address

    def _run(self, interpreter: Interpreter, code: str) -> str:
        printed = interpreter.run(self._adapt(code))
        for shown, used in self.stand_ins.items():
            printed = printed.replace(used, shown)
        return FRESH_NAME.sub("-ab922", PROGRESS.sub("", printed))

    def _adapt(self, text: str) -> str:
        for shown, used in self.stand_ins.items():
            text = text.replace(shown, used)
        return text
