"""Marks calls, so that they can be found in the daemon's log."""

import contextlib
import contextvars
from collections.abc import Iterator

_CURRENT = contextvars.ContextVar("request_id", default="")


@contextlib.contextmanager
def request_id(text: str) -> Iterator[None]:
    """Sends `text` as the x-request-id of each call that this thread or task makes in the block."""
    if not (text.isascii() and text.isprintable()):
        raise ValueError(f"a request ID must be printable ASCII, and {text!r} is not")
    token = _CURRENT.set(text)
    try:
        yield
    finally:
        _CURRENT.reset(token)


def metadata() -> tuple[tuple[str, str], ...]:
    return (("x-request-id", _CURRENT.get()),) if _CURRENT.get() else ()
