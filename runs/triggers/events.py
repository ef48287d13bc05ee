"""Reading a webhook's event: `match`, and the `{{event.<path>}}` templates."""

import hashlib
import json
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from catalog.refusals import ProblemsError, within_limits
from cliq.core import documents
from cliq.core.limits import require_size
from cliq.core.problems import Problem
from cliq.core.teams.inputs import cast
from cliq.core.templates import text_of
from cliq.core.wording import listing, one_line, printable, quote, suggest
from cliq.protocol.fields import MAX_NAME_LENGTH
from hub.common.errors import InvalidError
from runs.dispatch.checking import MAX_INPUTS_BYTES

TEMPLATED = ("inputs", "requirement", "run_name", "ref")

_PATH = re.compile(r"[^.{}\[\]\s]+(?:\.[^.{}\[\]\s]+)*")
# `${{ … }}` belongs to other tools.
_TEMPLATE = re.compile(rf"(?<!\$)\{{\{{ *event(?:\.({_PATH.pattern}))? *\}}\}}")
_ATTEMPT = re.compile(r"(?<!\$)\{\{\s*+events?\b[^{}\n]*+\}{0,2}")
_INDEX = re.compile(r"[0-9]{1,9}")
_ANY = "*"
_MOST_MISSING = 20  # values that one refusal names


class MissingValueError(Exception):
    """The event has nothing at a path."""

    def __init__(self, path: str, hint: str | None) -> None:
        super().__init__(f"The event has no {quote(path)}.")
        self.hint = hint


def require_readable(event: Any) -> None:
    with within_limits("event"):
        document = documents.from_value(event, "The event")
    if not document.readable:
        raise ProblemsError("invalid_params", document.problems)


def value_at(event: Any, path: str) -> Any:
    for key in path.split(".") if path else ():
        if isinstance(event, dict) and key in event:
            event = event[key]
        elif isinstance(event, list) and _INDEX.fullmatch(key) and int(key) < len(event):
            event = event[int(key)]
        else:
            raise MissingValueError(path, suggest(key, event) if isinstance(event, dict) else None)
    return event


def values_at(event: Any, path: str) -> list[Any]:
    """`*` stands for each item of a list."""
    keys = path.split(".")
    if _ANY not in keys:
        return [value_at(event, path)]
    found = [event]
    for key in keys:
        found = [child for each in found for child in _children(each, key)]
    if not found:
        raise MissingValueError(path, None)
    return found


def _children(value: Any, key: str) -> list[Any]:
    if key == _ANY and isinstance(value, list):
        return value
    try:
        return [value_at(value, key)]
    except MissingValueError:
        return []


def subject_of(event: Any, path: str) -> str:
    """What the event is about, as a digest, since events are not stored. Empty if it lacks that."""
    found = _children(event, path) if path else []
    if not found or found[0] is None:
        return ""
    return hashlib.sha256(json.dumps([path, text_of(found[0])]).encode()).hexdigest()


def require_one_path(path: str, field: str) -> None:
    if not _PATH.fullmatch(path) or _ANY in path.split("."):
        message = f"{quote(path)} is not the path of one value. Write one such as `issue.id`."
        raise InvalidError(message, field=field)


def require_valid_match(match: Mapping[str, Any]) -> None:
    for path, wanted in match.items():
        if not _PATH.fullmatch(path):
            message = f"{quote(path)} is not a path. Write one such as `issue.labels.0.name`."
            raise InvalidError(message, field="match")
        if isinstance(wanted, dict | list):
            message = f"Give {quote(path)} one text, number or boolean to match."
            raise InvalidError(message, field="match")


def mismatch(match: Mapping[str, Any], event: Any) -> str:
    """Why the event is not wanted. Values compare as text, which is all that a form can give."""
    for path, wanted in match.items():
        try:
            found = values_at(event, path)
        except MissingValueError as error:
            return str(error)
        if text_of(wanted) not in map(text_of, found):
            return f"Its {quote(path)} is {listing(found, 'and')}, and not {quote(wanted)}."
    return ""


def templates_in(value: Any) -> Iterator[str]:
    """Well formed or not."""
    if isinstance(value, str):
        yield from _ATTEMPT.findall(value)
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from templates_in(each)


def require_valid_templates(order: Mapping[str, Any], *, has_event: bool) -> None:
    for field, value in order.items():
        places = value.items() if field == "inputs" else [("", value)]
        for name, each in places:
            for text in templates_in(each):
                if not has_event:
                    fault = f"A schedule has no event to fill {quote(text)} from."
                elif field not in TEMPLATED:
                    fault = f"Only {listing(TEMPLATED, 'and')} take templates."
                elif not _TEMPLATE.fullmatch(text):
                    fault = f"{quote(text)} is no template. Write `{{{{event.commits.0.id}}}}`."
                else:
                    continue
                raise InvalidError(fault, field=f"{field}.{name}" if name else field)


class Filler:
    """Fills an order from one event, in one pass: a template inside a value stays as it is."""

    def __init__(self, event: Any) -> None:
        self._event, self._size = event, 0
        self._problems: list[Problem] = []

    def order(self, order: Mapping[str, Any], json_inputs: Collection[str]) -> dict[str, Any]:
        with within_limits("inputs"):
            inputs = {
                name: (self._json if name in json_inputs else self._value)(value, f"inputs.{name}")
                for name, value in order.get("inputs", {}).items()
            }
            requirement = self._text(order.get("requirement", ""), "requirement")
            name = self._text(order.get("run_name", ""), "run_name")
            ref = self._text(order.get("ref", ""), "ref")
        if self._problems:
            raise ProblemsError("dispatch_refused", self._problems)
        if order.get("ref") and not ref.strip():  # the run would start from another branch
            raise InvalidError("The event leaves `ref` empty.", field="ref", code="value_missing")
        name = printable(one_line(name))[:MAX_NAME_LENGTH]
        return {**order, "inputs": inputs, "requirement": requirement, "run_name": name, "ref": ref}

    def _json(self, value: Any, place: str) -> Any:
        """Dispatch parses the text of a JSON input, and must not find its shape in the event's."""
        if not any(templates_in(value)):
            return value
        filled = self._value(cast(value, "json"), place)
        return json.dumps(filled) if isinstance(filled, str) else filled

    def _value(self, value: Any, place: str) -> Any:
        if isinstance(value, dict):
            return {key: self._value(each, place) for key, each in value.items()}
        if isinstance(value, list):
            return [self._value(each, place) for each in value]
        if not isinstance(value, str):
            return value
        whole = _TEMPLATE.fullmatch(value)
        return self._look_up(whole, place) if whole else self._text(value, place)

    def _text(self, text: str, place: str) -> str:
        return _TEMPLATE.sub(lambda template: text_of(self._look_up(template, place)), text)

    def _look_up(self, template: re.Match[str], place: str) -> Any:
        if len(self._problems) == _MOST_MISSING:
            return None
        try:
            value = value_at(self._event, template[1] or "")
        except MissingValueError as error:
            problem = Problem("error", "value_missing", str(error), place, hint=error.hint)
            self._problems.append(problem)
            return None
        self._size += len(text_of(value))
        require_size(self._size, MAX_INPUTS_BYTES, "What the templates take from the event")
        return value
