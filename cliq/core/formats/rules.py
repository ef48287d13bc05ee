"""Shapes and checks that only other products' formats need. They write no JSON Schema."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

from cliq.core.documents import Node
from cliq.core.shapes import Check, Custom, Dialect, ListOf, Schema, Shape, check_given
from cliq.core.wording import listing, quote


def tagged(key: str, variants: Mapping[str, Shape]) -> Shape:
    """An object that has the shape which its `key` names."""

    hint = f"Use {listing(variants)}."

    def check(node: Node) -> None:
        if node.is_object():
            tag = node[key].require(hint).choice(variants)
            if tag:
                variants[tag].check(node)

    return Custom(check)


@dataclass(frozen=True, slots=True)
class MapOf:
    each: Shape
    fault_in_key: Callable[[str], str | None] = lambda key: None  # the rule that it breaks

    def check(self, node: Node) -> None:
        for member in node.children() if node.is_object() else ():
            if broken := self.fault_in_key(str(member.key)):
                message = f"{member.label} cannot be a key."
                member.report("invalid_name", message, broken, at_key=True)
            check_given(self.each, member)

    def schema(self, dialect: Dialect) -> Schema:
        return {}

    def example(self, name: str) -> Any:
        return {}


def named(fault_in: Callable[[str], str | None]) -> Shape:
    """Text, for which `fault_in` gives the rule that it breaks, if any."""

    def check(node: Node) -> None:
        if (text := node.text()) is not None and (broken := fault_in(text)):
            node.report("invalid_name", f"{node.label} cannot be {quote(text)}.", broken)

    return Custom(check)


@Custom
def not_empty(node: Node) -> None:
    if node.text() == "":
        node.report("empty_value", f"{node.label} must not be empty.", "Give it a value.")


def exactly_one(*keys: str) -> Check:
    def check(node: Node) -> None:
        given = [key for key in keys if key in node.value]
        if not given:
            message = f"{node.label} needs {listing(keys)}."
            node.report("missing_field", message, "Add one of them.")
        elif len(given) > 1:
            refuse_together(node, given)

    return check


def refuse_together(node: Node, keys: Collection[str]) -> None:
    if all(key in node.value for key in keys):
        *_, last = keys
        message = f"{listing(keys, 'and')} cannot be used together."
        node[last].report("conflicting_fields", message, "Keep one.", at_key=True)


def unique_list(shape: Shape, noun: str, *keys: str, fold: Callable[[str], str] = str) -> Shape:
    """A list of objects, which differ in the text under the first of `keys` that each has."""

    def check(items: Node) -> None:
        ListOf(shape).check(items)
        seen = set()
        for name in (item.first_of(*keys) for item in items.children()):
            if isinstance(name.value, str):
                if fold(name.value) in seen:
                    message = f"There is already a {noun} {quote(name.value)}."
                    name.report("duplicate_name", message, "Rename or remove one of the two.")
                seen.add(fold(name.value))

    return Custom(check)
