"""One for each web process: it asks the database who has news, and wakes their requests."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from uuid import UUID

from django.db import Error as DatabaseFailure
from django.db import close_old_connections

from hub.common.sql import fetch
from hub.ops.stopping import stopping
from runs.daemons.liveness import PULSE, note_uptime
from runs.dispatch.handout import hand_out
from runs.history.models import Run
from runs.waiting.wait import Wait

HAND_OUT_SECONDS = 1  # between the hand-outs that idle polls ask for

logger = logging.getLogger(__name__)
_LOOK_SECONDS = 0.02
_FOLLOW_SECONDS = 0.05  # a busy run has news at every look, and each costs a call of the view
_PAUSE_SECONDS = 1  # after a failure
# As `Command.objects.due()`.
_COMMANDED = "SELECT DISTINCT daemon_id FROM runs_command WHERE answered_at IS NULL AND NOT is_held"

News = asyncio.Future[None]


class Watcher:
    """A thread with one database connection, which also keeps the Hub's uptime."""

    def __init__(self) -> None:
        # The event loop changes these three, so the thread goes through copies.
        self._polls: dict[UUID, set[News]] = {}  # by daemon
        self._streams: dict[News, Wait] = {}
        self._realms: set[UUID] = set()
        self._next_follow = self._next_hand_out = 0.0
        self._next_pulse, self._was_down = 0.0, True
        self._chores: SimpleQueue[Callable[[], object]] = SimpleQueue()

    def start(self) -> None:
        threading.Thread(target=self._watch, name="watcher", daemon=True).start()

    def news_for(self, wait: Wait) -> News:
        """Done once there is news. Cancel it to stop waiting."""
        future = asyncio.get_running_loop().create_future()
        if wait.daemon_id:
            self._polls.setdefault(wait.daemon_id, set()).add(future)
            future.add_done_callback(partial(self._forget_poll, wait.daemon_id))
        else:
            self._streams[future] = wait
            future.add_done_callback(self._streams.pop)
        return future

    def hand_out_soon(self, realm_id: UUID) -> None:
        """One hand-out serves all the daemons that have begun to listen since the last."""
        self._realms.add(realm_id)

    def do_soon(self, chore: Callable[[], object]) -> None:
        self._chores.put(chore)

    def look(self) -> None:
        """One round. It raises nothing, since every waiting request depends on the next one."""
        try:
            if time.monotonic() >= self._next_pulse:
                note_uptime(after_outage=self._was_down)
                self._next_pulse = time.monotonic() + PULSE.total_seconds()
                self._was_down = False
            with suppress(Empty):
                while True:
                    self._chores.get_nowait()()
            self._hand_out()
            self._wake_polls()
            self._wake_streams()
        except DatabaseFailure as error:
            if not self._was_down:
                logger.error("The database failed: %s", error)
            self._was_down = True
            time.sleep(_PAUSE_SECONDS)
            close_old_connections()
        except Exception:
            logger.exception("The watcher failed, and goes on.")
            time.sleep(_PAUSE_SECONDS)

    def _watch(self) -> None:
        while True:
            self.look()
            time.sleep(_LOOK_SECONDS)

    def _hand_out(self) -> None:
        if self._realms and time.monotonic() >= self._next_hand_out:
            self._next_hand_out = time.monotonic() + HAND_OUT_SECONDS
            for realm_id in self._realms.copy():
                self._realms.remove(realm_id)
                hand_out(realm_id)

    def _wake_polls(self) -> None:
        # The server waits for open requests before it stops, so they must be let go.
        if stopping.is_set():
            daemon_ids = list(self._polls)
        else:
            daemon_ids = [UUID(str(each)) for (each,) in fetch(_COMMANDED)] if self._polls else []
        for daemon_id in daemon_ids:
            _wake(list(self._polls.get(daemon_id, ())))

    def _wake_streams(self) -> None:
        if time.monotonic() < self._next_follow or not (streams := self._streams.copy()):
            return
        self._next_follow = time.monotonic() + _FOLLOW_SECONDS
        followed = Run.objects.filter(id__in={wait.run_id for wait in streams.values()})
        last: dict[UUID | None, int] = dict(followed.values_list("id", "last_number"))
        _wake(
            future
            for future, wait in streams.items()
            if last.get(wait.run_id, 0) > wait.after_id or stopping.is_set()
        )

    def _forget_poll(self, daemon_id: UUID, future: News) -> None:
        self._polls[daemon_id].remove(future)
        if not self._polls[daemon_id]:
            del self._polls[daemon_id]


def _wake(futures: Iterable[News]) -> None:
    for future in futures:
        future.get_loop().call_soon_threadsafe(_settle, future)


def _settle(future: News) -> None:
    if not future.done():
        future.set_result(None)
