"""The Python clients against the real daemon: each method, each kind of input, and refusals."""

import asyncio
import inspect
import pickle
import re
import sys
from pathlib import Path

import grpc
import pytest
import yaml

import jobglot
from harness.certificates import Authority
from harness.daemon import Daemon
from harness.process import ROOT, output_of
from harness.samples import MANY_ERRORS, SCRIPT, job, job_file
from jobglot.v1.diagnostic_pb2 import SEVERITY_WARNING
from jobglot.v1.translation_service_pb2 import DESCRIPTOR


@pytest.fixture
def client(connect, daemon):
    return connect(daemon.address)


def test_each_method_of_the_service_has_one_in_both_clients():
    for method in DESCRIPTOR.services_by_name["TranslationService"].methods:
        name = re.sub(r"\B([A-Z])", r"_\1", method.name).lower()
        blocking = inspect.signature(getattr(jobglot.Client, name))
        assert blocking == inspect.signature(getattr(jobglot.AsyncClient, name))
        assert blocking.return_annotation.DESCRIPTOR is method.output_type
        settings = {field.name for field in method.input_type.fields} - {"job", "source"}
        assert settings <= set(blocking.parameters)


@pytest.mark.parametrize("given", [
    Path("a.yaml"), job_file("first"), job_file("first").encode("utf-16"), job("first"),
    jobglot.Job(**job("first")), jobglot.Document(content=job_file("first")),
], ids=["path", "text", "bytes", "dict", "job", "document"])
def test_every_kind_of_input_is_the_same_job(client, given):
    (document,) = client.translate(given, "jobglot").documents
    assert yaml.safe_load(document.content) == job("first")


def test_a_dict_may_be_a_manifest_and_hold_any_text(client):
    manifest = yaml.safe_load((ROOT / "examples/hello.yaml").read_text())
    text = "é 😀 \"\\\n\t\x1b\x7f\x85\u2028"
    manifest["spec"]["template"]["spec"]["containers"][0]["env"][0]["value"] = text
    answer = client.detranslate(manifest)
    assert answer.format == "kubernetes"
    assert answer.jobs[0].groups[0].containers[0].env[0].value == text


@pytest.mark.parametrize("call, kind, fix", [
    (lambda client: client.translate("a.yaml", "slurm"), ValueError, r"Path\('a.yaml'\)"),
    (lambda client: client.translate(7, "slurm"), TypeError, "expected a Document"),
    (lambda client: client.translate({"name": {1}}, "slurm"), TypeError, "cannot hold a set"),
    (lambda client: client.validate(job(), "slurm"), TypeError, r"\['slurm'\]"),
    (lambda client: client.validate(job(), allow="all"), TypeError, r"\['all'\]"),
    (lambda _: jobglot.submission("sbatch j.sh"), TypeError, "shlex.split"),
    (lambda _: jobglot.submission(files=["a.yaml"]), TypeError, "a File or a Path"),
    (lambda _: jobglot.submission(files=[Path("../a")]), ValueError, "inside the folder"),
])
def test_a_wrong_argument_is_explained(daemon, call, kind, fix):
    with jobglot.Client(daemon.address) as client, pytest.raises(kind, match=fix):
        call(client)


def test_a_submission_reaches_the_daemon(client, folder):
    (folder / "a.yaml").chmod(0o755)
    how = jobglot.submission(["sbatch", "-t9", "j.sh", "word"], directory=".",
                             files=[Path("./a.yaml"), jobglot.File(path="b", content=b"\xff")])
    (read,) = client.detranslate(SCRIPT, submission=how, allow=["all"]).jobs
    assert (read.time_limit.seconds, read.submit_directory) == (540, str(Path.cwd()))
    assert [(each.path, each.executable) for each in read.files] == [("a.yaml", True), ("b", False)]
    settings = {"image": "i", "submission": how, "strict": True, "allow": ["all"],
                "volumes": ["lab:/lab", {"claim": "home", "path": "/home"}]}
    assert client.validate(SCRIPT, ["kubernetes"], **settings).valid
    written = client.translate(SCRIPT, "kubernetes", **settings).documents[-1].content
    assert all(each in written for each in ("claimName: lab", "claimName: home", "word"))


def test_an_encoding_and_overrides_reach_the_daemon(client):
    saved = jobglot.document("#!/bin/sh\nls 数据\n".encode("gbk"), encoding="GBK")
    for overrides in ({"name": "other"}, jobglot.Overrides(name="other")):
        (document,) = client.translate(saved, "slurm", overrides=overrides).documents
        assert document.content == "#!/bin/sh\n#SBATCH --job-name=other\nls 数据\n"
    two = job_file("a") + "---\n" + job_file("b")
    assert client.validate(two).valid
    assert not client.validate(two, overrides={"name": "one"}).valid


def test_settings_reach_the_daemon(client):
    answer = client.translate(SCRIPT, "kubernetes", profile="site")
    assert "example.com/site:7" in answer.documents[0].content
    assert "own:1" in client.translate(SCRIPT, "kubernetes", image="own:1").documents[0].content
    assert not client.validate(SCRIPT, ["kubernetes"], image="own:1", strict=True).valid
    assert client.validate(SCRIPT, ["kubernetes"], image="own:1").valid
    with pytest.raises(jobglot.Refused, match="mail-user"):
        client.translate(SCRIPT, "kubernetes", image="own:1", strict=True)
    with pytest.raises(jobglot.Refused, match="Job"):
        client.detranslate(jobglot.document("kind: 7\n", format="kubernetes"))


