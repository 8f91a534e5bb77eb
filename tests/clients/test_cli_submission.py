"""The flags that say how a job is submitted, and the shell that writes its included files."""

import base64
import json
import os
import subprocess
from pathlib import Path

import pytest
import yaml

from harness.cli import jobglot
from harness.process import output_of, run
from harness.samples import SCRIPT

EVERY_BYTE = bytes(range(256))


def neutral(*arguments, **options):
    done = jobglot("convert", "--to", "jobglot", *arguments, **options)
    assert done.returncode == 0, done.stderr
    return yaml.safe_load(done.stdout)


def test_the_submit_line_names_the_file_and_keeps_its_own_flags():
    job = neutral("--", "sbatch", "-J", "a.yaml", "-t9", "hello.sbatch", "--to", "--", "--help")
    assert (job["name"], job["time_limit"]) == ("a.yaml", "540s")
    assert job["groups"][0]["containers"][0]["args"] == ["--to", "--", "--help"]


def test_the_script_may_come_from_standard_input_or_from_the_line():
    assert "echo hello" in str(neutral("--", "sbatch", "-N2", stdin=SCRIPT))
    assert "echo hello" not in str(neutral("--", "sbatch", "--wrap", "true", stdin=SCRIPT))


def test_dashes_still_come_before_file_names(folder):
    for name in ("-odd.yaml", "sbatch"):
        (folder / name).write_text((folder / "a.yaml").read_text())
        assert neutral("--", name) == neutral("a.yaml")


@pytest.mark.parametrize("arguments, status, said", [
    (("a.yaml", "--", "sbatch", "hello.sbatch"), 2, "name none before --"),
    (("--volume", "/lab", "a.yaml"), 2, "CLAIM:PATH"),
    (("--", "sbatch", "missing.sbatch"), 1, "missing.sbatch"),
    (("--", "sbatch", "-t", "soon", "hello.sbatch"), 1, "<command line>: error: --time:"),
    (("--include", "../up", "a.yaml"), 1, "outside the folder"),
    (("--include", "/etc/hostname", "a.yaml"), 1, "outside the folder"),
    (("--include", ".", "a.yaml"), 1, "it is a folder"),
    (("--include", "missing", "a.yaml"), 1, "missing"),
    (("--include", "large", "a.yaml"), 1, "limit of 131072 bytes"),
    (("--allow", "FIELD_DROPED", "a.yaml"), 1, 'did you mean "FIELD_DROPPED"?'),
])
def test_a_wrong_call_is_explained(folder, arguments, status, said):
    (folder / "large").write_bytes(bytes(1 << 20))
    for command in (("convert", "--to", "slurm"), ("validate",)):
        done = jobglot(*command, *arguments)
        assert done.returncode == status and said in done.stderr, done.stderr


def test_the_flag_in_a_refusals_hint_accepts_it():
    command = ("convert", "hello.sbatch", "--to", "kubernetes", "--image", "i", "--strict")
    refused = jobglot(*command)
    accepted = jobglot(*command, *refused.stderr.split("accept this with")[1].split()[:2])
    assert (refused.returncode, accepted.returncode) == (1, 0)
    assert "warning: " in accepted.stderr and ", allowed]" in accepted.stderr


def test_a_daemon_gets_all_of_it(daemon):
    flags = ("--to", "kubernetes", "--image", "i", "--strict", "--allow", "all", "--include",
             "a.yaml", "--submit-dir", "/lab", "--volume", "lab:/lab", "--", "sbatch", "-c2",
             "hello.sbatch", "word")
    local, remote = (jobglot("convert", *way, *flags) for way in ((), ("--server", daemon.address)))
    assert (remote.returncode, remote.stdout, remote.stderr) == (0, local.stdout, local.stderr)


def test_paths_start_from_the_current_folder(folder):
    (folder / "bin").mkdir()
    (folder / "bin/tool").write_bytes(EVERY_BYTE)
    (folder / "bin/tool").chmod(0o700)
    job = neutral("a.yaml", "--submit-dir", "x/..", "--include", "./bin/tool",
                  "--include", folder / "bin/tool")
    assert job["submit_directory"] == str(folder.resolve())
    assert job["files"] == [{"path": "bin/tool", "executable": True,
                             "content": base64.b64encode(EVERY_BYTE).decode()}]


@pytest.fixture
def place(folder):
    """An empty folder beside job.sh, which puts "my data/in" there and prints its sum."""
    source = folder / "my data/in"
    source.parent.mkdir()
    source.write_bytes(EVERY_BYTE)
    done = jobglot("convert", "--to", "slurm", "--include", "my data/in", "--", "sbatch", "--wrap",
                   "cksum <'my data/in'")
    (folder / "job.sh").write_text(done.stdout)
    (folder / "place/my data").mkdir(parents=True)
    return folder / "place/my data"


def contents(place: Path):
    return {each.name: each.read_bytes() for each in place.iterdir()}


def test_an_identical_file_is_left_alone(place):
    (place / "in").write_bytes(EVERY_BYTE)
    os.utime(place / "in", (1, 1))
    assert run("bash", "../job.sh", cwd=place.parent).returncode == 0
    assert contents(place) == {"in": EVERY_BYTE} and (place / "in").stat().st_mtime == 1


def test_racing_elements_see_the_whole_file_and_lose_no_older_one(place):
    (place / "in").write_bytes(b"old")
    (place / "in~").write_bytes(b"older")
    elements = [subprocess.Popen(["bash", "../job.sh"], cwd=place.parent, stdout=subprocess.PIPE)
                for _ in range(12)]
    expected = run("cksum", stdin=EVERY_BYTE).stdout
    assert {each.communicate()[0].decode() for each in elements} == {expected}
    assert contents(place) == {"in": EVERY_BYTE, "in~": b"older", "in~~": b"old"}


def test_only_the_replicas_of_one_run_share_a_scratch_folder(folder):
    done = jobglot("convert", "--to", "ray", "--include", "a.yaml", "-",
                   stdin="groups: [{containers: [{command: [realpath, -e, a.yaml]}]}]")

    def path(**facts):
        return output_of("sh", "-c", json.loads(done.stdout)["entrypoint"],
                         env={**os.environ, "TMPDIR": str(folder), **facts})

    first = path(JOBGLOT_JOB_ID="6", JOBGLOT_KEY="a")
    assert first == path(JOBGLOT_JOB_ID="6", JOBGLOT_KEY="a")
    # A manager's IDs come round again.
    assert len({first, path(JOBGLOT_JOB_ID="6", JOBGLOT_KEY="b"), path(JOBGLOT_JOB_ID="6"),
                path(JOBGLOT_JOB_ID="6"), path(), path(),
                path(JOBGLOT_JOB_ID="7", JOBGLOT_KEY="a"),
                path(JOBGLOT_JOB_ID="6", JOBGLOT_KEY="a", JOBGLOT_ARRAY_INDEX="1")}) == 8


def test_the_program_does_not_start_without_its_file(place):
    (place / "in").mkdir()
    done = run("bash", "../job.sh", cwd=place.parent)
    assert (done.returncode, done.stdout) == (1, "") and "my data/in" in done.stderr
    assert [each.name for each in place.iterdir()] == ["in"]
