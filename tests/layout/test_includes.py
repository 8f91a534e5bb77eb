"""Includes point one way, as docs/project/architecture.md says."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

from harness.process import ROOT

# A file may include from its own part of the tree, and from the parts in earlier rows.
LAYERS = [
    ["runtime"],
    ["translators/core"],
    ["translators/document", "translators/shell"],
    ["translators/emulation", "translators/status"],
    ["translators/kube/pod", "translators/kube/status", "translators/launch"],
    ["translators/batch", "translators/kube/kueue", "translators/ray_job"],
    ["translators/kube/site_defaults"],
    [str(each.relative_to(ROOT)) for each in (ROOT / "translators/backends").iterdir()],
    ["translators/engine"],
    ["translators/config"],
    ["support"],
    ["service", "clients/cli"],
]
LEVELS = {part: level for level, parts in enumerate(LAYERS) for part in parts}

INCLUDE = re.compile(r'(?m)^#include "((?:runtime|translators|support|service|clients|tests)/.*)"')
INCLUDES = [(file.relative_to(ROOT), Path(header))
            for top in ("runtime", "translators", "support", "service", "clients/cli")
            for pattern in ("*.h", "*.cc") for file in (ROOT / top).rglob(pattern)
            for header in INCLUDE.findall(file.read_text())]


def part_of(file):
    parts = [part for part in LEVELS if file.is_relative_to(part)]
    assert parts, f"{file} is in none of LAYERS"
    return parts[0]


def test_includes_point_down():
    wrong = [f"{file} includes {header}" for file, header in INCLUDES
             if part_of(file) != part_of(header)
             and LEVELS[part_of(file)] <= LEVELS[part_of(header)]]
    assert wrong == []


def test_only_the_list_of_backends_includes_one():
    outsiders = {str(file) for file, header in INCLUDES
                 if header.is_relative_to("translators/backends")
                 and part_of(file) != part_of(header)}
    assert outsiders == {"translators/engine/builtin_backends.cc"}


def test_the_engine_knows_no_manager():
    general = [f"translators/{name}"
               for name in ("core", "document", "shell", "emulation", "status", "engine")]
    assert [f"{file} includes {header}" for file, header in INCLUDES
            if part_of(file) == "translators/engine" and file.name != "builtin_backends.cc"
            and part_of(header) not in general] == []


def test_no_folders_need_each_other():
    folders = TopologicalSorter()
    for file, header in INCLUDES:
        if file.parent != header.parent:
            folders.add(str(file.parent), str(header.parent))
    assert "translators/core" in list(folders.static_order())  # It raises on a cycle.


def test_the_rest_includes_only_runtime_headers_that_need_no_code():
    shared = {header for file, header in INCLUDES
              if part_of(header) == "runtime" and part_of(file) != "runtime"}
    assert [header for header in shared if (ROOT / header).with_suffix(".cc").exists()] == []
    assert [f"{file} includes {header}" for file, header in INCLUDES
            if file in shared and header not in shared] == []


def test_the_runtime_includes_no_library():
    others = [f"{file.relative_to(ROOT)} includes {header}"
              for file in (ROOT / "runtime").rglob("*.[ch]*")
              for header in re.findall(r'(?m)^#include "(.*)"', file.read_text())
              if not header.startswith("runtime/")]
    assert others == []
