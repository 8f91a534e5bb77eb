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
from bench.instruments import (HEALTH, OK, Call, Load, calls_answered, cpu_seconds, folder_of,
                               in_process, load, megabytes, print_table, server_cpu)
from harness.cli import convert
from harness.daemon import Daemon
from harness.plugins import HungPlugin, await_health, serving
from harness.process import output_of, program

ROUNDS = 7
CPU_ROUNDS = 15
TO_KUBERNETES = Call("Translate", workloads.of_job("kubernetes"))
TO_SLURM = Call("Translate", workloads.of_job("slurm"))
NAMES = {"kubernetes": "Job to Kubernetes YAML", "slurm": "Job to sbatch"}

Row = tuple[str, str]


def micro(seconds: float) -> str:
    return f"{seconds * 1e6:,.1f} µs"


def milli(seconds: float) -> str:
    return f"{seconds * 1e3:.2f} ms"


def beside_torchx() -> Iterator[Row]:
    peer = {}
    if python := os.environ.get("TORCHX_PYTHON"):
        job = json.dumps([workloads.IMAGE, workloads.COMMAND, workloads.ENV])
        peer = json.loads(output_of(python, "-P", Path(__file__).with_name("torchx_peer.py"), job))
    ours = in_process(workloads.of_job(target) for target in NAMES)
    for (target, name), time_taken in zip(NAMES.items(), ours):
        if target not in peer:
            yield f"{name}, in process", f"{micro(time_taken)}; TorchX is not installed"
            continue
        yield (f"{name}, in process",
               f"{peer[target] / time_taken:.0f} times as fast as TorchX "
               f"({micro(time_taken)}, {micro(peer[target])})")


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
        yield (f"A Job written as `{name}` and read, in process",
               f"{cost / costs[0]:.2f} times sbatch ({micro(cost)}, {micro(costs[0])})")


def cpu_beside_first(cases: list[tuple[Daemon, Call]]) -> list[tuple[float, float]]:
    """Each case's CPU over the first case's in the same round, and its own: the medians.

    The machine's speed swings within seconds, so costs from different rounds do not compare.
    """
    rounds = [[server_cpu(daemon, call, 5_000 if len(call.message) < 100_000 else 200)
               for daemon, call in cases] for _ in range(CPU_ROUNDS)]
    return [(statistics.median(cost / each[0] for cost, each in zip(costs, rounds)),
             statistics.median(costs)) for costs in zip(*rounds)]


def beside_the_floor(daemon: Daemon) -> Iterator[Row]:
    def to_slurm(call: Call) -> Call:
        documents = daemon.call("Translate", call.request)["documents"]
        text = "---\n".join(each["content"] for each in documents)
        return Call("Translate", workloads.of_file(text, "slurm"))

    carried = Call("Translate", workloads.of_file(workloads.script(), "kubernetes"))
    with Daemon("--config", folder_of(workloads.SITE_WITH_RUNTIME_IMAGE)) as other:
        cases = {
            "a Job to Kubernetes": (daemon, TO_KUBERNETES),
            "a Job to sbatch": (daemon, TO_SLURM),
            "a manifest to sbatch": (daemon, to_slurm(TO_KUBERNETES)),
            "sbatch to Kubernetes, with `runtime_image`":
                (other, Call("Translate", {**carried.request, "profile": "site"})),
            "sbatch to Kubernetes, with the runtime in the reply": (daemon, carried),
            "that reply back to sbatch": (daemon, to_slurm(carried))}
        (_, floor), *costs = cpu_beside_first([(daemon, HEALTH), *cases.values()])
    yield "Server CPU of a health check: the floor", micro(floor)
    for name, (ratio, cost) in zip(cases, costs):
        yield f"Server CPU, {name}", f"{ratio:.2f} times the floor ({micro(cost)})"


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
    yield ("BatchTranslate of 1,000, server CPU for each",
           f"{ratio:.2f} times in process ({micro(min(costs))})")
    yield ("The same, as the caller waits", f"{min(times) / min(alone):.2f} times in process "
           f"({micro(min(times))}) on {len(os.sched_getaffinity(0))} cores")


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
    return measure, f"{milli(run.p99)} (median {milli(run.p50)}; {refused} refused)"


def latencies(daemon: Daemon, top: float) -> Iterator[Row]:
    yield "Top rate, a Job to Kubernetes", f"{top:,.0f} calls a second"
    before, answered = cpu_seconds(daemon), calls_answered(daemon)
    yield tail("p99 latency at a quarter of that", paced(daemon, TO_KUBERNETES, top / 4))
    yield ("Server CPU for each of those calls",
           micro((cpu_seconds(daemon) - before) / (calls_answered(daemon) - answered)))
    yield tail("p99 latency at half of the top rate", paced(daemon, TO_KUBERNETES, top / 2))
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
        (_, one), (ratio, thousand) = cpu_beside_first(cases)
        yield ("Server CPU with 1,000 profiles and queues",
               f"{ratio:.2f} times that with one ({micro(thousand)}, {micro(one)})")


def memory() -> Iterator[Row]:
    with Daemon() as daemon:
        idle = megabytes(daemon)
        for call in (TO_KUBERNETES, TO_SLURM):
            server_cpu(daemon, call, 50_000)
        peak = megabytes(daemon, "VmHWM")
    yield "Resident memory, idle", f"{idle:.1f} MB"
    yield "Resident memory, at most under load", f"{peak:.1f} MB"


def command_line() -> Iterator[Row]:
    path = folder_of({"train.sbatch": workloads.script()}) / "train.sbatch"
    times = []
    for _ in range(51):
        start = time.perf_counter()
        output_of(program("jobglot"), "convert", path, "--to=kubernetes", "--image",
                  workloads.IMAGE, timeout=None)
        times.append(time.perf_counter() - start)
    yield "`jobglot convert`, whole process", milli(statistics.median(times))


def top_rate(daemon: Daemon) -> float:
    runs = [load(daemon, [TO_KUBERNETES], 20_000) for _ in range(5)]
    assert all(list(run.statuses) == [OK] for run in runs), runs
    return statistics.median(run.rate for run in runs)


def main() -> None:
    with Daemon() as daemon:
        rows = [*beside_torchx(), *beside_sbatch(), *beside_the_floor(daemon), *batches(daemon),
                *latencies(daemon, top_rate(daemon))]
    print_table(("Measure", "Result"), *rows, *many_sites(), *memory(), *command_line())
