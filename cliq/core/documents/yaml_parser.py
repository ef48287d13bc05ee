"""YAML 1.2, built from libyaml's events.

Working from events keeps each value's place and spelling, applies the 1.2 core schema (so `no` is
text), and lets a limit stop the parser as soon as it is passed.
"""

import math
import re
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Any

import yaml

from cliq.core.documents.marks import (
    Key,
    Mark,
    Path,
    ReadError,
    repeated_key,
    too_deep,
    too_many_nodes,
)
from cliq.core.limits import MAX_DEPTH, MAX_EXPANDED_CHARACTERS, MAX_NODES, MEGABYTE
from cliq.core.problems import Severity
from cliq.core.wording import quote, suggest

NUMBER = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]++(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?\Z")
INTEGER = re.compile(r"(?:[-+]?[0-9]{1,18}|0o[0-7]{1,20}|0x[0-9a-fA-F]{1,15})\Z")
_WORDS = {
    **dict.fromkeys(["", "~", "null", "Null", "NULL"]),
    **dict.fromkeys(["true", "True", "TRUE"], True),
    **dict.fromkeys(["false", "False", "FALSE"], False),
}
_CORE_TAGS = {
    f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "null", "map", "seq")
}
_UNREADABLE = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]|^ *\xa0", re.M
)
_TABBED_COMMENT = re.compile(r"^\t(?=[\t ]*+#)", re.M)
_NOT_FINITE = re.compile(r"[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)")
_ALIAS = re.compile(r"\*[\w-]+")
_QUOTE_IT = "Put the value in quotes."
_HINTS = {
    "mapping values are not allowed": "Check the indentation, or quote a value that holds `: `.",
    "tab character": "Indent with spaces, not tabs.",
    "cannot start any token": "Indent with spaces, and quote a value that starts with @, % or `.",
}
_PASTE_HINTS = {
    "```": "Remove the Markdown fence from around the text.",
    ":\xa0": "Replace the no-break space after the colon, on this line or the one above.",
}


def parse(text: str, *, as_javascript: bool = False) -> tuple[Any, Mark, list[ReadError]]:
    """The value, its marks, and the faults that did not stop the parser."""
    if found := _UNREADABLE.search(text):
        character = found[0][-1]
        name = "a no-break space" if character == "\xa0" else f"the character {quote(character)}"
        raise ReadError(
            "invalid_character", f"YAML cannot have {name} here.", found.end() - 1, "Retype it."
        )
    if as_javascript:  # libyaml refuses a tab before a comment on a line of its own
        text = _TABBED_COMMENT.sub("#", text)
    builder, event = _Builder(text, as_javascript), None
    try:
        for event in yaml.parse(text, Loader=yaml.CSafeLoader):
            builder.feed(event)
    except yaml.MarkedYAMLError as error:
        raise _explain(error, text) from None
    except UnicodeDecodeError:  # libyaml lets through escapes in a tag that Python cannot decode
        offset = max(text.find("%", event.end_mark.index if event and event.end_mark else 0), 0)
        message = "This is not valid YAML: a tag has an escape that is not UTF-8."
        raise ReadError("syntax", message, offset, _QUOTE_IT) from None
    return builder.root.value, builder.root.mark, builder.faults


@dataclass(slots=True)
class _Value:
    value: Any
    mark: Mark
    nodes: int = 1
    characters: int = 0


@dataclass(slots=True)
class _Collection:
    """A list or mapping that is still open."""

    built: _Value
    anchor: str | None
    key: _Value | None = None
    merged: dict[str, _Value] = field(default_factory=dict)
    has_odd_key: bool = False

    @property
    def wants_key(self) -> bool:
        return self.key is None and isinstance(self.built.value, dict)


