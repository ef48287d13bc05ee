"""Importing Clear Ideas events. A run is worked out again from all its events as they grow."""

import uuid
from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import datetime

from django.db import transaction

from catalog.refusals import ProblemsError, within_limits
from cliq.core.formats.clearideas import events as reported
from cliq.core.formats.clearideas import history
from cliq.core.problems import Problem, errors_in
from cliq.core.wording import quote
from cliq.protocol.fields import MAX_NAME_LENGTH
from hub.access.actors import Access
from hub.access.permissions import Permission
from hub.audit import actions as audit
from hub.audit.models import AuditAction
from hub.common.errors import InvalidError
from runs.history import lifecycle
from runs.history.models import Attempt, Event, Run, Usage
from runs.reports.redaction import redactor_for

_POSITION = ("attempt", "sequence")  # kept in each event's payload, to know it again


@dataclass
class Import:
    runs: list[Run] = field(default_factory=list)
    events_added: int = 0
    problems: list[Problem] = field(default_factory=list)


def import_events(access: Access, text: str) -> Import:
    """Each run is a transaction of its own, since importing again finishes what was cut short."""
    access.require(Permission.RUN_TEAMS)
    with within_limits("text"):
        events, problems = reported.read_events(text)
    if errors_in(problems):
        raise ProblemsError("invalid_params", problems)
    if not events:
        raise InvalidError("The text holds no events.", field="text")
    by_run = defaultdict[str, list[reported.Event]](list)
    redactor = redactor_for(access.org.id, None)
    for event in events:
        by_run[event.run].append(replace(event, data=redactor.value(event.data)))
    done = Import(problems=problems)
    for name, its_events in by_run.items():
        with transaction.atomic(), lifecycle.locked(_run_named(access, name, its_events)) as run:
            _add(access, run, its_events, done)
    return done


def _run_named(access: Access, name: str, events: list[reported.Event]) -> Run:
    # The id follows from the name, so the primary key keeps concurrent imports to one run.
    run, _ = Run.objects.get_or_create(
        id=uuid.uuid5(access.org.id, f"clearideas/{name}"),
        org=access.org,
        defaults={
            "origin": Run.Origin.IMPORT,
            "name": name,
            "started_by": access.actor.label,
            "created_at": min(event.at for event in events),
        },
    )
    return run


def _add(access: Access, run: Run, events: list[reported.Event], done: Import) -> None:
    known = {event.position: event for event in _events_of(run)}
    if any(known.get(event.position, event).at != event.at for event in events):
        message = (
            f"Another run with the id {quote(run.name)} is here already, so this one was left out."
        )
        hint = "Give each run its own `runId`."
        done.problems.append(Problem("warning", "other_run", message, hint=hint))
        return
    done.runs.append(run)
    new = sorted((e for e in events if e.position not in known), key=lambda event: event.position)
    if not new:
        return
    lifecycle.append(run, [_row(event) for event in new])
    _rewrite(run, history.History.of([*known.values(), *new]))
    done.events_added += len(new)
    audit.record(access, AuditAction.RUN_IMPORT, run, run_id=str(run.id), events=len(new))


def _row(event: reported.Event) -> Event:
    payload = {**event.data, **dict(zip(_POSITION, event.position, strict=True))}
    return Event(event_type=event.type, phase=event.step, payload=payload, created_at=event.at)


def _events_of(run: Run) -> list[reported.Event]:
    """Those that were imported, without any that the Hub has noted itself."""
    return [
        reported.Event(
            run.name,
            row.payload["attempt"],
            row.payload["sequence"],
            row.event_type,
            row.created_at,
            row.phase,
            row.payload,
        )
        for row in run.events.filter(payload__has_keys=_POSITION)
    ]


def _rewrite(run: Run, past: history.History) -> None:
    run.state, run.error, run.current_phase = past.state, past.error, past.current_step
    run.started_at, run.completed_at = past.started_at, past.completed_at
    run.team_label = past.agent[:MAX_NAME_LENGTH]
    places = {step: at for at, step in enumerate(dict.fromkeys(a.step for a in past.attempts))}
    run.attempts.all().delete()
    run.usage.all().delete()
    Attempt.objects.bulk_create(
        Attempt(
            run=run,
            phase=each.step,
            number=each.number,
            sequence=places[each.step],
            status=each.status,
            error=each.error,
            started_at=each.started_at,
            completed_at=each.completed_at,
        )
        for each in past.attempts
    )
    steps = [
        _usage(run, each, each.step, each.number) for each in past.attempts if each.usage.calls
    ]
    Usage.objects.bulk_create([_usage(run, past), *steps])


def _usage(
    run: Run, of: history.History | history.Attempt, phase: str = "", attempt: int = 0
) -> Usage:
    return Usage(
        run=run,
        phase=phase,
        attempt=attempt,
        total_tokens_in=of.usage.tokens_in,
        total_tokens_out=of.usage.tokens_out,
        total_llm_calls=of.usage.calls,
        known_cost_usd=of.usage.known_cost_usd,
        is_priced=of.usage.is_priced,
        total_duration_ms=_milliseconds(of.started_at, of.completed_at),
    )


def _milliseconds(start: datetime | None, end: datetime | None) -> int | None:
    return max(round((end - start).total_seconds() * 1000), 0) if start and end else None
