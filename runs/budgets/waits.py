"""A run that waits at its budget."""

from dataclasses import dataclass

from cliq.core.budgets import BUDGET_REACHED
from cliq.core.problems import Problem
from cliq.protocol.states import RunState
from runs import notices
from runs.history.models import Event, Run
from runs.history.waits import last_wait


@dataclass(frozen=True)
class BudgetWait:
    phase: str
    reason: str
    is_raised: bool  # but the daemon has yet to go on


def budget_wait(run: Run) -> BudgetWait | None:
    event = last_wait(run) if run.state == RunState.AWAITING_INPUT else None
    if event is None or (reason := _reason_in(event)) is None:
        return None
    raises = run.events.filter(number__gt=event.number, event_type="run.budget_raised")
    return BudgetWait(event.phase, reason, raises.exists())


def budget_problems(run: Run) -> list[Problem]:
    if (wait := budget_wait(run)) is None or wait.is_raised:
        return []
    if run.origin == Run.Origin.HUB:
        resume = f"cliq resume {str(run.root_id or run.id)[:8]}"
        hint = f"Raise it on its page, or with `{resume} --max-total-tokens` or `--max-cost-usd`."
    else:
        hint = "Raise it at the terminal that started the run."
    return [Problem("warning", BUDGET_REACHED, wait.reason, phase=wait.phase or None, hint=hint)]


def tell_of_wait(run: Run, event: Event) -> None:
    """If this event has just parked an outermost run at its budget."""
    is_parked = event.event_type == "phase.waiting" and run.state == RunState.AWAITING_INPUT
    if is_parked and run.root_id is None and (reason := _reason_in(event)) is not None:
        notices.budget_reached(run, event.phase, reason)


def _reason_in(event: Event) -> str | None:
    match event.payload:
        case {"reason": "budget", **rest}:
            return str(rest.get("message") or "The run has reached its budget.")
    return None
