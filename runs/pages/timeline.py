"""A run's events, put into words."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import render

from cliq.core.printed import clipped
from cliq.protocol.steps import STEP_EVENT
from hub.access.permissions import Permission
from hub.common.paging import MAX_LIMIT, paginate
from hub.web.pages import OrgRequest, org_page
from runs.history.models import Event, Run
from runs.history.queries import get_run
from runs.history.sizes import with_bounded_payloads

LATEST = 60
_WORDING = {
    "run.queued": "Queued by {by}",
    "run.warned": "Queued with a warning",
    "run.handed_out": "Handed to {daemon}",
    "run.requeued": "Queued again",
    "run.started": "Started on {daemon}",
    "run.nested": "Started the team {team}",
    "run.awaiting_input": "Waits for a nested run",
    "run.running": "Goes on",
    "run.inputs_supplied": "{by} supplied {names}",
    "run.resumed": "Resumed by {by}",
    "run.budget_raised": "{by} set its budget to {budget}",
    "run.resume_refused": "It could not be resumed",
    "run.held": "Waits until this is put right",
    "run.completed": "Completed",
    "run.failed": "Failed",
    "run.cancelled": "Cancelled",
    "run.crashed": "Crashed",
    "run.recovered": "Its daemon is back, and still has the run",
    "run.late_outcome": "Its daemon later reported it {state}",
    "run.command_refused": "Its daemon refused what it was sent",
    "phase.status": "Attempt {attempt}: {status}",
    "phase.waiting": "Waits for a person",
    "phase.error": "Met the error {code}",
    "phase.resumed": "Goes on",
    "phase.retrying": "Tries again in {delay_seconds} s",
    "map.started": "Items to run: {items}",
    "run.wound_down": "Its final phases are over",
    "gate.verdict": "The gate said {verdict}",
    "notice.sent": "Sent a notice with {agent}",
    "notice.failed": "Could not send a notice with {agent}",
    "review.requested": "Asked for a review",
    "review.voted": "{by} said {action}",
    "review.decided": "{by} decided: {action}",
    "review.overdue": "The review is overdue",
    "review.expired": "The review expired: {action}",
    "review.withdrawn": "The agent that asked has ended",
    "artifact.stored": "Stored {name}",
    "artifact.withheld": "Withheld {name}",
    "agent.progress": "{message}",
    "a2a.handoff": "Handoff from {from} to {to}",
}
# In place of those, when the payload has the fact that stands beside the type.
_WORDING_WITH = {
    ("map.started", "done"): "Goes on with its items: {done} of {items} are done",
    ("phase.status", "kept"): "Was done before the resume",
    ("phase.waiting", "inputs"): "Waits for {inputs}",
    ("notice.failed", "channel"): "Could not send a notice with {agent} to {channel}",
    ("gate.verdict", "target"): "The gate sent the work back to {target}",
}
_STATES = {"notice.sent": "done", "notice.failed": "failed"}
_REMARKS = ("error", "reason", "comment", "message")
# The list of phases tells of these.
_PENDING = Q(event_type="phase.status", payload__has_key="status", payload__status="pending")
_OUTPUT = Q(event_type="artifact.stored", payload__has_key="name", payload__name="phase_output")
_MOST_FACTS = 50


@dataclass(frozen=True)
class Moment:
    event: Event
    words: str = ""  # without them, it shows as its type and a line for each fact
    detail: str = ""
    state: str = ""


def moment_of(run: Run, event: Event, length: int = 400) -> Moment:
    """An imported run's events are another product's, whatever their types are called."""
    kind = event.event_type
    if run.origin != Run.Origin.IMPORT and isinstance(event.payload, dict | None):
        facts = {key: _text(value, length) for key, value in (event.payload or {}).items()}
        special = (_WORDING_WITH.get((kind, key)) for key, text in facts.items() if text)
        with suppress(KeyError):
            wording = next(filter(None, special), None) or _WORDING[kind]
            keys = ("message",) if kind == "phase.waiting" else _REMARKS
            remarks = (facts.get(key) for key in keys if f"{{{key}}}" not in wording)
            state = facts.get("status") or _STATES.get(kind) or kind.removeprefix("run.")
            detail = "\n".join(filter(None, remarks))
            return Moment(event, wording.format_map(facts), detail, state)
    return Moment(event, detail=_text(event.payload, length, "\n"))


def latest_moments(run: Run) -> tuple[list[Moment], bool]:
    """Oldest first, and whether any are left out. No chatty agent pushes a crash out of sight."""
    newest = _told(run).order_by("-number")
    events = list(newest[: LATEST + 1])
    if is_partial := len(events) > LATEST:
        earlier = newest.filter(number__lt=events[-1].number, event_type__startswith="run.")
        events += earlier[:LATEST]
    shown = with_bounded_payloads(run, events[::-1])
    return [moment_of(run, event) for event in _once_each(shown)], is_partial


@org_page(Permission.READ)
def timeline(request: OrgRequest, run_id: UUID) -> HttpResponse:
    run = get_run(request.access, run_id)
    events = _told(run).order_by("number")
    page = paginate(events, limit=MAX_LIMIT, cursor=request.GET.get("cursor"))
    shown = with_bounded_payloads(run, page.items)
    moments = [moment_of(run, event, length=10_000) for event in _once_each(shown)]
    return render(request, "runs/timeline.html", {"run": run, "page": page, "moments": moments})


def _told(run: Run) -> QuerySet[Event]:
    return run.events.exclude(_PENDING | _OUTPUT | Q(event_type=STEP_EVENT)).defer("payload")


def _once_each(events: Iterable[Event]) -> Iterable[Event]:
    """The first release stored a finished phase's status again at each resume."""
    first: dict[object, Event] = {}
    for event in events:
        is_status = event.event_type == "phase.status"
        key = (event.phase, event.created_at, str(event.payload)) if is_status else event.number
        first.setdefault(key, event)
    return first.values()


def _text(value: Any, length: int, between: str = ", ") -> str:
    return clipped(between.join(islice(_facts(value), _MOST_FACTS)), length)


def _facts(value: Any, name: str = "") -> Iterator[str]:
    """Each value in it, after the keys that lead there: `usage.tokens: 7`."""
    match value:
        case dict():
            for key, member in value.items():
                yield from _facts(member, f"{name}.{key}" if name else key)
        case list():
            for item in value:
                yield from _facts(item, name)
        case None | "":
            pass
        case _:
            text = value if isinstance(value, str) else json.dumps(value)
            yield f"{name}: {text}" if name else text
