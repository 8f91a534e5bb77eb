"""Guards what has been released: the protos, and the names that scripts and dashboards rely on.

`check` fails if one of them is gone or has changed. `renew` checks, and then records today's.
"""

import argparse
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

IMAGE = "released/api.binpb"
NAMES = "released/names.txt"


def output_of(*argv: str | Path) -> str:
    return subprocess.run(argv, check=True, stdout=subprocess.PIPE, text=True).stdout


def flags_of(program: Path, *command: str) -> Iterator[str]:
    text = output_of(program, *command, "--help")
    prefix = " ".join((program.name, *command))
    yield f"command {prefix}"
    for names in re.findall(r"(?m)^  (-[\w,-]+)", text):
        yield from (f"flag {prefix} {name}" for name in names.split(","))
    below = text.partition("\nSubcommands:\n")[2].partition("\n\n")[0]
    for name in re.findall(r"(?m)^  (\S+)", below):
        yield from flags_of(program, *command, name)


def names_of_today(root: Path, cli: Path) -> set[str]:
    service = "".join(file.read_text() for file in (root / "service").rglob("*.cc"))
    codes = (root / "translators/core/codes.cc").read_text()
    formats = output_of(cli, "backends").splitlines()
    return {*flags_of(cli), *flags_of(cli.with_name("jobglotd")),
            *(f"format {line.split()[0]}" for line in formats),
            *(f"code {name}" for name in re.findall(r'Code::k\w+,\s+"(\w+)"', codes)),
            *(f"metric {name}" for name in re.findall(r'"(jobglot_\w+)"', service))}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=("check", "renew"))
    parser.add_argument("cli", type=Path, help="the built jobglot, with jobglotd beside it")
    parser.add_argument("--root", type=Path, default=Path(__file__).resolve().parents[1])
    options = parser.parse_args()
    root = options.root

    names = names_of_today(root, options.cli.resolve())
    gone = sorted(set((root / NAMES).read_text().splitlines()) - names)
    for name in gone:
        print(f"{NAMES}: {name} was released and is gone; put it back")
    breaking = subprocess.run(["buf", "breaking", "proto", "--against", IMAGE], cwd=root)
    if gone or breaking.returncode != 0:
        return 1
    if options.action == "renew":
        output_of("buf", "build", root / "proto", "--exclude-source-info", "--output", root / IMAGE)
        (root / NAMES).write_text("".join(f"{name}\n" for name in sorted(names)))
    return 0


if __name__ == "__main__":
    sys.exit(main())
