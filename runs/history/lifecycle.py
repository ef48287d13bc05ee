"""A run's changes of state. All but `locked` and `each_locked` take a run that is locked."""

import hashlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from cliq.core.wording import quote
from cliq.protocol.commands import Cancel
from cliq.protocol.states import UNFINISHED, PhaseStatus, RunState
from hub.common.errors import NotFoundError
from hub.orgs.models import Org
from runs import notices
from runs.dispatch.models import Command
from runs.history.models import Attempt, Event, FrozenPlan, Run
from runs.history.queries import latest_attempts
from runs.reviews.models import Review


@contextmanager
def locked(run: Run, only: Collection[str] = ()) -> Iterator[Run]:
    """The run as it is now, in a transaction at whose end it is saved.

    One lock, the root's, covers a run and all that are nested in it. With `only`, any other
    field is read and saved only if it is used, and nothing that Insights counts may change.
    """
    with transaction.atomic():
        found = _lock(run.root_id or run.id, only)
        if found and not only and not found.needs_tally:
            found.needs_tally = True
            if run.root_id:
                found.save(update_fields=["needs_tally"])
        if found and run.root_id:
            found = _lock(run.id, only)
        if not found:
            raise NotFoundError("There is no such run.")
        yield found
        found.save()


def each_locked(runs: QuerySet[Run]) -> Iterator[Run]:
    """Each of these runs that still is one of them once it is locked."""
    for found in list(runs.only("id", "root").order_by("created_at")):
        with suppress(NotFoundError), locked(found) as run:
            if runs.filter(id=run.id).exists():
                yield run


def freeze(org: Org, manifest_yaml: str, plan_json: str = "", needs_json: str = "") -> FrozenPlan:
    content = {"manifest_yaml": manifest_yaml, "plan_json": plan_json, "needs_json": needs_json}
    digest = hashlib.sha256(repr(content).encode()).hexdigest()
    plan, _ = FrozenPlan.objects.update_or_create(
        org=org, digest=digest, create_defaults=content, defaults={"used_at": timezone.now()}
    )
    return plan


def list_phases(run: Run, agents: Iterable[tuple[str, str]]) -> None:
    """Give a new run its phases, from each one's name and agent."""
    Attempt.objects.bulk_create(
        Attempt(run=run, phase=phase, agent=agent, sequence=sequence)
        for sequence, (phase, agent) in enumerate(agents)
    )


def append(run: Run, events: list[Event]) -> None:
    for event in events:
        run.last_number += 1
        event.run_id, event.number = run.id, run.last_number
    Event.objects.bulk_create(events, batch_size=1000)


def note(run: Run, event_type: str, phase: str = "", **payload: Any) -> None:
    """Add an event of the Hub's own to the timeline."""
    known = {key: value for key, value in payload.items() if value not in (None, "")}
    append(run, [Event(event_type=event_type, phase=phase, payload=known)])


def start(run: Run) -> None:
    """From now on it stays with this daemon, which has its files."""
    run.state, run.bound_to_id, run.leased_at = RunState.RUNNING, run.daemon_id, None
    run.started_at = run.started_at or timezone.now()
    _set_idle(run, False)
    run.current_phase = ""
    run.workspace_taken_at = timezone.now() if run.workspace and not run.worktree else None
    note(run, "run.started", daemon=str(run.daemon))


def set_waiting(run: Run, is_waiting: bool) -> None:
    """Park or wake a run, and with it those that it is nested in."""
    states = (RunState.RUNNING, RunState.AWAITING_INPUT)
    old, new = states if is_waiting else reversed(states)
    if run.state == old:
        run.state = new
        _set_idle(run, is_waiting)
    if (parent := run.parent) and parent.state == old:
        set_waiting(parent, is_waiting)
        note(parent, f"run.{new}", run.parent_phase)
        parent.save()


def finish(run: Run, state: RunState, error: str = "") -> None:
    if run.is_lost:
        give_up(run)
    if state == RunState.FAILED and run.state != RunState.QUEUED:
        run.current_phase = _phase_to_blame(run, error)
    _end(run, state, error, is_lost=False)


def cancel(run: Run, reason: str) -> None:
    """It is cancelled at once. If a daemon is at work on it, its `finally` phases report later."""
    is_at_work = run.state in (RunState.RUNNING, RunState.AWAITING_INPUT)
    if is_at_work and run.daemon and run.daemon.is_online:
        run.is_winding_down = _has_final_phases(run)
    finish(run, RunState.CANCELLED, reason)


def start_winding_down(run: Run) -> None:
    """One of its `finally` phases has begun, on a daemon that seemed to be gone at the cancel."""
    if (run.root or run).state == RunState.CANCELLED and run.state == RunState.CANCELLED:
        run.is_winding_down = True
        if parent := run.parent:
            start_winding_down(parent)
            parent.save()


