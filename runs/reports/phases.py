"""From reported statuses to a phase's attempts."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db.models import Max
from django.utils import timezone

from runs.history import lifecycle
from runs.history.models import Attempt, Event, PhaseStatus, Run
from runs.reports.actions import recover_if_lost
from runs.reports.fields import MAX_ERROR_LENGTH
from runs.reports.intake import Report

_OPEN = (PhaseStatus.PENDING, PhaseStatus.RUNNING)


def update_phases(report: Report, run: Run, statuses: Sequence[Mapping[str, Any]]) -> None:
    recover_if_lost(run)
    known: dict[str, dict[int, Attempt]] = {}
    for attempt in run.attempts.filter(phase__in={status["phase"] for status in statuses}):
        known.setdefault(attempt.phase, {})[attempt.number] = attempt
    events = []
    for status in statuses:
        attempts = known.setdefault(status["phase"], {})
        attempt = _attempt_for(run, attempts, status, status.get("attempt") or report.attempt)
        attempts[attempt.number] = attempt
        _apply(report, attempt, status)
        if attempt.status == PhaseStatus.RUNNING:
            run.current_phase = attempt.phase
        events.append(_event(attempt))
    lifecycle.append(run, events)
    if run.is_finished:
        lifecycle.close_phases(run)


def _attempt_for(
    run: Run, attempts: Mapping[int, Attempt], status: Mapping[str, Any], number: int | None
) -> Attempt:
    if not attempts:  # a phase that the Hub had not heard of
        last = run.attempts.aggregate(last=Max("sequence", default=-1))["last"]
        return Attempt(run=run, phase=status["phase"], number=number or 1, sequence=last + 1)
    latest = attempts[max(attempts)]
    if number is None:
        starts_again = status["status"] in _OPEN and latest.status not in _OPEN
        number = latest.number + starts_again
    return attempts.get(number) or Attempt(
        run=run, phase=latest.phase, number=number, sequence=latest.sequence, agent=latest.agent
    )


def _apply(report: Report, attempt: Attempt, status: Mapping[str, Any]) -> None:
    attempt.status = status["status"]
    attempt.agent = status.get("agent", attempt.agent)
    attempt.exit_code = status.get("exit_code")
    attempt.error = report.redactor.text(status.get("error", ""))[:MAX_ERROR_LENGTH]
    attempt.started_at = status.get("started_at", attempt.started_at)
    if attempt.status == PhaseStatus.RUNNING:
        attempt.started_at = attempt.started_at or timezone.now()
    is_open = attempt.status in _OPEN
    attempt.completed_at = None if is_open else status.get("completed_at", timezone.now())
    attempt.save()


def _event(attempt: Attempt) -> Event:
    return Event(
        event_type="phase.status",
        phase=attempt.phase,
        agent=attempt.agent,
        payload={"status": attempt.status, "attempt": attempt.number},
        created_at=attempt.completed_at or attempt.started_at or timezone.now(),
    )
