"""The code blocks of the manual's pages."""

import difflib
import os
import re
import subprocess
from collections.abc import Callable
from pathlib import Path

from harness.process import ROOT, program

# A Reader follows each of these from top to bottom. The first ones need real clusters.
CLUSTER_PAGES = [ROOT / "README.md", ROOT / "docs/convert.md", ROOT / "docs/orchestrate.md"]
SERVED_PAGES = [ROOT / "docs/interfaces/python.md"]
# In a console block. A command goes on in lines with "> ".
PROMPT = re.compile(r"(?m)^\$ (.*(?:\n> .*)*)$")


def blocks(page: Path, language: str) -> list[str]:
    return re.findall(rf"(?s)```{language}\n(.*?)```\n", page.read_text())


def block_with(page: str, language: str, text: str) -> str:
    (found,) = (block for block in blocks(ROOT / page, language) if text in block)
    return found


def transcript(block: str, cwd: Path = ROOT, adapt: Callable[[str], str] = str) -> str:
    """A console block with what its commands print now."""
    text = ""
    env = {**os.environ, "PATH": f"{program('jobglot').resolve().parent}:{os.environ['PATH']}"}
    for shown in PROMPT.findall(block):
        command = adapt(shown.replace("\n> ", "\n").replace("build/bin/", ""))
        done = subprocess.run(command, shell=True, cwd=cwd, text=True, capture_output=True, env=env)
        text += f"$ {shown}\n{done.stderr}{done.stdout}"
    return text


def assert_shows(page: Path, printed: str) -> None:
    """With UPDATE_GOLDEN=1, rewrites the page instead."""
    if os.environ.get("UPDATE_GOLDEN"):
        page.write_text(printed)
    shown = page.read_text()
    assert printed == shown, "\n".join(difflib.unified_diff(
        shown.split("\n"), printed.split("\n"), page.name, "printed", lineterm=""))
