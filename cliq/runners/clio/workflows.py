"""The state that a workflow's steps build up, and the conditions on it."""

from typing import Any

from cliq.core.shapes import Schema
from cliq.core.wording import quote

STATE = "workflow_state"

_ABSENT = object()


def with_state(outputs: Schema, steps: list[dict[str, Any]]) -> Schema:
    """A child's outputs, with a place for the state if any step depends on that."""
    paths = dict.fromkeys(str(path) for step in steps for path in step.get("when_state") or ())
    if not paths:
        return outputs
    about = f"What you found out, as nested objects. The workflow reads: {', '.join(paths)}"
    state = {"type": "object", "description": about, "default": {}}
    return {**outputs, "properties": {STATE: state, **outputs["properties"]}}


def merged(state: Any, news: Any) -> Any:
    if not (isinstance(state, dict) and isinstance(news, dict)):
        return state if news is None else news
    return state | {key: merged(state.get(key), value) for key, value in news.items()}


def why_unmet(step: dict[str, Any], state: Any) -> str:
    for path, test in (step.get("when_state") or {}).items():
        value = state
        for key in str(path).strip().split("."):
            value = value.get(key, _ABSENT) if isinstance(value, dict) else _ABSENT
        exists = value is not _ABSENT
        if exists != test["exists"] if "exists" in test else value != test["equals"]:
            return f"{quote(path)} is {quote(value) if exists else 'not set'}"
    return ""
