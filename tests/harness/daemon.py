"""A real jobglotd on free ports of this machine, and clients for it."""

import functools
import json
import os
import shutil
import signal
import subprocess
import tempfile
import urllib.request
from pathlib import Path
from typing import Any

import grpc
import pytest
from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory

from harness.process import ROOT, Result, output_of, program, run, wait_for

SERVICE = "jobglot.v1.TranslationService"
FREE_PORTS = {"--listen": "127.0.0.1:0", "--metrics-listen": "127.0.0.1:0"}

Json = dict[str, Any]


@functools.cache
def _pool() -> Any:
    """The API's descriptors, from the proto files rather than from the daemon under test."""
    roots = (ROOT / "proto", "/usr/share/grpc-proto",
             "/usr/share/gocode/src/github.com/gogo/googleapis")
    protos = ("jobglot/v1/translation_service.proto", "grpc/health/v1/health.proto",
              "google/rpc/status.proto")
    with tempfile.NamedTemporaryFile() as output:
        output_of("protoc", "--include_imports", f"--descriptor_set_out={output.name}",
                  *(f"--proto_path={root}" for root in roots), *protos)
        files = descriptor_pb2.FileDescriptorSet.FromString(output.read())
    pool = descriptor_pool.DescriptorPool()
    for file in files.file:
        pool.Add(file)
    return pool


@functools.cache
def message_class(name: str) -> Any:
    return message_factory.MessageFactory(_pool()).GetPrototype(_pool().FindMessageTypeByName(name))


def _to_json(message: Any) -> Json:
    return dict(json_format.MessageToDict(message, preserving_proto_field_name=True))


def serialize(method: str, request: Json, service: str = SERVICE) -> bytes:
    described = _pool().FindServiceByName(service).methods_by_name[method]
    message = json_format.ParseDict(request, message_class(described.input_type.full_name)())
    return bytes(message.SerializeToString())


class Refusal(Exception):
    """A call's failure, with its status details unpacked."""

    def __init__(self, error: Any) -> None:
        super().__init__(f"{error.code().name}: {error.details()}")
        self.code: str = error.code().name
        self.message: str = error.details()
        trailers = dict(error.trailing_metadata())
        self.raw_details: bytes = trailers.get("grpc-status-details-bin", b"")
        self.status = message_class("google.rpc.Status").FromString(self.raw_details)
        found = message_class("jobglot.v1.DiagnosticList")()
        for detail in self.status.details:
            detail.Unpack(found)
        self.diagnostics: list[Json] = _to_json(found).get("diagnostics", [])
        self.omitted: int = found.omitted


class Daemon:
    """Runs from its creation to the end of a `with` block."""

    def __init__(self, *flags: str | Path, variables: dict[str, str] | None = None) -> None:
        ports = [f"{flag}={value}" for flag, value in FREE_PORTS.items() if flag not in flags]
        self._log = tempfile.NamedTemporaryFile()
        self.process = subprocess.Popen([program("jobglotd"), *ports, *flags],
                                        stdout=self._log, stderr=self._log,
                                        env={**os.environ, **(variables or {})})
        try:
            serving = wait_for(self._serving, "the daemon to start", timeout=60)
        except BaseException:
            self.process.kill()
            raise
        self.address: str = serving["listen"]
        self.probe_address: str = serving["probe_listen"]
        self.http_address: str = serving["http_listen"]
        self.metrics_address: str = serving["metrics_listen"]
        self.channel = grpc.insecure_channel(self.address, [("grpc.enable_http_proxy", 0)])

    def __enter__(self) -> "Daemon":
        return self

    def __exit__(self, *_: object) -> None:
        assert self.stop() == 0, self.log_text()

    def stop(self, how: signal.Signals = signal.SIGTERM) -> int:
        self.channel.close()
        self.process.send_signal(how)
        try:
            return self.process.wait(timeout=30)
        finally:
            self.process.kill()

    def log_text(self) -> str:
        return Path(self._log.name).read_text()

    def log(self) -> list[Json]:
        return [json.loads(line) for line in self.log_text().split("\n")[:-1]]

    def call(self, method: str, request: Json, service: str = SERVICE, channel: Any = None) -> Json:
        """Takes and returns the messages' JSON form. A failure raises Refusal."""
        described = _pool().FindServiceByName(service).methods_by_name[method]
        send = (channel or self.channel).unary_unary(f"/{service}/{method}")
        try:
            reply = send(serialize(method, request, service), timeout=60)
        except grpc.RpcError as error:
            raise Refusal(error) from None
        return _to_json(message_class(described.output_type.full_name).FromString(reply))

    def health(self, name: str = "", channel: Any = None) -> str:
        reply = self.call("Check", {"service": name}, "grpc.health.v1.Health", channel)
        return str(reply["status"])

    def grpcurl(self, *arguments: str, request: Json | None = None) -> Result:
        """Skips the test if there is no grpcurl."""
        if shutil.which("grpcurl") is None:
            pytest.skip("grpcurl is not on the PATH")
        data = () if request is None else ("-d", "@")
        return run("grpcurl", "-plaintext", *data, self.address, *arguments,
                   stdin=json.dumps(request))

    def metrics(self) -> dict[str, float]:
        """Each series' value, by its name and labels as the endpoint prints them."""
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"http://{self.metrics_address}/metrics", timeout=30) as reply:
            lines = reply.read().decode().splitlines()
        samples = (line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
        return {series: float(value) for series, value in samples}

    def _serving(self) -> Json | None:
        assert self.process.poll() is None, f"the daemon exited:\n{self.log_text()}"
        return next((entry for entry in self.log() if entry["event"] == "serving"), None)
