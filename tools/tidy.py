"""Runs clang-tidy on the folders of the given files, and remembers which passed.

Parsing the libraries' headers costs more than checking our code does, so a folder is checked as
the one unit that it is compiled as. A pass is remembered under a hash of all that could change the
verdict. No path of the checkout goes into the hash, so checkouts share their results.
"""

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


@dataclass(frozen=True)
class Unit:
    folder: Path
    # The folders of its sources: its own and, for the runtime, those below it.
    covers: frozenset[Path]
    source: str
    # The compiler and its flags, without input and output.
    command: list[str]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def units_of(build: Path) -> list[Unit]:
    units = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        if found := re.fullmatch(r"(.*)/CMakeFiles/[^/]+/Unity/[^/]+", entry["file"]):
            words = shlex.split(entry["command"])
            folder = Path(found[1]).relative_to(build)
            sources = re.findall(r'#include "(.*)"', Path(entry["file"]).read_text())
            covers = {Path(source).parent.relative_to(ROOT) for source in sources
                      if Path(source).is_relative_to(ROOT)}
            units.append(Unit(folder, frozenset({folder, *covers}), entry["file"],
                              words[:words.index("-o")]))
    return units


def generate_headers(build: Path) -> None:
    """Runs the headers' own commands, since ninja would first compile the libraries below them."""
    targets = output_of("ninja", "-C", build, "-t", "targets", "all")
    headers = re.findall(r"(?m)^(generated/.*\.h): ", targets)
    for command in output_of("ninja", "-C", build, "-t", "commands", "-s", *headers).splitlines():
        output_of("sh", "-c", command)


@functools.cache
def digest_of(path: str) -> bytes:
    return hashlib.sha256(Path(path).read_bytes().replace(bytes(ROOT), b"")).digest()


def key_of(unit: Unit, program: str) -> str:
    rule = output_of(*unit.command, "-M", unit.source)
    included = shlex.split(rule.replace("\\\n", " "))[1:]
    settings = [str(ROOT / ".clang-tidy"), __file__]
    version = output_of(program, "--version")
    key = hashlib.sha256(repr([version, unit.command, included]).replace(str(ROOT), "").encode())
    for path in settings + included:
        key.update(digest_of(path))
    return key.hexdigest()


def check(unit: Unit, program: str, build: Path, cache: Path) -> bool:
    try:
        passed = cache / key_of(unit, program)
    except subprocess.CalledProcessError:
        return False  # The compiler has said why.
    if passed.exists():
        print(f"clang-tidy: {unit.folder}: passed before", flush=True)
        return True
    start = time.monotonic()
    done = subprocess.run([program, "--quiet", "-p", str(build), unit.source],
                          capture_output=True, text=True)
    seconds = time.monotonic() - start
    if done.returncode == 0:
        passed.touch()
    else:
        print(done.stdout.replace(f"{ROOT}/", "") or done.stderr, end="")
    verdict = "passed" if done.returncode == 0 else "FAILED"
    print(f"clang-tidy: {unit.folder}: {verdict} in {seconds:.0f} s", flush=True)
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", required=True, help="the clang-tidy to run")
    parser.add_argument("--build", type=Path, required=True, help="a configured build folder")
    parser.add_argument("--cache", type=Path, required=True, help="where passes are remembered")
    parser.add_argument("files", type=Path, nargs="+", help="relative to the project's root")
    options = parser.parse_args()
    build = options.build.resolve()
    folders = {file.parent for file in options.files}
    units = [unit for unit in units_of(build) if unit.covers & folders]
    compiled = {folder for unit in units for folder in unit.covers}
    strays = [file for file in options.files
              if file.suffix == ".cc" and file.parent not in compiled]
    for file in strays:
        print(f"clang-tidy: {file} is in no target, so it cannot be checked")

    generate_headers(build)
    options.cache.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        verdicts = list(
            pool.map(lambda unit: check(unit, options.program, build, options.cache), units))
    return 0 if all(verdicts) and not strays else 1


if __name__ == "__main__":
    sys.exit(main())
