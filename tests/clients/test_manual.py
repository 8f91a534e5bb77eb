"""Each `$ command` in a console block of the manual prints what the manual shows.

With UPDATE_GOLDEN=1, the blocks are rewritten instead.
"""

import os
import re
import subprocess

import pytest

from harness.process import ROOT, program

BLOCK = re.compile(r"(?s)(?<=```console\n).*?(?=```\n)")
PAGES = [page for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
         if BLOCK.search(page.read_text())]


def transcript(block):
    text = ""
    folder = program("jobglot").resolve().parent
    for command in re.findall(r"(?m)^\$ (.*)$", block[0]):
        done = subprocess.run(command.replace("build/bin/", ""), shell=True, cwd=ROOT, text=True,
                              capture_output=True,
                              env={**os.environ, "PATH": f"{folder}:{os.environ['PATH']}"})
        text += f"$ {command}\n{done.stderr}{done.stdout}"
    return text


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_console_blocks(page):
    shown = page.read_text()
    printed = BLOCK.sub(transcript, shown)
    if os.environ.get("UPDATE_GOLDEN"):
        page.write_text(printed)
    else:
        assert printed == shown


def test_links_lead_somewhere():
    broken = [(page.name, target)
              for page in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
              for target in re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text())
              if not (page.parent / target).exists()]
    assert broken == []
