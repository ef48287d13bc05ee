"""PostgreSQL, Redis and an S3 server on loopback. Each can restart with its port and its data.

with Postgres() as postgres, Redis() as redis, S3() as s3:
    hub = LocalHub(folder, env={**postgres.env, **redis.env, **s3.env})
"""

import contextlib
import logging
import os
import secrets
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, Self

import psycopg
import redis

from tools.local_hub import free_port


def postgres_programs() -> Path | None:
    """The folder of PostgreSQL's server programs, which Debian keeps off the PATH."""
    found = sorted(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3])
    )
    initdb = found[-1] if found else shutil.which("initdb")
    return Path(initdb).parent if initdb else None


class Service(ABC):
    """A server that `with` starts, and at the end stops and deletes."""

    def __init__(self) -> None:
        self.port = free_port()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    @property
    @abstractmethod
    def env(self) -> dict[str, str]:
        """The variables that point a Hub at it."""

    @abstractmethod
    def start(self) -> None:
        """Start it, and wait until it answers."""

    @abstractmethod
    def stop(self) -> None:
        """Stop it at once, as a crash would. Does nothing if it is not running."""


class _Program(Service):
    """A service that is a child process, with a folder of its own."""

    stop_signal = signal.SIGKILL

    def __init__(self) -> None:
        super().__init__()
        self.folder = Path(tempfile.mkdtemp(prefix=f"cliq-{type(self).__name__.lower()}-"))
        self.process: subprocess.Popen[bytes] | None = None

    def __exit__(self, *exception: object) -> None:
        self.stop()
        shutil.rmtree(self.folder)

    @abstractmethod
    def answers(self) -> bool: ...

    def launch(self, command: list[str], **options: Any) -> None:
        log_path = self.folder / "log"
        with log_path.open("ab") as log:
            self.process = subprocess.Popen(
                command, cwd=self.folder, stdout=log, stderr=log, **options
            )
        deadline = time.monotonic() + 60
        while not self.answers():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.stop()
                raise RuntimeError(f"{command[0]} did not start:\n{log_path.read_text()}")
            time.sleep(0.05)

    def stop(self) -> None:
        if self.process:
            self.process.send_signal(self.stop_signal)
            self.process.wait()


class Postgres(_Program):
    stop_signal = signal.SIGQUIT  # its "immediate" mode, which also ends its children

    def __init__(self, *, fsync: bool = False) -> None:
        """Without `fsync` it survives its own crash, though not the machine's."""
        if not (programs := postgres_programs()):
            raise RuntimeError("PostgreSQL's server programs are not installed.")
        super().__init__()
        self.programs = programs
        self.fsync = fsync
        self.url = f"postgres://hub@127.0.0.1:{self.port}/postgres"

    @property
    def env(self) -> dict[str, str]:
        return {"DATABASE_URL": self.url}

    def start(self) -> None:
        user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        if not (self.folder / "data").exists():
            if user:
                shutil.chown(self.folder, user)
            options = "-D data -U hub -A trust -E UTF8 --locale=C.UTF-8 --no-sync"
            subprocess.run(
                [self.programs / "initdb", *options.split()],
                cwd=self.folder,
                user=user,
                stdout=subprocess.DEVNULL,
                check=True,
            )
        options = f"-D data -h 127.0.0.1 -p {self.port} -N 200 -c fsync={self.fsync}"
        self.launch([str(self.programs / "postgres"), *options.split(), "-k", ""], user=user)

    def answers(self) -> bool:
        with contextlib.suppress(psycopg.OperationalError), psycopg.connect(self.url):
            return True
        return False


class Redis(_Program):
    @property
    def url(self) -> str:
        return f"redis://127.0.0.1:{self.port}/0"

    @property
    def env(self) -> dict[str, str]:
        return {"REDIS_URL": self.url}

    def start(self) -> None:
        self.launch(f"redis-server --bind 127.0.0.1 --port {self.port} --appendonly yes".split())

    def answers(self) -> bool:
        with contextlib.suppress(redis.ConnectionError), redis.Redis.from_url(self.url) as client:
            return bool(client.ping())
        return False


class S3(Service):
    """moto, on a thread, with one bucket. Its objects are in this process's memory."""

    def __init__(self) -> None:
        super().__init__()
        self.url = f"http://127.0.0.1:{self.port}"
        self.bucket = f"hub-{secrets.token_hex(4)}"
        self._server: Any = None

    @property
    def env(self) -> dict[str, str]:
        return {
            "HUB_S3_BUCKET": self.bucket,
            "AWS_ENDPOINT_URL": self.url,
            "AWS_ENDPOINT_URL_S3": self.url,  # it would win over the other, if it were inherited
            "AWS_ACCESS_KEY_ID": "dummy",
            "AWS_SECRET_ACCESS_KEY": "dummy",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def start(self) -> None:
        # Imported here, because it takes a second that the other services can do without.
        from moto.moto_server.werkzeug_app import create_backend_app
        from werkzeug.serving import make_server

        logging.getLogger("werkzeug").setLevel(logging.WARNING)
        app = create_backend_app("s3")
        app.test_client().put(f"/{self.bucket}", base_url=self.url)
        self._server = make_server("127.0.0.1", self.port, app, threaded=True)
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def stop(self) -> None:
        if self._server:
            self._server.shutdown()
            self._server.server_close()
            self._server = None