class _Builder:
    def __init__(self, text: str, as_javascript: bool) -> None:
        self.text = text
        self.as_javascript = as_javascript
        self.oddity: Severity = "warning" if as_javascript else "error"
        self.root = _Value(None, Mark(0))
        self.faults: list[ReadError] = []
        self.open: list[_Collection] = []
        self.anchors: dict[str, _Value] = {}
        self.nodes = self.characters = 0
        self.document_starts: list[int] = []

    def feed(self, event: Any) -> None:
        offset = event.start_mark.index
        if (tag := getattr(event, "tag", None)) and tag not in _CORE_TAGS:
            message = f"YAML reads {quote(tag)} as a tag, not as text."
            self.fault("yaml_tag", message, offset, _QUOTE_IT, self.oddity)
        match event:
            case yaml.ScalarEvent():
                self.count(0 if self.wants_key else 1, len(event.value), offset)
                self.add(self.scalar(event, offset), event.anchor)
            case yaml.AliasEvent():
                self.add(self.alias(str(event.anchor), offset), None)
            case yaml.CollectionStartEvent():
                if len(self.open) == MAX_DEPTH:
                    raise too_deep(offset)
                self.count(1, 0, offset)
                empty: Any = {} if isinstance(event, yaml.MappingStartEvent) else []
                self.open.append(_Collection(_Value(empty, Mark(offset)), event.anchor))
            case yaml.CollectionEndEvent():
                collection = self.open.pop()
                self.add(self.close(collection, offset + 1), collection.anchor)
            case yaml.DocumentStartEvent():
                self.document_starts.append(offset)
            case yaml.StreamEndEvent() if self.as_javascript and self.document_starts[1:]:
                message = "This `---` starts a second YAML document, so no run can read the file."
                start = self.document_starts[1]
                self.fault("extra_document", message, start, "Remove the line.", "warning")

    @property
    def wants_key(self) -> bool:
        return bool(self.open) and self.open[-1].wants_key

    @property
    def path(self) -> Path:
        return tuple(_as_key(c.key) if c.key else len(c.built.value) for c in self.open)

    def fault(
        self, code: str, message: str, offset: int, hint: str, severity: Severity = "error"
    ) -> None:
        self.faults.append(ReadError(code, message, offset, hint, self.path, severity))

    def count(self, nodes: int, characters: int, offset: int) -> None:
        self.nodes += nodes
        self.characters += characters
        if self.nodes > MAX_NODES:
            raise too_many_nodes(offset)
        if self.characters > MAX_EXPANDED_CHARACTERS:
            limit = MAX_EXPANDED_CHARACTERS // MEGABYTE
            raise ReadError("too_large", f"Aliases expand past the limit of {limit} MB.", offset)

    def scalar(self, event: Any, offset: int) -> _Value:
        is_text = event.tag.endswith(":str") if event.tag in _CORE_TAGS else bool(event.style)
        if self.as_javascript and event.tag not in (None, *_CORE_TAGS):
            is_text = True
        value = event.value if is_text else resolve_plain(event.value)
        if self.as_javascript and not is_text and _NOT_FINITE.fullmatch(event.value):
            self.fault("invalid_number", "JSON cannot hold this number.", offset, _QUOTE_IT)
        spelling = None if isinstance(value, str) else event.value
        return _Value(value, Mark(offset, spelling=spelling), characters=len(event.value))

    def alias(self, name: str, offset: int) -> _Value:
        if name not in self.anchors:
            hint = suggest(name, self.anchors) or "Define it above with &, or quote the value."
            raise ReadError("syntax", f"No anchor named {quote(name)} comes before.", offset, hint)
        anchor = self.anchors[name]
        self.count(anchor.nodes, anchor.characters, offset)
        # A copy, because a check may restore a spelling in one place and not in the other.
        mark = replace(anchor.mark, offset=offset, key_offset=None)
        try:
            return replace(anchor, value=deepcopy(anchor.value), mark=mark)
        except RecursionError:
            raise too_deep(offset) from None

    def add(self, item: _Value, anchor: str | None) -> None:
        if anchor:
            self.anchors[anchor] = item
        if not self.open:
            self.add_document(item)
            return
        parent = self.open[-1]
        parent.built.nodes += 0 if parent.wants_key else item.nodes
        parent.built.characters += item.characters
        if isinstance(parent.built.value, list):
            parent.built.mark.children[len(parent.built.value)] = item.mark
            parent.built.value.append(item.value)
        elif parent.key is None:
            parent.key = item
        else:
            self.add_member(parent, parent.key, item)
            parent.key = None

    def add_document(self, item: _Value) -> None:
        if self.root.value is None:
            self.root = item
        elif item.value is not None:
            message = "A second YAML document starts here."
            raise ReadError("syntax", message, item.mark.offset, "Keep one document in a file.")

    def add_member(self, mapping: _Collection, key: _Value, item: _Value) -> None:
        if isinstance(key.value, dict | list):
            mapping.has_odd_key = True
        elif key.value == "<<" and self.text[key.mark.offset] == "<" and not self.as_javascript:
            self.add_merge(mapping, key, item)
        else:
            name = _as_key(key)
            if name in mapping.built.value:
                self.faults.append(repeated_key(self.path, key.mark.offset))
            mapping.built.value[name] = item.value
            item.mark.key_offset = key.mark.offset
            mapping.built.mark.children[name] = item.mark

    def add_merge(self, mapping: _Collection, key: _Value, item: _Value) -> None:
        sources = [item]
        if isinstance(item.value, list):
            sources = [_Value(v, item.mark.children[i]) for i, v in enumerate(item.value)]
        if not all(isinstance(source.value, dict) for source in sources):
            hint = "Write `<<: *anchor`, where the anchor is on a mapping."
            self.fault("syntax", "Only mappings can be merged.", key.mark.offset, hint)
            return
        is_lost = False  # whether the earlier ones leave nothing of some mapping
        for source in sources:
            is_lost |= bool(source.value) and source.value.keys() <= mapping.merged.keys()
            for name, value in source.value.items():
                mapping.merged.setdefault(name, _Value(value, source.mark.children[name]))
        alias = _ALIAS.match(self.text, item.mark.offset)
        if alias and isinstance(item.value, list):
            self.warn_of_merged_list(key, alias[0])
        elif is_lost and isinstance(self.owner, int):
            self.warn_of_merged_list(key)

    @property
    def owner(self) -> Key | None:
        """The key or the index of the collection that is being read."""
        return self.path[-2] if len(self.open) > 1 else None

    def warn_of_merged_list(self, key: _Value, alias: str = "") -> None:
        """People take `<<` to splice one list into another, which YAML cannot do."""
        what = f"the list {quote(alias)}" if alias else "these"
        message = f"`<<` makes one entry of {what}, and keeps only the first value of each key."
        hint = "Give each entry an anchor, and write `- *anchor` for each."
        if alias:
            name = next((part for part in reversed(self.path[:-1]) if isinstance(part, str)), "key")
            hint = (
                f"To reuse the list, write {quote(f'{name}: {alias}')}. To add to it, give each "
                "entry an anchor, and write `- *anchor` for each."
            )
        self.fault("merged_list", message, key.mark.offset, hint, "warning")

    def close(self, collection: _Collection, end: int) -> _Value:
        built = collection.built
        if collection.has_odd_key:
            # Nearly always an unquoted {{template}}. Read as text, it sets off no other problem.
            message = "YAML reads this as a mapping with another mapping or list for a key."
            self.fault("syntax", message, built.mark.offset, _QUOTE_IT, self.oddity)
            source_text = self.text[built.mark.offset : end]
            built.value = {source_text[1:-1]: None} if self.as_javascript else source_text
            return built
        for name, merged in collection.merged.items():
            if name not in built.value:
                built.value[name], built.mark.children[name] = merged.value, merged.mark
        return built


