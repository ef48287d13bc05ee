"""Reading an agent's messages, and the terminators among them."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

from pydantic import ValidationError

from cliq.core.pricing import MAX_COST, Prices, rounded
from cliq.core.wording import kind_of, listing, printable
from cliq.engine.invocation.loopback import Message, RefusedError
from cliq.engine.invocation.outcomes import (
    Failure,
    InputRequest,
    Output,
    Result,
    ReviewRequest,
    Usage,
    Verdict,
)
from cliq.protocol.fields import first_fault
from cliq.protocol.reports import USAGE_COUNTS, ReviewerGroup, read_reviewers

T = TypeVar("T")

_ACTIONS = ("PASS", "ROUTE", "ESCALATE")
_MAX_COUNT = 10**12
_KINDS: dict[type, str] = {str: "text", int: "a whole number", float: "a number", list: "a list"}


def read(message: Message, key: str, kind: type[T]) -> T | None:
    value = message.get(key)
    if kind is float and type(value) is int and abs(value) > sys.float_info.max:
        raise RefusedError(f"`{key}` is too large a number.")
    if value is None or type(value) is kind or (kind is float and type(value) is int):
        return cast(T | None, value)
    raise RefusedError(f"`{key}` must be {_KINDS[kind]}, not {kind_of(value)}.")


def required_text(message: Message, key: str) -> str:
    if text := read(message, key, str):
        return text
    raise RefusedError(f"`{key}` is required.")


def usage_of(message: Message, prices: Prices) -> Usage:
    counts = {name: read(message, name, int) or 0 for name in USAGE_COUNTS}
    if not all(0 <= count <= _MAX_COUNT for count in counts.values()):
        raise RefusedError(f"A count must be from 0 to {_MAX_COUNT:,}.")
    cost = read(message, "cost_usd", float)
    if cost is not None and not 0 <= cost <= int(MAX_COST):
        raise RefusedError(f"`cost_usd` must be from 0 to {MAX_COST:,}.")
    model = printable(read(message, "model", str) or "").strip()
    return Usage.of_call(model, counts, None if cost is None else rounded(cost), prices)


def review_of(message: Message) -> ReviewRequest:
    return ReviewRequest(
        required_text(message, "message"),
        _reviewers(read(message, "reviewers", list) or []),
        read(message, "timeout", float),
        read(message, "on_timeout", str),
        read(message, "remind_every", float),
    )


def _reviewers(listed: list[Any]) -> tuple[ReviewerGroup, ...]:
    try:
        return tuple(read_reviewers(listed))
    except ValidationError as error:
        raise RefusedError(f"`reviewers` cannot be used. {first_fault(error)}") from None


def _output(message: Message) -> Output:
    return Output(read(message, "text", str) or "", message.get("data"))


def _verdict(message: Message) -> Verdict:
    action = required_text(message, "action")
    if action not in _ACTIONS:
        raise RefusedError(f"`action` must be {listing(_ACTIONS)}.")
    target = read(message, "target", str) if action == "ROUTE" else None
    return Verdict(action, read(message, "reason", str) or "", target)


def _failure(message: Message) -> Failure:
    code = read(message, "code", str) or "agent_error"
    return Failure(code, read(message, "message", str) or code)


def _input_request(message: Message) -> InputRequest:
    listed: list[Any] = read(message, "inputs", list) or []
    inputs = tuple({"name": each} if isinstance(each, str) else each for each in listed)
    if not all(isinstance(each, dict) and isinstance(each.get("name"), str) for each in inputs):
        raise RefusedError("Each of `inputs` must be a name, or an object with a `name`.")
    return InputRequest(read(message, "message", str) or "", inputs, message.get("checkpoint"))


TERMINATORS: dict[str, Callable[[Message], Result]] = {
    "complete": _output,
    "verdict": _verdict,
    "error": _failure,
    "input_required": _input_request,
    "review": review_of,
}
