"""The models of a run that have no price, as far as they can be known before it starts."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from cliq.core.bindings import Bindings, MissingSettingError
from cliq.core.budgets import Budget
from cliq.core.pricing import has_price
from cliq.core.problems import Problem
from cliq.core.teams import CheckedRun, Plan, PlannedTeam, convert_inputs
from cliq.core.templates import text_of
from cliq.core.wording import quote
from hub.orgs.models import Realm
from runs.costs.queries import own_prices
from runs.daemons.models import Daemon
from runs.dispatch.fitness import Fitness

PRICE_UNKNOWN = "price_unknown"

_MOST_TEAMS = 500  # that are looked into. The daemon still stops at a model that was missed
_MODEL_USERS = ("llm", "gate")  # to another type of agent, `model` may mean anything
# These CLIs choose a model for such a name, and report the one that they chose.
_ALIASES = {
    "claude-code": re.compile(r"(default|best|sonnet|opus|haiku|opusplan)(\[1m\])?"),
    "gemini": re.compile(r"auto(-.*)?|pro|flash|flash-lite"),
}


class Use(NamedTuple):
    phase: str  # of the outermost team
    model: str
    is_limited: bool  # by the cost limit of the run or of a nested team


def unpriced_models(
    run: CheckedRun, budget: Budget, realm: Realm, fitness: Fitness, daemons: Iterable[Daemon]
) -> list[Problem]:
    """Errors under a cost limit. Under only the realm's budget, which they escape, warnings."""
    if (plan := run.plan) is None:
        return []
    limits = (budget, *(nested.team.budget for nested in plan.teams.values()))
    has_budget = realm.monthly_budget_usd is not None
    if not (has_budget or any(each.max_cost_usd for each in limits)):
        return []
    prices = own_prices(realm.org_id)
    inventories = {daemon.inventory_json: daemon.inventory for daemon in daemons}
    on_each = [
        [
            use
            for use in _uses(plan, run, budget, fitness.plain_settings(inventory))
            if (use.is_limited or has_budget) and not has_price(use.model, prices)
        ]
        for inventory in [*inventories.values()] or [None]
    ]
    # A machine can have a `model` of its own, so a phase is at fault only if it is so on all.
    phases = set.intersection(*({use.phase for use in uses} for uses in on_each))
    first = {(use.model, use.is_limited): use for use in on_each[0][::-1] if use.phase in phases}
    return [_problem(use, realm) for use in reversed(first.values())]


def _uses(
    plan: Plan, run: CheckedRun, budget: Budget, settings: Mapping[str, Mapping[str, str]]
) -> Iterator[Use]:
    models = {(use.spec.key, use.pin): use.spec.models for use in run.agent_uses}
    teams = deque([(plan.root, run.values, bool(budget.max_cost_usd), "")])
    for _ in range(_MOST_TEAMS):
        if not teams:
            return
        planned, given, is_limited, outer = teams.popleft()
        bindings = plan.bindings(given, settings)
        for name, phase in planned.team.by_name.items():
            if name in planned.nested:
                nested = plan.nested(planned, phase)
                args = phase.values.get("args") or {}
                args = {key: _filled(value, bindings) for key, value in args.items()}
                is_held = is_limited or bool(nested.team.budget.max_cost_usd)
                values = convert_inputs(nested.inputs, args).values
                teams.append((nested, values, is_held, outer or name))
                continue
            for own in models.get((phase.agent.key, phase.agent.version), ()):
                if model := own or _model_of(planned, name, bindings, settings):
                    yield Use(outer or name, model, is_limited)
            for to in planned.handoffs.get(name, ()):
                agent, calls_models = to.agent.lower(), to.agent_type in _MODEL_USERS
                for own in models.get((agent, to.pin), ()) if calls_models else ():
                    if model := own or _known(agent, "", settings):
                        yield Use(outer or name, model, is_limited)


def _model_of(
    planned: PlannedTeam, name: str, bindings: Bindings, settings: Mapping[str, Mapping[str, str]]
) -> str | None:
    """None if it uses none, or if only the run will tell."""
    phase = planned.team.by_name[name]
    if planned.agents[name].agent_type not in _MODEL_USERS:
        return None
    model = text_of(_filled(phase.values.get("model"), bindings)).strip()
    return _known(phase.agent.key, model, settings)


def _known(agent: str, model: str, settings: Mapping[str, Mapping[str, str]]) -> str | None:
    """The phase's, or else the agent's setting."""
    model = model or settings.get(agent, {}).get("model", "").strip()
    if "{{" in model or (agent in _ALIASES and _ALIASES[agent].fullmatch(model)):
        return None
    return model or None


def _filled(value: Any, bindings: Bindings) -> Any:
    """A template that has no value yet stays as it is written."""
    with suppress(MissingSettingError):
        return bindings.fill(value) if isinstance(value, str) else value
    return value


def _problem(use: Use, realm: Realm) -> Problem:
    fault = f"There is no price for the model {quote(use.model)}"
    hint = "Name another model, or have an admin add a price with `cliq price set`."
    if use.is_limited:
        message = f"{fault}, so the run cannot be held to a cost limit."
        hint += " A limit on tokens needs none."
        return Problem("error", PRICE_UNKNOWN, message, phase=use.phase, hint=hint)
    message = f"{fault}, so its cost may not count against the budget of the realm `{realm}`."
    return Problem("warning", PRICE_UNKNOWN, message, phase=use.phase, hint=hint)
