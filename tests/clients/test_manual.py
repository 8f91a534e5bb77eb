"""Each `$ command` in a console block of the manual prints what the manual shows.

With UPDATE_GOLDEN=1, the blocks are rewritten instead.
"""

import re

import pytest

from harness.manual import SERVED_PAGES, assert_shows, transcript
from harness.process import ROOT

BLOCK = re.compile(r"(?s)(?<=```console\n).*?(?=```\n)")
PAGES = [page for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
         if BLOCK.search(page.read_text()) and page not in SERVED_PAGES]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_console_blocks(page):
    assert_shows(page, BLOCK.sub(lambda block: transcript(block[0]), page.read_text()))


def test_links_lead_somewhere():
    broken = [(page.name, target)
              for page in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
              for target in re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text())
              if not (page.parent / target).exists()]
    assert broken == []
