"""Runs the plan on standard input: the replicas of a job, for each index of its array.

This text travels in env_vars, so it must hold no dollar sign, apostrophe or backtick.
"""

import asyncio
import collections
import json
import math
import os
import re
import secrets
import select
import signal
import socket
import subprocess
import sys
import time
import uuid
import warnings
from collections.abc import Iterator
from typing import Any

import ray
from ray.util.scheduling_strategies import PlacementGroupSchedulingStrategy

Json = dict[str, Any]
# The exit code of each container that has failed, behind its name.
Exits = list[tuple[str, int]]
POLL_SECONDS = 0.5
PATIENCE_SECONDS = 15
MOST_WAITING = 16
WORKER_STARTS = 3
LONGEST_LINE = 1 << 20
LONGEST_VERDICT = 300
GRACE_SECONDS = 30
CLEANUP_SECONDS = 5
RESTART_VERDICT = "exit status 199"
LATE_VERDICT = "passed the time limit"
THREADS = "OMP_NUM_THREADS"
# Pods that need a localhost of their own lock this file, and so take turns on a node.
LOCALHOST_LOCK = "/proc/self/ns/net"


def write(data: bytes) -> None:
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def say(text: str) -> None:
    write(f"jobglot: {text}\n".encode())


def joined(text: Any) -> str:
    return text if isinstance(text, str) else "\n".join(text)


def matches(rule: Json, exits: Exits) -> bool:
    return any(
        (code in rule["codes"]) != rule.get("others", False)
        for container, code in exits
        if "container" not in rule or shell_name(rule["container"]) == shell_name(container)
    )


def shell_name(name: str) -> str:
    return re.sub("[^A-Za-z0-9]", "_", name)


class Runner:
    """The actor of one replica. Output is fetched from it, since Ray alters what it forwards."""

    def node(self) -> tuple[str, str, str]:
        node_id = ray.get_runtime_context().get_node_id()
        return node_id, ray.util.get_node_ip_address(), socket.gethostname()

    def start(self, env: dict[str, str], settings: Json, for_ray: bool) -> None:
        inherited = dict(os.environ)
        del inherited["JOBGLOT_DRIVER"]
        inherited.pop("JOBGLOT_HOST_NAME", None)
        # Ray sets a thread count unless the worker was started with one.
        with open("/proc/self/environ", "rb") as first:
            if not for_ray and f"\0{THREADS}=".encode() not in b"\0" + first.read():
                inherited.pop(THREADS, None)
        keeper = [sys.executable, "-I", "-S", "-c", inherited.pop("JOBGLOT_KEEPER")]
        # The keeper holds both ends, so that the command can still print once this actor is gone.
        self.output, sink = os.pipe()
        self.keeper = subprocess.Popen(
            keeper, env=inherited | env, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            stderr=sink, pass_fds=[self.output], start_new_session=True, text=True,
        )
        os.close(sink)
        print(json.dumps(settings), file=self.keeper.stdin, flush=True)
        self.keeper.wait()

    def poll(self, stop: bool) -> tuple[bytes, Any]:
        """New output, and after the last of it the verdict."""
        assert self.keeper.stdin and self.keeper.stdout
        if stop:
            self.keeper.stdin.close()
        ready = select.select([self.output, self.keeper.stdout.fileno()], [], [], POLL_SECONDS)[0]
        data = os.read(self.output, LONGEST_LINE) if self.output in ready else b""
        if data or not ready:
            return data, None
        verdict = json.loads(self.keeper.stdout.read() or json.dumps(["its keeper was killed", []]))
        os.close(self.output)
        self.keeper.stdin.close()
        return b"", verdict


