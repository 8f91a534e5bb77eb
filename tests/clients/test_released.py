"""What has been released stays as it is."""

import shutil
import sys

import pytest

from harness.process import ROOT, program, run

pytestmark = pytest.mark.skipif(shutil.which("buf") is None, reason="buf is not on the PATH")

DIAGNOSTIC = "proto/jobglot/v1/diagnostic.proto"


@pytest.fixture
def copy(folder):
    for name in ("proto", "released", "service", "translators/core"):
        shutil.copytree(ROOT / name, folder / name)
    return folder


def released(action, root):
    return run(sys.executable, ROOT / "tools/released.py", action, program("jobglot"),
               "--root", root)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def baseline(root):
    return [file.read_bytes() for file in sorted((root / "released").iterdir())]


def test_nothing_that_was_released_is_gone():
    done = released("check", ROOT)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("file, old, new, named", [
    (DIAGNOSTIC, "string hint = 6;", "", '"hint"'),
    (DIAGNOSTIC, "string hint = 6;", "string hint = 60;", '"hint"'),
    ("translators/core/codes.cc", '"NO_JOB"', '"NO_WORK"', "code NO_JOB"),
    ("released/names.txt", "format ray\n", "format ray\nflag jobglotd --old\n", "jobglotd --old"),
], ids=["removed-field", "renumbered-field", "renamed-code", "removed-flag"])
def test_a_break_fails_and_is_not_recorded(copy, file, old, new, named):
    edit(copy / file, old, new)
    before = baseline(copy)
    done = released("renew", copy)
    assert done.returncode == 1
    assert named in done.stdout
    assert baseline(copy) == before


def test_an_addition_is_guarded_once_it_is_recorded(copy):
    addition = "string hint = 6; string fresh = 60;"
    edit(copy / DIAGNOSTIC, "string hint = 6;", addition)
    (copy / "released/names.txt").write_text("")
    assert released("renew", copy).returncode == 0
    names = set((copy / "released/names.txt").read_text().splitlines())
    assert {"flag jobglot config check --team", "flag jobglotd --listen", "format slurm",
            "metric jobglot_calls_total"} <= names
    edit(copy / DIAGNOSTIC, addition, "string hint = 6;")
    assert '"fresh"' in released("check", copy).stdout
