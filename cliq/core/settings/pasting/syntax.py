"""From pasted text to a document: JSON, JSON with comments, TOML, YAML or a command line."""

import json
import re
import tomllib
from collections.abc import Callable
from typing import Any

from cliq.core import documents
from cliq.core.documents import Document
from cliq.core.documents.marks import ReadError, too_deep
from cliq.core.limits import KILOBYTE, MAX_DOCUMENT_BYTES, require_size, size_of
from cliq.core.settings.pasting import command_lines

_MAX_SLOW_BYTES = 64 * KILOBYTE  # these parsers are written in Python
_DECORATION = re.compile(r"^ *```\w* *$|\x1b\[[0-9;]*m", re.MULTILINE)  # fences and colours
_COMMENTS = r"(?:\s++|#.*+|//.*+)*+"
_TOML = re.compile(rf"{_COMMENTS}(?:\[\[?[A-Za-z_]|[\w.-]++ *=)")
_MEMBERS = re.compile(rf'{_COMMENTS}"[^"\n]*+"\s*:\s*[{{\[]')
_JSON = re.compile(r"\s*+[{\[/]")
_LINE = re.compile(r"^<string>:(\d+)|at line (\d+)")
_ODD_CHARACTERS = {
    "“": "Replace the curly quotes with straight ones.",
    "\xa0": "This line has a no-break space. Replace it with a plain one.",
    "...": "Remove the `...` that stands for what was left out.",
}


def read_text(text: str) -> Document:
    """Raises `TooLargeError`; any other fault becomes a problem."""
    require_size(size_of(text), MAX_DOCUMENT_BYTES, "The document")
    source = _DECORATION.sub("", documents.normalise(text))
    if command_lines.START.search(source) and not _JSON.match(source):
        return _parsed(source, "command", command_lines.parse)
    if _TOML.match(source):
        return _parsed(source, "TOML", _parse_toml)
    if _MEMBERS.match(source):
        source = f"{{{source}\n}}"
    document = documents.read(source)
    is_broken = [problem.code for problem in document.problems] == ["syntax"]
    return _parsed(source, "JSON", _parse_json5) if is_broken and _JSON.match(source) else document


def _parse_json5(source: str) -> Any:
    import json5

    return json5.loads(source, allow_duplicate_keys=False)


def _parse_toml(source: str) -> Any:
    """By way of JSON, which has no dates."""
    return json.loads(json.dumps(tomllib.loads(source), default=str))


def _parsed(source: str, language: str, parse: Callable[[str], Any]) -> Document:
    what = "JSON that is not strictly valid" if language == "JSON" else f"The {language}"
    require_size(size_of(source), _MAX_SLOW_BYTES, what)
    try:
        return documents.from_value(parse(source))
    except ReadError as error:
        return _unreadable(None, error)
    except RecursionError:
        return _unreadable(None, too_deep())
    except ValueError as error:
        return _explained(source, language, str(error))


def _explained(source: str, language: str, complaint: str) -> Document:
    """Only the line is taken from the parser's complaint, which may quote a credential."""
    if complaint.startswith("Duplicate key"):
        return _unreadable(None, ReadError("duplicate_key", "A key is repeated."))
    lines = source.split("\n")
    found = _LINE.search(complaint)
    number = min(int(found[1] or found[2]), len(lines)) if found else len(lines)
    odd = (hint for text, hint in _ODD_CHARACTERS.items() if text in lines[number - 1])
    hint = next(odd, "Check the commas, quotes and brackets here, and that nothing is cut off.")
    offset = sum(len(line) + 1 for line in lines[: number - 1])
    return _unreadable(source, ReadError("syntax", f"This is not valid {language}.", offset, hint))


def _unreadable(source: str | None, fault: ReadError) -> Document:
    document = Document(source)
    document.add_fault(fault)
    document.readable = False
    return document
