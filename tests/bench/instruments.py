"""The ways to measure: in process, under h2load, at a set rate, and a process's memory."""

import functools
import json
import re
import struct
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from harness.daemon import SERVICE, Daemon, Json, serialize
from harness.process import output_of, program

OK = "0"


@functools.cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="jobglot-bench-")


def folder_of(files: dict[str, str]) -> Path:
    folder = Path(tempfile.mkdtemp(dir=_scratch().name))
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder


def file_of(content: bytes) -> Path:
    path = folder_of({}) / "request"
    path.write_bytes(content)
    return path


@dataclass
class Call:
    method: str
    request: Json
    service: str = SERVICE

    @property
    def path(self) -> str:
        return f"/{self.service}/{self.method}"

    @functools.cached_property
    def message(self) -> bytes:
        return serialize(self.method, self.request, self.service)

    @functools.cached_property
    def framed(self) -> Path:
        return file_of(struct.pack(">BI", 0, len(self.message)) + self.message)


HEALTH = Call("Check", {}, "grpc.health.v1.Health")


def in_process(requests: Iterable[Json], config: Path | str = "", rounds: int = 7) -> list[float]:
    """The CPU seconds of each Translate, in its best round. The rounds are shuffled."""
    paths = [str(file_of(serialize("Translate", request))) for request in requests]
    runs = json.loads(output_of(
        program("engine_bench"), config, *paths, "--benchmark_format=json",
        "--benchmark_min_time=0.1", f"--benchmark_repetitions={rounds}",
        "--benchmark_enable_random_interleaving=true", timeout=900))["benchmarks"]
    assert not [run for run in runs if run.get("error_occurred")], runs
    return [min(run["cpu_time"] for run in runs if run["name"] == path) / 1e9 for path in paths]


def cpu_seconds(daemon: Daemon) -> float:
    """Of all its threads, in the kernel too. The number is that of clock_getcpuclockid."""
    return time.clock_gettime(~daemon.process.pid << 3 | 2)


def megabytes(daemon: Daemon, key: str = "VmRSS") -> float:
    """Resident now, or with VmHWM at most so far."""
    status = Path(f"/proc/{daemon.process.pid}/status").read_text()
    return int(re.findall(rf"{key}:\s*(\d+)", status)[0]) * 1024 / 1e6


def calls_answered(daemon: Daemon) -> float:
    return sum(count for series, count in daemon.metrics().items() if 'status="OK"' in series)


def server_cpu(daemon: Daemon, call: Call, calls: int) -> float:
    """The daemon's CPU seconds for each call, under h2load -c4 -m16."""
    answered, before = calls_answered(daemon), cpu_seconds(daemon)
    report = output_of("h2load", "-c4", "-m16", f"-n{calls}", "-d", call.framed,
                       "-H", "content-type: application/grpc", "-H", "te: trailers",
                       f"http://{daemon.address}{call.path}")
    spent = cpu_seconds(daemon) - before
    assert f"{calls} succeeded" in report, report
    assert call.service != SERVICE or calls_answered(daemon) - answered == calls
    return spent / calls


@dataclass
class Load:
    seconds: float
    p50: float
    p99: float
    statuses: dict[str, int]

    @property
    def rate(self) -> float:
        return sum(self.statuses.values()) / self.seconds


def load(daemon: Daemon, mix: Iterable[Call], calls: int, rate: float = 0,
         streams: int = 16) -> Load:
    """At `rate` a second, or else as fast as `streams` calls on each of four connections go."""
    requests = [str(word) for call in mix for word in (call.path, call.framed)]
    return Load(**json.loads(output_of(
        program("load_bench"), daemon.address.rpartition(":")[2], str(calls), str(rate),
        str(streams), *requests, timeout=1800)))


def print_table(*rows: tuple[str, ...]) -> None:
    """As Markdown; the first row is the head."""
    for row in (rows[0], ("---",) * len(rows[0]), *rows[1:]):
        print(f"| {' | '.join(row)} |")
    print(flush=True)
