"""A real Hub on loopback, in processes of its own, for the demo and the tests."""

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import httpx

ROOT = Path(__file__).resolve().parent.parent
PASSWORD = "a password for a throwaway hub"
_FOREIGN = ("HUB_", "CLIQ_", "DJANGO_", "DATABASE_URL", "REDIS_URL")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


class LocalHub:
    def __init__(
        self, data_dir: Path, *, port: int = 0, workers: int = 1, env: Mapping[str, str] = {}
    ) -> None:
        self.data_dir = data_dir
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.workers = workers
        self.program = [sys.executable, str(ROOT / "manage.py")]
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(_FOREIGN)}
        self.env = {**inherited, "HUB_DATA_DIR": str(data_dir), "HUB_URL": self.url, **env}
        self.log_path = data_dir.with_suffix(".log")
        self.process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.kill()

    @property
    def log(self) -> str:
        return self.log_path.read_text() if self.log_path.exists() else ""

    def start(self) -> None:
        """Start `serve`, and wait until it answers."""
        greetings = self.log.count("Cliq Hub is at")
        arguments = ["serve", "--bind", f"127.0.0.1:{self.port}", "--workers", str(self.workers)]
        with self.log_path.open("ab") as log:
            self.process = subprocess.Popen(
                [*self.program, *arguments], env=self.env, stdout=log, stderr=log
            )
        deadline = time.monotonic() + 300
        while self.log.count("Cliq Hub is at") == greetings:
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.stop()
                raise RuntimeError(f"The Hub did not start:\n{self.log}")
            time.sleep(0.05)

    def stop(self) -> None:
        if self.process:
            self.process.terminate()
            self.process.wait()

    def kill(self) -> None:
        """With SIGKILL. Its workers then exit on the spot, where a stop takes some seconds."""
        if self.process and self.process.poll() is None:
            self.process.kill()
            self.process.wait()
            while _is_open(self.port):
                time.sleep(0.02)

    def manage(self, *arguments: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [*self.program, *arguments], env=self.env, input=stdin, capture_output=True, text=True
        )

    def sign_in(self, username: str) -> httpx.Client:
        """A client with that person's browser session."""
        client = httpx.Client(base_url=self.url, timeout=60)
        client.get(self.manage("sign_in_link", username).stdout.strip())
        return client

    def bootstrap(self, org: str, username: str) -> "Session":
        done = self.manage(
            *("bootstrap", "--org", org, "--username", username),
            *("--email", f"{username}@example.com", "--password-stdin", "--json"),
            stdin=PASSWORD + "\n",
        )
        if done.returncode:
            raise RuntimeError(done.stderr)
        return Session(self.url, **json.loads(done.stdout))


class Session:
    """The public API of a Hub, as the bearer of one token."""

    def __init__(self, url: str, token: str, org_id: str = "", realm_id: str = "") -> None:
        self.token, self.org_id, self.realm_id = token, org_id, realm_id
        headers = {"Authorization": f"Bearer {token}"}
        self.http = httpx.Client(base_url=f"{url}/v1/", headers=headers, timeout=60)

    def data(self, route: str, /, **body: Any) -> Any:
        reply = self.http.post(route, json=body)
        if reply.is_error:
            raise RuntimeError(f"{route}: {reply.text}")
        return reply.json().get("data", reply.json())


def _is_open(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
