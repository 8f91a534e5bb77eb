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


@pytest.mark.parametrize("target", ["slurm", "ray"])
def test_documents_that_cannot_be_joined_are_not_printed(target):
    call = ("convert", "a.yaml", "b.yaml", "--to", target)
    done = jobglot(*call)
    assert (done.returncode, done.stdout) == (1, "")
    assert "--output-dir" in done.stderr
    assert jobglot(*call, "--json").stdout.count('"content"') == 2
    assert len(jobglot(*call, "--output-dir", "out").stdout.splitlines()) == 2


def test_an_encoding_is_stated_and_never_guessed(daemon):
    script = "#!/bin/sh\nls 数据\n"
    for where in ((), ("--server", daemon.address)):
        call = ("convert", "-", "--to", "slurm", *where)
        refused = jobglot(*call, stdin=script.encode("gbk"))
        assert (refused.returncode, refused.stdout) == (1, "")
        assert "<stdin>:2: error" in refused.stderr and "--encoding" in refused.stderr
        assert jobglot(*call, "--encoding", "GBK", stdin=script.encode("gbk")).stdout == script


def test_scripts_are_called_after_their_files(folder):
    for name in ("align", "count"):
        (folder / name).write_text("#!/bin/sh\ntrue\n")
    done = jobglot("convert", "align", "count", "--to", "kubernetes", "--image", "busybox")
    names = [each["metadata"]["name"] for each in yaml.safe_load_all(done.stdout)]
    assert names == ["align", "count"]


def test_two_files_with_one_name_are_reported(folder):
    (folder / "again.sbatch").write_text(SCRIPT.replace("echo hello", "echo again"))
    call = (*TO_KUBERNETES, "again.sbatch", "--image", "busybox")
    said = r"again\.sbatch: %s: .*\"hello\.sbatch\" makes the Job \"hello\" too"
    done = jobglot(*call)
    assert (done.returncode, done.stdout) == (1, "") and re.search(said % "error", done.stderr)
    for flags in (("--allow", "BEHAVIOR_DIFFERS:name"), ("--output-dir", "out")):
        done = jobglot(*call, *flags)
        assert done.returncode == 0 and re.search(said % "warning", done.stderr)


def test_flags_replace_what_the_file_says():
    done = jobglot("convert", "a.yaml", "--to", "jobglot", "--name", "other", "-n", "vision",
                   "--queue", "gpu", "--label", "team=a", "--label", "empty=")
    assert yaml.safe_load(done.stdout) == {**job("other"), "namespace": "vision", "queue": "gpu",
                                           "labels": {"team": "a", "empty": ""}}
    assert jobglot("validate", "-", "--name", "one", stdin=job_file("a")).returncode == 0
    two = job_file("a") + "---\n" + job_file("b")
    assert jobglot("validate", "-", "--name", "one", stdin=two).returncode == 1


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
    "backends --tls", "convert a.yaml --to jobglot --force", "validate a.yaml b.yaml --name one",
    "validate a.yaml --label team", "validate a.yaml --label =a",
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
