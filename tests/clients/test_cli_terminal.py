"""How diagnostics look in a pipe and on a terminal."""

import os
import pty
import re
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from harness.cli import jobglot
from harness.process import program
from harness.samples import MISSPELT

BAD = ("convert", "bad.yaml", "--to", "jobglot")
COLOR = re.compile(r"\x1b\[[0-9;]+m")


def on_terminal(*arguments, **variables):
    screen, device = pty.openpty()
    shown = b""
    with subprocess.Popen([program("jobglot"), *arguments], stdout=device, stderr=device,
                          env={"TERM": "xterm", **variables}):
        os.close(device)
        with suppress(OSError):  # How a terminal says that its last writer has gone.
            while block := os.read(screen, 4096):
                shown += block
    os.close(screen)
    return shown.decode().replace("\r\n", "\n")


def test_pipe_gets_place_message_code_and_hint():
    assert re.fullmatch(r"bad\.yaml:3: error: .+ \[UNKNOWN_FIELD\]\n  hint: .*replicas.*\n",
                        jobglot(*BAD).stderr)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_terminal_also_gets_colour_and_the_source_line(encoding):
    Path("bad.yaml").write_text(MISSPELT, encoding)
    shown = on_terminal(*BAD)
    assert COLOR.search(shown)
    assert COLOR.sub("", shown).splitlines()[1] == "    3 |   - replcas: 2"


def test_colour_can_be_turned_off_and_on():
    for shown in (on_terminal(*BAD, NO_COLOR="1"), on_terminal(*BAD, "--color=never")):
        assert "\x1b" not in shown and "- replcas: 2" in shown
    assert COLOR.search(jobglot(*BAD, "--color=always").stderr)


def test_control_characters_never_reach_the_terminal():
    noise = "\x1b[2J\x07\x9b\u202e"
    script = f"#!/bin/sh\necho '{noise}'\n#SBATCH --comment={noise}\n"
    Path(f"{noise}.sh").write_text(script)
    shown = on_terminal("convert", f"{noise}.sh", "--from=slurm", "--to=slurm", "--color=never")
    assert r"echo '\x1b[2J\x07\u009b\u202e'" in shown and "    3 | " in shown
    assert not set(shown) & set("\x1b\x07\x9b\u202e")
    # A pipe gets the document as it is.
    assert noise in jobglot("convert", "-", "--from=slurm", "--to=slurm", stdin=script).stdout


@pytest.mark.parametrize("target", ["kubernetes", "ray"])
def test_terminal_shows_the_runtime_folded(target):
    Path("steps.sbatch").write_text("#!/bin/sh\n#SBATCH -N2\nsrun hostname\n")
    arguments = ("convert", "steps.sbatch", "--to", target, "--image", "busybox")
    long_run = re.compile(r"[A-Za-z0-9+/]{1000}")
    shown = on_terminal(*arguments)
    assert "KB folded" in shown and "srun hostname" in shown and not long_run.search(shown)
    assert long_run.search(jobglot(*arguments).stdout)
