"""The requests within the limits that take the most memory, for every target, and all at once.

`python3 -m bench.worst_case` prints only these tables.
"""

import contextlib
import json
import time
from collections.abc import Iterator
from typing import Any

import grpc
import yaml

from bench import workloads
from bench.instruments import Call, cpu_seconds, megabytes, print_table
from harness import http2
from harness.daemon import Daemon, Json
from harness.process import ROOT

CONTAINERS = 16_384
UNLIMITED = [("grpc.enable_http_proxy", 0), ("grpc.max_receive_message_length", -1),
             ("grpc.use_local_subchannel_pool", 1)]


def deployed_limits() -> Json:
    deployment = yaml.safe_load((ROOT / "deploy/base/deployment.yaml").read_text())
    return dict(deployment["spec"]["template"]["spec"]["containers"][0]["resources"]["limits"])


def one_group(replicas: int = 1, **fields: Any) -> Json:
    return {"groups": [{"replicas": replicas, "containers": [{"command": ["env"]} | fields]}]}


def heavy_inputs() -> dict[str, Json]:
    """Each is as large as the default limits allow, or asks for more than the budget."""
    def variables(count: int, **source: Any) -> list[Json]:
        return [{"name": f"V{number}", **source} for number in range(count)]

    deep: Json = {"text": "x\n" * 7_000_000}
    for _ in range(25):
        deep = {"a": deep}
    companion = {"apiVersion": "example.com/v1", "kind": "Deep", "spec": deep}
    program: Json = {"command": ["env"]}
    jobs = {
        "16,384 containers": {"groups": [{"containers": [
            program | {"name": f"c{number}"} for number in range(CONTAINERS)]}]},
        "16,384 groups": {"groups": [{"name": f"g{number}", "containers": [program]}
                                     for number in range(CONTAINERS)]},
        "66,000 variables that hold the rank": one_group(
            2, env=variables(66_000, fact="FACT_RANK")),
        "16 MB of control characters": one_group(args=["\1'" * 62_500] * 128),
        "Two replicas and 16 MB of empty lines": one_group(
            2, command=[], script="#!/bin/sh\n" + "\n" * 16_000_000 + "env\n"),
        "14 MB of short lines, nested deeply": one_group() | {
            "companions": [{"manager": "kubernetes", "object": companion}]},
        "7 MB of copies of a config map": one_group(
            2, env=variables(70, config_map={"name": "map", "key": "key"})) | {
            "config_maps": [{"name": "map", "data": {"key": "\1'" * 50_000}}]},
    }
    container = {"name": "c", "image": "i", **program}
    pod = {"spec": {"restartPolicy": "Never", "containers": [container]}}
    manifests = [each for number in range(3000) for each in (
        {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": f"j{number}"},
         "spec": {"template": pod}},
        {"apiVersion": "v1", "kind": "Service", "metadata": {"name": f"s{number}"},
         "spec": {"selector": {"job-name": f"j{number}"}}})]
    listed = json.dumps({"apiVersion": "v1", "kind": "List", "items": manifests})
    return {**{name: {"job": job, "image": workloads.IMAGE} for name, job in jobs.items()},
            "3,000 Jobs with 3,000 Services": workloads.of_file(listed, ""),
            "An array of 1,000 with two replicas each": workloads.sweep()}


def for_target(call: Call, target: str) -> bytes:
    """A later field replaces an earlier one, so the large part is serialized only once."""
    return call.message + Call("Translate", {"target": target}).message


def alone(path: str, message: bytes) -> tuple[float, str]:
    """The rise of a new daemon's peak memory, and a table's cell for it."""
    daemon = Daemon()
    with grpc.insecure_channel(daemon.address, UNLIMITED) as channel:
        before, start = megabytes(daemon, "VmHWM"), cpu_seconds(daemon)
        code = channel.unary_unary(path).future(message).code()
        rise, seconds = megabytes(daemon, "VmHWM") - before, cpu_seconds(daemon) - start
    daemon.process.kill()
    assert code.name in ("OK", "INVALID_ARGUMENT"), code
    return rise, f"{rise:.0f} MB, {seconds:.1f} s{'' if code.name == 'OK' else ', refused'}"


@contextlib.contextmanager
def bad_callers(daemon: Daemon) -> Iterator[None]:
    """Replies of both sizes that are never read, streams with no request, and idle connections."""
    large = Call("Translate", workloads.sweep())
    small = Call("Translate", workloads.of_file(workloads.script(), "kubernetes"))
    with contextlib.ExitStack() as stack:
        def connect(**how: bool) -> http2.Connection:
            return stack.enter_context(http2.Connection(daemon.address, **how))

        for _ in range(900):
            connect()
        for open_window in (False, True):
            connect(open_window=open_window).start(large.path, large.message, 4)
            connect(open_window=open_window).start(small.path, small.message, 200)
        connect(polite=False).start(large.path, None, 20_000)
        yield


def together(path: str, messages: list[bytes]) -> tuple[str, ...]:
    limits = deployed_limits()
    flags = (f"--threads={limits['cpu']}",
             f"--max-memory-mib={int(limits['memory'].removesuffix('Gi')) * 1024}")
    probe = Call("Translate", workloads.of_job("slurm"))
    with Daemon(*flags) as daemon, bad_callers(daemon), \
            grpc.insecure_channel(daemon.address, UNLIMITED) as channel:
        calls = [channel.unary_unary(path).future(each) for each in messages for _ in range(2)]
        waits, refused = [], 0
        while not all(call.done() for call in calls):
            start = time.perf_counter()
            code = daemon.channel.unary_unary(probe.path).future(probe.message).code()
            refused += code.name != "OK"
            waits.append(time.perf_counter() - start)
            time.sleep(0.05)
        return (f"{megabytes(daemon, 'VmHWM'):.0f} MB", limits["memory"],
                f"{len(waits) - refused} of {len(waits)}",
                f"{sorted(waits)[len(waits) // 2] * 1e3:.0f} ms")


def main() -> None:
    with Daemon() as daemon:
        targets = [backend["name"] for backend in daemon.call("ListBackends", {})["backends"]]
    rows, rises = [], []
    for name, request in heavy_inputs().items():
        call = Call("Translate", request)
        cells = [alone(call.path, for_target(call, target)) for target in targets]
        rows.append((name, *(text for _, text in cells)))
        rises += [(rise, call, target) for (rise, _), target in zip(cells, targets)]
    print_table(("Request", *(f"`{target}`" for target in targets)), *rows)
    worst = sorted(rises, key=lambda each: -each[0])[:3]
    print_table(("Peak memory", "The deployment's limit", "Small calls answered", "Their median"),
                together(call.path, [for_target(call, target) for _, call, target in worst]))


if __name__ == "__main__":
    main()
