"""Giving a run new limits."""

from typing import Any

from catalog.refusals import ProblemsError
from cliq.core.budgets import Budget, Spend
from cliq.core.pricing import dollars
from cliq.protocol.features import Feature
from hub.common.errors import InvalidError
from hub.spending.queries import left_this_month, why_exhausted
from runs.costs.usage import Totals, totals_of
from runs.dispatch.fitness import needs_from
from runs.history import lifecycle
from runs.history.models import Run


def replace_budget(run: Run, budget: Budget, *, by: str) -> dict[str, Any]:
    """Of a locked run. Gives the facts to audit."""
    totals = totals_of(run)
    spent = Spend(totals.total_tokens, totals.known_cost_usd)
    if fault := budget.why_too_low(spent):
        raise InvalidError(fault[1], field=f"budget.{fault[0]}")
    _require_room_in_realm(run, budget, totals)
    _need_the_feature(run)
    earlier, run.limits = run.limits, budget.as_dict()
    lifecycle.note(run, "run.budget_raised", by=by, budget=str(budget))
    return {"budget": run.limits, "earlier_budget": earlier or None}


def _require_room_in_realm(run: Run, budget: Budget, totals: Totals) -> None:
    if run.realm is None or (left := left_this_month(run.realm)) is None:
        return
    if problems := why_exhausted(run.realm):
        raise ProblemsError("dispatch_refused", problems)
    most = totals.known_cost_usd + left
    if budget.max_cost_usd is None:
        # Taking the limit away would pass any. Without a price, it is the only way on.
        is_past = run.budget.max_cost_usd is not None and totals.is_priced
    else:
        is_past = budget.max_cost_usd > float(most)
    if is_past:
        message = (
            f"The realm `{run.realm}` has {dollars(left)} left of its monthly budget, so give "
            f"this run a cost limit of at most {dollars(most)}."
        )
        raise InvalidError(message, field="budget.max_cost_usd")


def _need_the_feature(run: Run) -> None:
    """A run that had no budget may be on a daemon that would ignore one."""
    plan = run.plan
    assert plan
    needs = needs_from(plan.needs_json).with_feature(Feature.BUDGET)
    run.plan = lifecycle.freeze(run.org, plan.manifest_yaml, plan.plan_json, needs.to_text())
