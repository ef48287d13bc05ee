import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

from tests.support.dispatch import FakeDaemon, publish


@pytest.fixture
def daemon(hub, cast, cliq):
    """A daemon, the team `ship` for it to run, and `cliq` logged in as the operator."""
    cliq.env["CLIQ_TOKEN"] = cast.operator.token
    publish(cast.operator)
    return FakeDaemon(cast.admin, cast.realm, name="box")


@pytest.fixture
def run(cliq, daemon):
    cliq.run("run", "@acme/ship", "--name", "nightly")
    return daemon.start()


@pytest.fixture
def gateway(hub, cliq):
    """A proxy between `cliq` and the Hub. Each fault in `faults[route]` spoils one reply."""
    faults = {}

    class Handler(BaseHTTPRequestHandler):
        def relay(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            reply = upstream.request(
                self.command, self.path, content=body, headers=[*self.headers.items()]
            )
            pending = faults.get(self.path.partition("?")[0].removeprefix("/v1/"))
            status, content = pending.pop(0)(reply.content) if pending else (None, reply.content)
            self.send_response(status or reply.status_code)
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_POST = relay

        def log_message(self, *args):
            pass

    with (
        httpx.Client(base_url=hub) as upstream,
        ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server,
    ):
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        cliq.env["CLIQ_API_URL"] = f"http://127.0.0.1:{server.server_port}"
        yield faults
        server.shutdown()
