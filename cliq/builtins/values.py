"""An entry's lists, objects and switches, which a template may have turned into text."""

import json
from typing import Any

from cliq.builtins.connector import Entry, Json
from cliq.core.wording import quote
from cliq.sdk import AgentError


def words(entry: Entry) -> str:
    """Its `text` or `file`, which must say something."""
    if not entry.text.strip():
        raise AgentError("bad_input", "Its text is empty.")
    return entry.text


def names(entry: Entry, key: str) -> list[str]:
    """A list, or text with commas."""
    given = entry.get(key, [])
    items = given if isinstance(given, list) else str(given).split(",")
    return [name for item in items if item is not None and (name := str(item).strip())]


def flag(entry: Entry, key: str) -> bool:
    return is_true(entry.get(key, False), key)


def is_true(value: object, key: str) -> bool:
    text = str(value).strip().lower()
    if text not in ("true", "false"):
        raise AgentError("bad_input", f"`{key}` must be true or false, not {quote(text)}.")
    return text == "true"


def mapping(value: Any, what: str) -> Json:
    """An object, or its JSON."""
    message = f"{what} must be a JSON object."
    try:
        value = json.loads(value, parse_constant=str) if isinstance(value, str) else value
    except (ValueError, RecursionError) as error:
        raise AgentError("bad_input", f"{message} {error}.") from None
    if not isinstance(value, dict):
        raise AgentError("bad_input", message)
    return dict(value)
