"""A webhook receiver on loopback, which keeps what it is sent."""

import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from standardwebhooks import Webhook

CANARY = "canary-in-the-url"
PRIVATE = "canary-in-the-reply"


@dataclass
class Received:
    path: str
    headers: dict
    body: bytes

    def verified(self, secret):
        return Webhook(secret).verify(self.body, self.headers)


class Receiver(ThreadingHTTPServer):
    """`replies` are used up in turn: each is a status, or a function that writes to the socket."""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.origin}/hooks/{CANARY}?key={CANARY}"
        self.received, self.replies = [], []
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def handle_error(self, request, client_address):
        """The Hub hangs up once it has the status."""

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.received.append(Received(self.path, dict(self.headers), body))
        reply = self.server.replies.pop(0) if self.server.replies else 200
        if callable(reply):
            return reply(self.wfile)
        self.send_response(reply, PRIVATE)
        self.send_header("Location", "/moved")
        self.end_headers()
        return self.wfile.write(PRIVATE.encode())

    def log_message(self, *arguments):
        pass
