"""A plugin's replies are checked like any input."""

import grpc
import pytest
from jobglot.v1.backend_plugin_pb2 import ReadResponse
from jobglot.v1.job_pb2 import Job

from harness.plugins import ScriptedPlugin, await_health, backends, refusal_of, serving
from harness.process import wait_for

JOB = {"groups": [{"containers": [{"command": ["true"]}]}]}
DOCUMENT = {"name": "job.txt", "content": "text"}
CALLS = {"Write": {"job": JOB, "target": "lab"},
         "Read": {"source": {"format": "lab", "content": "one\ntwo\n"}, "target": "jobglot"}}


def said(**fields):
    diagnostic = {"severity": "SEVERITY_WARNING", "code": "FIELD_DROPPED", "message": "lost"}
    return {"documents": [DOCUMENT], "diagnostics": [diagnostic | fields]}


def failing(code):
    return lambda context: context.abort(code, "it broke\x1b[2J")


def compressed(context):
    context.set_compression(grpc.Compression.Gzip)
    return {"documents": [DOCUMENT | {"content": "x" * (16 << 20)}]}


def nested(depth):
    job = Job(**JOB)
    settings = job.native_configs["lab"]
    for _ in range(depth):
        settings = settings.get_or_create_struct("a")
    reply = ReadResponse()
    reply.jobs.add().job.CopyFrom(job)
    return reply.SerializeToString()


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with (ScriptedPlugin() as plugin,
          serving(tmp_path_factory.mktemp("lab"), plugin.entry("lab")) as daemon):
        yield plugin, daemon


@pytest.fixture
def daemon(running):
    return running[1]


@pytest.fixture
def replies(running):
    """For a test to change. Whatever they were, the plugin must work again afterwards."""
    plugin, daemon = running
    sound = dict(plugin.replies)
    yield plugin.replies
    plugin.replies.update(sound)
    assert daemon.call("Translate", CALLS["Write"])["documents"][0]["content"] == "written\n"


WRONG = {
    "garbage": ("Write", b"\xff\xfe\xfd garbage", "it is no WriteResponse"),
    "not UTF-8": ("Write", b"\x0a\x06\x12\x01a\x1a\x01\xff", "its text is not UTF-8"),
    "too large": ("Write", lambda _: {"documents": [DOCUMENT | {"content": "x" * (9 << 20)}]},
                  "more than 8388608 bytes"),
    "large in memory": ("Read", b"\x0a\x00" * 600_000, "more than 200000 fields"),
    "too deep": ("Read", lambda _: nested(40), "it is no ReadResponse"),
    "no document": ("Write", {}, "neither a document nor an error"),
    "too many documents": ("Write", {"documents": [DOCUMENT] * 1001}, "more than 1000 documents"),
    "no name": ("Write", {"documents": [{"content": "x"}]}, "documents[0] has no name"),
    "no content": ("Write", {"documents": [{"name": "x"}]}, "documents[0] has no content"),
    "NUL": ("Write", {"documents": [DOCUMENT | {"content": "a\0"}]}, "holds a NUL"),
    "no severity": ("Write", said(severity=0), "diagnostics[0] has no known severity"),
    "unknown severity": ("Write", said(severity=9), "diagnostics[0] has no known severity"),
    "malformed code": ("Write", said(code='a"}\n'), "diagnostics[0] needs a code"),
    "no message": ("Write", said(message=""), "diagnostics[0] has no message"),
    "a loss as a note": ("Write", said(severity="SEVERITY_INFO"), "at least SEVERITY_WARNING"),
    "unknown impact": ("Write", said(impact=9), "diagnostics[0] has no known impact"),
    "an error with an impact": ("Write", said(code="CONFLICT", impact="IMPACT_NONE"), "no impact"),
    "no job": ("Read", {}, "neither a job nor an error"),
    "empty job": ("Read", {"jobs": [{}]}, "jobs[0] has no job"),
    "line past the end": ("Read", {"jobs": [{"job": JOB, "origins": [{"line": 9}]}]},
                          "is no line of the file"),
    "a status about the job": ("Write", failing(grpc.StatusCode.INVALID_ARGUMENT),
                               r"failed in Write with INVALID_ARGUMENT: it broke\x1b[2J"),
    "a crash": ("Read", lambda _: 1 / 0, "failed in Read with UNKNOWN"),
}


@pytest.mark.parametrize("method, reply, cause", WRONG.values(), ids=WRONG)
def test_a_wrong_reply_fails_its_call_and_blames_the_plugin(daemon, replies, method, reply, cause):
    replies[method] = reply
    refusal = refusal_of(daemon, "Translate", CALLS[method])
    assert refusal.code == "UNKNOWN"
    assert refusal.message.startswith('the backend "lab" at ') and cause in refusal.message
    requests = [CALLS[method], {"job": JOB, "target": "slurm"}]
    results = daemon.call("BatchTranslate", {"requests": requests})["results"]
    assert [list(each) for each in results] == [["error"], ["response"]]


def test_a_compressed_reply_is_not_inflated(daemon, replies):
    replies["Write"] = compressed
    refusal = refusal_of(daemon, "Translate", CALLS["Write"])
    assert refusal.code == "UNKNOWN" and "compress" in refusal.message.lower()


