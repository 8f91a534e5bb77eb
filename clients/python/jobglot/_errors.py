"""Failed calls, with what the daemon said about them."""

from collections.abc import Sequence
from typing import Any

import grpc
from google.protobuf import any_pb2, empty_pb2, unknown_fields
from google.protobuf.message import DecodeError

from jobglot.v1.diagnostic_pb2 import Diagnostic, DiagnosticList, Severity

_DETAILS_KEY = "grpc-status-details-bin"
_DETAILS_FIELD = 3


class Error(Exception):
    """A call failed.

    Attributes:
        code: The gRPC status.
        message: The cause, the place and the fix.
        diagnostics: The findings that fit in the status, errors first.
        omitted: How many more there are. `validate` returns them all.
    """

    def __init__(self, code: grpc.StatusCode, message: str,
                 diagnostics: Sequence[Diagnostic] = (), omitted: int = 0) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message
        self.diagnostics = list(diagnostics)
        self.omitted = omitted

    def __str__(self) -> str:
        return f"{self.code.name}: {self.message}"


class Refused(Error):
    """The job or the request is at fault (INVALID_ARGUMENT); sending it again will not help."""


def describe(diagnostic: Diagnostic) -> str:
    """A finding as one line for people: its place, severity, message, code and hint."""
    severity = Severity.Name(diagnostic.severity).removeprefix("SEVERITY_").lower()
    line = f"line {diagnostic.line}" if diagnostic.line else ""
    parts = (diagnostic.file, line, severity, diagnostic.path, diagnostic.message)
    hint = f"; hint: {diagnostic.hint}" if diagnostic.hint else ""
    allowed = ", allowed" if diagnostic.allowed else ""
    return f"{': '.join(filter(None, parts))} [{diagnostic.code}{allowed}]{hint}"


def status_details(failure: grpc.RpcError) -> bytes | None:
    """The google.rpc.Status that the daemon adds to each failure of its own."""
    trailers = failure.trailing_metadata() or ()
    return next((value for key, value in trailers if key == _DETAILS_KEY), None)


def _diagnostics(status: bytes) -> DiagnosticList:
    # Read without its class: a second google/rpc/status.proto in a process would clash with that
    # of googleapis-common-protos.
    found = DiagnosticList()
    try:
        fields: Any = unknown_fields.UnknownFieldSet(empty_pb2.Empty.FromString(status))
        for field in fields:
            if field.field_number == _DETAILS_FIELD and isinstance(field.data, bytes):
                any_pb2.Any.FromString(field.data).Unpack(found)
    except DecodeError:
        # A proxy's own details must not hide the code and the message.
        found.Clear()
    return found


def from_rpc_error(failure: grpc.RpcError) -> Error:
    found = _diagnostics(status_details(failure) or b"")
    kind = Refused if failure.code() == grpc.StatusCode.INVALID_ARGUMENT else Error
    return kind(failure.code(), failure.details() or "", found.diagnostics, found.omitted)
