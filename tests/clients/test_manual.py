"""Each `$ command` in a console block of the manual prints what the manual shows.

With UPDATE_GOLDEN=1, the blocks are rewritten instead.
"""

import re

import pytest

from harness.manual import CLUSTER_PAGES, SERVED_PAGES, assert_shows, transcript
from harness.process import ROOT

BLOCK = re.compile(r"(?s)(?<=```console\n).*?(?=```\n)")
README = ROOT / "README.md"
INDEX = ROOT / "docs/README.md"
DOCS = sorted((ROOT / "docs").rglob("*.md"))
PAGES = [page for page in [README, *DOCS]
         if BLOCK.search(page.read_text()) and page not in CLUSTER_PAGES + SERVED_PAGES]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_console_blocks(page):
    assert_shows(page, BLOCK.sub(lambda block: transcript(block[0]), page.read_text()))


def test_links_lead_somewhere():
    broken = [(page.name, target)
              for page in [README, *DOCS]
              for target in re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text())
              if not (page.parent / target).exists()]
    assert broken == []


def anchors_of(page):
    return [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"(?m)^#+ (.*)", page.read_text())]


def test_links_to_sections_find_them():
    broken = [(page.name, target, anchor)
              for page in [README, *DOCS]
              for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#(.*?)\)", page.read_text())
              if anchor not in anchors_of(page.parent / target if target else page)]
    assert broken == []


def test_the_readme_leads_to_every_page():
    """Straight to each page at the top of docs/, and through the index to those in folders."""
    def is_listed(page):
        listing = README if page.parent == INDEX.parent else INDEX
        return f"]({page.relative_to(listing.parent)})" in listing.read_text()

    assert [page for page in DOCS if not is_listed(page)] == []