@pytest.mark.parametrize("job, field", [
    ({"name": "empty"}, "groups"),
    ({"groups": [{"replicas": -1, **JOB["groups"][0]}]}, "groups[0].replicas"),
    (JOB | {"kind": 77}, "kind"),
    (JOB | {"name": "a\0b"}, "name"),
])
def test_a_plugins_job_is_checked_as_any_other(daemon, replies, job, field):
    replies["Read"] = {"jobs": [{"job": job, "origins": [{"field": field, "line": 2}]}]}
    refusal = refusal_of(daemon, "Translate", CALLS["Read"])
    assert refusal.code == "INVALID_ARGUMENT"
    assert [(each["field"], each["line"]) for each in refusal.diagnostics] == [(field, 2)]


def test_a_field_from_a_newer_release_is_reported(daemon, replies):
    job = Job(**JOB).SerializeToString() + b"\xf8\x07\x01"  # Field 127.
    replies["Read"] = {"jobs": [{"job": Job.FromString(job)}]}
    (dropped,) = refusal_of(daemon, "Translate", CALLS["Read"]).diagnostics
    assert dropped["code"] == "FIELD_DROPPED" and "does not know" in dropped["message"]


def test_a_plugins_own_code_is_passed_on_as_text_and_makes_no_series(daemon, replies):
    replies["Write"] = said(code="LAB_ONLY", message="a\x1b[2J\nb", hint="h" * 5000,
                            field="name\r", target="slurm", file="/etc/other", line=7)
    (shown,) = daemon.call("Translate", CALLS["Write"])["diagnostics"]
    assert shown == {"severity": "SEVERITY_WARNING", "code": "LAB_ONLY", "message": r"a\x1b[2J\nb",
                     "hint": "h" * 1000 + "...", "field": r"name\x0d", "path": r"name\x0d",
                     "impact": "IMPACT_HANDLING"}
    assert not [each for each in daemon.metrics() if "LAB_ONLY" in each]
    strict = CALLS["Write"] | {"strict": True}
    assert refusal_of(daemon, "Translate", strict).code == "INVALID_ARGUMENT"
    assert daemon.call("Translate", strict | {"allow": ["LAB_ONLY"]})["diagnostics"][0]["allowed"]


@pytest.mark.parametrize("fields, impact", [
    ({"code": "HOST_DEPENDENCY"}, "IMPACT_PREREQUISITE"),
    ({"code": "RENAMED"}, "IMPACT_HANDLING"),
    ({"code": "LAB_ONLY", "severity": "SEVERITY_INFO"}, "IMPACT_NONE"),
])
def test_a_finding_without_an_impact_gets_one_that_keeps_its_severity(daemon, replies, fields,
                                                                      impact):
    replies["Write"] = said(**fields)
    (shown,) = daemon.call("Translate", CALLS["Write"])["diagnostics"]
    assert shown == replies["Write"]["diagnostics"][0] | {"impact": impact}


def test_only_the_caller_can_allow_a_changed_result(daemon, replies):
    replies["Write"] = said(impact="IMPACT_RESULT", allowed=True)
    assert "--allow FIELD_DROPPED" in refusal_of(daemon, "Translate", CALLS["Write"]).message
    assert daemon.call("Translate", CALLS["Write"] | {"allow": ["FIELD_DROPPED"]})["documents"]


def test_documents_get_safe_and_distinct_names(daemon, replies):
    names = ["../../up", "/abs", "-rf", "a\nb", "same.sh", "same.sh"]
    replies["Write"] = {"documents": [DOCUMENT | {"name": each, "format": "slurm"}
                                      for each in names]}
    documents = daemon.call("Translate", CALLS["Write"])["documents"]
    assert [each["name"] for each in documents] == [
        "job.._.._up", "_abs", "job-rf", "a_b", "same.sh", "same-2.sh"]
    assert {each["format"] for each in documents} == {"lab"}


@pytest.mark.parametrize("description, cause", [
    (b"\xff\xff", "it is no DescribeResponse"),
    ({}, "neither reads nor writes"),
    ({"writes": True, "file_extension": "./../x"}, "file_extension"),
    ({"writes": True, "document_separator": "\x1b"}, "document_separator"),
])
def test_a_wrong_description_takes_the_plugin_down(daemon, replies, description, cause):
    replies["Describe"] = description
    assert cause in await_health(daemon, "lab", "NOT_SERVING")["health_reason"]
    refusal = refusal_of(daemon, "Translate", CALLS["Write"])
    assert refusal.code == "UNKNOWN" and cause in refusal.message


def test_a_new_release_of_a_plugin_is_taken_at_its_word(tmp_path):
    with ScriptedPlugin() as plugin, serving(tmp_path, plugin.entry("lab")) as daemon:
        assert await_health(daemon, "lab", "SERVING")["reads"]
        plugin.replies["Describe"] = {"writes": True, "needs_image": True, "written_fields": [
            "groups.containers.image", "name.first", "from_the_future"]}
        wait_for(lambda: "reads" not in backends(daemon)["lab"] or None, "a health check", 60)

        def codes(request):
            return [each["code"] for each in refusal_of(daemon, "Translate", request).diagnostics]

        assert codes(CALLS["Read"]) == ["UNSUPPORTED"]
        assert "IMAGE_REQUIRED" in codes(CALLS["Write"])
        request = {"job": JOB | {"name": "a"}, "target": "lab", "image": "example.com/a:1"}
        assert [each["field"] for each in refusal_of(daemon, "Translate", request).diagnostics] == [
            "groups[0].containers[0].command", "name"]
