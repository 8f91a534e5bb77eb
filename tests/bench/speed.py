"""What a translation costs, beside TorchX and beside the RPC that carries it."""

import contextlib
import itertools
import json
import os
import statistics
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from bench import workloads
from bench.instruments import (HEALTH, OK, Call, Load, cpu_seconds, folder_of, in_process, load,
                               megabytes, print_table, server_cpu)
from harness.cli import convert
from harness.daemon import Daemon
from harness.plugins import HungPlugin, await_health, serving
from harness.process import output_of, program

ROUNDS = 7
TO_KUBERNETES = Call("Translate", workloads.of_job("kubernetes"))
TO_SLURM = Call("Translate", workloads.of_job("slurm"))
NAMES = {"kubernetes": "Job to Kubernetes YAML", "slurm": "Job to sbatch"}

Row = tuple[str, str, str, str]


def micro(seconds: float) -> str:
    return f"{seconds * 1e6:,.1f} µs"


def milli(seconds: float) -> str:
    return f"{seconds * 1e3:.2f} ms"


def row(measure: str, result: str, goal: str, met: bool) -> Row:
    return measure, result, goal, "yes" if met else "no"


def beside_torchx() -> Iterator[Row]:
    peer = {}
    if python := os.environ.get("TORCHX_PYTHON"):
        job = json.dumps([workloads.IMAGE, workloads.COMMAND, workloads.ENV])
        peer = json.loads(output_of(python, "-P", Path(__file__).with_name("torchx_peer.py"), job))
    ours = in_process(workloads.of_job(target) for target in NAMES)
    for (target, name), time_taken, goal in zip(NAMES.items(), ours, (200, 30)):
        if target not in peer:
            yield f"{name}, in process", micro(time_taken), "TorchX is not installed", ""
            continue
        ratio = peer[target] / time_taken
        yield row(f"{name}, in process",
                  f"{ratio:.0f} times TorchX ({micro(time_taken)}, {micro(peer[target])})",
                  f"{goal} times", ratio >= goal)


def beside_sbatch() -> Iterator[Row]:
    """The typical job is written in each batch manager's format, and that file is read.

    It has one replica here, since HTCondor takes no more.
    """
    formats = ["slurm", "pbs", "lsf", "gridengine", "htcondor"]
    job = workloads.job(replicas=1)
    writes = [workloads.of_job(each, job=job) for each in formats]
    reads = [workloads.of_file(convert(json.dumps(job), each, "--from", "jobglot")[0], "jobglot")
             for each in formats]
    times = in_process(writes + reads)
    costs = [sum(pair) for pair in zip(times, times[len(formats):])]
    for name, cost in list(zip(formats, costs))[1:]:
        yield row(f"A Job written as `{name}` and read, in process",
                  f"{cost / costs[0]:.2f} times sbatch ({micro(cost)}, {micro(costs[0])})",
                  "at most 1.5", cost <= 1.5 * costs[0])


def least_cpu(cases: list[tuple[Daemon, Call]]) -> list[float]:
    """The cases take turns, so that a slow spell of the machine meets them all."""
    rounds = [[server_cpu(daemon, call, 10_000) for daemon, call in cases] for _ in range(ROUNDS)]
    return [min(each) for each in zip(*rounds)]


def beside_the_floor(daemon: Daemon) -> Iterator[Row]:
    there = Call("Translate", workloads.of_file(workloads.script(), "kubernetes"))
    documents = daemon.call("Translate", there.request)["documents"]
    back = workloads.of_file("---\n".join(each["content"] for each in documents), "slurm")
    manifest = daemon.call("Translate", TO_KUBERNETES.request)["documents"]
    plain = workloads.of_file("---\n".join(each["content"] for each in manifest), "slurm")
    cases = [("a Job to Kubernetes", TO_KUBERNETES, 2), ("a Job to sbatch", TO_SLURM, 2),
             ("sbatch to Kubernetes", there, 3),
             ("that manifest back to sbatch", Call("Translate", back), 3),
             ("the typical job's manifest to sbatch", Call("Translate", plain), 3)]
    floor, *costs = least_cpu([(daemon, HEALTH), *((daemon, call) for _, call, _ in cases)])
    yield "Server CPU of a health check: the floor", micro(floor), "", ""
    for (name, _, goal), cost in zip(cases, costs):
        yield row(f"Server CPU, {name}", f"{cost / floor:.2f} times the floor ({micro(cost)})",
                  f"at most {goal}", cost <= goal * floor)


def batches(daemon: Daemon) -> Iterator[Row]:
    size, calls = 1000, 20
    batch = Call("BatchTranslate", {"requests": [TO_KUBERNETES.request] * size})
    assert all("response" in each for each in daemon.call(batch.method, batch.request)["results"])
    send = daemon.channel.unary_unary(batch.path)
    alone, costs, times = [], [], []
    for _ in range(ROUNDS):
        alone += in_process([TO_KUBERNETES.request], rounds=1)
        before, start = cpu_seconds(daemon), time.perf_counter()
        for _ in range(calls):
            send(batch.message)
        costs.append((cpu_seconds(daemon) - before) / calls / size)
        times.append((time.perf_counter() - start) / calls / size)
    ratio = min(costs) / min(alone)
    yield row("BatchTranslate of 1,000, server CPU for each",
              f"{ratio:.2f} times in process ({micro(min(costs))})", "at most 1.3", ratio <= 1.3)
    yield ("The same, as the caller waits", f"{min(times) / min(alone):.2f} times in process "
           f"({micro(min(times))}) on {len(os.sched_getaffinity(0))} cores", "", "")


