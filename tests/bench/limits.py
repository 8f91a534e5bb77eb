"""What a refusal costs past each limit, how time and memory grow below them, and the worst case."""

import json
import time
from collections.abc import Iterator
from typing import Any

import grpc

from bench import workloads, worst_case
from bench.instruments import Call, in_process, load, megabytes, print_table
from harness.daemon import Daemon, Json

MIB = 1 << 20
MANIFEST = "apiVersion: v1\nkind: Pod\nspec: "


def file_call(text: str) -> Call:
    return Call("Translate", workloads.of_file(text, "slurm"))


def job_call(**fields: Any) -> Call:
    return Call("Translate", {"job": workloads.job() | fields, "target": "kubernetes"})


def past_the_limits() -> dict[str, Call]:
    group = workloads.job()["groups"][0]
    return {
        "A file of 5 MiB": file_call("#!/bin/sh\n" + "#" * 5 * MIB),
        "A request of 17 MiB": file_call("#" * 17 * MIB),
        "1 MiB of `[`": file_call(MANIFEST + "[" * MIB),
        "Ten levels of ten aliases": file_call(workloads.alias_bomb()),
        "A YAML list of a million items": file_call(MANIFEST + "[" + "1, " * 10**6 + "]"),
        "A JSON list of a million items": file_call(json.dumps({"kind": [1] * 10**6})),
        "A job with a million empty groups": job_call(groups=[{}] * 10**6),
        "An array of two billion": job_call(array={"indices": [{"first": 0, "last": 2 * 10**9}]}),
        "Two billion replicas": job_call(groups=[group | {"replicas": 2 * 10**9}]),
        "A batch of 5,001": Call("BatchTranslate", {"requests": [job_call().request] * 5001}),
    }


def first_call(call: Call) -> tuple[str, float, float]:
    """Its status, its seconds, and the megabytes by which it raises a new daemon's peak."""
    with Daemon() as daemon:
        daemon.call("Translate", workloads.of_job("slurm"))
        send, message = daemon.channel.unary_unary(call.path), call.message
        before, start, status = megabytes(daemon, "VmHWM"), time.perf_counter(), "OK"
        try:
            send(message)
        except grpc.RpcError as error:
            status = error.code().name
        return status, time.perf_counter() - start, megabytes(daemon, "VmHWM") - before


def refusals() -> Iterator[tuple[str, ...]]:
    for name, call in past_the_limits().items():
        status, seconds, rise = sorted((first_call(call) for _ in range(3)), key=lambda x: x[1])[1]
        yield name, f"`{status}`", f"{seconds * 1e3:.0f} ms", f"{rise:.0f} MB"


def growing(daemon: Daemon, size: int) -> dict[str, Json]:
    def written(target: str) -> str:
        reply = daemon.call("Translate", {"job": workloads.job(size), "target": target})
        return "---\n".join(each["content"] for each in reply["documents"])

    targets = [backend["name"] for backend in daemon.call("ListBackends", {})["backends"]]
    # SkyShift's replicas know no host names, which would refuse the job.
    job = {"job": workloads.job(size), "allow": ["BEHAVIOR_DIFFERS:groups[0].replicas"]}
    # HTCondor takes only one.
    jobs = {"htcondor": {"job": workloads.job(size, replicas=1)}}
    return {**{f"Job to `{target}`": jobs.get(target, job) | {"target": target}
               for target in targets},
            "Manifest to `slurm`": workloads.of_file(written("kubernetes"), "slurm"),
            "Script to `kubernetes`": workloads.of_file(written("slurm"), "kubernetes")}


def growth(sizes: tuple[int, ...]) -> Iterator[tuple[str, ...]]:
    with Daemon() as daemon:
        by_size = [growing(daemon, size) for size in sizes]
    for name in by_size[0]:
        requests = [each[name] for each in by_size]
        calls = [first_call(Call("Translate", request)) for request in requests]
        times = iter(in_process((request for request, call in zip(requests, calls)
                                 if call[0] == "OK"), rounds=3))
        yield name, *(f"{next(times) * 1e3:.2f} ms, {rise:.0f} MB" if status == "OK" else "refused"
                      for status, _, rise in calls)


def overload() -> tuple[str, ...]:
    with Daemon() as daemon:
        run = load(daemon, [Call("Translate", {"job": workloads.job(200), "target": "slurm"})],
                   calls=50_000, streams=500)
        return ("2,000", f"{run.statuses.get('0', 0):,}", f"{run.statuses.get('8', 0):,}",
                f"{run.p99 * 1e3:.0f} ms", f"{megabytes(daemon, 'VmHWM'):.0f} MB")


def main() -> None:
    print_table(("Input", "Status", "Time", "Rise of peak memory"), *refusals())
    sizes = (4, 40, 1000, 10_000)
    print_table(("Variables", *(f"{size:,}" for size in sizes)), *growth(sizes))
    print_table(("Calls at once", "Answered", "`RESOURCE_EXHAUSTED`", "p99", "Peak memory"),
                overload())
    worst_case.main()
