"""Cortex's rules: what an entity and a selector may hold, and when two values are the same."""

import hashlib
import json
import math
from dataclasses import dataclass
from typing import Any, Self

from cliq.core.errors import CliqError
from cliq.core.limits import KILOBYTE, MEGABYTE

MAX_NAME_LENGTH = 200
MAX_DATA_BYTES = 64 * KILOBYTE
MAX_FIELDS = 200
MAX_DEPTH = 32
MAX_SELECTOR_FIELDS = 20
MAX_ENTITIES = 100_000  # in one realm
MAX_RESULTS = 5_000  # of an agent's query, which gets every page at once
MAX_RESULT_BYTES = 16 * MEGABYTE

_WHOLE_NUMBERS = range(-(2**63), 2**63)


class CortexError(CliqError):
    def __init__(self, field: str, fault: str) -> None:
        super().__init__(f"`{field}` {fault}.")
        self.field = field


@dataclass(frozen=True, slots=True)
class Content:
    """What is written."""

    entity: str
    data: dict[str, Any]

    @classmethod
    def read(cls, entity: object, data: object) -> Self:
        return cls(_name(entity, "entity"), _object(data, "data", MAX_FIELDS))

    @property
    def key(self) -> str | None:
        """What it shares with the entity that it replaces."""
        return None if self.data.get("id") is None else digest_of(self.entity, self.data["id"])


@dataclass(frozen=True, slots=True)
class Selector:
    entity: str | None
    fields: dict[str, Any]

    @classmethod
    def read(cls, selector: object) -> Self:
        fields = dict(_object(selector, "selector", MAX_SELECTOR_FIELDS))
        entity = _name(fields.pop("entity"), "selector.entity") if "entity" in fields else None
        return cls(entity, fields)

    def as_json(self) -> dict[str, Any]:
        return self.fields | ({"entity": self.entity} if self.entity else {})


def terms_of(scope: str, fields: dict[str, Any]) -> list[str]:
    """A digest of each field. Data matches a selector if it has all of the selector's terms.

    So no database compares JSON, which each does in its own way.
    """
    return [digest_of(scope, name, value) for name, value in fields.items()]


def digest_of(*values: Any) -> str:
    """The same for equal JSON values: the order of keys does not count, and 1.0 is 1."""
    plain = json.loads(json.dumps(values), parse_float=_number)
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()[:32]


def text_of(value: Any) -> str:
    """JSON escapes NUL, so any database can store this."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _number(text: str) -> float:
    number = float(text)
    return int(number) if number.is_integer() else number


def _name(name: object, field: str) -> str:
    if not (isinstance(name, str) and name.strip() and name.isprintable()):
        raise CortexError(field, "must be a name on one line, such as `coding_standard`")
    if len(name) > MAX_NAME_LENGTH:
        raise CortexError(field, f"is longer than the limit of {MAX_NAME_LENGTH} characters")
    return name


def _object(value: object, field: str, most_fields: int) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise CortexError(field, "must be a JSON object")
    if len(value) > most_fields:
        raise CortexError(field, f"has more than the limit of {most_fields} fields")
    _require_portable(value, field)
    try:
        size = len(text_of(value).encode())
    except UnicodeEncodeError:
        raise CortexError(field, "holds half of a surrogate pair") from None
    if size > MAX_DATA_BYTES:
        raise CortexError(field, f"is larger than the limit of {MAX_DATA_BYTES // KILOBYTE} KB")
    return value


def _require_portable(value: object, field: str, depth: int = 1) -> None:
    match value:
        case dict() | list() if depth > MAX_DEPTH:
            raise CortexError(field, f"is nested deeper than the limit of {MAX_DEPTH} levels")
        case dict() | list():
            for item in value.values() if isinstance(value, dict) else value:
                _require_portable(item, field, depth + 1)
        case int() if value not in _WHOLE_NUMBERS:
            raise CortexError(field, "holds a whole number of more than 64 bits. Write it as text")
        case float() if not math.isfinite(value):
            raise CortexError(field, "holds a number that is not finite")