class Job:
    def __init__(self, plan: Json) -> None:
        self.plan = plan
        self.id = str(uuid.uuid4().int)[:15]
        self.actor_class = ray.remote(Runner)
        self.service = plan.get("kind") == "service"
        self.retries = plan.get("retries", {})
        self.shared = self.retries.get("scope", "element" if "array" in plan else "job") == "job"
        self.rules = self.retries.get("exit_rules", [])
        self.under_runtime = plan.get("runtime", False)
        self.for_ray = plan.get("written_for") == "ray"
        self.failures: collections.Counter[str] = collections.Counter()
        self.stopping = self.said_waiting = False
        # The index, cause and exit code of each final failure. The lowest index decides.
        self.verdicts: list[tuple[float, str, int]] = []

    def stop(self, reason: str) -> None:
        if not self.stopping:
            say(f"{reason}; stopping the job")
            self.verdicts.append((math.inf, reason, 1))
        self.stopping = True

    def indices(self) -> Iterator[int]:
        for part in self.plan.get("array", {}).get("indices", "0").split(","):
            span, _, step = part.partition(":")
            first, _, last = span.partition("-")
            yield from range(int(first), int(last or first) + 1, int(step or 1))

    def pause_before_retry(
        self, index: int, owner: str, problem: str, lost: bool, exits: Exits
    ) -> Any:
        """Counts a failure. None if no attempt may follow it."""
        action = next((rule["action"] for rule in self.rules if matches(rule, exits)), "count")
        requeued = self.under_runtime and problem.endswith(RESTART_VERDICT)
        free = requeued or (lost and self.retries.get("count_lost_nodes") is False)
        if free or action == "ignore" or (self.service and action == "count"):
            say(f"{problem}; starting again")
            return 2
        owner = "" if self.shared else owner
        self.failures[owner] += action == "count"
        limit = self.retries.get("limit", 0)
        # A script makes the retries in place itself, and the time limit covers them all.
        by_script = "script" in self.plan and not (lost or self.rules)
        spent = self.retries.get("in_place") and (by_script or LATE_VERDICT in problem)
        if action == "count" and self.failures[owner] <= limit and not spent:
            say(f"{problem}; retry {self.failures[owner]} of {limit}")
            return min(self.failures[owner], 10)
        self.verdicts.append((index, problem, exits[0][1] if exits else 1))
        if action == "fail_job" or (action == "count" and self.shared):
            self.stop(problem)
        else:
            say(problem)
        return None

    def explain_wait(self, bundles: list[Json], seconds: float) -> None:
        if self.said_waiting:
            return
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        total: collections.Counter[str] = collections.Counter()
        for bundle in bundles:
            total.update(bundle)
        have = {name: sum(node.get(name, 0) for node in nodes) for name in total}
        misfits = [
            bundle for bundle in bundles
            if not any(all(node.get(k, 0) >= v for k, v in bundle.items()) for node in nodes)
        ]
        if any(have[name] < total[name] - 1e-6 for name in total):
            say(f"waiting for the cluster to grow: it has {have}, and the job needs {dict(total)}")
        elif misfits:
            say(f"waiting for the cluster to grow: no node has {misfits[0]} for one replica")
        elif seconds > PATIENCE_SECONDS:
            say(f"waiting for {dict(total)} to be free")
        else:
            return
        self.said_waiting = True

    async def run(self) -> None:
        loop = asyncio.get_running_loop()
        for number in (signal.SIGTERM, signal.SIGINT):
            loop.add_signal_handler(number, self.stop, "asked to stop")
        if deadline := self.plan.get("deadline"):
            loop.call_later(deadline, self.stop, f"passed the deadline of {deadline} s")
        cap = self.plan.get("array", {}).get("max_running", math.inf)
        running: dict[asyncio.Task[None], Element] = {}
        indices = self.indices()
        index = next(indices, None)
        while running or (index is not None and not self.stopping):
            waiting = sum(not element.placed for element in running.values())
            if index is None or self.stopping or len(running) >= cap or waiting >= MOST_WAITING:
                done, _ = await asyncio.wait(
                    running, timeout=POLL_SECONDS, return_when=asyncio.FIRST_COMPLETED
                )
                for task in done:
                    del running[task]
                    task.result()
            else:
                element = Element(self, index)
                running[loop.create_task(element.run())] = element
                index = next(indices, None)