def end_winding_down(run: Run) -> None:
    """Its `finally` phases have ended, or will not be heard of."""
    run.is_winding_down = False
    close_phases(run)
    note(run, "run.wound_down")
    for child in run.children.filter(Q(is_winding_down=True) | Q(state__in=UNFINISHED)):
        if child.is_finished:
            end_winding_down(child)
        else:
            _end(child, RunState.CANCELLED, run.error, is_lost=False)
        child.save()


def presume_lost(run: Run, reason: str) -> None:
    """Call it crashed, until its daemon says otherwise."""
    _end(run, RunState.CRASHED, reason, is_lost=True)


def recover(run: Run) -> None:
    """Undo `presume_lost`, for a root."""
    for each in (run, *run.descendants.filter(is_lost=True)):
        cut_short = each.attempts.filter(status=PhaseStatus.FAILED, error=each.error)
        cut_short.update(status=PhaseStatus.RUNNING, error="", completed_at=None)
        each.state, each.is_lost, each.error, each.completed_at = RunState.RUNNING, False, "", None
        each.idle_since = None  # it has been at work all along
        note(each, "run.recovered")
        each.save()


def confirm_loss(run: Run, reason: str) -> None:
    """Its daemon is back, but only to say that the run did crash."""
    run.error = reason or run.error
    give_up(run)
    note(run, "run.late_outcome", state=run.state, error=reason)


def give_up(run: Run) -> None:
    """Make `presume_lost` final."""
    for each in (run, *run.descendants.filter(is_lost=True)):
        each.is_lost = False
        close_phases(each)
        withdraw_requests(each)
        each.save()


def close_phases(run: Run) -> None:
    """In a run that is over, no phase runs or is still to come, but for its last ones."""
    attempts = run.attempts.exclude(phase__in=run.final_phases if run.is_winding_down else ())
    attempts.filter(status=PhaseStatus.RUNNING).update(
        status=PhaseStatus.FAILED,
        error=run.error or f"The run was {run.state} first.",
        completed_at=run.completed_at,
    )
    if not run.is_lost:
        attempts.filter(status=PhaseStatus.PENDING).update(status=PhaseStatus.SKIPPED)


def withdraw_requests(run: Run, *, with_nested: bool = False) -> None:
    """Nobody is to act on it any more: no reviewer, and no daemon but to stop it."""
    of = Q(run__in=Run.objects.filter(Q(id=run.id) | Q(root=run))) if with_nested else Q(run=run)
    Review.objects.filter(of, status=Review.Status.PENDING).update(status=Review.Status.CANCELLED)
    Command.objects.filter(of, answered_at=None).exclude(path=Cancel.path).delete()


def _has_final_phases(run: Run) -> bool:
    nested = run.descendants.filter(state__in=UNFINISHED).select_related("plan")
    return any(each.final_phases for each in (run, *nested))


def _lock(run_id: UUID, only: Collection[str]) -> Run | None:
    runs = Run.objects.select_for_update(no_key=True).filter(id=run_id)
    return next(iter(runs.only(*only) if only else runs.defer("inputs", "requirement")), None)


def _set_idle(run: Run, is_idle: bool) -> None:
    if is_idle and run.started_at:
        run.idle_since = run.idle_since or timezone.now()
    elif run.idle_since:
        run.idle_before += timezone.now() - run.idle_since
        run.idle_since = None


def _phase_to_blame(run: Run, error: str) -> str:
    """The failed one that the error names, or else the first to fail, or one that was cut short."""
    attempts = latest_attempts(run).values()
    failed = [each for each in attempts if each.status == PhaseStatus.FAILED]
    failed.sort(key=lambda each: (not error.startswith(quote(each.phase)), each.completed_at))
    running = (each for each in attempts if each.status == PhaseStatus.RUNNING)
    return next((each.phase for each in (*failed, *running)), "")


def _end(run: Run, state: RunState, error: str, *, is_lost: bool) -> None:
    run.state, run.error, run.is_lost = state, error, is_lost
    _set_idle(run, True)
    run.completed_at, run.leased_at = timezone.now(), None
    close_phases(run)
    note(run, f"run.{state}", error=error)
    if not is_lost:
        withdraw_requests(run)
    going_on = run.final_phases if run.is_winding_down else ()
    for child in run.children.filter(state__in=UNFINISHED).exclude(parent_phase__in=going_on):
        child.is_winding_down = run.is_winding_down
        ending = state if state == RunState.CRASHED else RunState.CANCELLED
        _end(child, ending, error, is_lost=is_lost)
        child.save()
    if run.root_id is None:
        notices.run_finished(run)
