"""`cliq cancel`, `resume` and `supply`."""

from typing import Any

import typer

from cliq.cli.runs import following
from cliq.cli.runs.finding import AnyRun
from cliq.cli.runs.local_runs import LocalRun
from cliq.cli.runs.showing import supply_command
from cliq.client import RefusedError
from cliq.core.budgets import Budget
from cliq.core.errors import CliqError
from cliq.core.wording import listing
from cliq.terminal import output
from cliq.terminal.budgets import RAISE_OPTIONS


def cancel(run: AnyRun, *, as_json: bool) -> None:
    if isinstance(run, LocalRun):
        run.cancel()
    else:
        run.call("runs/cancel")
    _tell(run, {"cancelled": True}, f"Cancelled {run.name}.", as_json=as_json)


def resume(
    run: AnyRun, from_phase: str | None, *, force: bool, budget: Budget, follow: bool, as_json: bool
) -> None:
    if isinstance(run, LocalRun):
        from cliq.cli.local import resume_run

        status = resume_run(run.id, from_phase=from_phase, budget=budget, as_json=as_json)
        raise typer.Exit(1 if status is None else status)
    if budget and "budget" not in run.call("runs/get_by_id"):
        raise CliqError("This Hub is too old to give a run a budget.", "Upgrade the Hub.")
    limits = budget.as_dict() or None
    try:
        done = run.call("runs/resume", from_phase=from_phase, force=force, budget=limits)
    except RefusedError as refusal:
        if not from_phase and any(each.path == "from_phase" for each in refusal.problems):
            refusal.hint = "Add `--from PHASE`."
        if refusal.details.get("reason") == "workspace_used":
            refusal.hint = "Add `--force`."
        if refusal.details.get("reason") == "budget_reached":
            refusal.hint = f"Add {RAISE_OPTIONS}."
        raise
    if follow:
        first = run.last_event("run.budget_raised" if budget else "run.resumed")
        following.follow_to_end(run, first["id"] - 1, as_json=as_json)
    within = f", with a budget of {budget}" if budget else ""
    _tell(run, done, f"Resumed {run.name} from {done['from_phase']}{within}.", as_json=as_json)


def supply(run: AnyRun, inputs: dict[str, str], *, as_json: bool) -> None:
    if isinstance(run, LocalRun):
        raise CliqError("A local run asks for its inputs in its own terminal.")
    is_waiting = run.call("runs/get_by_id")["state"] == "awaiting_input"
    if not (asked := is_waiting and run.asks_for()):
        raise CliqError("The run does not wait for inputs.", f"See `cliq status {run.id[:8]}`.")
    names = asked["inputs"]
    if names and inputs.keys().isdisjoint(names):
        hint = supply_command(run.id, names)
        raise CliqError(f"The run waits for {listing(names, 'and')}.", hint)
    done = run.call("runs/supply_inputs", inputs=inputs)
    if lacking := [name for name in names if name not in inputs]:
        output.warn(f"It also asked for {listing(lacking, 'and')}, and may ask again.")
    _tell(run, done, f"Sent the inputs to {run.name}.", as_json=as_json)


def _tell(run: AnyRun, reply: dict[str, Any], words: str, *, as_json: bool) -> None:
    output.show_result({"run_id": run.id, **reply}, words, as_json=as_json)
