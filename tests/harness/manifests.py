"""Renders deploy/ as an operator's overlay would."""

import functools
import itertools
import json
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pytest
import yaml

from harness.kubernetes import Object
from harness.process import ROOT, output_of

COMPONENTS = tuple(sorted(path.name for path in (ROOT / "deploy/components").iterdir()))
COMBINATIONS = [chosen for count in range(len(COMPONENTS) + 1)
                for chosen in itertools.combinations(COMPONENTS, count)]


def build(files: Mapping[str, str]) -> list[Object]:
    """The objects of an overlay with these files, in a folder beside deploy/."""
    if not (shutil.which("kustomize") or shutil.which("kubectl")):
        pytest.skip("neither kustomize nor kubectl is on the PATH")
    command = ("kustomize", "build") if shutil.which("kustomize") else ("kubectl", "kustomize")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "deploy").symlink_to(ROOT / "deploy")
        site = Path(folder, "site")
        site.mkdir()
        for name, text in files.items():
            (site / name).write_text(text)
        return list(yaml.load_all(output_of(*command, site), yaml.CSafeLoader))


def render(components: tuple[str, ...] = (), **fields: Any) -> list[Object]:
    """The base with these components. `fields` go into the overlay's kustomization."""
    return build({"kustomization.yaml": json.dumps({
        "resources": ["../deploy/base"],
        "components": [f"../deploy/components/{name}" for name in components], **fields})})


@functools.cache
def every_combination(namespace: str) -> dict[tuple[str, ...], list[Object]]:
    return {chosen: render(chosen, namespace=namespace) for chosen in COMBINATIONS}


def of_kind(objects: list[Object], kind: str) -> list[Object]:
    return [each for each in objects if each["kind"] == kind]


def pod_template(objects: list[Object]) -> Object:
    (deployment,) = of_kind(objects, "Deployment")
    return dict(deployment["spec"]["template"])
