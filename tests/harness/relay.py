"""A network between a client and a server on loopback, which a test can break."""

import contextlib
import select
import socket
import threading
from collections.abc import Callable


class Relay:
    """Passes TCP connections on to `server_port` until the end of a `with` block."""

    def __init__(self, server_port: int) -> None:
        # While set, connections stay open and nothing gets through.
        self.silent = False
        # Runs before a connection is passed on, with its number, from 1.
        self.on_connection: Callable[[int], None] = lambda number: None
        self.connections = 0
        self._server_port = server_port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port: int = self._listener.getsockname()[1]
        self._clients: list[socket.socket] = []
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self) -> "Relay":
        return self

    def __exit__(self, *_: object) -> None:
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self.cut()

    def cut(self) -> None:
        """Breaks the connections that are open."""
        for client in list(self._clients):
            with contextlib.suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                self._clients.append(client)
                self.connections += 1
                self.on_connection(self.connections)
                threading.Thread(target=self._pass_on, args=(client,), daemon=True).start()

    def _pass_on(self, client: socket.socket) -> None:
        address = ("127.0.0.1", self._server_port)
        with contextlib.suppress(OSError), client, socket.create_connection(address) as server:
            open_ends = [client, server]
            while client in open_ends:
                for end in select.select(open_ends, [], [])[0]:
                    data = end.recv(1 << 16)
                    if not data and not self.silent:
                        return
                    if not data:
                        open_ends.remove(end)
                    elif not self.silent:
                        (server if end is client else client).sendall(data)
