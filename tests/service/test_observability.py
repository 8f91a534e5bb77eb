"""Metrics and logs: they tell what happened, and never what a caller wrote."""

from contextlib import suppress

import grpc
import pytest

from harness.daemon import SERVICE, Daemon, Refusal
from harness.samples import MISSPELT, job

MARK = "private-text"


@pytest.fixture
def fresh():
    with Daemon("--log-level=debug") as daemon:
        yield daemon


def attempt(daemon, method, request):
    with suppress(Refusal):
        daemon.call(method, request)


def test_calls_are_counted_by_method_backend_and_status(fresh):
    for target in ("jobglot", "jobglot", "nonsense"):
        attempt(fresh, "Translate", {"job": job(), "target": target})
    attempt(fresh, "Detranslate", {"source": {"format": "jobglot", "content": MISSPELT}})
    attempt(fresh, "Validate", {"job": job()})

    metrics = fresh.metrics()
    counted = {series: value for series, value in metrics.items() if "_total" in series and value
               and series.startswith("jobglot_")}
    calls = 'jobglot_calls_total{{backend="{}",method="{}",status="{}"}}'.format
    assert counted == {
        calls("jobglot", "Translate", "OK"): 2,
        calls("unknown", "Translate", "INVALID_ARGUMENT"): 1,
        calls("jobglot", "Detranslate", "INVALID_ARGUMENT"): 1,
        calls("none", "Validate", "OK"): 1,
        'jobglot_diagnostics_total{code="UNKNOWN_FORMAT"}': 1,
        'jobglot_diagnostics_total{code="UNKNOWN_FIELD"}': 1,
    }
    assert metrics['jobglot_call_duration_seconds_count{backend="jobglot",method="Translate"}'] == 2
    assert metrics["jobglot_calls_in_flight"] == 0
    assert metrics[f'jobglot_build_info{{version="{fresh.log()[0]["version"]}"}}'] == 1


def test_callers_text_reaches_neither_logs_nor_labels(fresh):
    before = set(fresh.metrics())
    attempt(fresh, "Translate", {"job": job(MARK), "target": "jobglot", "image": MARK})
    attempt(fresh, "Translate", {"job": job(), "target": MARK, "profile": MARK})
    attempt(fresh, "Detranslate", {"source": {"format": MARK, "name": MARK, "content": MARK}})
    attempt(fresh, "Detranslate", {"source": {"format": "jobglot", "content": f"{MARK}: [{MARK}"}})
    attempt(fresh, "Validate", {"job": job(), "targets": [{"format": MARK}]})
    not_utf8 = b"\x22" + bytes([len(MARK) + 1]) + MARK.encode() + b"\xff"
    for method in ("Translate", MARK):
        with pytest.raises(grpc.RpcError):
            fresh.channel.unary_unary(f"/{SERVICE}/{method}")(not_utf8, timeout=30)

    assert set(fresh.metrics()) == before
    assert MARK not in fresh.log_text()
    calls = [(each["method"], each["backend"], each["status"])
             for each in fresh.log() if each["event"] == "call"]
    assert len(calls) == 6
    assert calls[:2] == [("Translate", "jobglot", "OK"),
                         ("Translate", "unknown", "INVALID_ARGUMENT")]
    assert all({"time", "level", "event"} <= set(each) for each in fresh.log())
