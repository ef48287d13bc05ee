"""The shape that a declared field gives its value."""

import json
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from cliq.core.documents import Document, Node
from cliq.core.phases.controls import CONDITION, CONTROL_FIELDS
from cliq.core.phases.value_rules import RULES
from cliq.core.shapes import (
    Anything,
    Boolean,
    ListOf,
    Number,
    OrTemplate,
    Record,
    Shape,
    Slot,
    Text,
    TextOr,
)
from cliq.core.spec import Field

COMMANDS = ListOf(
    Record.of(
        Slot("run", Text(), "The shell command", required=True),
        Slot("name", Text(), "A label for the logs"),
        Slot("scope", Text(), "What the command applies to"),
        Slot("escalate_on_fail", Boolean(), "Ask a person when this check fails"),
        CONDITION,
        closed_as="a command",
        advice=dict.fromkeys(CONTROL_FIELDS, "It belongs on the phase, beside `commands`."),
    )
)

_MENTIONED_EXAMPLE = re.compile(r"\(e\.g\.,? ([^()]{1,80})\)")


def shape_of(field: Field) -> Shape:
    if field.rule:
        return RULES[field.rule]
    match field.type:
        case "string":
            return OrTemplate(Text(field.enum)) if field.enum else Text()
        case "number" | "integer":
            return OrTemplate(Number(whole=field.type == "integer", choices=field.enum))
        case "boolean":
            return OrTemplate(Boolean())
        case "object":
            closed_as = f"`{field.name}`" if field.is_closed else ""
            return replace(record_of(field.fields), closed_as=closed_as)
        case "string[]":
            return ListOf(OrTemplate(Text(field.enum)) if field.enum else Text(), or_data=True)
        case "command[]":
            return COMMANDS
        case "source_entry[]" | "target_entry[]":
            return ListOf(record_of(field.fields), or_data=True)
        case "array":
            return ListOf(Anything(), or_data=True)
    return Anything()


def slot_of(field: Field) -> Slot:
    shape = shape_of(field)
    mentioned = _MENTIONED_EXAMPLE.search(field.description) if shape == Text() else None
    return Slot(
        field.name,
        shape,
        field.description,
        required=field.must_be_given,
        # A default that breaks its own rules only warns, and must not spoil the schema.
        default=field.default if fits(shape, field.default) else None,
        example=mentioned[1] if mentioned and field.example is None else field.example,
    )


def record_of(fields: Collection[Field]) -> Record:
    """An object with these fields, and any others."""
    groups = groups_of(fields, {field.name for field in fields})
    return Record.of(*map(slot_of, fields), one_of=groups, or_data=True)


def groups_of(fields: Collection[Field], known: Collection[str]) -> tuple[tuple[str, ...], ...]:
    """The `required_unless` groups that can go unmet, each once."""
    supplied = {field.name for field in fields if field.is_supplied}
    groups: dict[frozenset[str], tuple[str, ...]] = {}
    for field in fields:
        names = (field.name, *field.required_unless)
        if field.required_unless and supplied.isdisjoint(names):
            group = tuple(dict.fromkeys(name for name in names if name in known))
            groups.setdefault(frozenset(group), group)
    return tuple(groups.values())


def shape_at(shape: Shape, path: Iterable[str | int]) -> Shape:
    """The shape of a text inside a value."""
    for key in path:
        shape = shape.other if isinstance(shape, TextOr) else shape
        if isinstance(shape, ListOf):
            shape = shape.item
        elif isinstance(shape, Record) and key in shape.slots:
            shape = shape.slots[str(key)].shape
        elif isinstance(shape, Record) and shape.others:
            shape = shape.others
        else:
            return Anything()
    return shape.text if isinstance(shape, TextOr) else shape


def from_text(text: str, field_type: str) -> Any:
    """What an agent gets for an input that a setting fills. Only JSON's spellings convert."""
    if field_type in ("number", "boolean"):
        with suppress(ValueError, RecursionError):
            parsed = json.loads(text, parse_constant=str)
            if isinstance(parsed, int | float):
                return parsed
    return text


def fits(shape: Shape, value: Any) -> bool:
    if value is None:
        return True
    document = Document()
    shape.check(Node(document, value))
    return not document.has_errors and not _holds_null(value)


def _holds_null(value: Any) -> bool:
    """Checks read a null member as absent, but a schema would refuse it."""
    inside: Iterable[Any] = value.values() if isinstance(value, dict) else ()
    return value is None or any(map(_holds_null, value if isinstance(value, list) else inside))
