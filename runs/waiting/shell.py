"""Holding a waiting request on the event loop, between calls of its view."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.urls import reverse

from hub.ops.bridge import Exchange, Handler, Reply
from hub.ops.stopping import stopping
from runs.daemons.listening import IdlePoll
from runs.waiting.roll_call import Gone, RollCall, idle_poll_of
from runs.waiting.wait import SCOPE_KEY, Wait
from runs.waiting.watcher import Watcher

_NO_COMMANDS = Reply(200, [(b"content-type", b"application/json")], b'{"commands":[]}')


class Shell:
    def __init__(self) -> None:
        self._roll_call, self._watcher = RollCall(), Watcher()
        self._watcher.start()
        self.handlers: dict[str, Handler] = {
            reverse("poll"): self._poll,
            reverse("run_stream"): self._stream,
        }

    async def _poll(self, exchange: Exchange) -> None:
        with _held(exchange) as (wait, gone):
            poll = idle_poll_of(exchange)
            is_settled = poll is not None and await self._park(poll, wait, gone)
            reply = _NO_COMMANDS if is_settled else await _call(exchange, wait)
            while wait.daemon_id and await self._has_news(wait, gone):
                reply = await _call(exchange, wait)
            if not gone.done():
                await exchange.send(reply)
            elif wait.listener:
                self._watcher.do_soon(wait.listener.note_gone)

    async def _park(self, poll: IdlePoll, wait: Wait, gone: Gone) -> bool:
        """In place of the view's first call. False if that has to be made."""
        if (listener := await self._roll_call.join(poll, gone)) is None:
            return gone.done()
        wait.listener, wait.daemon_id = listener, listener.daemon_id
        wait.deadline = time.monotonic() + poll.seconds
        self._watcher.hand_out_soon(listener.realm_id)
        return True

    async def _stream(self, exchange: Exchange) -> None:
        with _held(exchange) as (wait, gone):
            reply = await _call(exchange, wait)
            await exchange.client.start(reply.status, reply.headers_without_length)
            while wait.run_id:
                await exchange.client.write(reply.body)
                await self._has_news(wait, gone)
                if gone.done():
                    return
                reply = await _call(exchange, wait)
                if reply.status != 200 or stopping.is_set():
                    # The client connects again, from its last id.
                    wait.run_id, reply.body = None, b""
            await exchange.client.write(reply.body, is_last=True)

    async def _has_news(self, wait: Wait, gone: Gone) -> bool:
        news = self._watcher.news_for(wait)
        try:
            patience = max(wait.deadline - time.monotonic(), 0)
            await asyncio.wait([news, gone], timeout=patience, return_when=asyncio.FIRST_COMPLETED)
            return news.done() and not gone.done() and not stopping.is_set()
        finally:
            news.cancel()


@contextmanager
def _held(exchange: Exchange) -> Iterator[tuple[Wait, Gone]]:
    """What the view will wait for, and a future that is done once the client has left."""
    wait = exchange.scope[SCOPE_KEY] = Wait()
    gone = asyncio.ensure_future(exchange.client.leaves())
    try:
        yield wait, gone
    finally:
        gone.cancel()


async def _call(exchange: Exchange, wait: Wait) -> Reply:
    """Each call goes through all of Django, so a token that has been revoked is refused."""
    wait.daemon_id = wait.run_id = None
    return await exchange.call()
