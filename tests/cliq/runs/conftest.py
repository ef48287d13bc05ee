import io
import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest.mock import patch

import httpx
import pytest

from cliq.cli import main, output
from tests.cliq.conftest import Machine
from tests.support.dispatch import FakeDaemon, publish


@dataclass
class QuickMachine(Machine):
    """Runs the command in this process, which saves starting Python for each."""

    capsys: object = None

    def run(self, *args, stdin="", exits=0, **env):
        typed = io.TextIOWrapper(io.BytesIO(stdin.encode()))
        self.capsys.readouterr()
        output._console.cache_clear()
        with (
            patch.dict(os.environ, self.environment(**env), clear=True),
            patch.multiple(sys, argv=["cliq", *args], stdin=typed),
            pytest.MonkeyPatch.context() as monkeypatch,
        ):
            monkeypatch.chdir(self.folder)
            with pytest.raises(SystemExit) as ended:
                main()
        output._console.cache_clear()
        result = subprocess.CompletedProcess(args, ended.value.code, *self.capsys.readouterr())
        assert result.returncode == exits, result.stderr
        return result

    def inside(self, name):
        (self.folder / name).mkdir(exist_ok=True)
        return QuickMachine(self.folder / name, self.env, self.capsys)

    @contextmanager
    def started(self, *args):
        """In a process of its own."""
        with subprocess.Popen(
            [sys.executable, "-m", "cliq", *args],
            cwd=self.folder,
            env=self.environment(),
            encoding="utf-8",
            **dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE),
        ) as process:
            try:
                yield process
            finally:
                process.kill()


@pytest.fixture
def cliq(cliq, capsys):
    return QuickMachine(cliq.folder, cliq.env, capsys)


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
