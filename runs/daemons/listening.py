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
    token_ids = _token_ids({poll.authorization for poll in polls})
    daemons = Daemon.objects.filter(
        token__in=token_ids.values(), key__in={poll.key for poll in polls}
    ).values_list("token", "key", "id", "realm", "instance_id")
    listeners, by_end = {}, defaultdict(list)
    with transaction.atomic():
        # To wait for one row while it holds others could end in a deadlock.
        free = daemons.select_for_update(no_key=True, skip_locked=True)
        found, now = {(token_id, key): rest for token_id, key, *rest in free}, timezone.now()
        for poll in polls:
            if row := found.get((token_ids.get(poll.authorization), poll.key)):
                daemon_id, realm_id, instance_id = row
                if is_current(instance_id, poll.instance_id):
                    until = now + timedelta(seconds=poll.seconds)
                    listeners[poll] = Listener(daemon_id, realm_id, until)
                    by_end[until].append(daemon_id)
        for until, ids in by_end.items():
            heard = Daemon.objects.filter(id__in=ids)
            heard.update(is_online=True, last_heartbeat=now, listening_until=until)
    return listeners


def _token_ids(authorizations: set[str]) -> dict[str, UUID]:
    token_ids = {}
    for authorization in authorizations:
        with suppress(UnauthorizedError):
            if (bearer := bearer_in(authorization)) and bearer.token:
                token_ids[authorization] = bearer.token.id
    return token_ids
