"""Serving Django's WSGI application from an ASGI server, on a pool of threads.

A thread never waits for a client. The event loop receives the whole body before Django is called,
and sends the reply afterwards. A passage between the two costs about as much as a query, so an
ordinary request makes only one.
"""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from contextvars import Context
from dataclasses import dataclass
from http import HTTPStatus
from io import BytesIO
from typing import IO, Any, TypeVar

from django.conf import settings
from django.db import close_old_connections

from hub.common.errors import RefusalError, UnavailableError
from hub.ops.admission import ADMISSION, Admission, Spool
from hub.ops.client import Client, Headers, Receive, Send
from hub.web.transient import as_unavailable

T = TypeVar("T")
Wsgi = Callable[[Any, Any], Any]
Handler = Callable[["Exchange"], Awaitable[None]]

_SMALL = 256 * 1024  # a body up to this size is taken from anyone, and kept in memory
_threads = ThreadPoolExecutor(settings.REQUEST_THREADS, "request")


class Bridge:
    def __init__(self, django: Wsgi, handlers: Mapping[str, Handler]) -> None:
        """`handlers` answer the paths for which Django is to be called more than once."""
        self._django, self._handlers = django, handlers

    async def __call__(self, scope: Any, receive: Receive, send: Send) -> None:
        exchange = Exchange(self._django, scope, receive, send)
        with suppress(ConnectionResetError, TimeoutError):
            with closing(exchange):
                if (refusal := await exchange.receive_body()) is None:
                    handler = self._handlers.get(scope["path"], _answer_once)
                    await (_answer_once if scope["method"] == "HEAD" else handler)(exchange)
            if refusal:
                await exchange.refuse(refusal)


async def _answer_once(exchange: "Exchange") -> None:
    await exchange.send(await exchange.call())


@dataclass
class Reply:
    status: int
    headers: Headers
    body: bytes = b""
    stream: Any = None  # in place of `body`, Django's streaming response

    @property
    def headers_without_length(self) -> Headers:
        return [pair for pair in self.headers if pair[0] != b"content-length"]


class Exchange:
    """One request."""

    def __init__(self, django: Wsgi, scope: Any, receive: Receive, send: Send) -> None:
        self._django, self.scope, self._environ = django, scope, _environ_of(scope)
        self._declared_size = int(self._environ.get("CONTENT_LENGTH", 0))
        has_body = self._declared_size > 0 or "HTTP_TRANSFER_ENCODING" in self._environ
        self.client = Client(receive, send, is_sending=has_body)
        self._body: IO[bytes] = BytesIO()
        self._spool: Spool | None = None

    @property
    def authorization(self) -> str:
        return str(self._environ.get("HTTP_AUTHORIZATION", ""))

    def peek(self, size: int) -> bytes:
        """The body, once it is received. Nothing if it is larger than this."""
        self._body.seek(0)
        return self._body.read() if int(self._environ["CONTENT_LENGTH"]) <= size else b""

    async def receive_body(self) -> Reply | None:
        """Gives a reply if the body is refused."""
        refusal: RefusalError | None
        try:
            return await self._receive_body()
        except TimeoutError:
            message = f"The request sent nothing for {settings.IDLE_SECONDS} seconds. Try again."
            refusal = UnavailableError(message, headers={"Retry-After": "1"})
        except RefusalError as error:
            refusal = error
        except OSError as error:
            if (refusal := as_unavailable(error)) is None:
                raise
        return await self._call({ADMISSION: Admission(refusal), "wsgi.input": BytesIO()})

    async def _receive_body(self) -> Reply | None:
        start = bytearray()
        while self.client.is_sending and max(self._declared_size, len(start)) <= _SMALL:
            start += await self.client.read()
        if max(self._declared_size, len(start)) <= _SMALL:
            self._body, self._environ["CONTENT_LENGTH"] = BytesIO(start), str(len(start))
            return None
        admission = Admission()
        # With a scope of its own, so that the call which follows does not count as a repeat.
        question = {ADMISSION: admission, "wsgi.input": BytesIO(), "asgi.scope": {**self.scope}}
        if (answer := await self._call(question)).status != HTTPStatus.CONTINUE:
            return answer
        self._spool = spool = Spool(self.scope["path"], admission.sender)
        await spool.add(bytes(start))
        while self.client.is_sending:
            await spool.add(await self.client.read())
        self._body, self._environ["CONTENT_LENGTH"] = spool.file, str(spool.size)
        return None

    async def call(self) -> Reply:
        """Pass the request through all of Django."""
        self._body.seek(0)
        return await self._call({"wsgi.input": self._body})

    async def send(self, reply: Reply) -> None:
        await self.client.start(reply.status, reply.headers)
        if reply.stream is not None:
            try:
                chunks = iter(reply.stream if self.scope["method"] != "HEAD" else ())
                while (chunk := await in_thread(next, chunks, None)) is not None:
                    await self.client.write(chunk)
            finally:
                await in_thread(reply.stream.close)
        await self.client.write(reply.body, is_last=True)

    async def refuse(self, reply: Reply) -> None:
        """Answer at once. The server hangs up when a reply is whole, so its end is held back."""
        headers = [*reply.headers_without_length, (b"connection", b"close")]
        await self.client.start(reply.status, headers)
        await self.client.write(reply.body)
        await self.client.discard_rest()
        await self.client.write(b"", is_last=True)

    def close(self) -> None:
        if self._spool:
            self._spool.close()

    async def _call(self, extra: Mapping[str, Any]) -> Reply:
        return await in_thread(_respond, self._django, {**self._environ, **extra})


