"""The installed completion, typed into real shells."""

import contextlib
import os
import pty
import re
import subprocess

import pytest

from harness.process import ROOT, output_of, wait_for

# What is typed before the tab key, and what is then on the line.
CASES = {
    "jobglot conv": "jobglot convert",
    "jobglot config st": "jobglot config status",
    "jobglot config check --te": "jobglot config check --team",
    "jobglot convert --to slu": "jobglot convert --to slurm",
    "jobglot convert --to=slu": "jobglot convert --to=slurm",
    "jobglot validate --color nev": "jobglot validate --color never",
    "jobglot convert --strict hel": "jobglot convert --strict hello.sbatch",
    "jobglot convert -t ray hel": "jobglot convert -t ray hello.sbatch",
    "jobglot convert --server host:1 hel": "jobglot convert --server host:1 hello.sbatch",
    "jobglot convert --image hel": "jobglot convert --image hel",
    "jobglot convert -o man": "jobglot convert -o manifests",
    "jobglot convert --enc": "jobglot convert --encoding",
    "jobglot convert -o out --for": "jobglot convert -o out --force",
    "jobglot validate --names": "jobglot validate --namespace",
    "jobglot convert --label hel": "jobglot convert --label hel",
    "jobglot convert --queue gpu hel": "jobglot convert --queue gpu hello.sbatch",
    "jobglot convert --allow al": "jobglot convert --allow all",
    "jobglot convert --include hel": "jobglot convert --include hello.sbatch",
    "jobglot convert --submit-dir man": "jobglot convert --submit-dir manifests",
    "jobglot convert -- sbatch -t 5 hel": "jobglot convert -- sbatch -t 5 hello.sbatch",
    "jobglot convert -- sbatch --stri": "jobglot convert -- sbatch --stri",
    "jobglotd --settings hel": "jobglotd --settings hello.sbatch",
    "jobglotd --metrics-l": "jobglotd --metrics-listen",
    "jobglotd --log-level deb": "jobglotd --log-level debug",
    "jobglotd --config=hel": "jobglotd --config=hello.sbatch",
}


@pytest.fixture
def env(prefix, folder):
    (folder / "manifests").mkdir()
    return {"PATH": f"{prefix}/bin:/usr/bin:/bin", "PREFIX": str(prefix), "HOME": str(folder),
            "TERM": "dumb"}


def setup_of(shell):
    page = (ROOT / "docs/interfaces/install.md").read_text()
    return re.search(rf"\| {shell} \| `(.*)` \|", page)[1]


@pytest.mark.parametrize("shell", [("bash", "--norc"), ("zsh", "-f")], ids=lambda shell: shell[0])
def test_the_tab_key(shell, env, folder):
    ours, theirs = pty.openpty()
    os.set_blocking(ours, False)
    # setsid gives the shell the terminal as its own.
    process = subprocess.Popen(["setsid", "--ctty", *shell, "-i"], env=env, stdin=theirs,
                               stdout=theirs, stderr=theirs)
    lines = folder / "lines"

    def enter(keys):
        count = len(lines.read_text().splitlines())

        def answered():
            with contextlib.suppress(BlockingIOError):
                os.read(ours, 1 << 16)
            return len(lines.read_text().splitlines()) > count or None

        os.write(ours, f"{keys} >>lines\n".encode())
        wait_for(answered, repr(keys), timeout=60)

    try:
        lines.touch()
        enter(f"{setup_of(shell[0])}; set -o emacs; echo")
        for typed in CASES:
            enter(f"{typed}\t\x01echo \x05")
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)
    assert [line.rstrip("/") for line in lines.read_text().splitlines()[1:]] == [*CASES.values()]


def test_fish(env):
    for typed, line in CASES.items():
        printed = output_of("fish", "--no-config", "-c",
                            f"{setup_of('fish')}; complete --do-complete '{typed}'", env=env)
        offered = [each.partition("\t")[0].rstrip("/") for each in printed.splitlines()]
        assert offered[:1] == ([] if typed == line else line.split()[-1:]), typed


def test_every_command_and_flag_is_offered_with_its_meaning(prefix):
    def check(program, *command):
        text = output_of(prefix / "bin" / program, *command, "--help")

        def offered(unfinished):
            printed = output_of(prefix / "bin" / program, "__complete", *command, unfinished)
            return dict(line.split("\t") for line in printed.splitlines()[1:])

        flags = ",".join(re.findall(r"(?m)^  (-[\w,-]+)", text)).split(",")
        assert sorted(offered("-")) == sorted(flags)
        for meaning in offered("-").values():
            assert re.fullmatch("[A-Z].*", meaning) and f" {meaning}\n" in text
        names = re.findall(r"(?m)^  (\w+)  ", text.partition("Subcommands:")[2])
        for name in names:
            assert name in offered("")
            check(program, *command, name)

    check("jobglot")
    check("jobglotd")
