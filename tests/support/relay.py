"""The network between a daemon and its Hub, which a test can make lose things."""

import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx


class Relay(ThreadingHTTPServer):
    """`meddle(route, body, forward)` gives a reply, or None for a proxy's own error page."""

    def __init__(self, target):
        super().__init__(("127.0.0.1", 0), Passage)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.http = httpx.Client(base_url=target, timeout=90)
        self.seen = []
        self.mend()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def mend(self):
        self.meddle = lambda route, body, forward: forward(body)

    def __exit__(self, *exception):
        self.shutdown()
        self.socket.close()  # `server_close` would wait for polls that are still held


class Passage(BaseHTTPRequestHandler):
    def do_POST(self):
        relay, body = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        headers = {name: self.headers[name] for name in ("Authorization", "Content-Type")}
        relay.seen.append(body)

        def forward(content):
            with suppress(httpx.HTTPError):
                return relay.http.post(self.path, content=content, headers=headers)

        reply = relay.meddle(self.path.removeprefix("/v1/").partition("?")[0], body, forward)
        with suppress(ConnectionError):
            self.send_response(reply.status_code if reply else 404)
            self.end_headers()
            self.wfile.write(reply.content if reply else b"<h1>No such site</h1>")

    def log_message(self, *arguments):
        pass
