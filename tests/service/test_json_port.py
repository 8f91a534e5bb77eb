"""The methods as JSON over HTTP."""

import base64
import gzip
import http.client
import json
import socket
import ssl
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest
from google.protobuf import json_format

from harness.certificates import Authority
from harness.cli import jobglot
from harness.daemon import SERVICE, Daemon, message_class
from harness.process import ROOT, wait_for

LISTEN = ("--http-listen", "127.0.0.1:0")
SOURCE = {"content": "#!/bin/sh\n#SBATCH -J a --mail-user=me\necho '<é>'\n"}
REQUESTS = {
    "Translate": {"source": SOURCE, "target": "kubernetes", "image": "a"},
    "Detranslate": {"source": SOURCE},
    "Validate": {"source": SOURCE, "targets": [{"format": "kubernetes"}]},
    "BatchTranslate": {"requests": [{"source": SOURCE, "target": "slurm"}, {}]},
    "TranslateStatus": {"source": {"content": "JobID|State|End\n1|FAILED|2026-01-02T03:04:05\n"}},
    "ListBackends": {}, "ListQueues": {}, "ListProfiles": {}, "GetConfigStatus": {},
}


@pytest.fixture(scope="module")
def served(config):
    with Daemon(*LISTEN, "--config", config, "--max-request-bytes", "1000000") as daemon:
        yield daemon


def post(connection, method, body, **headers):
    data = body if isinstance(body, bytes) else json.dumps(body)
    named = {key.replace("_", "-"): value for key, value in headers.items()}
    connection.request("POST", f"/{SERVICE}/{method}", data,
                       {"content-type": "application/json", **named})
    reply = connection.getresponse()
    return reply.status, json.loads(reply.read())


@pytest.fixture
def connection(served):
    return http.client.HTTPConnection(served.http_address, timeout=60)


def snake_case(value, described):
    """As the harness gives gRPC's replies."""
    message = json_format.ParseDict(value, message_class(described)())
    return json_format.MessageToDict(message, preserving_proto_field_name=True)


def test_every_method_answers_as_grpc_and_openapi_say(served, connection):
    connection.request("GET", "/openapi.json")
    api = json.loads(connection.getresponse().read())
    assert api == json.loads(jobglot("schema", "api").stdout)
    assert set(api["paths"]) == {f"/{SERVICE}/{method}" for method in REQUESTS}
    kept = connection.sock
    for method, request in REQUESTS.items():
        status, reply = post(connection, method, request)
        assert (status, snake_case(reply, f"jobglot.v1.{method}Response")) == \
            (200, served.call(method, request))
        schema = api["components"]["schemas"][f"{method}Response"]
        assert set(reply) <= set(schema["properties"])
        jsonschema.Draft4Validator({**schema, "components": api["components"]}).validate(reply)
    assert connection.sock is kept


def test_every_golden_job_that_it_gives_is_taken_back_as_grpc_takes_it(served, connection):
    seen = ""
    for path in sorted(ROOT.glob("tests/golden/cases/*/*/input.*")):
        source = {"rawContent": base64.b64encode(path.read_bytes()).decode()}
        for job in post(connection, "Detranslate", {"source": source})[1].get("jobs", []):
            request = {"job": job, "target": "jobglot", "allow": ["all"]}
            status, reply = post(connection, "Translate", request)
            assert (status, snake_case(reply, "jobglot.v1.TranslateResponse")) == \
                (200, served.call("Translate", request)), path
            seen += json.dumps(job)
    assert '"timeLimit"' in seen and '"nativeConfigs"' in seen


def test_default_values_do_not_count_as_fields():
    job = {"groups": [{"containers": [{"command": ["a"]}]}]}
    batch = json_format.ParseDict({"requests": [{"job": job, "target": "slurm"}] * 100},
                                  message_class("jobglot.v1.BatchTranslateRequest")())
    body = json_format.MessageToDict(batch, including_default_value_fields=True)
    with Daemon(*LISTEN, "--max-nodes=2000") as daemon:
        connection = http.client.HTTPConnection(daemon.http_address, timeout=60)
        assert post(connection, "BatchTranslate", body)[0] == 200


def test_it_is_off_unless_asked_for(daemon):
    assert daemon.http_address == ""


def test_a_refusal_has_all_its_diagnostics(connection):
    many = "#!/bin/sh\n" + "#SBATCH --mem=much\n" * 40
    status, error = post(connection, "Translate", {"source": {"content": many}, "target": "slurm"})
    assert (status, error["code"]) == (400, "invalid_argument")
    (detail,) = error["details"]
    packed = message_class(detail["type"]).FromString(base64.b64decode(detail["value"] + "=="))
    assert len(packed.diagnostics) == len(detail["debug"]["diagnostics"]) >= 40


