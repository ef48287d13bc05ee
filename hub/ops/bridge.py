"""Serving Django's WSGI application from an ASGI server, on a pool of threads.

A passage between the event loop and a thread costs about as much as a query. a2wsgi's middleware
makes five for each request, so only its parts are used. Here only streams make more than one.
"""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from contextvars import Context
from math import inf
from tempfile import SpooledTemporaryFile
from typing import Any

from a2wsgi.wsgi import Body, build_environ
from django.conf import settings

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Wsgi = Callable[[Any, Any], Any]

_CHUNK = 256 * 1024


class Bridge:
    def __init__(self, django: Wsgi) -> None:
        self._django = django
        self._threads = ThreadPoolExecutor(settings.REQUEST_THREADS, "request")

    async def __call__(self, scope: Any, receive: Receive, send: Send) -> None:
        exchange = _Exchange(scope, receive, send)
        with suppress(ConnectionResetError):
            await exchange.read_ahead()
            last = self._threads.submit(Context().run, exchange.respond, self._django)
            await exchange.send(*await asyncio.wrap_future(last))


class _Exchange:
    """One request. Its coroutines run on the loop, and the rest in a thread."""

    def __init__(self, scope: Any, receive: Receive, send: Send) -> None:
        self._receive, self._send, self._loop = receive, send, asyncio.get_running_loop()
        self._body = Body(self._loop, self._take)
        self._environ: Any = build_environ(scope, self._body)
        self._is_chunked = "HTTP_TRANSFER_ENCODING" in self._environ
        self._unread = inf if self._is_chunked else int(self._environ.get("CONTENT_LENGTH", 0))
        self._head: Message = {"type": "http.response.start"}

    async def read_ahead(self) -> None:
        """A small body is awaited here, so that a slow client holds no thread."""
        while 0 < self._unread <= _CHUNK:
            self._body.buffer += (await self._take())["body"]

    async def send(self, *messages: Message) -> None:
        for message in messages:
            await self._send(message)

    def respond(self, django: Wsgi) -> list[Message]:
        """Gives what is left to send."""
        if settings.HUB_URL.startswith("https:"):
            # TLS ended at the proxy, unless its X-Forwarded-Proto says otherwise.
            self._environ["wsgi.url_scheme"] = "https"
        if self._is_chunked:
            self._measure_body()
        with closing(django(self._environ, self._start_response)) as response:
            if not response.streaming:
                return [self._head, _part(response.content)]
            self._send_now(self._head)
            for chunk in response:
                self._send_now(_part(chunk, more_body=True))
        return [_part(b"")]

    async def _take(self) -> Any:
        message = await self._receive()
        if message["type"] == "http.disconnect":
            raise ConnectionResetError  # or half of an upload would pass for the whole
        self._unread = self._unread - len(message["body"]) if message.get("more_body") else 0
        return message

    def _measure_body(self) -> None:
        """Give a chunked body a length, without which Django takes it to be empty."""
        body = SpooledTemporaryFile(max_size=_CHUNK)  # noqa: SIM115  # it lives as the request does
        most = max(settings.DATA_UPLOAD_MAX_MEMORY_SIZE, settings.MAX_ARTIFACT_BYTES)
        while body.tell() <= most and body.write(self._body.read(_CHUNK)):
            pass
        self._environ.update({"CONTENT_LENGTH": str(body.tell()), "wsgi.input": body})
        body.seek(0)

    def _start_response(self, status: str, headers: list[tuple[str, str]]) -> None:
        if self._unread:  # granian will hang up, so the client must not reuse the connection
            headers.append(("Connection", "close"))
        self._head["status"] = int(status[:3])
        self._head["headers"] = [
            (name.lower().encode(), value.strip().encode("latin-1")) for name, value in headers
        ]

    def _send_now(self, message: Message) -> None:
        asyncio.run_coroutine_threadsafe(self.send(message), self._loop).result()


def _part(body: bytes, *, more_body: bool = False) -> Message:
    return {"type": "http.response.body", "body": body, "more_body": more_body}
