"""Noticing that a daemon, or one of its runs, is gone; and that it is back."""

from collections.abc import Collection
from datetime import datetime, timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import Case, F, Q, QuerySet, When
from django.utils import timezone

from cliq.protocol.states import UNFINISHED, RunState
from runs.daemons.models import SILENCE, Daemon, Uptime
from runs.dispatch.handout import LEASE, take_back
from runs.history import lifecycle
from runs.history.lifecycle import each_locked
from runs.history.models import IS_ACTIVE, Run

PULSE = timedelta(seconds=5)
_LONGEST_GAP = 3 * PULSE


def note_uptime(*, after_outage: bool = False) -> None:
    """Each web process calls this every `PULSE`, since it is those that daemons must reach."""
    now = timezone.now()
    unbroken = When(until__gte=now - _LONGEST_GAP, then=F("since"))
    since = now if after_outage else Case(unbroken, default=now)
    if not Uptime.objects.update(since=since, until=now):
        Uptime.objects.get_or_create(id=1, defaults={"since": now, "until": now})


def mark_the_lost() -> None:
    # An offline daemon has a running run only by reporting since. It may fall silent again.
    back = Daemon.objects.filter(is_online=False, runs__state=RunState.RUNNING, runs__root=None)
    if back.exists():
        back.update(is_online=True, last_heartbeat=timezone.now())
    if cutoff := _overdue_before(SILENCE):
        silent = Daemon.objects.filter(is_online=True, last_heartbeat__lt=cutoff)
        for daemon_id in list(silent.values_list("id", flat=True)):
            with transaction.atomic():
                if daemon := silent.select_for_update(no_key=True).filter(id=daemon_id).first():
                    seconds = SILENCE.total_seconds()
                    take_offline(
                        daemon, f"The daemon `{daemon}` was silent for {seconds:.0f} seconds."
                    )
    if cutoff := _overdue_before(LEASE):
        for run in each_locked(_roots().filter(state=RunState.QUEUED, leased_at__lt=cutoff)):
            take_back(run, f"`{run.daemon}` did not start it in time.")
    homeless = Q(realm=None) | Q(daemon=None, started_at__isnull=False)
    orphans = _roots().filter(homeless).exclude(origin=Run.Origin.IMPORT)
    _end_for_good(orphans, "Its realm or its daemon was deleted.")


def take_offline(daemon: Daemon, reason: str, *, local_runs_go_on: bool = False) -> None:
    """A run that waits for a person is left alone: the daemon has it on disk."""
    Daemon.objects.filter(id=daemon.id).update(is_online=False, listening_until=None)
    running = _roots().filter(daemon=daemon, state=RunState.RUNNING)
    for run in each_locked(running.exclude(origin=Run.Origin.CLI) if local_runs_go_on else running):
        lifecycle.presume_lost(run, reason)
    _end_winding_down(_roots().filter(daemon=daemon))
    _take_back_leases(daemon, reason)


def abandon_runs(daemon: Daemon, reason: str) -> None:
    """End every run that no other daemon can take."""
    _take_back_leases(daemon, reason)
    _end_for_good(_roots().filter(bound_to=daemon), reason)
    _end_winding_down(_roots().filter(daemon=daemon))


def reconcile(daemon: Daemon, held: Collection[UUID]) -> None:
    """Compare the runs that a heartbeat lists with those that the daemon should have.

    One that crosses with a run's start can miss it. The next report or heartbeat undoes that.
    """
    own = _roots().filter(daemon=daemon)
    if not (held or own.filter(IS_ACTIVE).exists()):
        return
    for run in each_locked(own.filter(state=RunState.RUNNING).exclude(id__in=held)):
        lifecycle.presume_lost(run, f"The daemon `{daemon}` no longer holds this run.")
    for run in each_locked(own.filter(id__in=held, is_lost=True)):
        lifecycle.recover(run)
    _end_winding_down(own.exclude(id__in=held))


def _end_for_good(runs: QuerySet[Run], reason: str) -> None:
    for run in each_locked(runs.filter(state__in=UNFINISHED)):
        lifecycle.finish(run, RunState.CRASHED, reason)
    for run in each_locked(runs.filter(state=RunState.CRASHED, is_lost=True)):
        lifecycle.give_up(run)


def _end_winding_down(runs: QuerySet[Run]) -> None:
    for run in each_locked(runs.filter(state=RunState.CANCELLED, is_winding_down=True)):
        lifecycle.end_winding_down(run)


def _take_back_leases(daemon: Daemon, reason: str) -> None:
    unstarted = _roots().filter(daemon=daemon, state=RunState.QUEUED, lease_id__isnull=False)
    for run in each_locked(unstarted):
        take_back(run, reason)


def _roots() -> QuerySet[Run]:
    return Run.objects.filter(root=None)


def _overdue_before(patience: timedelta) -> datetime | None:
    """The moment `patience` ago, if the Hub could be reached for all of the time since."""
    now = timezone.now()
    was_up = Uptime.objects.filter(since__lte=now - patience, until__gte=now - _LONGEST_GAP)
    return now - patience if was_up.exists() else None
