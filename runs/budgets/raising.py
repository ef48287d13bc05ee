"""Giving a run new limits."""

from typing import Any

from cliq.core.budgets import Budget, Spend
from cliq.protocol.features import Feature
from hub.common.errors import InvalidError
from runs.costs.usage import totals_of
from runs.dispatch.fitness import needs_from
from runs.history import lifecycle
from runs.history.models import Run


def replace_budget(run: Run, budget: Budget, *, by: str) -> dict[str, Any]:
    """Of a locked run. Gives the facts to audit."""
    totals = totals_of(run)
    spent = Spend(totals.total_tokens, totals.known_cost_usd)
    if fault := budget.why_too_low(spent):
        raise InvalidError(fault[1], field=f"budget.{fault[0]}")
    _need_the_feature(run)
    earlier, run.limits = run.limits, budget.as_dict()
    lifecycle.note(run, "run.budget_raised", by=by, budget=str(budget))
    return {"budget": run.limits, "earlier_budget": earlier or None}


def _need_the_feature(run: Run) -> None:
    """A run that had no budget may be on a daemon that would ignore one."""
    plan = run.plan
    assert plan
    needs = needs_from(plan.needs_json).with_feature(Feature.BUDGET)
    run.plan = lifecycle.freeze(run.org, plan.manifest_yaml, plan.plan_json, needs.to_text())
