"""The `inputs` block, and the field descriptors that inputs, subfields and actions share."""

from dataclasses import replace
from functools import partial
from typing import Any

from cliq.core.documents import Node
from cliq.core.phases.fields import fits, shape_of
from cliq.core.phases.value_rules import RULES
from cliq.core.spec import Field
from cliq.core.wording import listing, quote, suggest

INPUT_TYPES = (
    *("string", "number", "boolean", "object"),
    *("string[]", "command[]", "source_entry[]", "target_entry[]"),
)
_USE_A_TYPE = f"Use {listing(INPUT_TYPES)}."


def read_inputs(node: Node) -> dict[str, Field]:
    inputs = {}
    for member in node.members():
        if member.is_object():
            kind = member["type"].require(_USE_A_TYPE).choice(INPUT_TYPES)
            required = member["required"].require("Add `required`, as true or false.").boolean()
            inputs[str(member.key)] = _read_field(member, str(member.key), kind, required)
            _check_alternatives(member["required_unless"], node.value)
    return inputs


def read_loose_field(node: Node, name: str) -> Field:
    """A subfield or an action's field: its type is free, and it need not say `required`."""
    return _read_field(node, name, node["type"].lenient.text(), node["required"].lenient.boolean())


def _read_field(node: Node, name: str, kind: str | None, required: bool | None) -> Field:
    alternatives = node["required_unless"]
    field = Field(
        name=name,
        type=kind or "",
        required=bool(required),
        description=node["description"].lenient.text() or "",
        enum=_read_enum(node["enum"], kind),
        required_unless=alternatives.lenient.texts() if alternatives.is_list() else (),
        runtime=node["source"].lenient.choice(("phase", "runtime")) == "runtime",
        rule=read_rule(node),
        fields=tuple(
            read_loose_field(member, str(member.key))
            for member in node["fields"].members()
            if member.is_object()
        ),
    )
    default, example = node["default"], node["example"]
    if not default.present and not example.present:
        return field
    shape = shape_of(field)
    shape.check(default.lenient)
    shape.check(example.lenient)
    return replace(
        field, default=default.value, example=example.value if fits(shape, example.value) else None
    )


def read_rule(node: Node) -> str:
    """A manifest may have keys of its own, so a `rule` that names none of ours is no fault."""
    name = node["rule"].value
    return name if isinstance(name, str) and name in RULES else ""


def _read_enum(node: Node, kind: str | None) -> tuple[Any, ...]:
    if not node.is_list():
        return ()
    if kind in ("number", "integer"):
        return tuple(n for item in node.lenient.items() if (n := item.number()) is not None)
    return node.lenient.texts()


def _check_alternatives(node: Node, inputs: dict[str, Any]) -> None:
    for name in node.value if isinstance(node.value, list) else ():
        if isinstance(name, str) and name not in inputs:
            node.warn(
                "unknown_reference",
                f"`required_unless` names {quote(name)}, which is not an input.",
                partial(suggest, name, inputs),
            )
