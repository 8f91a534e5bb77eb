"""The jobglot command."""

import json
from pathlib import Path
from typing import Any

from harness.process import Result, output_of, program, run


def jobglot(*arguments: str | Path, **options: Any) -> Result:
    return run(program("jobglot"), *arguments, **options)


def translate(text: str, target: str, *flags: str | Path) -> dict[str, Any]:
    """The TranslateResponse of a translation that must succeed."""
    command = ("convert", "-", "--to", target, "--json")
    printed = output_of(program("jobglot"), *command, *flags, stdin=text)
    response: dict[str, Any] = json.loads(printed)
    return response


def convert(text: str, target: str, *flags: str | Path) -> list[str]:
    """The content of each document of a translation that must succeed."""
    return [document["content"] for document in translate(text, target, *flags)["documents"]]
