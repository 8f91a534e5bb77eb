"""Go stubs are generated from proto/ and call a real daemon. Java's are only generated."""

import os
import re
import shutil

import pytest

from harness.process import ROOT, output_of, run, wait_for
from harness.samples import SCRIPT

EXAMPLE = ROOT / "examples/go/main.go"
PROTOS = sorted((ROOT / "proto/jobglot/v1").glob("*.proto"))

needs_go = pytest.mark.skipif(not all(map(shutil.which, ("go", "protoc-gen-go-grpc"))),
                              reason="go or protoc-gen-go-grpc is not on the PATH")


def generate(folder, *flags):
    """Gives the files that protoc writes below the folder."""
    folder.mkdir()
    output_of("protoc", f"--proto_path={ROOT / 'proto'}", *flags, *PROTOS, cwd=folder)
    return [path.relative_to(folder) for path in folder.rglob("*") if path.is_file()]


@pytest.fixture(scope="module")
def translate(tmp_path_factory, daemon):
    """Builds the example as its comment says, but with Debian's libraries in place of modules."""
    workspace = tmp_path_factory.mktemp("go")
    source = EXAMPLE.read_text()
    folder = workspace / "src" / re.search(r"go mod init (\S+)", source)[1]
    folder.mkdir(parents=True)
    shutil.copy(EXAMPLE, folder)
    commands = re.findall(r"(?m)^//\t(?!go mod )(.*)", source)
    output_of("bash", "-e", "-c", "\n".join(commands), cwd=folder, timeout=900,
              env={**os.environ, "JOBGLOT_PROTO": str(ROOT / "proto"), "GO111MODULE": "off",
                   "GOFLAGS": "", "GOPATH": f"{workspace}:/usr/share/gocode"})
    return lambda *arguments: run(folder / "translate", f"-server={daemon.address}", *arguments)


@needs_go
def test_a_job_is_translated(translate, daemon):
    reply = daemon.call("Translate", {"source": {"name": "hello.sbatch", "content": SCRIPT},
                                      "target": "kubernetes", "profile": "site"})
    done = translate("-profile=site", "hello.sbatch")
    assert done.returncode == 0, done.stderr
    assert done.stdout == "---\n".join(each["content"] for each in reply["documents"])
    assert "example.com/site:7" in done.stdout
    assert re.search(r"(?m)^SEVERITY_WARNING \w+, line 3: ", done.stderr)


@needs_go
def test_a_refusal_s_diagnostics_are_read(translate):
    done = translate("-to=slurm", "bad.yaml")
    assert (done.returncode, done.stdout) == (1, "")
    assert "code = InvalidArgument" in done.stderr
    assert re.search(r"(?m)^SEVERITY_ERROR UNKNOWN_FIELD, line 3: .*\n  hint: .*replicas",
                     done.stderr)


@needs_go
def test_the_request_s_id_is_logged(translate, daemon):
    assert translate("-request-id=from-go-17", "a.yaml").returncode == 0
    entry = wait_for(lambda: next((each for each in daemon.log()
                                   if each.get("request_id") == "from-go-17"), None),
                     "the call in the log", timeout=10)
    assert (entry["method"], entry["status"]) == ("Translate", "OK")


@needs_go
def test_go_stubs_are_one_package(folder):
    files = generate(folder / "go", "--go_out=.", "--go-grpc_out=.")
    assert {str(path.parent) for path in files} == {"jobglot.io/api/jobglot/v1"}
    assert all("\npackage jobglotv1\n" in (folder / "go" / path).read_text() for path in files)


def test_java_classes_are_one_package(folder):
    files = generate(folder / "java", "--java_out=.")
    assert {str(path.parent) for path in files} == {"io/jobglot/v1"}
    assert {"TranslateRequest.java", "DiagnosticList.java"} <= {path.name for path in files}
