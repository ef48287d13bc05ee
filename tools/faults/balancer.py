"""A load balancer on loopback, which gives each request to the next Hub that takes a connection."""

import select
import socket
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from socketserver import BaseRequestHandler, ThreadingTCPServer


class Balancer(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Relay)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.ports: list[int] = []
        self.requests: Counter[int] = Counter()  # by port
        self.hand_outs: Counter[int] = Counter()  # replies that held a run's plan, by port
        self._turns = count()

    def connect(self) -> socket.socket | None:
        first = next(self._turns) % len(self.ports)
        for port in self.ports[first:] + self.ports[:first]:
            with suppress(ConnectionError):
                return socket.create_connection(("127.0.0.1", port))
        return None


class _Relay(BaseRequestHandler):
    server: Balancer

    def handle(self) -> None:
        if hub := self.server.connect():
            with hub, suppress(OSError):
                self._relay(hub, hub.getpeername()[1])

    def _relay(self, hub: socket.socket, port: int) -> None:
        self.server.requests[port] += 1
        # With one request to a connection, no client stays with one Hub.
        hub.sendall(self.request.recv(65536).replace(b"\r\n", b"\r\nConnection: close\r\n", 1))
        other_end = {hub: self.request, self.request: hub}
        while True:
            for end in select.select(list(other_end), [], [])[0]:
                if not (data := end.recv(65536)):
                    return
                self.server.hand_outs[port] += end is hub and b'"plan":' in data
                other_end[end].sendall(data)


@contextmanager
def balancing() -> Iterator[Balancer]:
    with Balancer() as balancer:
        threading.Thread(target=balancer.serve_forever, daemon=True).start()
        try:
            yield balancer
        finally:
            balancer.shutdown()
