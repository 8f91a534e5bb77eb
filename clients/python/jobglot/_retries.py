"""Which failures are tried again, and when.

gRPC's own retries stop after five attempts, or once a reply has begun, which loses calls to a
replica that dies. No call has side effects, so any may be sent again.
"""

import logging
import random
import time

import grpc

from jobglot._errors import Error, from_rpc_error, status_details

DEFAULT_TIMEOUT = 60.0

_FIRST_PAUSE = 0.02
_LONGEST_PAUSE = 1.0
_WARN_AFTER = 2.0

# How a stream ends when its server dies.
_BROKEN_STREAM = (grpc.StatusCode.CANCELLED, grpc.StatusCode.INTERNAL, grpc.StatusCode.UNKNOWN)
# For failures that may as well be lasting: a broken stream, or a plugin that is down.
_MOST_DOUBTFUL_RETRIES = 8

_log = logging.getLogger("jobglot")


class Attempts:
    """The attempts at one call, which share one deadline."""

    def __init__(self, address: str, timeout: float) -> None:
        self._address = address
        self._start = time.monotonic()
        self._deadline = self._start + timeout
        self._pause = _FIRST_PAUSE
        self._doubtful_retries = 0
        self._warned = False
        self._last: Error | None = None

    def time_left(self) -> float:
        return max(0.0, self._deadline - time.monotonic())

    def pause_after(self, failure: grpc.RpcError) -> float:
        """The seconds to wait before the next attempt. Raises Error if there is to be none."""
        error = from_rpc_error(failure)
        if error.code == grpc.StatusCode.DEADLINE_EXCEEDED and self._last:
            error = Error(error.code, f"{error.message}; the attempt before gave {self._last}")
        pause = self._pause * random.uniform(0.5, 1.0)
        if not self._may_pass(error, status_details(failure)) or pause >= self.time_left():
            raise error from None
        self._pause = min(2 * self._pause, _LONGEST_PAUSE)
        self._last = error
        self._report(error)
        return pause

    def _may_pass(self, error: Error, details: bytes | None) -> bool:
        if error.code == grpc.StatusCode.RESOURCE_EXHAUSTED:
            # gRPC gives a message that is too large the same code as overload.
            return "larger than max" not in error.message
        unavailable = bool(error.code == grpc.StatusCode.UNAVAILABLE)
        # Only the daemon's own answers have details.
        if error.code in _BROKEN_STREAM if details is None else unavailable:
            self._doubtful_retries += 1
            return self._doubtful_retries <= _MOST_DOUBTFUL_RETRIES
        return unavailable

    def _report(self, error: Error) -> None:
        """Warns once, so that a wrong address does not look like a hang."""
        warn = not self._warned and time.monotonic() - self._start > _WARN_AFTER
        self._warned |= warn
        _log.log(logging.WARNING if warn else logging.DEBUG, "retrying %s for up to %.0f s: %s",
                 self._address, self.time_left(), error)
