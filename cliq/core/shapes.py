"""Shapes of values. Each checks a value and writes its own JSON Schema, so the two agree."""

import re
from collections import ChainMap
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Protocol, cast

from cliq.core.documents import Node
from cliq.core.documents.yaml_parser import resolve_plain
from cliq.core.templates import (
    ANY_TEMPLATE_PATTERN,
    LONE_DATA,
    Syntax,
    holds_template,
    lone_reference,
)
from cliq.core.wording import listing, nearest, printable, quote

Schema = dict[str, Any]
Check = Callable[[Node], object]


@dataclass(frozen=True, slots=True)
class Dialect:
    """Whom a schema is for."""

    yaml: bool = False  # in YAML, `ref: 1.10` and `run: true` are text as well
    markdown: bool = False  # OpenAPI reads descriptions as CommonMark
    notices: str = ""  # where the document has the schema of `notify`, if it has it only once

    def prose(self, text: str) -> str:
        """A user's text, written so that it is shown as it stands."""
        return _MARKUP.sub(r"\\\g<0>", text) if self.markdown else text


_MARKUP = re.compile(r"[\\`*<\[~|]|&(?=#?\w+;)|\b_|_\b|^[#>=+-]", re.MULTILINE)


class Shape(Protocol):
    def check(self, node: Node) -> None:
        """Report what is wrong with the value. An absent value is fine."""

    def schema(self, dialect: Dialect) -> Schema: ...

    def example(self, name: str) -> Any:
        """A value that passes, for a field of this name."""


@dataclass(frozen=True, slots=True)
class Anything:
    def check(self, node: Node) -> None:
        pass

    def schema(self, dialect: Dialect) -> Schema:
        return {}

    def example(self, name: str) -> Any:
        return Text().example(name)


@dataclass(frozen=True, slots=True)
class Custom:
    """A value that a function checks. A schema cannot say what the function wants."""

    function: Check

    def check(self, node: Node) -> None:
        self.function(node)

    def schema(self, dialect: Dialect) -> Schema:
        return {}

    def example(self, name: str) -> Any:
        return Anything().example(name)


@dataclass(frozen=True, slots=True)
class Text:
    choices: tuple[str, ...] = ()
    pattern: re.Pattern[str] | None = None
    rule: str = ""

    def check(self, node: Node) -> None:
        if self.choices:
            node.choice(self.choices)
        elif self.pattern:
            node.matching(self.pattern, self.rule)
        else:
            node.text()

    def schema(self, dialect: Dialect) -> Schema:
        schema: Schema = {"type": ["string", "number", "boolean"] if dialect.yaml else "string"}
        if self.choices:
            unquoted = map(resolve_plain, self.choices) if dialect.yaml else ()
            values = (value for value in (*self.choices, *unquoted) if value is not None)
            schema["enum"] = list(dict.fromkeys(values))
        if self.pattern:
            schema["pattern"] = f"^(?:{self.pattern.pattern})$"
        return schema

    def example(self, name: str) -> Any:
        return self.choices[0] if self.choices else _SAMPLES.get(name, f"my-{name}")


_SAMPLES = {"name": "result", "file": "result.md", "run": "make test", "url": "https://example.com"}


@dataclass(frozen=True, slots=True)
class Number:
    whole: bool = False
    choices: tuple[float, ...] = ()
    above: int | None = None
    least: float | None = None
    most: float | None = None
    or_exactly: int | None = None  # a value outside the range that has a meaning of its own

    def check(self, node: Node) -> None:
        number = node.number()
        if number is None or number == self.or_exactly:
            return
        if self.choices and number not in self.choices:
            code, hint = "invalid_choice", f"Use {listing(self.choices)}."
        elif not self._admits(number):
            code, hint = "invalid_value", f"Use {self._range}."
        else:
            return
        node.report(code, f"{node.label} cannot be {quote(number)}.", hint)

    def _admits(self, number: float) -> bool:
        return (
            not (self.whole and number % 1)
            and (self.above is None or number > self.above)
            and (self.least is None or number >= self.least)
            and (self.most is None or number <= self.most)
        )

    @property
    def _range(self) -> str:
        return (
            ("a whole number" if self.whole else "a number")
            + ("" if self.above is None else f" above {self.above}")
            + ("" if self.least is None else f" from {self.least}")
            + ("" if self.most is None else f" to {self.most}")
            + ("" if self.or_exactly is None else f", or {self.or_exactly}")
        )

    def schema(self, dialect: Dialect) -> Schema:
        schema: Schema = {"type": "integer" if self.whole else "number"}
        if self.choices:
            schema["enum"] = list(dict.fromkeys(self.choices))
        bounds = {"exclusiveMinimum": self.above, "minimum": self.least, "maximum": self.most}
        schema |= {keyword: bound for keyword, bound in bounds.items() if bound is not None}
        if self.or_exactly is not None:
            return {"anyOf": [schema, {"const": self.or_exactly}]}
        return schema

    def example(self, name: str) -> Any:
        return self.choices[0] if self.choices else self.least or (self.above or 0) + 1