def in_thread(work: Callable[..., T], *arguments: Any) -> Awaitable[T]:
    return asyncio.wrap_future(_threads.submit(Context().run, work, *arguments))


def _respond(django: Wsgi, environ: dict[str, Any]) -> Reply:
    reply = Reply(0, [])

    def start_response(status: str, headers: list[tuple[str, str]]) -> None:
        reply.status = int(status[:3])
        reply.headers = [(n.lower().encode(), v.strip().encode("latin-1")) for n, v in headers]

    response = django(environ, start_response)
    if response.streaming:
        reply.stream = response
        close_old_connections()  # as closing the response would, which another thread will do
    else:
        with closing(response):
            # DRF's view is in a cycle, and would keep the content until it is collected.
            reply.body, response.content = response.content, b""
    return reply


def _environ_of(scope: Any) -> dict[str, Any]:
    """As PEP 3333 has it, where each character of a text stands for one byte."""
    environ = {
        "REQUEST_METHOD": scope["method"],
        "SCRIPT_NAME": "",
        "PATH_INFO": scope["path"].encode().decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_NAME": scope["server"][0],
        "SERVER_PORT": str(scope["server"][1]),
        "SERVER_PROTOCOL": f"HTTP/{scope['http_version']}",
        "REMOTE_ADDR": scope["client"][0],
        "wsgi.version": (1, 0),
        # TLS ended at the proxy, unless its X-Forwarded-Proto says otherwise.
        "wsgi.url_scheme": "https" if settings.HUB_URL.startswith("https:") else "http",
        "wsgi.errors": sys.stderr,
        "wsgi.multithread": True,
        "wsgi.multiprocess": True,
        "wsgi.run_once": False,
        "asgi.scope": scope,
    }
    for name, value in scope["headers"]:
        if b"_" in name:  # or `X_Forwarded_For` would pass for what the proxy wrote
            continue
        key, text = name.decode("latin-1").upper().replace("-", "_"), value.decode("latin-1")
        if key not in ("CONTENT_LENGTH", "CONTENT_TYPE"):
            key = f"HTTP_{key}"
            if key in environ:
                text = f"{environ[key]}{'; ' if key == 'HTTP_COOKIE' else ','}{text}"
        environ[key] = text
    return environ
