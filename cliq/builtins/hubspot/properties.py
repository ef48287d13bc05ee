"""A team's plain values as HubSpot's properties and filters, which are all text."""

import json
from collections.abc import Iterator
from typing import Any

from cliq.builtins.connector import Json
from cliq.builtins.values import is_true
from cliq.core.wording import quote, suggest, with_hint
from cliq.sdk import AgentError

_OPERATORS = ("eq", "neq", "lt", "lte", "gt", "gte", "in", "not_in", "contains_token", "exists")


def as_text(value: Any) -> str:
    """Empty text clears a property, and `;` parts the choices of one that takes several."""
    if isinstance(value, list):
        return ";".join(map(as_text, value))
    return "" if value is None else value if isinstance(value, str) else json.dumps(value)


def filters(conditions: Json) -> Iterator[Json]:
    """Each property has a value, a list of values, or `{operator: value}`."""
    for name, wanted in conditions.items():
        plain = {"in" if isinstance(wanted, list) else "eq": wanted}
        for operator, value in (wanted if isinstance(wanted, dict) else plain).items():
            yield {"propertyName": name, **_test(operator, value)}


def _test(operator: str, value: Any) -> Json:
    if operator not in _OPERATORS:
        message = with_hint(f"{quote(operator)} is no operator.", suggest(operator, _OPERATORS))
        raise AgentError("bad_input", message)
    if operator == "exists":
        return {"operator": "HAS_PROPERTY" if is_true(value, "exists") else "NOT_HAS_PROPERTY"}
    if operator in ("in", "not_in"):
        values = value if isinstance(value, list) else [value]
        return {"operator": operator.upper(), "values": [as_text(each) for each in values]}
    return {"operator": operator.upper(), "value": as_text(value)}
