"""The command line's arguments, results and exit statuses."""

import json
import re
import socket

import pytest
import yaml

from harness.cli import jobglot
from harness.process import program, run
from harness.samples import PROFILES, SCRIPT, job, job_file

TO_KUBERNETES = ("convert", "hello.sbatch", "--to", "kubernetes")


def test_convert_reads_a_file_or_standard_input():
    done = jobglot("convert", "a.yaml", "--to", "jobglot")
    assert (done.returncode, done.stderr, yaml.safe_load(done.stdout)) == (0, "", job("first"))
    assert jobglot("convert", "--to", "jobglot", "-", stdin=job_file("first")).stdout == done.stdout


@pytest.mark.parametrize("saved", [
    SCRIPT.encode("utf-8-sig"), SCRIPT.encode("utf-16"), SCRIPT.replace("\n", "\r\n").encode(),
    SCRIPT.rstrip().encode(), b"\n\n" + SCRIPT.encode(),
], ids=["bom", "utf-16", "crlf", "no-final-newline", "blank-lines-first"])
def test_files_as_people_save_them(saved):
    clean = jobglot("convert", "-", "--to", "slurm", stdin=SCRIPT).stdout
    assert "echo hello" in clean
    assert jobglot("convert", "-", "--to", "slurm", stdin=saved).stdout == clean


def test_several_files_are_joined():
    done = jobglot("convert", "a.yaml", "b.yaml", "--to", "jobglot")
    assert list(yaml.safe_load_all(done.stdout)) == [job("first"), job("second")]


def test_documents_that_cannot_be_joined_come_with_a_notice():
    done = jobglot("convert", "a.yaml", "b.yaml", "--to", "slurm")
    assert (done.returncode, done.stdout.count("#SBATCH --job-name")) == (0, 2)
    assert "--output-dir" in done.stderr


@pytest.mark.parametrize("second", ["bad.yaml", "missing.yaml", ".", "/dev/zero"])
def test_one_bad_file_means_no_output(folder, second):
    for flags in ((), ("--output-dir", "out")):
        done = jobglot("convert", "a.yaml", second, "--to", "jobglot", *flags)
        assert (done.returncode, done.stdout) == (1, "")
        assert f"{second}:" in done.stderr
    assert not (folder / "out").exists()


def test_json_uses_the_fields_own_names():
    response = json.loads(jobglot("convert", "a.yaml", "--to", "jobglot", "--json").stdout)
    assert set(response) == {"documents", "config_revision"}


def test_json_of_a_refusal_has_diagnostics_and_no_documents():
    done = jobglot("convert", "a.yaml", "bad.yaml", "--to", "jobglot", "--json")
    good, end = json.JSONDecoder().raw_decode(done.stdout)
    (found,) = json.loads(done.stdout[end:])["diagnostics"]
    assert (done.returncode, found["code"], found["line"]) == (1, "UNKNOWN_FIELD", 3)
    assert "documents" not in good


def test_strict_refuses_a_loss():
    assert jobglot(*TO_KUBERNETES, "--image", "busybox").returncode == 0
    done = jobglot(*TO_KUBERNETES, "--image", "busybox", "--strict")
    assert (done.returncode, done.stdout) == (1, "")
    assert "hello.sbatch:3: error:" in done.stderr


@pytest.mark.parametrize("flags, nearest", [
    (("--to", "jobglto"), "jobglot"),
    (("--to", "jobglot", "--from", "jobglto"), "jobglot"),
    (("--to", "jobglot", "--profile", "sitte"), "site"),
    (("--to", "jobglot", "--source-profile", "sitte"), "site"),
])
def test_unknown_name_is_refused_with_the_nearest(config, flags, nearest):
    done = jobglot("convert", "a.yaml", "--config", config, *flags)
    assert done.returncode == 1
    assert re.search(f"hint: .*{nearest}", done.stderr)


