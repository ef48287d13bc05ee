"""Keeping what daemons report of steps. A run that is passed in is locked."""

from django.db.models import F, TextField, Value
from django.db.models.functions import Concat, Right
from pydantic import ValidationError

from cliq.core.pricing import rounded
from cliq.protocol.steps import MAX_DEPTH, MAX_STEPS, StepChange, StepStatus
from runs.costs.queries import own_prices
from runs.costs.recording import priced
from runs.history.models import Event, Run
from runs.steps.models import Step

TAIL_LENGTH = 2_000

_MOST_COUNTED = 2**53


def record_change(run: Run, event: Event) -> None:
    """An event that is malformed, or past a limit, stays only an event."""
    try:
        change = StepChange.model_validate(event.payload)
    except ValidationError:
        return
    step = _step_for(run, event, change)
    if step is None:
        return
    if change.status != step.status:
        step.completed_at = None if change.status == StepStatus.RUNNING else event.created_at
    step.status, step.error = change.status, change.error
    prices = own_prices(run.org_id) if change.usage else {}
    for share in (priced(each, prices) for each in change.usage):
        step.is_priced &= share.is_priced
        step.known_cost_usd = rounded(step.known_cost_usd + share.known_cost_usd)
        for count in Step.COUNTS:
            setattr(step, count, min(getattr(step, count) + getattr(share, count), _MOST_COUNTED))
    step.save()


def add_to_tail(run: Run, phase: str, attempt: int, key: str, text: str) -> None:
    longer = Concat(F("tail"), Value(text[-TAIL_LENGTH:]), output_field=TextField())
    run.steps.filter(phase=phase, attempt=attempt, key=key).update(tail=Right(longer, TAIL_LENGTH))


def _step_for(run: Run, event: Event, change: StepChange) -> Step | None:
    steps = run.steps.filter(phase=event.phase, attempt=change.attempt)
    known = {step.key: step for step in steps.filter(key__in=[change.id, change.parent])}
    if change.id in known:
        return known[change.id]
    parent = known.get(change.parent)
    depth = parent.depth + 1 if parent else 0
    if depth >= MAX_DEPTH or steps.count() >= MAX_STEPS:
        return None
    return Step(
        run=run,
        phase=event.phase,
        attempt=change.attempt,
        key=change.id,
        parent_key=parent.key if parent else "",
        depth=depth,
        kind=change.kind,
        name=change.name or change.id,
        started_at=event.created_at,
        is_priced=True,
    )
