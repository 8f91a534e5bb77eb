"""Installs other projects' CustomResourceDefinitions, which are kept outside the repository."""

import functools
import gzip
import json
import os
from pathlib import Path

import pytest

from harness.process import ROOT, output_of, wait_for

FOLDER = Path(os.environ.get("JOBGLOT_CRDS", ROOT.parent / "shared/conformance/crds"))
# Files are named GROUP_PLURAL.yaml, as their projects name them, and may be gzipped.
NEEDED = ["jobset.x-k8s.io_jobsets", "ray.io_rayjobs"]


def _established(name: str) -> bool | None:
    """Not `kubectl wait`, which fails on a definition so new that it has no conditions."""
    status = json.loads(output_of("kubectl", "get", f"crd/{name}", "--output=json"))["status"]
    return any((each["type"], each["status"]) == ("Established", "True")
               for each in status.get("conditions") or []) or None


def find_crds(needed: list[str]) -> dict[str, Path]:
    """All the folder's files, by GROUP_PLURAL. Skips the test if a needed one is missing."""
    files = {path.name.partition(".yaml")[0]: path for path in sorted(FOLDER.glob("*_*.yaml*"))}
    if missing := [f"{name}.yaml" for name in needed if name not in files]:
        pytest.skip(f"needs {' and '.join(missing)} in {FOLDER}, or in the folder in JOBGLOT_CRDS")
    return files


def read_crd(path: Path) -> bytes:
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def install_crds() -> None:
    """Installs each definition in the folder that the cluster lacks, or skips the test."""
    files = find_crds(NEEDED)
    installed = output_of("kubectl", "get", "crds", "--output=name")
    for stem, path in files.items():
        group, _, plural = stem.partition("_")
        name = f"{plural}.{group}"
        if f"/{name}\n" not in installed:
            output_of("kubectl", "apply", "--server-side", "--filename=-", stdin=read_crd(path))
        wait_for(functools.partial(_established, name), name)
