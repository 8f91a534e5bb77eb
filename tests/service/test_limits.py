"""Each limit holds at its value and can be moved; overload and departed callers cost nothing."""

import json

import grpc
import pytest

from bench import workloads
from harness.daemon import SERVICE, Daemon, Refusal, serialize
from harness.process import program, run, wait_for
from harness.samples import job, job_file


def nested(levels):
    return "{a: " * levels + "1" + "}" * levels


def of_size(size):
    return job_file() + "#" * (size - len(job_file()))


def with_replicas(count):
    return job_file().replace("name: worker", f"name: worker\n    replicas: {count}")


# By flag: a low value for it, a file just within that, and one just past it.
FILE_LIMITS = {
    "--max-document-bytes": (2000, of_size(2000), of_size(2001)),
    "--max-nesting": (10, *(f"{job_file()}native_configs: {nested(n)}" for n in (8, 9))),
    "--max-nodes": (100, *(job_file().replace("hi", "a, " * n) for n in (82, 83))),
    "--max-array-size": (7, *(f"{job_file()}array: {{indices: [{{first: 1, last: {n}}}]}}"
                              for n in (7, 8))),
    "--max-replicas": (9, with_replicas(9), with_replicas(10)),
}
ITEM = {"job": job(), "target": "slurm"}
SLOW = {"requests": [{"job": workloads.job(2000), "target": "ray"}] * 30}


@pytest.fixture(scope="module")
def tight():
    flags = [f"{flag}={case[0]}" for flag, case in FILE_LIMITS.items()]
    with Daemon(*flags, "--max-batch-size=3", "--max-diagnostics=4", "--max-reply-bytes=3000",
                "--max-request-bytes=9000") as daemon:
        yield daemon


def refusal(daemon, method, request):
    with pytest.raises(Refusal) as refused:
        daemon.call(method, request)
    return refused.value


@pytest.mark.parametrize("flag", FILE_LIMITS)
def test_limits_on_a_file(tight, flag):
    limit, within, past = FILE_LIMITS[flag]
    assert tight.call("Detranslate", {"source": {"content": within}})["jobs"]
    found = refusal(tight, "Detranslate", {"source": {"content": past}}).diagnostics[0]
    assert found["code"] == "LIMIT_EXCEEDED" and f"limit of {limit}" in found["message"]

    convert = (program("jobglot"), "convert", "-", "--to=jobglot")
    assert run(*convert, stdin=past).returncode == 0
    assert "LIMIT_EXCEEDED" in run(*convert, f"{flag}={limit}", stdin=past).stderr


def test_batch_size(tight):
    assert len(tight.call("BatchTranslate", {"requests": [{}] * 3})["results"]) == 3
    assert "limit of 3" in refusal(tight, "BatchTranslate", {"requests": [{}] * 4}).message
    targets = [{"format": "slurm"}] * 4
    assert "limit of 3" in refusal(tight, "Validate", {"job": job(), "targets": targets}).message


def test_reply_size(tight):
    item = {"source": {"content": job_file().replace("hi", "x" * 1200)}, "target": "jobglot"}
    assert len(tight.call("BatchTranslate", {"requests": [item] * 2})["results"]) == 2
    assert "3000 bytes" in refusal(tight, "BatchTranslate", {"requests": [item] * 3}).message


def test_request_size(tight):
    assert refusal(tight, "Translate", {"image": "x" * 9000}).code == "RESOURCE_EXHAUSTED"


def test_fields_of_a_request(tight):
    assert "limit of 100" in refusal(tight, "Translate", {"job": {"groups": [{}] * 101}}).message


def test_diagnostics_past_the_limit_are_counted(tight, daemon):
    request = {"job": job() | {"native_configs": {f"m{n}": {} for n in range(6)}},
               "targets": [{"format": "kubernetes"}] * 2}
    total = len(daemon.call("Validate", request)["diagnostics"])
    *listed, rest = tight.call("Validate", request)["diagnostics"]
    assert (len(listed), rest["code"]) == (4, "MORE_DIAGNOSTICS")
    assert rest["message"].startswith(f"{total - 4} more")


