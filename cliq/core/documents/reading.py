"""Turning text, or a value that was already parsed, into a checked document."""

import json
import math
import re
from typing import Any

from cliq.core.documents import json_parser, yaml_parser
from cliq.core.documents.document import Document, Node
from cliq.core.documents.marks import ReadError, too_deep, too_many_nodes
from cliq.core.limits import MAX_DEPTH, MAX_DOCUMENT_BYTES, MAX_NODES, require_size, size_of
from cliq.core.wording import quote

# YAML would read most JSON too, but would let a trailing comma pass. `{name: x}` is YAML.
_JSON_START = re.compile(r'\s*+(?:\{\s*+(?:["“/}]|\Z)|\[|/[/*])')
UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")


def normalise(text: str) -> str:
    """The text without a byte-order mark, and with one kind of line end."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read(text: str, file: str | None = None, *, as_javascript: bool = False) -> Document:
    """Read JSON or YAML. Raises `TooLargeError`; any other fault becomes a problem.

    `as_javascript` reads YAML as npm's `yaml` does: `<<` is a plain key, a number never turns
    back into text, and an unknown tag, a mapping for a key or an empty document is a warning.
    """
    require_size(size_of(text), MAX_DOCUMENT_BYTES, file or "The document")
    source = normalise(text)
    document = Document(source, file)
    try:
        if _JSON_START.match(source):
            document.value, faults = json_parser.parse(source)
            document.find_marks = lambda: json_parser.scan(source)[0]
        else:
            document.value, marks, faults = yaml_parser.parse(source, as_javascript=as_javascript)
            document.find_marks = lambda: marks
            document.keeps_spelling = not as_javascript
    except ReadError as fault:
        return _unreadable(document, fault)
    for fault_found in faults:
        document.add_fault(fault_found)
    return _within_limits(document)


def from_value(value: Any, file: str | None = None) -> Document:
    """A document for a JSON value, which checks may change. Its problems have no lines."""
    document = Document(file=file)
    document.value = value
    if _within_limits(document).readable:
        text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
        require_size(size_of(text), MAX_DOCUMENT_BYTES, file or "The document")
    return document


def _unreadable(document: Document, fault: ReadError) -> Document:
    document.add_fault(fault)
    document.value, document.readable = None, False
    return document


def _within_limits(document: Document) -> Document:
    """Hold a document to the limits, and to values that every database and client can carry."""
    level, count = [document.root], 1
    depth = 0
    while level:
        depth += 1
        if depth > MAX_DEPTH and any(isinstance(node.value, dict | list) for node in level):
            return _unreadable(document, too_deep())
        level = [child for node in level for child in _check_value(node)]
        count += len(level)
        if count > MAX_NODES:
            return _unreadable(document, too_many_nodes())
    return document


def _check_value(node: Node) -> list[Node]:
    """Check one value and return its children."""
    value = node.value
    if isinstance(node.key, str) and (found := UNSTORABLE.search(node.key)):
        _report_character(node, found[0], at_key=True)
    if isinstance(value, str):
        if found := UNSTORABLE.search(value):
            _report_character(node, found[0], at_key=False)
    elif isinstance(value, dict | list):
        return node.children()
    elif not _fits_64_bits(value):
        message = f"{node.label} is not a number that fits in 64 bits."
        node.report("invalid_number", message, "Put it in quotes.")
    return []


def _report_character(node: Node, character: str, *, at_key: bool) -> None:
    message = f"{node.label} holds the character {quote(character)}, which cannot be stored."
    node.report("invalid_character", message, "Remove it.", at_key=at_key)


def _fits_64_bits(value: float | None) -> bool:
    return -(2**63) <= value < 2**63 if isinstance(value, int) else math.isfinite(value or 0)
