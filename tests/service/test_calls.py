"""The API, through a real daemon."""

import base64
import json
import re
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
import yaml

from harness.daemon import SERVICE, Refusal
from harness.process import ROOT, output_of
from harness.samples import MANY_ERRORS, MISSPELT, SCRIPT, job, job_file


def source(text, form="jobglot"):
    return {"source": {"format": form, "content": text}}


def refusal_of(daemon, method, request):
    with pytest.raises(Refusal) as caught:
        daemon.call(method, request)
    assert caught.value.code == "INVALID_ARGUMENT"
    return caught.value


def test_translate_takes_a_job_or_a_file(daemon):
    from_job = daemon.call("Translate", {"job": job(), "target": "jobglot"})
    assert yaml.safe_load(from_job["documents"][0]["content"]) == job()
    assert from_job["config_revision"]
    assert daemon.call("Translate", {**source(job_file()), "target": "jobglot"}) == from_job


def test_detranslate_detects_the_format_and_the_encoding(daemon):
    saved = base64.b64encode(job_file().encode("utf-16")).decode()
    response = daemon.call("Detranslate", {"source": {"raw_content": saved}})
    assert (response["format"], response["jobs"]) == ("jobglot", [job()])


def test_profile_comes_from_the_configuration(daemon):
    request = {**source(SCRIPT, "slurm"), "target": "kubernetes"}
    response = daemon.call("Translate", {**request, "profile": "site"})
    assert "example.com/site:7" in response["documents"][-1]["content"]
    assert refusal_of(daemon, "Translate", request).diagnostics[0]["code"] == "IMAGE_REQUIRED"


def test_backends_are_sorted(daemon):
    names = [each["name"] for each in daemon.call("ListBackends", {})["backends"]]
    assert "jobglot" in names and names == sorted(names)


@pytest.mark.parametrize("method, extra",
                         [("Translate", {"target": "jobglot"}), ("Detranslate", {})])
def test_refusal_gives_cause_place_and_fix(daemon, method, extra):
    refusal = refusal_of(daemon, method, {**source(MISSPELT), **extra})
    (found,) = refusal.diagnostics
    assert (found["code"], found["line"]) == ("UNKNOWN_FIELD", 3)
    assert "replicas" in found["hint"] and "replicas" in refusal.message
    # Client libraries refuse details that disagree with the status.
    assert (refusal.status.code, refusal.status.message) == (3, refusal.message)


def test_unknown_format_names_the_nearest(daemon):
    refusal = refusal_of(daemon, "Translate", {"job": job(), "target": "jobglto"})
    assert refusal.diagnostics[0]["code"] == "UNKNOWN_FORMAT"
    assert "jobglot" in refusal.diagnostics[0]["hint"]


@pytest.mark.parametrize("method", ["Translate", "Detranslate", "Validate"])
def test_empty_request_is_refused(daemon, method):
    assert refusal_of(daemon, method, {}).message


def test_details_are_cut_to_fit_and_validate_has_them_all(daemon):
    refusal = refusal_of(daemon, "Translate", {**source(MANY_ERRORS), "target": "jobglot"})
    assert 3000 < len(refusal.raw_details) <= 4096
    response = daemon.call("Validate", source(MANY_ERRORS))
    assert response["valid"] is False
    assert len(response["diagnostics"]) == len(refusal.diagnostics) + refusal.omitted == 100
    assert refusal.diagnostics == response["diagnostics"][:len(refusal.diagnostics)]


@pytest.mark.parametrize("filler", ["%", "键", "k"])
def test_huge_key_still_fits_in_the_trailers(daemon, filler):
    text = json.dumps({**job(), **{filler * 9000 + str(number): 1 for number in range(9)}})
    refusal = refusal_of(daemon, "Detranslate", source(text))
    assert len(refusal.raw_details) <= 4096
    assert len(refusal.diagnostics) + refusal.omitted == 9


def test_oversized_document_meets_the_engines_refusal(daemon):
    refusal = refusal_of(daemon, "Detranslate", source("#" * (5 << 20)))
    assert refusal.diagnostics[0]["code"] == "LIMIT_EXCEEDED"


def test_oversized_request_is_turned_away(daemon):
    with pytest.raises(Refusal, match="RESOURCE_EXHAUSTED"):
        daemon.call("Detranslate", source("#" * (17 << 20)))


def test_bytes_that_are_no_message_fail_only_their_call(daemon):
    with pytest.raises(grpc.RpcError):
        daemon.channel.unary_unary(f"/{SERVICE}/Translate")(b"\xff\xff\xff", timeout=30)
    assert daemon.call("Validate", {"job": job()})["valid"] is True


def test_concurrent_calls_get_their_own_answers(daemon):
    def name_returned(name):
        return daemon.call("Detranslate", source(job_file(name)))["jobs"][0]["name"]

    names = [f"job-{number}" for number in range(200)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(name_returned, names)) == names


@pytest.mark.parametrize("name", ["", SERVICE])
def test_health(daemon, name):
    assert daemon.call("Check", {"service": name}, "grpc.health.v1.Health") == {"status": "SERVING"}


def test_grpcurl_finds_the_services_by_reflection(daemon):
    assert {SERVICE, "grpc.health.v1.Health"} <= set(daemon.grpcurl("list").stdout.split())
    assert json.loads(daemon.grpcurl("grpc.health.v1.Health/Check").stdout) == {"status": "SERVING"}


@pytest.mark.parametrize("text", [MISSPELT, MANY_ERRORS], ids=["one", "many"])
def test_grpcurl_prints_the_details(daemon, text):
    done = daemon.grpcurl(f"{SERVICE}/Detranslate", request=source(text))
    assert "InvalidArgument" in done.stderr
    assert '"code": "UNKNOWN_FIELD"' in done.stderr


def test_commands_on_the_daemons_page_work(daemon):
    daemon.grpcurl("list")
    manual = (ROOT / "docs/service/daemon.md").read_text()
    commands = re.findall(r"(?s)```sh\n(grpcurl .*?)```", manual)
    assert commands
    for command in commands:
        reply = output_of("sh", "-c", command.replace("127.0.0.1:50051", daemon.address))
        assert json.loads(reply) and "SEVERITY_ERROR" not in reply