def _as_key(key: _Value) -> str:
    return key.value if isinstance(key.value, str) else key.mark.spelling or ""


def resolve_plain(text: str) -> Any:
    """A plain scalar's value. What JSON cannot hold, such as `.inf`, stays text."""
    if text in _WORDS:
        return _WORDS[text]
    if INTEGER.match(text):
        return int(text, 0 if text[1:2] in ("o", "x") else 10)
    if NUMBER.match(text) and math.isfinite(number := float(text)):
        return number
    return text


def _explain(error: yaml.MarkedYAMLError, text: str) -> ReadError:
    reason = error.problem or "it cannot be parsed"
    # An unclosed quote or a key without its colon is noticed only further down.
    starts_earlier = (error.context or "").endswith(("quoted scalar", "simple key"))
    mark = error.context_mark if starts_earlier else error.problem_mark
    offset, line = (mark.index, mark.line) if mark else (0, 0)
    if "nesting depth" in reason:  # libyaml scans ahead, and so may meet its own limit first
        return too_deep(offset)
    nearby = "\n".join(text.split("\n")[max(line - 1, 0) : line + 1])
    hints = [
        *(hint for trace, hint in _PASTE_HINTS.items() if trace in nearby),
        *(hint for phrase, hint in _HINTS.items() if phrase in reason),
        "Check the indentation, quotes and brackets here.",
    ]
    return ReadError("syntax", f"This is not valid YAML: {reason}.", offset, hints[0])
