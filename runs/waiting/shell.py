"""The ASGI layer that holds a waiting request between calls of its view."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from django.conf import settings
from django.urls import reverse

from hub.ops.bridge import Message, Receive, Send
from runs.waiting.wait import SCOPE_KEY, Wait
from runs.waiting.watcher import Watcher

Application = Callable[[Any, Any, Any], Awaitable[None]]


@dataclass
class Reply:
    start: Message = field(default_factory=dict)
    body: bytes = b""

    async def take(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self.start = message
        else:
            self.body += message.get("body", b"")


class Shell:
    def __init__(self, application: Application) -> None:
        self._application = application
        self._watcher = Watcher()
        self._routes = {reverse("poll"): self._poll, reverse("run_stream"): self._stream}

    async def __call__(self, scope: Any, receive: Receive, send: Send) -> None:
        route = self._routes.get(scope["path"])
        if route is None:
            await self._application(scope, receive, send)
        elif (body := await _read_body(receive)) is not None:
            gone = asyncio.ensure_future(_disconnection(receive))
            try:
                await route({**scope, SCOPE_KEY: Wait()}, body, gone, send)
            finally:
                gone.cancel()

    async def _poll(self, scope: Any, body: bytes, gone: asyncio.Future[None], send: Send) -> None:
        wait = scope[SCOPE_KEY]
        reply = await self._call(scope, body)
        while wait.daemon_id and await self._has_news(wait, gone):
            reply = await self._call(scope, body)
        if gone.done():
            if wait.on_abandon:
                self._watcher.do_soon(wait.on_abandon)
        else:
            await send(reply.start)
            await send({"type": "http.response.body", "body": reply.body})

    async def _stream(
        self, scope: Any, body: bytes, gone: asyncio.Future[None], send: Send
    ) -> None:
        wait = scope[SCOPE_KEY]
        reply = await self._call(scope, body)
        headers = [pair for pair in reply.start["headers"] if pair[0].lower() != b"content-length"]
        await send({**reply.start, "headers": headers})
        while wait.run_id:
            await send({"type": "http.response.body", "body": reply.body, "more_body": True})
            await self._has_news(wait, gone)
            if gone.done():
                return
            reply = await self._call(scope, body)
            if reply.start["status"] != 200 or self._watcher.is_closing:
                wait.run_id, reply.body = None, b""  # the client connects again, from its last id
        await send({"type": "http.response.body", "body": reply.body})

    async def _call(self, scope: Any, body: bytes) -> Reply:
        """Each call goes through all of Django, so a token that has been revoked is refused."""

        async def replay() -> Message:
            return {"type": "http.request", "body": body}

        wait, reply = scope[SCOPE_KEY], Reply()
        wait.daemon_id = wait.run_id = None
        await self._application(scope, replay, reply.take)
        wait.calls += 1
        return reply

    async def _has_news(self, wait: Wait, gone: asyncio.Future[None]) -> bool:
        news = self._watcher.news_for(wait)
        try:
            patience = max(wait.deadline - time.monotonic(), 0)
            await asyncio.wait([news, gone], timeout=patience, return_when=asyncio.FIRST_COMPLETED)
            return news.done() and not gone.done() and not self._watcher.is_closing
        finally:
            news.cancel()


async def _read_body(receive: Receive) -> bytes | None:
    """As much as Django needs to take it or refuse it. None if the client has left."""
    body = bytearray()
    while len(body) <= settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
        message = await receive()
        if message["type"] == "http.disconnect":
            return None
        body += message.get("body", b"")
        if not message.get("more_body"):
            break
    return bytes(body)


async def _disconnection(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
