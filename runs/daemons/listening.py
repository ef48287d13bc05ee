"""Which daemons are listening for commands. Idle ones are marked many at a time."""

from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from hub.api.authentication import bearer_in
from hub.common.errors import UnauthorizedError
from runs.daemons.instances import is_current
from runs.daemons.models import Daemon


@dataclass(frozen=True)
class IdlePoll:
    """A poll that brings no answers. Nobody has checked its token yet."""

    authorization: str = field(repr=False)
    key: str
    instance_id: UUID | None
    seconds: int


@dataclass(frozen=True)
class Listener:
    """A daemon, while one of its polls is held. Its methods do nothing once a later one is."""

    daemon_id: UUID
    realm_id: UUID
    until: datetime

    def note_gone(self) -> None:
        self._row.update(listening_until=None)

    def note_served(self) -> None:
        self._row.update(listening_until=None, last_heartbeat=timezone.now())

    @property
    def _row(self) -> QuerySet[Daemon]:
        return Daemon.objects.filter(id=self.daemon_id, listening_until=self.until)


def listen(polls: Collection[IdlePoll]) -> dict[IdlePoll, Listener]:
    """It leaves out those that are to be refused, and those whose daemon's row is locked."""
    listeners, by_end = {}, defaultdict(list)
    token_ids = _token_ids({poll.authorization for poll in polls})
    named = {
        poll: (token_ids[poll.authorization], poll.key)
        for poll in polls
        if poll.authorization in token_ids
    }
    with transaction.atomic():
        daemons, now = _lock_unless_busy(named.values()), timezone.now()
        for poll, name in named.items():
            if (daemon := daemons.get(name)) and is_current(daemon, poll.instance_id):
                until = now + timedelta(seconds=poll.seconds)
                listeners[poll] = Listener(daemon.id, daemon.realm_id, until)
                by_end[until].append(daemon.id)
        for until, ids in by_end.items():
            heard = Daemon.objects.filter(id__in=ids)
            heard.update(is_online=True, last_heartbeat=now, listening_until=until)
    return listeners


def _lock_unless_busy(names: Collection[tuple[UUID, str]]) -> dict[tuple[UUID, str], Daemon]:
    """By token and key. To wait for one row while holding others could end in a deadlock."""
    daemons = Daemon.objects.filter(
        token__in={token_id for token_id, _ in names}, key__in={key for _, key in names}
    ).only("token", "key", "realm", "instance_id")
    free = daemons.select_for_update(no_key=True, skip_locked=True)
    return {(daemon.token_id, daemon.key): daemon for daemon in free}


def _token_ids(authorizations: set[str]) -> dict[str, UUID]:
    token_ids = {}
    for authorization in authorizations:
        with suppress(UnauthorizedError):
            if (bearer := bearer_in(authorization)) and bearer.token:
                token_ids[authorization] = bearer.token.id
    return token_ids
