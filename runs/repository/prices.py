"""The `prices` of cliq.yml."""

from cliq.core.documents import Node
from cliq.core.pricing import digits_of
from hub.api.bodies import parse
from runs.costs import actions
from runs.costs.api import NewPrice
from runs.costs.models import ModelPrice
from runs.costs.queries import prices_of
from runs.repository.plan import Plan


def describe(row: ModelPrice) -> dict[str, float]:
    amounts = {name: getattr(row, name) for name in ModelPrice.AMOUNTS}
    return {name: float(amount) for name, amount in amounts.items() if amount is not None}


def apply(plan: Plan, prices: Node) -> None:
    stored, seen = {row.model: row.price for row in prices_of(plan.access)}, set()
    for node in prices.members():
        if (model := _model_of(node)) in seen:
            plan.refuse(node, "duplicate_name", f"{node.label} is here twice.")
        seen.add(model)
        with plan.step(node):
            amounts = parse(NewPrice, {**node.value, "model": model}).model_dump(
                include=set(ModelPrice.AMOUNTS), exclude_none=True
            )
            if actions.set_price(plan.access, model=model, **amounts).price != stored.get(model):
                details = (f"{name}: {digits_of(amount)}" for name, amount in amounts.items())
                plan.note("change" if model in stored else "create", "price", model, *details)


def prune(plan: Plan, prices: Node) -> None:
    for row in prices_of(plan.access).exclude(model__in=[*map(_model_of, prices.members())]):
        with plan.step(None):
            actions.delete_price(plan.access, row.model)
            plan.note("remove", "price", row)


def _model_of(node: Node) -> str:
    return str(node.key).strip().lower()
