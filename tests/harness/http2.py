"""A bare HTTP/2 client, for calls that a gRPC library would never leave unfinished or unread."""

import socket
import struct
from collections.abc import Iterator

PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
DATA, HEADERS, SETTINGS, WINDOW_UPDATE = 0, 1, 4, 8
END_STREAM = ACK = 1
END_HEADERS = 4
MAX_CONCURRENT_STREAMS, INITIAL_WINDOW_SIZE = 3, 4
LARGEST_WINDOW = 2**31 - 1
FIRST_WINDOW = 65535


def frame(kind: int, flags: int, stream: int, payload: bytes = b"") -> bytes:
    return struct.pack(">I", len(payload))[1:] + struct.pack(">BBI", kind, flags, stream) + payload


class Connection:
    """Reads the server's settings and nothing else.

    With `open_window`, flow control lets the server send all it has, and so TCP holds it up.
    Without `polite`, the settings are never acknowledged, and so never come into force.
    """

    def __init__(self, address: str, open_window: bool = False, polite: bool = True) -> None:
        host, _, port = address.rpartition(":")
        self.socket = socket.create_connection((host.strip("[]"), int(port)), timeout=60)
        self._next_stream = 1
        window = struct.pack(">HI", INITIAL_WINDOW_SIZE, LARGEST_WINDOW if open_window else 0)
        more = struct.pack(">I", LARGEST_WINDOW - FIRST_WINDOW)
        self.socket.sendall(PREFACE + frame(SETTINGS, 0, 0, window)
                            + frame(WINDOW_UPDATE, 0, 0, more))
        size = int.from_bytes(self.socket.recv(9, socket.MSG_WAITALL)[:3], "big")
        payload = self.socket.recv(size, socket.MSG_WAITALL) if size else b""
        self.settings: dict[int, int] = {
            key: value for key, value in struct.iter_unpack(">HI", payload)}
        if polite:
            self.socket.sendall(frame(SETTINGS, ACK, 0))

    def __enter__(self) -> "Connection":
        return self

    def __exit__(self, *_: object) -> None:
        self.socket.close()

    def start(self, path: str, message: bytes | None, count: int = 1) -> None:
        """Starts calls. A message must fit one frame; with None, the request never comes."""
        self.socket.sendall(b"".join(self._frames(path, message, count)))

    def _frames(self, path: str, message: bytes | None, count: int) -> Iterator[bytes]:
        fields = {":method": "POST", ":scheme": "http", ":path": path, ":authority": "jobglot",
                  "content-type": "application/grpc", "te": "trailers"}
        block = b"".join(bytes([0, len(name)]) + name.encode() + bytes([len(text)]) + text.encode()
                         for name, text in fields.items())
        for _ in range(count):
            yield frame(HEADERS, END_HEADERS, self._next_stream, block)
            if message is not None:
                yield frame(DATA, END_STREAM, self._next_stream,
                            struct.pack(">BI", 0, len(message)) + message)
            self._next_stream += 2