class Element:
    """The replicas that run together: one element of an array, or the whole job."""

    def __init__(self, job: Job, index: int) -> None:
        self.job, self.index = job, index
        self.placed = self.ending = False
        self.group: Any = None
        self.pause: Any = 0
        self.attempts = 0
        self.key = secrets.token_hex(24)
        groups = job.plan["groups"]
        places = [(group, rank) for group in groups for rank in range(group.get("replicas", 1))]
        self.alone = len(places) == 1
        self.replicas = [Replica(self, slot, *place) for slot, place in enumerate(places)]
        # Whether a failure ends the attempt of every replica.
        together = job.under_runtime or "array" in job.plan or (len(groups) > 1 and job.shared)
        self.as_one = together and not job.service

    def stopping(self) -> bool:
        return self.ending or self.job.stopping

    async def sleep(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while time.monotonic() < end and not self.stopping():
            await asyncio.sleep(POLL_SECONDS)

    async def run(self) -> None:
        if len(self.replicas) > 1:
            bundles = [replica.bundle for replica in self.replicas]
            self.group = ray.util.placement_group(bundles, strategy="SPREAD")
        try:
            while self.pause is not None and not self.job.stopping:
                self.ending = False
                await self.sleep(self.pause)
                self.pause = None
                await self.attempt()
                self.attempts += 1
        finally:
            for replica in self.replicas:
                replica.release()
            if self.group is not None:
                ray.util.remove_placement_group(self.group)

    async def attempt(self) -> None:
        await asyncio.gather(*(replica.place() for replica in self.replicas))
        self.placed = True
        tasks = {asyncio.create_task(replica.run()): replica for replica in self.replicas}
        working = [task for task, replica in tasks.items() if not replica.group.get("auxiliary")]
        await asyncio.gather(*(working or tasks))
        self.ending = True
        await asyncio.gather(*tasks)


class Replica:
    def __init__(self, element: Element, slot: int, group: Json, rank: int) -> None:
        self.element, self.job = element, element.job
        self.slot, self.group, self.rank = slot, group, rank
        self.actor: Any = None
        self.node_id = self.address = self.host = ""
        # The seconds that earlier attempts in place have taken of the time limit.
        self.time_used = 0.0
        index = [str(element.index)] if "array" in self.job.plan else []
        self.name = "-".join([group.get("name", "replica"), *index, str(rank)])
        # Like an entrypoint, a lone command reserves only what it asks for.
        wanted = group.get("resources", {})
        self.bundle = {name: amount for name, amount in wanted.items() if amount}
        if index or not element.alone:
            self.bundle["CPU"] = wanted.get("CPU", 1) or 0.001

    def release(self) -> None:
        if self.actor is not None:
            ray.kill(self.actor)
        self.actor = None

    def options(self) -> Json:
        other = dict(self.bundle)
        options = {"num_cpus": other.pop("CPU", 0), "num_gpus": other.pop("GPU", 0)}
        options |= {"memory": other.pop("memory", None), "resources": other}
        if "image" in self.group:
            options["runtime_env"] = {"image_uri": self.group["image"]}
        if self.element.group is not None:
            strategy = PlacementGroupSchedulingStrategy(self.element.group, self.slot)
            options["scheduling_strategy"] = strategy
        elif LOCALHOST_LOCK in joined(self.job.plan.get("script", "")):
            options["scheduling_strategy"] = "SPREAD"
        return options

    async def place(self, starts: int = WORKER_STARTS) -> None:
        if self.actor is not None or self.element.stopping():
            return
        self.actor = self.job.actor_class.options(**self.options()).remote()
        answer = asyncio.ensure_future(self.actor.node.remote())
        start = time.monotonic()
        while not (await asyncio.wait([answer], timeout=POLL_SECONDS))[0]:
            if self.element.stopping():
                answer.cancel()
                return self.release()
            if self.slot == 0:
                bundles = [replica.bundle for replica in self.element.replicas]
                self.job.explain_wait(bundles, time.monotonic() - start)
        try:
            self.node_id, self.address, self.host = answer.result()
        except ray.exceptions.RayError as error:
            # Workers can crash as they start. The command has not run, so no retry is spent.
            if starts > 1 and isinstance(error, ray.exceptions.ActorDiedError):
                self.release()
                return await self.place(starts - 1)
            self.job.stop(f"{self.name} cannot be started: {error}")

    def environment(self) -> dict[str, str]:
        everyone = self.element.replicas
        hosts = [replica.address for replica in everyone if replica.group is self.group]
        facts = {
            "rank": str(self.rank),
            "size": str(len(hosts)),
            "hosts": ",".join(hosts),
            "all_hosts": ",".join(replica.address for replica in everyone),
            "array_index": str(self.element.index),
            "job_id": self.job.id,
            "replica_name": f"{self.name}-{self.job.id}",
            "address": self.address,
            "node_name": self.host,
        }
        env = {"PYTHONUNBUFFERED": "1"}
        if self.job.for_ray:
            for name in ("RAY_ADDRESS", "RAY_JOB_CONFIG_JSON_ENV_VAR"):
                env |= {name: os.environ[name]} if name in os.environ else {}
        if self.job.under_runtime:
            env |= {"JOBGLOT_KEY": self.element.key, "JOBGLOT_RESTARTS": str(self.element.attempts)}
        if "script" in self.job.plan:
            env |= {f"JOBGLOT_FACT_{name.upper()}": value for name, value in facts.items()}
        for name, value in self.group.get("env", {}).items():
            env[name] = value if isinstance(value, str) else facts[value["fact"]]
        return env

    def host_name(self) -> str:
        """What an indexed Job or a JobSet calls this pod, if the job comes from one."""
        if not (job := os.environ.get("JOBGLOT_HOST_NAME")):
            return ""
        if len(self.job.plan["groups"]) > 1:
            return "-".join([job, self.group.get("name", "replica"), "0", str(self.rank)])
        return f"{job}-{self.rank if len(self.element.replicas) > 1 else self.element.index}"

    def settings(self) -> Json:
        plan, grace = self.job.plan, self.group.get("grace", GRACE_SECONDS)
        command = self.group.get("command", [])
        if "script" in plan:
            command = ["bash", "-c", plan["script"], self.name, *self.group.get("call", [])]
            grace += CLEANUP_SECONDS
        return {
            "command": list(map(joined, command)),
            "time_limit": plan.get("time_limit", math.inf),
            "time_used": self.time_used,
            "grace": grace,
            "container": self.group.get("container", ""),
            "host_name": self.host_name(),
            "address": self.address,
        }

    async def attempt(self) -> tuple[str, bool, Exits]:
        """What went wrong, if anything, whether it was the loss of the node, and the exit codes."""
        held, verdict = b"", None
        try:
            await self.actor.start.remote(self.environment(), self.settings(), self.job.for_ray)
            while verdict is None:
                data, verdict = await self.actor.poll.remote(self.element.stopping())
                held += data
                # Only whole lines are written, so that those of two replicas never mix.
                end = max(held.rfind(b"\n"), held.rfind(b"\r", 0, -1)) + 1
                end = len(held) if len(held) > LONGEST_LINE and not end else end
                write(held[:end])
                held = held[end:]
            return verdict[0], False, verdict[1]
        except ray.exceptions.RayError as error:
            self.release()
            lost = not any(node["Alive"] and node["NodeID"] == self.node_id for node in ray.nodes())
            return "its node was lost" if lost else f"its worker failed: {error}", lost, []
        finally:
            write(held + b"\n" if held else b"")

    async def run(self) -> None:
        element, job = self.element, self.job
        while True:
            await self.place()
            if element.stopping():
                return
            start = time.monotonic() - self.time_used
            problem, lost, exits = await self.attempt()
            in_place = job.retries.get("in_place") and not lost and LATE_VERDICT not in problem
            self.time_used = time.monotonic() - start if in_place else 0
            if element.stopping() or not (problem or job.service):
                return
            owner = str(element.index if element.as_one else self.slot)
            problem = self.name + ": " + (problem or "ended")
            pause = job.pause_before_retry(element.index, owner, problem, lost, exits)
            if element.as_one:
                element.ending, element.pause = True, pause
            if element.as_one or pause is None:
                return
            await element.sleep(pause)


def main() -> int:
    plan = json.load(sys.stdin.buffer)
    warnings.simplefilter("ignore")
    ray.init(log_to_driver=False, logging_level="error")
    job = Job(plan)
    asyncio.run(job.run())
    if not job.verdicts:
        return 0
    _, cause, code = min(job.verdicts, key=lambda each: each[0])
    say("the job has failed: " + " ".join(cause.split())[:LONGEST_VERDICT])
    return code or 1


if __name__ == "__main__":
    sys.exit(main())