def test_a_job_that_no_client_could_parse_is_refused(daemon):
    def source(levels):
        return {"content": f"{job_file()}        native_configs: {{other: {nested(levels)}}}\n"}

    jobs = daemon.call("Detranslate", {"source": source(30)})["jobs"]
    assert json.dumps(jobs).count('"a"') == 30
    found = refusal(daemon, "Detranslate", {"source": source(31)}).diagnostics
    assert [(each["code"], each["line"]) for each in found] == [("LIMIT_EXCEEDED", 8)]
    assert daemon.call("Translate", {"source": source(31), "target": "jobglot"})["documents"]


@pytest.mark.parametrize("text", [workloads.alias_bomb(), "kind: " + "[" * 100_000,
                                  "#" * (5 << 20)], ids=["aliases", "depth", "size"])
def test_default_limits(daemon, text):
    found = refusal(daemon, "Detranslate", {"source": {"content": text}}).diagnostics
    assert found[0]["code"] == "LIMIT_EXCEEDED"


def test_a_compressed_request_is_not_inflated(daemon):
    send = daemon.channel.unary_unary(f"/{SERVICE}/Translate")
    with pytest.raises(grpc.RpcError) as refused:
        send(serialize("Translate", {"image": "x" * 10**6}), compression=grpc.Compression.Gzip)
    assert refused.value.code() == grpc.StatusCode.UNIMPLEMENTED


def test_a_bad_item_fails_alone_and_the_order_holds(daemon):
    items = [{"job": job(f"job-{n}"), "target": "none" if n % 7 == 0 else "slurm"}
             for n in range(200)]
    for number, result in enumerate(daemon.call("BatchTranslate", {"requests": items})["results"]):
        if number % 7 == 0:
            assert result["error"]["code"] == grpc.StatusCode.INVALID_ARGUMENT.value[0]
            assert result["error"]["diagnostics"][0]["code"] == "UNKNOWN_FORMAT"
        else:
            assert result["response"] == daemon.call("Translate", items[number])


def test_overload_is_refused_and_passes():
    with Daemon("--max-calls-in-flight=2", "--threads=1") as daemon:
        send = daemon.channel.unary_unary(f"/{SERVICE}/BatchTranslate")
        message = serialize("BatchTranslate", SLOW)
        calls = [send.future(message, timeout=300) for _ in range(12)]
        assert daemon.health() == "SERVING"
        codes = [call.code().name for call in calls]
        assert set(codes) == {"OK", "RESOURCE_EXHAUSTED"}
        assert "overloaded" in calls[codes.index("RESOURCE_EXHAUSTED")].details()
        assert daemon.call("Translate", ITEM)["documents"]
        assert daemon.metrics()["jobglot_calls_in_flight"] == 0


@pytest.mark.parametrize("how", ["CANCELLED", "DEADLINE_EXCEEDED"])
def test_work_stops_when_the_caller_leaves(how):
    """Done in full, this call would take far longer than its deadline, and end otherwise."""
    request = {"job": workloads.job(10_000), "targets": [{"format": "slurm"}] * 5000}
    with Daemon(f"--max-reply-bytes={1 << 30}") as daemon:
        send = daemon.channel.unary_unary(f"/{SERVICE}/Validate")
        call = send.future(serialize("Validate", request), timeout=600 if how == "CANCELLED" else 2)
        if how == "CANCELLED":
            wait_for(lambda: daemon.metrics()["jobglot_calls_in_flight"] or None, "the call")
            call.cancel()
        ended = wait_for(lambda: [series for series, count in daemon.metrics().items()
                                  if series.startswith("jobglot_calls_total") and count] or None,
                         "the call to end")
        # A client that meets its deadline also cancels, and either may be seen first.
        assert len(ended) == 1 and (how in ended[0] or "CANCELLED" in ended[0])