@pytest.mark.parametrize("body, headers, status, words", [
    (b'{"target": "slurm", "strcit": true}', {}, 400, "strcit"),
    (b'{"target": ', {}, 400, "not the JSON of a jobglot.v1.TranslateRequest"),
    (b'{"target": "\xff"}', {}, 400, "UTF-8"),
    (b'{"job": {"nativeConfigs": {"a": ' + b'{"a":' * 5000, {}, 400, "deep"),
    (b'{"job": {"nativeConfigs": {"a": {"a": ' + b"[" * 400_000, {}, 400, "deep"),
    (b'{"allow": ["a", null]}', {}, 400, "allow[1]"),
    (b'{"allow": [["a"]]}', {}, 400, "allow[0]"),
    (b'{"allow": "a"}', {}, 400, "expected a list"),
    (b'{"target": "slurm",\n"image": "\\d"}', {}, 400, "line 2"),
    (b'{"target": "slurm", "image": "a\nb"}', {}, 400, "must be escaped"),
    (b'{"target": "slurm", "target": "pbs"}', {}, 400, "also set"),
    (b'{"sourceProfile": "a", "source_profile": "b"}', {}, 400, "set already"),
    (b'{"target": "slurm"} {}', {}, 400, "more than one"),
    (b'{"allow": [' + b'"",' * 300_000 + b'""]}', {}, 400, "more fields than the limit"),
    (b" " * 1_000_001, {}, 429, "larger than 1000000 bytes"),
    (gzip.compress(b" " * 5_000_000), {"content_encoding": "gzip"}, 429, "larger than"),
    (b"{}", {"content_type": "text/plain"}, 415, "Content-Type: application/json"),
    (b"{}", {"connect_timeout_ms": "0"}, 504, "deadline"),
], ids=range(18))
def test_a_bad_request_gets_its_cause(connection, body, headers, status, words):
    found, error = post(connection, "Translate", body, **headers)
    assert found == status and words in error["message"], error


def test_calls_are_counted_logged_and_turned_away_as_grpc_s_are(config):
    with Daemon(*LISTEN, "--config", config, "--max-calls-in-flight", "2") as daemon:
        def call(request, **headers):
            connection = http.client.HTTPConnection(daemon.http_address, timeout=60)
            return post(connection, "Translate", request, **headers)[0]

        assert call({**REQUESTS["Translate"], "profile": "site"}, x_request_id="run-7") == 200
        assert daemon.metrics()['jobglot_calls_total{backend="kubernetes",method="Translate",'
                                'profile="site",status="OK"}'] == 1
        assert [each["request_id"] for each in daemon.log() if each["event"] == "call"] == ["run-7"]
        large = {"source": {"content": "#!/bin/sh\n" + "cp a b\n" * 10_000}, "target": "ray"}
        with ThreadPoolExecutor(16) as pool:
            wait_for(lambda: 429 in pool.map(call, [large] * 16) or None, "an overload")


def test_tls_is_that_of_the_grpc_port(tmp_path):
    ours = Authority(tmp_path / "ours")
    server, client = ours.issue("server"), ours.issue("client")
    with Daemon(*LISTEN, "--tls-cert", server.cert, "--tls-key", server.key,
                "--tls-client-ca", ours.cert) as daemon:
        context = ssl.create_default_context(cafile=ours.cert)
        for connection in (http.client.HTTPConnection(daemon.http_address, timeout=60),
                           http.client.HTTPSConnection(daemon.http_address, context=context)):
            with pytest.raises((OSError, http.client.HTTPException)):
                post(connection, "ListBackends", {})
        context.load_cert_chain(client.cert, client.key)
        connection = http.client.HTTPSConnection(daemon.http_address, context=context)
        assert post(connection, "ListBackends", {})[0] == 200


def test_an_idle_connection_does_not_hold_up_the_stop():
    daemon = Daemon(*LISTEN)
    host, port = daemon.http_address.split(":")
    with socket.create_connection((host, int(port))):
        assert daemon.stop() == 0
    assert "work_abandoned" not in daemon.log_text()


def test_a_status_can_be_sent_back_as_it_came(connection):
    source = {"content": "JobID|State|ExitCode|End\n1_0|FAILED|3:0|2026-01-02T03:04:05\n"}
    statuses = post(connection, "TranslateStatus", {"source": source})[1]["statuses"]
    request = {"source": {"format": "slurm", "content": "\n"}, "earlier": statuses}
    assert post(connection, "TranslateStatus", request)[1]["statuses"] == statuses
    statuses[0]["endTime"] = "yesterday"
    code, refusal = post(connection, "TranslateStatus", request)
    assert code == 400 and "earlier[0].endTime" in refusal["message"], refusal