@dataclass(frozen=True, slots=True)
class Boolean:
    def check(self, node: Node) -> None:
        node.boolean()

    def schema(self, dialect: Dialect) -> Schema:
        return {"type": "boolean"}

    def example(self, name: str) -> Any:
        return True


@dataclass(frozen=True, slots=True)
class OrTemplate:
    """A scalar, or a template that is checked once it has been filled."""

    shape: Shape

    def check(self, node: Node) -> None:
        if not holds_template(node.value, node.syntax):
            self.shape.check(node)

    def schema(self, dialect: Dialect) -> Schema:
        template = {"title": "template", "type": "string", "pattern": ANY_TEMPLATE_PATTERN}
        return {"anyOf": [self.shape.schema(dialect), template]}

    def example(self, name: str) -> Any:
        return self.shape.example(name)


@dataclass(frozen=True, slots=True)
class TextOr:
    """One shape for a text, and another for any other value."""

    text: Shape
    other: Shape

    def check(self, node: Node) -> None:
        (self.text if isinstance(node.value, str) else self.other).check(node)

    def schema(self, dialect: Dialect) -> Schema:
        branches = {"then": self.text.schema(dialect), "else": self.other.schema(dialect)}
        return {"if": {"type": "string"}, **branches}

    def example(self, name: str) -> Any:
        return self.text.example(name)


@dataclass(frozen=True, slots=True)
class ListOf:
    item: Shape
    or_one: bool = False  # one item on its own counts as a list of one
    filled: bool = False  # it needs at least one item
    or_data: bool = False  # a template may give all of it

    def check(self, node: Node) -> None:
        if self.or_data and _is_left_to_the_run(node, "a list"):
            return
        if self.or_one and not isinstance(node.value, list):
            self.item.check(node)
            return
        for item in node.items():
            self.item.check(item)
        if self.filled and node.value == []:
            node.report("empty_value", f"{node.label} must not be empty.", "Add an item.")

    def schema(self, dialect: Dialect) -> Schema:
        item = self.item.schema(dialect)
        many = {"type": "array", "items": item, **({"minItems": 1} if self.filled else {})}
        many |= _or_data("array") if self.or_data else {}
        return {"anyOf": [many, item]} if self.or_one else many

    def example(self, name: str) -> Any:
        return [self.item.example(name)]


@dataclass(frozen=True, slots=True)
class Slot:
    """A named place in a record."""

    name: str
    shape: Shape
    description: str = ""
    required: bool = False
    default: Any = None
    example: Any = None

    def schema(self, dialect: Dialect) -> Schema:
        schema = self.shape.schema(dialect)
        if self.description:
            schema["description"] = dialect.prose(self.description)
        if self.default is not None:
            schema["default"] = self.default
        return schema

    def sample(self) -> Any:
        given = self.default if self.example is None else self.example
        return self.shape.example(self.name) if given is None else given