def test_config_folder_is_read_as_a_mounted_config_map(folder):
    (folder / "conf/..data").mkdir(parents=True)
    (folder / "conf/..data/site.yaml").write_text(PROFILES)
    (folder / "conf/site.yaml").symlink_to("..data/site.yaml")
    (folder / "conf/README").write_text("not: [configuration")
    done = jobglot(*TO_KUBERNETES, "--config", "conf", "--profile", "site")
    assert "example.com/site:7" in done.stdout, done.stderr


def test_validate_gives_a_verdict_for_each_file():
    done = jobglot("validate", "a.yaml", "bad.yaml")
    assert done.returncode == 1
    assert re.fullmatch(r"a\.yaml: valid.*\nbad\.yaml: not valid.*\n", done.stdout)
    assert jobglot("validate", "a.yaml").returncode == 0


def test_validate_gives_a_verdict_for_each_target():
    done = jobglot("validate", "--target", "slurm", "--target", "kubernetes", "hello.sbatch")
    assert done.returncode == 1
    assert done.stdout == "hello.sbatch: valid for slurm\nhello.sbatch: not valid for kubernetes\n"


def test_validate_uses_a_profile_without_a_target(config):
    assert jobglot("validate", "a.yaml", "--config", config, "--profile", "site").returncode == 0
    assert jobglot("validate", "a.yaml", "--config", config, "--profile", "nope").returncode == 1


def test_backends():
    names = [each["name"] for each in json.loads(jobglot("backends", "--json").stdout)["backends"]]
    assert "jobglot" in names
    assert [line.split()[0] for line in jobglot("backends").stdout.splitlines()] == names


@pytest.mark.parametrize("arguments", [
    "", "convrt", "convert a.yaml", "convert --to jobglot", "convert - - --to jobglot",
    "convert a.yaml --to jobglot --nope", "convert a.yaml --to jobglot --color=pink",
    "convert a.yaml --to jobglot --image \udcff", "backends --server=127.0.0.1:0 --config=a.yaml",
    "backends --tls",
], ids=ascii)
def test_wrong_call(arguments):
    done = jobglot(*arguments.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert "--help" in done.stderr


def test_help_and_version():
    assert re.fullmatch(r"jobglot \d+\.\d+\.\d+\n", jobglot("--version").stdout)
    for command in ((), ("convert",), ("validate",)):
        done = jobglot(*command, "--help")
        assert done.returncode == 0 and "Examples:" in done.stdout


def test_failed_write_is_not_a_success():
    done = run("sh", "-c", '"$0" convert a.yaml --to jobglot >/dev/full', program("jobglot"))
    assert done.returncode == 1 and "standard output" in done.stderr


@pytest.mark.parametrize("arguments", [
    "backends",
    "convert a.yaml b.yaml --to jobglot",
    "convert bad.yaml --to jobglot",
    "convert many.yaml --to jobglot",
    "convert a.yaml --to nonsense",
    "convert hello.sbatch --to kubernetes",
    "convert hello.sbatch --to kubernetes --profile site",
    "validate hello.sbatch many.yaml --target kubernetes",
    "validate a.yaml --target nonsense",
    "validate a.yaml --profile site",
])
@pytest.mark.parametrize("style", ["--color=always", "--json"])
def test_server_gives_the_same_results(daemon, config, arguments, style):
    local = jobglot(*arguments.split(), style, "--config", config)
    remote = jobglot(*arguments.split(), style, "--server", daemon.address)
    assert local.returncode in (0, 1) and (local.stdout or local.stderr)
    assert (remote.returncode, remote.stdout, remote.stderr) == (
        local.returncode, local.stdout, local.stderr)


def test_absent_server_is_named():
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{not_listening.getsockname()[1]}"
        done = jobglot("convert", "a.yaml", "--to", "jobglot", "--server", address)
    assert (done.returncode, done.stdout) == (1, "")
    assert address in done.stderr
