"""Runs helm on deploy/chart."""

import json
import shutil
from pathlib import Path

import pytest
import yaml

from harness.kubernetes import Object
from harness.process import ROOT, output_of

CHART = ROOT / "deploy/chart"


def helm(*arguments: str | Path, values: Object | None = None) -> str:
    """Skips the test if there is no helm."""
    if shutil.which("helm") is None:
        pytest.skip("helm is not on the PATH")
    flags = () if values is None else ("--values=-",)
    return output_of("helm", *arguments, *flags, stdin=json.dumps(values))


def template(values: Object, release: str = "jobglot", namespace: str = "elsewhere",
             chart: Path = CHART) -> list[Object]:
    printed = helm("template", release, chart, f"--namespace={namespace}", values=values)
    return list(yaml.load_all(printed, yaml.CSafeLoader))
