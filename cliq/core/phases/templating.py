"""Checking how the templates in a value are written."""

import re
from collections.abc import Iterator
from dataclasses import replace

from cliq.core.documents import Node
from cliq.core.templates import Syntax, holds_template, malformed_in, references_in
from cliq.core.wording import quote

_SINGULAR = re.compile(r"\b(input|setting)\.")


def fields_of(phase: Node) -> list[Node]:
    return [args_of(phase) if each.key == "args" else each for each in phase.children()]


def args_of(phase: Node) -> Node:
    """Only in a map's are `item` and `index` templates."""
    is_map = phase["type"].value == "map"
    return replace(phase["args"], syntax=Syntax.ITEM) if is_map else phase["args"]


def texts_in(*nodes: Node) -> Iterator[Node]:
    """Each text at or under these places."""
    pending = list(reversed(nodes))
    while pending:
        node = pending.pop()
        if isinstance(node.value, str):
            yield node
        else:
            pending += reversed(node.children())


def templated_in(*nodes: Node) -> Iterator[Node]:
    """Those of them that hold a template."""
    return (text for text in texts_in(*nodes) if holds_template(text.value, text.syntax))


def check_templates(node: Node) -> None:
    for text in templated_in(node):
        for attempt in dict.fromkeys(malformed_in(text.value)):
            message = f"{quote(attempt)} is not a template that can be filled."
            text.report("invalid_template", message, _hint(attempt), near=attempt)
        for reference in dict.fromkeys(references_in(text.value)):
            if reference.text.startswith("$") and not text.lenient.is_muted:
                message = f"{quote(reference.text)} is the old way to name an input."
                hint = f"Write `{{{{inputs.{reference.name}}}}}`."
                text.warn("old_template", message, hint, near=reference.text)


def _hint(attempt: str) -> str:
    mended = _SINGULAR.sub(r"\1s.", attempt, count=1).rstrip("} ") + "}}"
    if references_in(mended):
        return f"Did you mean {quote(mended)}?"
    return "Write `{{inputs.<name>}}` or `{{settings.agents.<agent>.<key>}}`."