def paced(daemon: Daemon, call: Call, rate: float, seconds: float = 2) -> Load:
    """Of five runs, the one with the middle p99."""
    runs = [load(daemon, [call], int(rate * seconds), rate) for _ in range(5)]
    return sorted(runs, key=lambda run: run.p99)[2]


@contextlib.contextmanager
def reloading(daemon: Daemon, path: Path, versions: list[str]) -> Iterator[None]:
    """Changes the file as often as the daemon takes it."""
    def reloads() -> int:
        return daemon.log_text().count('"config_changed"')

    def change() -> None:
        for text in itertools.cycle(versions):
            seen = reloads()
            path.with_name(".next").write_text(text)
            path.with_name(".next").rename(path)
            while reloads() == seen:
                if done.wait(0.05):
                    return

    done, before = threading.Event(), reloads()
    thread = threading.Thread(target=change)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
    assert reloads() > before + 5, "too few reloads fell into the run"


def beside_a_hung_plugin(rate: float) -> Load:
    with (HungPlugin() as hung,
          serving(folder_of({}), hung.entry("hung", max_concurrency=16)) as daemon):
        await_health(daemon, "hung", "SERVING")
        call = Call("Translate", workloads.of_job("hung"))
        held = [daemon.channel.unary_unary(call.path).future(call.message) for _ in range(16)]
        hung.await_held(len(held))
        run = paced(daemon, TO_KUBERNETES, rate)
        assert hung.held == len(held)
        hung.release()
    return run


def tail(measure: str, run: Load) -> Row:
    refused = sum(count for status, count in run.statuses.items() if status != OK)
    return row(measure, f"{milli(run.p99)} (median {milli(run.p50)}; {refused} refused)",
               "under 2 ms", run.p99 < 2e-3 and not refused)


def latencies(daemon: Daemon, top: float) -> Iterator[Row]:
    yield "Top rate, a Job to Kubernetes", f"{top:,.0f} calls a second", "", ""
    yield tail("p99 latency at half of that", paced(daemon, TO_KUBERNETES, top / 2))
    yield tail("The same, beside a plugin that holds 16 calls", beside_a_hung_plugin(top / 2))
    for count in (10, 1000):
        folder = folder_of(workloads.sites(count))
        versions = [workloads.sites(count, label)["profiles.json"] for label in ("a", "b")]
        with Daemon("--config", folder) as other:
            with reloading(other, folder / "profiles.json", versions):
                run = paced(other, TO_KUBERNETES, top / 2)
        yield tail(f"The same, while {count:,} profiles are reloaded over and over", run)


def many_sites() -> Iterator[Row]:
    with (Daemon("--config", folder_of(workloads.sites(1))) as few,
          Daemon("--config", folder_of(workloads.sites(1000))) as many):
        cases = [(few, Call("Translate", workloads.queued(0))),
                 (many, Call("Translate", workloads.queued(777)))]
        for daemon, call in cases:
            admission = daemon.call(call.method, call.request)["admissions"][0]
            assert admission["state"] == "ADMISSION_STATE_FITS", admission
        one, thousand = least_cpu(cases)
        yield row("Server CPU with 1,000 profiles and queues",
                  f"{thousand / one:.2f} times that with one ({micro(thousand)}, {micro(one)})",
                  "at most 1.1", thousand <= 1.1 * one)


def memory() -> Iterator[Row]:
    with Daemon() as daemon:
        idle = megabytes(daemon)
        for call in (TO_KUBERNETES, TO_SLURM):
            server_cpu(daemon, call, 50_000)
        peak = megabytes(daemon, "VmHWM")
    yield row("Resident memory, idle", f"{idle:.1f} MB", "under 30 MB", idle < 30)
    yield row("Resident memory, at most under load", f"{peak:.1f} MB", "under 64 MB", peak < 64)


def command_line() -> Iterator[Row]:
    path = folder_of({"train.sbatch": workloads.script()}) / "train.sbatch"
    times = []
    for _ in range(51):
        start = time.perf_counter()
        output_of(program("jobglot"), "convert", path, "--to=kubernetes", "--image",
                  workloads.IMAGE, timeout=None)
        times.append(time.perf_counter() - start)
    median = statistics.median(times)
    yield row("`jobglot convert`, whole process", milli(median), "under 30 ms", median < 30e-3)


def top_rate(daemon: Daemon) -> float:
    runs = [load(daemon, [TO_KUBERNETES], 20_000) for _ in range(5)]
    assert all(list(run.statuses) == [OK] for run in runs), runs
    return statistics.median(run.rate for run in runs)


def main() -> None:
    with Daemon() as daemon:
        rows = [*beside_torchx(), *beside_sbatch(), *beside_the_floor(daemon), *batches(daemon),
                *latencies(daemon, top_rate(daemon))]
    print_table(("Measure", "Result", "Goal", "Met"), *rows, *many_sites(), *memory(),
                *command_line())
