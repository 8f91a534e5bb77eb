"""Plugins on loopback: the example, one that a test scripts, and one that hangs."""

import functools
import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self

import grpc
import pytest
from jobglot.v1 import backend_plugin_pb2 as messages

from harness.daemon import Daemon, Json, Refusal
from harness.process import ROOT, wait_for

SERVICE = "jobglot.v1.BackendPluginService"
METHODS = messages.DESCRIPTOR.services_by_name["BackendPluginService"].methods_by_name
THREADS = 256


def configuration(*backends: Json, **more: Any) -> str:
    """The text of a source with these entries."""
    return json.dumps({"backends": backends, **more})


class Endpoint:
    endpoint: str

    def entry(self, name: str, **settings: Any) -> Json:
        """Its entry of `backends`, with the longest timeout, since a test's machine may be slow."""
        return {"name": name, "endpoint": self.endpoint, "timeout": "60s", **settings}


class ExamplePlugin(Endpoint):
    """Runs examples/plugin from its creation to the end of a `with` block."""

    def __init__(self, *flags: str | Path, listen: str = "127.0.0.1:0") -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-m", "examples.plugin", "--listen", listen, *flags], cwd=ROOT,
            env=os.environ | {"PYTHONPATH": "clients/python"}, stdout=subprocess.PIPE, text=True)
        assert self._process.stdout
        said = self._process.stdout.readline()
        assert said.startswith("serving on "), "the example did not start"
        self.endpoint = said.split()[-1]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.terminate()
        try:
            assert self._process.wait(timeout=30) == 0
        finally:
            self._process.kill()


class ScriptedPlugin(Endpoint):
    """Serves in this process, from its creation to the end of a `with` block.

    An entry of `replies` is a response's fields, its bytes, or a function from the call's context
    to one of those.
    """

    def __init__(self, document: str = "written\n") -> None:
        program = {"containers": [{"command": ["true"]}]}
        self.replies: dict[str, Json | bytes | Callable[[Any], Json | bytes]] = {
            "Describe": {"reads": True, "writes": True, "written_fields": ["name", "groups"]},
            "Read": {"jobs": [{"job": {"name": "read", "groups": [program]}}]},
            "Write": {"documents": [{"name": "job.txt", "content": document}]}}
        # What each method was asked, in order.
        self.requests: dict[str, list[Any]] = {name: [] for name in METHODS}
        handlers = {name: grpc.unary_unary_rpc_method_handler(functools.partial(self._answer, name))
                    for name in METHODS}
        self._server = grpc.server(ThreadPoolExecutor(THREADS),
                                   [grpc.method_handlers_generic_handler(SERVICE, handlers)])
        self.endpoint = f"127.0.0.1:{self._server.add_insecure_port('127.0.0.1:0')}"
        self._server.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._server.stop(grace=None).wait()

    def _answer(self, method: str, request: bytes, context: Any) -> bytes:
        self.requests[method].append(getattr(messages, f"{method}Request").FromString(request))
        reply = self.replies[method]
        if callable(reply):
            reply = reply(context)
        if isinstance(reply, bytes):
            return reply
        return bytes(getattr(messages, f"{method}Response")(**reply).SerializeToString())


class HungPlugin(ScriptedPlugin):
    """Holds each call of these methods until `release`, or until its caller gives it up."""

    def __init__(self, methods: tuple[str, ...] = ("Read", "Write")) -> None:
        super().__init__()
        # The calls that it holds now, and those that their callers gave up.
        self.held = 0
        self.abandoned = 0
        self._released = False
        self._changed = threading.Condition()
        for method in methods:
            self.replies[method] = functools.partial(self._hold, self.replies[method])

    def await_held(self, count: int) -> None:
        wait_for(lambda: self.held == count or None, f"{count} calls to be held", timeout=50)

    def release(self) -> None:
        """Answers the calls that it holds, and all later ones."""
        self._released = True
        self._wake()

    def _wake(self) -> None:
        with self._changed:
            self._changed.notify_all()

    def _hold(self, reply: Any, context: Any) -> Any:
        with self._changed:
            self.held += 1
            context.add_callback(self._wake)
            self._changed.wait_for(lambda: self._released or not context.is_active())
            self.held -= 1
            self.abandoned += not self._released
        return reply


def serving(folder: Path, *entries: Json) -> Daemon:
    """A daemon that reads the folder, where it finds these entries in plugins.yaml."""
    (folder / "plugins.yaml").write_text(configuration(*entries))
    return Daemon("--config", folder)


def backends(daemon: Daemon) -> dict[str, Json]:
    return {each["name"]: each for each in daemon.call("ListBackends", {})["backends"]}


def await_health(daemon: Daemon, name: str, health: str) -> Json:
    """Returns the backend as it is then listed."""
    def listed() -> Json | None:
        found = backends(daemon).get(name, {})
        return found if found.get("health") == f"BACKEND_HEALTH_{health}" else None

    return wait_for(listed, f"{name} to be {health}", timeout=60)


def refusal_of(daemon: Daemon, method: str, request: Json) -> Refusal:
    with pytest.raises(Refusal) as caught:
        daemon.call(method, request)
    return caught.value