@dataclass(frozen=True)
class Record:
    slots: Mapping[str, Slot] = field(default_factory=dict)
    one_of: tuple[tuple[str, ...], ...] = ()  # of each group, at least one must be present
    closed_as: str = ""  # what to call the record when refusing an unknown key; empty admits any
    others: Shape | None = None  # of the values under such keys, if it admits them
    advice: Mapping[str, str] = field(default_factory=dict)  # hints for particular unknown keys
    stands_for: Mapping[str, str] = field(default_factory=dict)  # what such a key is meant as
    is_strict: bool = False  # as JSON Schema judges: `null` is a value, and a typo is no excuse
    afterwards: tuple[Check, ...] = ()  # of several fields together
    keywords: Schema = field(default_factory=dict)  # what a schema can say of those checks
    or_data: bool = False  # a template may give all of it

    @classmethod
    def of(cls, *slots: Slot, **options: Any) -> "Record":
        return cls({slot.name: slot for slot in slots}, **options)

    @classmethod
    def strict(cls, fields: Mapping[str, Shape], *afterwards: Check) -> "Record":
        """An object with these keys and no others. `*` after a key marks it as required."""
        slots = (
            Slot(key.removesuffix("*"), shape, required=key.endswith("*"))
            for key, shape in fields.items()
        )
        return cls.of(*slots, closed_as="this object", is_strict=True, afterwards=afterwards)

    def extended(self, slots: dict[str, Slot], **changes: Any) -> "Record":
        """With these slots added or replaced. It shares the others, however many they are."""
        record = replace(self, slots=ChainMap(slots, cast(dict[str, Slot], self.slots)), **changes)
        merged = self._required | slots
        vars(record)["_required"] = {name: slot for name, slot in merged.items() if slot.required}
        return record

    def check(self, node: Node) -> None:
        if (self.or_data and _is_left_to_the_run(node, "an object")) or not node.is_object():
            return
        present = set()
        for member in node.children() if self.is_strict else node.members():
            key = str(member.key)
            if key in self.slots:
                check_given(self.slots[key].shape, member)
                present.add(key)
            elif self.closed_as:
                # A misspelt key is one mistake, so the key that was meant is not also missing.
                meant = self._refuse(member)
                present.add("" if self.is_strict else meant)
            elif self.others:
                self.others.check(member)
        self._require(node, present)
        for check in self.afterwards:
            check(node)

    def _require(self, node: Node, present: set[str]) -> None:
        groups = [group for group in self.one_of if present.isdisjoint(group)]
        if node.is_muted:  # thousands of phases may each lack thousands of inputs
            missing = len(self._required) - sum(name in self._required for name in present)
            node.document.count(node.severity, missing + len(groups))
            return
        for slot in self._required.values():
            if slot.name not in present:
                node[slot.name].require(partial(_hint_to_add, slot))
        for group in groups:
            message = f"One of {listing(group)} is required."
            node[group[0]].report("missing_field", message, "Add at least one of them.")

    @cached_property
    def _required(self) -> dict[str, Slot]:
        return {name: slot for name, slot in self.slots.items() if slot.required}

    @cached_property
    def _fields_hint(self) -> str:
        return f"Use {listing(self.slots)}." if self.slots else "Remove it."

    def _refuse(self, member: Node) -> str:
        """Report an unknown key, and return the key that it was probably meant to be."""
        key = str(member.key)
        meant = None if key in self.advice or member.is_muted else nearest(key, self.slots)
        member.report(
            "unknown_field",
            f"{quote(key)} is not a field of {self.closed_as}.",
            self.advice.get(key)
            or (f"Did you mean {quote(meant)}?" if meant else self._fields_hint),
            at_key=True,
        )
        return meant or self.stands_for.get(key, "")

    def schema(self, dialect: Dialect) -> Schema:
        keywords = {
            "properties": {name: slot.schema(dialect) for name, slot in self.slots.items()},
            "required": [name for name in self.slots if name in self._required],
            "allOf": [{"anyOf": [{"required": [name]} for name in group]} for group in self.one_of],
            "additionalProperties": self.others and self.others.schema(dialect),
        }
        schema = {"type": "object", **{word: value for word, value in keywords.items() if value}}
        schema |= self.keywords | (_or_data("object") if self.or_data else {})
        return {**schema, "additionalProperties": False} if self.closed_as else schema

    def example(self, name: str = "") -> Any:
        wanted = set(self._required)
        for group in self.one_of:
            if wanted.isdisjoint(group):
                wanted.add(group[0])
        return {key: slot.sample() for key, slot in self.slots.items() if key in wanted}


def _is_left_to_the_run(node: Node, wanted: str) -> bool:
    """Whether one template stands for a whole list or object. One that cannot is reported."""
    if node.syntax == Syntax.FIRST or not isinstance(node.value, str):
        return False
    lone = lone_reference(node.value, node.syntax)
    if lone and not LONE_DATA.fullmatch(node.value):
        message = f"{node.label} must be {wanted}, and {quote(lone.text)} gives text."
        hint = "Write it out, or name a phase's data, as in `{{phases.find.data.items}}`."
        node.report("wrong_type", message, hint)
    return lone is not None


def _or_data(kind: str) -> Schema:
    return {"type": [kind, "string"], "pattern": f"^{LONE_DATA.pattern}$"}


def check_given(shape: Shape, node: Node) -> None:
    """Check the value of a key that is written out. Only `Anything` admits `null` there."""
    if node.present or isinstance(shape, Anything):
        shape.check(node)
    else:
        node.report("empty_value", f"{node.label} is empty.", "Give it a value, or leave it out.")


def _hint_to_add(slot: Slot) -> str:
    purpose = f" ({printable(slot.description[:120]).rstrip('.')})" if slot.description else ""
    return f"Add {quote(slot.name)}{purpose}."
