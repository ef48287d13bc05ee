"""A team's plain values for an issue's fields, in the forms that Jira takes."""

import math
from contextlib import suppress
from typing import Any

from cliq.builtins.connector import Json
from cliq.builtins.jira.writing import to_adf
from cliq.core.wording import listing, quote, suggest, with_hint
from cliq.sdk import AgentError

# By a field's type, the member that names its value.
_NAMED_BY = {
    **dict.fromkeys(["priority", "resolution", "issuetype", "component", "version"], "name"),
    **dict.fromkeys(["group", "securitylevel"], "name"),
    **dict.fromkeys(["project", "issuelink"], "key"),
    **dict.fromkeys(["option", "option-with-child"], "value"),
    "user": "accountId",
}
_RICH_TEXT = ("description", "environment", "textarea")
_ODD_SCHEMAS = {
    "parent": {"type": "issuelink"},  # it is listed without one
    "gh-sprint": {"type": "number"},  # it is read as a list, but written as one sprint's id
}


def for_jira(values: Json, known: list[Json]) -> Json:
    """`known` is the site's list of fields."""
    fields = ((_field(str(name), known), value) for name, value in values.items())
    return {field["id"]: _value(value, _schema(field), field["name"]) for field, value in fields}


def _field(name: str, known: list[Json]) -> Json:
    found = [field for field in known if field["id"] == name]
    found = found or [field for field in known if field["name"].casefold() == name.casefold()]
    if len(found) > 1:
        ids = listing(field["id"] for field in found)
        raise AgentError("bad_input", f"Several fields are named {quote(name)}. Use {ids}.")
    if not found:
        hint = suggest(name, [field["name"] for field in known])
        raise AgentError("bad_input", with_hint(f"Jira has no field {quote(name)}.", hint))
    return found[0]


def _schema(field: Json) -> Json:
    schema: Json = field.get("schema") or {}
    kind = str(schema.get("custom", field["id"])).rpartition(":")[2]
    return {"type": "rich"} if kind in _RICH_TEXT else _ODD_SCHEMAS.get(kind, schema)


def _value(value: Any, schema: Json, name: str) -> Any:
    """An object is taken to be in Jira's own form already."""
    kind = schema.get("type")
    if kind == "array":
        items = value if isinstance(value, list) else [] if value in (None, "") else [value]
        return [_value(item, {"type": schema.get("items")}, name) for item in items]
    if value in (None, ""):
        return None
    if isinstance(value, dict | list):
        return value
    if kind in _NAMED_BY:
        return {_NAMED_BY[kind]: str(value)}
    if kind == "number":
        return _number(value, name)
    return to_adf(str(value)) if kind == "rich" else str(value) if kind == "string" else value


def _number(value: Any, name: str) -> float:
    with suppress(ValueError):
        if math.isfinite(number := float(value)):
            return int(number) if number.is_integer() else number
    raise AgentError("bad_input", f"{quote(name)} takes a number, not {quote(value)}.")
