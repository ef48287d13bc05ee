"""The processes of `serve`: web workers and, without Redis, Celery. All end with their parent."""

import asyncio
import gc
import multiprocessing
import os
import resource
import socket
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from multiprocessing.process import BaseProcess
from typing import Any, Self

from celery import beat, current_app
from django import setup
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connection
from django.urls import reverse
from django.utils.module_loading import import_string
from granian import Granian, loops
from granian.constants import HTTPModes, Interfaces
from granian.http import HTTP1Settings
from granian.log import LogLevels

from cliq.core.builtins import builtin_manifests
from hub.ops.stopping import WorkerLoop, accept_termination, stop_on_signal

_STOP_SECONDS = 10
_MOST_CONNECTIONS = 16_384  # of each worker. Every daemon keeps one or two open


@dataclass(frozen=True)
class Bind:
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> Self:
        """Raises `ValueError` for anything but HOST:PORT, and `OSError` for an unknown host."""
        host, _, port = text.rpartition(":")
        if not host or not 0 < int(port) < 65536:
            raise ValueError(text)
        return cls(host.strip("[]") if ":" in host else socket.gethostbyname(host), int(port))

    @property
    def reachable_host(self) -> str:
        return {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)

    @property
    def url(self) -> str:
        host = f"[{self.reachable_host}]" if ":" in self.host else self.reachable_host
        return f"http://{host}:{self.port}"

    def require_free(self) -> None:
        """Raises `OSError`. granian would share a port with another Hub without a word."""
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        socket.create_server((self.host, self.port), family=family).close()


def serve(bind: Bind, *, workers: int, with_jobs: bool, on_ready: Callable[[], None]) -> None:
    """Serve until a signal says to stop. `on_ready` is called once requests are answered."""
    server = Granian(
        "hub.asgi:application",
        address=bind.host,
        port=bind.port,
        interface=Interfaces.ASGINL,
        workers=workers,
        websockets=False,
        http=HTTPModes.http1,  # to tell the version, granian would wait for ever for a first byte
        http1_settings=HTTP1Settings(header_read_timeout=settings.IDLE_SECONDS * 1000),
        backpressure=_MOST_CONNECTIONS,
        log_level=LogLevels.error,
        log_dictconfig=settings.LOGGING,
        respawn_failed_workers=True,
        workers_kill_timeout=_STOP_SECONDS,
    )
    if settings.METRICS_TOKEN:
        from hub.ops.metrics import share_between_processes

        share_between_processes(settings.DATA_DIR / "metrics" / f"{bind.host}-{bind.port}")
    os.environ["CELERY_SKIP_CHECKS"] = "1"  # `serve` has run them
    _allow_open_files()
    _release_database()
    _load_what_children_share()
    gc.freeze()  # or the collector would write to, and so copy, the pages that the children share
    gc.set_threshold(2_000)  # a request's memory is freed only by the collector
    stop_on_signal(server.signal_handler_interrupt)
    with _kept_running(_run_jobs) if with_jobs else nullcontext():
        threading.Thread(target=_await_port, args=(bind, on_ready), daemon=True).start()
        server.serve(target_loader=_load_application)


@loops.register("auto")
def _worker_loop() -> asyncio.AbstractEventLoop:
    asyncio.set_event_loop(loop := WorkerLoop())
    return loop


def run_apart(work: Callable[[], None]) -> None:
    """In a process of its own. What it left in this one's memory would stay there for good."""
    _release_database()
    with ProcessPoolExecutor(1, initializer=_set_up_child) as process:
        process.submit(work).result()


def _load_what_children_share() -> None:
    """Once, before the fork, and not once in each."""
    get_wsgi_application()
    reverse("home")  # which compiles every route
    builtin_manifests()
    current_app.loader.import_default_modules()


def _allow_open_files() -> None:
    """The usual soft limit of 1,024 would be that many daemons."""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):  # macOS gives a hard limit that it does not grant
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


def _release_database() -> None:
    """Forked workers must not share this process's connections."""
    connection.close()
    if close_pool := getattr(connection, "close_pool", None):
        close_pool()


def _await_port(bind: Bind, on_ready: Callable[[], None]) -> None:
    while True:
        try:
            socket.create_connection((bind.reachable_host, bind.port)).close()
        except OSError:
            time.sleep(0.05)
        else:
            return on_ready()


def _load_application(target: str) -> Any:
    _end_with_parent()
    return import_string(target.replace(":", "."))


def _run_jobs() -> None:
    """A Celery worker, with beat in a thread, which saves the memory of a process."""

    def keep_time() -> None:
        try:
            beat.Service(current_app, scheduler_cls=beat.Scheduler).start()
        finally:
            os._exit(1)  # to be started again

    accept_termination()
    _set_up_child()
    threading.Thread(target=keep_time, daemon=True).start()
    # Not through Celery's command line, which loads 6 MB for its shell.
    current_app.Worker(
        pool_cls="threads", concurrency=4, without_gossip=True, without_mingle=True, quiet=True
    ).start()


def _set_up_child() -> None:
    _end_with_parent()
    setup()  # for a system that spawns and does not fork


def _end_with_parent() -> None:
    """A parent that is killed outright cannot stop its children, so they watch it."""

    def watch(parent: BaseProcess) -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, args=(multiprocessing.parent_process(),), daemon=True).start()


@contextmanager
def _kept_running(work: Callable[[], None]) -> Iterator[None]:
    stopping = threading.Event()

    def start() -> BaseProcess:
        child = multiprocessing.Process(target=work)
        child.start()
        return child

    def supervise(child: BaseProcess) -> None:
        while not stopping.wait(2):
            child = child if child.is_alive() else start()
        child.terminate()
        child.join(_STOP_SECONDS)
        child.kill()

    supervisor = threading.Thread(target=supervise, args=(start(),))
    supervisor.start()
    try:
        yield
    finally:
        stopping.set()
        supervisor.join()
