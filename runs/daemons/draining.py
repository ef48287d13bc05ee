"""What a drained daemon still has in hand, and so whether it is safe to stop."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from cliq.protocol.commands import Execute, Resume
from cliq.protocol.states import RunState
from runs.connections.models import ConnectionTest
from runs.daemons.models import Daemon
from runs.dispatch.models import Command
from runs.history.models import IS_ACTIVE, Run

# A daemon acknowledges a person's answer before it reports that the run has woken.
WAKING = timedelta(seconds=10)


@dataclass
class Drain:
    runs_at_work: int = 0
    tests_at_work: int = 0
    runs_waiting: int = 0  # for people. The daemon keeps them through a restart
    runs_queued: int = 0  # that no other daemon may take

    @property
    def is_safe_to_stop(self) -> bool:
        return not (self.runs_at_work or self.tests_at_work)


def attach_drains(daemons: Iterable[Daemon]) -> None:
    """Give each its `drain`, which is None unless it is drained."""
    drains: dict[UUID | None, Drain] = {}
    for daemon in daemons:
        if daemon.drained_at:
            drains[daemon.id] = Drain()
        vars(daemon).update(drain=drains.get(daemon.id))
    if drains:
        _count_runs(drains)
        pending = ConnectionTest.objects.filter(state=ConnectionTest.State.PENDING)
        for daemon_id in pending.filter(daemon__in=drains).values_list("daemon", flat=True):
            drains[daemon_id].tests_at_work += 1


def _count_runs(drains: dict[UUID | None, Drain]) -> None:
    """In one query, so that a run is not missed as it changes state. Local runs need no daemon."""
    answers = Command.objects.filter(
        Q(run=OuterRef("id")) | Q(run__root=OuterRef("id")),
        Q(answered_at=None, is_held=False) | Q(answered_at__gt=timezone.now() - WAKING),
        daemon=OuterRef("daemon"),
        daemon__is_online=True,
    ).exclude(path__in=(Execute.path, Resume.path))
    runs = Run.objects.filter(
        IS_ACTIVE, Q(daemon__in=drains) | Q(bound_to__in=drains), root=None, origin=Run.Origin.HUB
    ).annotate(is_waking=Exists(answers))
    columns = ("daemon", "bound_to", "state", "lease_id", "is_waking")
    for daemon_id, bound_to_id, state, lease_id, is_waking in runs.values_list(*columns):
        drain = drains[bound_to_id or daemon_id]
        if state == RunState.QUEUED and lease_id is None:
            drain.runs_queued += 1
        elif state == RunState.AWAITING_INPUT and not is_waking:
            drain.runs_waiting += 1
        else:
            drain.runs_at_work += 1
