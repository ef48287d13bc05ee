"""Taking in the polls of idle daemons together, without a pass through Django for each.

An idle fleet sends hundreds a second, and nearly all of them end with no command. Only that empty
reply comes from here. A command or a refusal always comes from the view.
"""

import asyncio
import time

from django.db import Error as DatabaseFailure
from django.db import close_old_connections
from pydantic import ValidationError

from cliq.protocol.daemons import LONGEST_POLL_MS, Poll
from hub.ops.bridge import Exchange, in_thread
from runs.daemons.listening import IdlePoll, Listener, listen
from runs.waiting.watcher import HAND_OUT_SECONDS

_PAUSE_SECONDS = 0.25  # between roll calls. A poll that comes after a longer one waits for none
_LONGEST_BODY = 1000
_SHORTEST_SECONDS = 3 * HAND_OUT_SECONDS  # a shorter poll might end before the watcher's hand-out

Gone = asyncio.Future[None]  # one for each request, and done once its client has left


def idle_poll_of(exchange: Exchange) -> IdlePoll | None:
    if exchange.scope["method"] != "POST":
        return None
    try:
        poll = Poll.model_validate_json(exchange.peek(_LONGEST_BODY))
    except ValidationError:
        return None
    seconds = min(poll.wait_ms, LONGEST_POLL_MS) // 1000
    if poll.responses or seconds < _SHORTEST_SECONDS:
        return None
    return IdlePoll(exchange.authorization, poll.daemon_id, poll.instance_id, seconds)


class RollCall:
    """Use it on the event loop."""

    def __init__(self) -> None:
        self._polls: dict[Gone, IdlePoll] = {}
        self._next: asyncio.Task[dict[Gone, Listener]] | None = None
        self._earliest = 0.0

    async def join(self, poll: IdlePoll, gone: Gone) -> Listener | None:
        """None if the poll has to go to the view after all."""
        self._polls[gone] = poll
        self._next = self._next or asyncio.create_task(self._take())
        return (await asyncio.shield(self._next)).get(gone)

    async def _take(self) -> dict[Gone, Listener]:
        """By request, since a poll that was cut off looks the same as the one that repeats it."""
        await asyncio.sleep(self._earliest - time.monotonic())
        polls = {gone: poll for gone, poll in self._polls.items() if not gone.done()}
        self._polls, self._next = {}, None
        self._earliest = time.monotonic() + _PAUSE_SECONDS
        listeners = await in_thread(_listen, list(polls.values()))
        return {gone: listeners[poll] for gone, poll in polls.items() if poll in listeners}


def _listen(polls: list[IdlePoll]) -> dict[IdlePoll, Listener]:
    try:
        return listen(polls)
    except DatabaseFailure:  # the view will meet it too, and say what it is
        return {}
    finally:
        close_old_connections()
