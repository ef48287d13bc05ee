"""Reading the events of Clear Ideas runs: events.jsonl, or an ndjson or worker stream."""

import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from cliq.core.documents import UNSTORABLE, normalise
from cliq.core.limits import MEGABYTE, TooLargeError, require_size, size_of
from cliq.core.problems import Problem, Severity

MAX_TEXT_BYTES = 8 * MEGABYTE
MAX_EVENTS = 20_000
MAX_RUNS = 1_000
_MOST_PROBLEMS = 20
_MOST_DEPTH = 32
_MOST_DATA = 16_000  # characters of one event's `data`
_MOST_NAME = 128
_MOST_STEP = 255

_REDACTED = "[REDACTED]"
_CREDENTIAL = re.compile("authorization|cookie|credential|password|secret|token|api[-_]?key", re.I)
_NOT_EVENTS = ("ready", "result", "error", "status")


@dataclass(frozen=True, slots=True)
class Event:
    run: str
    attempt: int
    sequence: int  # starts again with each attempt, and has gaps
    type: str
    at: datetime
    step: str  # `loop/child`, or empty
    data: dict[str, Any]

    @property
    def position(self) -> tuple[int, int]:
        return self.attempt, self.sequence


class _LineError(Exception):
    pass


def read_events(text: str) -> tuple[list[Event], list[Problem]]:
    """The events without repeats, and the problems. Raises `TooLargeError`."""
    require_size(size_of(text), MAX_TEXT_BYTES, "The text")
    lines = normalise(text).split("\n")
    events: dict[tuple[str, int, int], Event] = {}
    problems: list[Problem] = []
    for number, line in enumerate(lines, 1):
        try:
            event = _read_line(json.loads(line)) if line.strip() else None
        except (ValueError, RecursionError):
            problems.append(_unparsed(number, is_unfinished=number == len(lines) > 1))
        except _LineError as error:
            hint = "Send a Clear Ideas events.jsonl, or the output of `--format ndjson`."
            problems.append(Problem("error", "invalid_event", str(error), line=number, hint=hint))
        else:
            # A stream has the model's words as deltas, which events.jsonl leaves out too.
            if event and not event.type.endswith(".delta"):
                events.setdefault((event.run, *event.position), event)
        if len(events) > MAX_EVENTS:
            raise TooLargeError("The text", f"{MAX_EVENTS:,} events")
        if len(problems) == _MOST_PROBLEMS:
            break
    if len({event.run for event in events.values()}) > MAX_RUNS:
        raise TooLargeError("The text", f"{MAX_RUNS:,} runs")
    return list(events.values()), problems


def _unparsed(number: int, *, is_unfinished: bool) -> Problem:
    severity: Severity = "warning" if is_unfinished else "error"
    message, hint = "This line is not JSON.", "Put one event on each line."
    if is_unfinished:
        message, hint = (
            "The last line is cut off, and was left out.",
            "Import again once it is whole.",
        )
    return Problem(severity, "syntax", message, line=number, hint=hint)


def _read_line(line: Any) -> Event | None:
    if isinstance(line, dict) and "runId" not in line:
        if line.get("type") in _NOT_EVENTS:
            return None
        line = line.get("event", line)
    if not isinstance(line, dict):
        raise _LineError("This line is not an event.")
    step_key = "stepPath" if line.get("stepPath") else "stepId"
    return Event(
        run=_name(line, "runId", _MOST_NAME),
        attempt=1 if line.get("attempt") is None else _count(line, "attempt"),
        sequence=_count(line, "sequence"),
        type=_name(line, "type", _MOST_NAME),
        at=_time(line.get("timestamp")),
        step=_name(line, step_key, _MOST_STEP) if line.get(step_key) else "",
        data=_data(line.get("data")),
    )


def _name(line: dict[str, Any], key: str, most: int) -> str:
    value = line.get(key)
    if isinstance(value, str) and 0 < len(value) <= most and not UNSTORABLE.search(value):
        return value
    raise _LineError(f"An event's `{key}` must be text of 1 to {most} characters.")


def _count(line: dict[str, Any], key: str) -> int:
    value = line.get(key)
    if type(value) is int and 0 <= value < 2**31:
        return value
    raise _LineError(f"An event's `{key}` must be a whole number.")


def _time(value: Any) -> datetime:
    try:
        at = datetime.fromisoformat(value)
    except (TypeError, ValueError):
        at = None
    if at is None or not 1970 < at.year < 9000:
        raise _LineError("An event's `timestamp` must be like `2026-01-31T12:00:00.000Z`.")
    return at.astimezone(UTC) if at.tzinfo else at.replace(tzinfo=UTC)


def _data(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict | None):
        raise _LineError("An event's `data` must be an object.")
    data = _safe(value or {}, _MOST_DEPTH)
    if len(json.dumps(data)) > _MOST_DATA:
        data = {key: item for key, item in data.items() if key in ("usage", "manifestId")}
        data = {**(data if len(json.dumps(data)) <= _MOST_DATA else {}), "truncated": True}
    return dict(data)


def _safe(value: Any, depth: int) -> Any:
    """Storable, and without the credentials that a stream may hold. Token counts are none."""
    if isinstance(value, dict) and depth:
        return {
            _safe(key, 0): _REDACTED if _is_credential(key, item) else _safe(item, depth - 1)
            for key, item in value.items()
        }
    if isinstance(value, list) and depth:
        return [_safe(item, depth - 1) for item in value]
    if isinstance(value, str):
        return UNSTORABLE.sub("\ufffd", value)
    return value if isinstance(value, int | float) and abs(value) < 2**53 else None


def _is_credential(key: str, value: Any) -> bool:
    is_count = key.endswith("Tokens") and isinstance(value, int | float)
    return not is_count and bool(_CREDENTIAL.search(key))