@pytest.mark.parametrize("method, arguments, keyword", [
    ("translate", (SCRIPT, "slurm"), "source_profile"), ("list_queues", (), "profile"),
    ("validate", (SCRIPT,), "source_profile"), ("detranslate", (SCRIPT,), "source_profile")])
def test_profiles_reach_the_daemon(client, method, arguments, keyword):
    getattr(client, method)(*arguments, **{keyword: "site"})
    with pytest.raises(jobglot.Refused, match="nowhere"):
        getattr(client, method)(*arguments, **{keyword: "nowhere"})


def test_validate_answers_for_each_target(client):
    targets = ["slurm", jobglot.Target(format="kubernetes"),
               {"format": "kubernetes", "profile": "site"}]
    assert [each.valid for each in client.validate(SCRIPT, targets).verdicts] == [True, False, True]


def test_listings(client, config):
    assert {"kubernetes", "ray", "slurm"} <= {each.name for each in client.list_backends().backends}
    assert [each.name for each in client.get_config_status().sources] == [str(config)]
    assert list(client.get_config_status(namespace="other").sources) == []


def test_a_batch_fails_job_by_job(client):
    answer = client.batch_translate(jobglot.translate_request(SCRIPT, target)
                                    for target in ("slurm", "kubernetes"))
    assert [each.WhichOneof("outcome") for each in answer.results] == ["response", "error"]


def test_a_reply_may_be_larger_than_grpc_s_default(client):
    script = SCRIPT + "echo padding padding padding padding\n" * 1500
    answer = client.batch_translate([jobglot.translate_request(script, "slurm")] * 90)
    assert answer.ByteSize() > 4 << 20


def test_a_refusal_carries_the_diagnostics(client):
    with pytest.raises(jobglot.Refused) as caught:
        client.translate(MANY_ERRORS, "slurm")
    # As it would come back from a process pool.
    error = pickle.loads(pickle.dumps(caught.value))
    everything = client.validate(MANY_ERRORS).diagnostics
    assert error.code == grpc.StatusCode.INVALID_ARGUMENT
    assert str(error) == f"INVALID_ARGUMENT: {error.message}"
    assert error.diagnostics and error.omitted
    assert error.diagnostics == everything[:len(error.diagnostics)]
    assert len(error.diagnostics) + error.omitted == len(everything)


def test_describe():
    finding = jobglot.Diagnostic(severity=SEVERITY_WARNING, code="LOST", message="it is lost")
    assert jobglot.describe(finding) == "warning: it is lost [LOST]"
    finding.MergeFrom(jobglot.Diagnostic(file="f", line=3, path="--a", hint="keep it"))
    assert jobglot.describe(finding) == "f: line 3: warning: --a: it is lost [LOST]; hint: keep it"


def test_async_calls_run_together(daemon):
    async def names():
        async with jobglot.AsyncClient(daemon.address) as client:
            answers = await asyncio.gather(*(client.detranslate(job(f"j{n}")) for n in range(50)))
        return [answer.jobs[0].name for answer in answers]

    assert asyncio.run(names()) == [f"j{n}" for n in range(50)]


def test_mutual_tls(connect, folder):
    authority = Authority(folder / "ours")
    server, caller = authority.issue("server", "DNS:jobglot.test"), authority.issue("caller")
    trust = {"ca": authority.cert, "server_name": "jobglot.test"}
    identity = {"cert": str(caller.cert), "key": caller.key.read_bytes()}
    with Daemon("--tls-cert", server.cert, "--tls-key", server.key,
                "--tls-client-ca", authority.cert, "--shutdown-grace", "1") as daemon:
        assert connect(daemon.address, tls=jobglot.Tls(**trust, **identity)).validate(job()).valid
        for tls in (None, jobglot.Tls(**trust), jobglot.Tls(ca=authority.cert, **identity)):
            with pytest.raises(jobglot.Error, match="UNAVAILABLE|DEADLINE_EXCEEDED"):
                connect(daemon.address, tls=tls).list_backends(timeout=0.5)


def test_wrong_tls_settings_are_explained():
    with pytest.raises(ValueError, match="both cert and key"):
        jobglot.Tls(cert="a.yaml")
    with pytest.raises(ValueError, match="Tls.ca is not in PEM"):
        jobglot.Client("127.0.0.1:1", tls=jobglot.Tls(ca="a.yaml"))
    assert "secret" not in repr(jobglot.Tls(cert=b"public", key=b"secret"))


def test_nothing_of_googleapis_is_registered():
    code = ("import jobglot, google.protobuf.descriptor_pool as pools\n"
            "try: pools.Default().FindMessageTypeByName('google.rpc.Status')\n"
            "except KeyError: print('free')")
    assert output_of(sys.executable, "-c", code, cwd=ROOT / "clients/python") == "free\n"


def test_generated_files_match_the_protos(folder):
    def generated(root):
        return {file.name: file.read_text() for file in (root / "jobglot/v1").glob("*_pb2*")}

    output_of(ROOT / "tools/generate_python.sh", folder)
    assert generated(folder)
    committed = generated(ROOT / "clients/python")
    stale = {name for name, _ in generated(folder).items() ^ committed.items()}
    assert not stale, "run ./dev generate"
