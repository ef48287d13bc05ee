"""Braces that were probably meant as a data-flow template. Other tools' braces get no remark."""

import re
from collections.abc import Container

from cliq.core.documents import Node
from cliq.core.templates import (
    ENDING_FACTS,
    ESCAPE,
    PHASE_FIELDS,
    RUN_FACTS,
    SECRET_NAME,
    SECRET_NAME_RULE,
    Syntax,
    lone_reference,
)
from cliq.core.wording import listing, nearest, quote

_BRACED = re.compile(r"(?<!\$)\{\{\s*+([A-Za-z]++)((?:\.[^{}\s|]*+)?)[^{}\n]{0,200}+\}{0,2}")
_FACTS = (*RUN_FACTS, *ENDING_FACTS)
_OTHER_WORDS = {"status": "state", "result": "state", "output": "text", "stdout": "text"}


def warn_of_misspellings(text: Node, phases: Container[str]) -> None:
    for written, found in {each[0]: each for each in _BRACED.finditer(text.value)}.items():
        if text.lenient.is_muted:
            return
        if lone_reference(written, text.syntax):
            continue
        if hint := _hint(found[1], found[2], text.syntax, phases):
            message = f"{quote(written)} is not a template, so it stays as it is written."
            hint = f"{hint} To keep the braces, start them with `{ESCAPE}`."
            text.warn("misspelt_template", message, hint, near=written)


def nearest_word(word: str, choices: tuple[str, ...]) -> str | None:
    """Also where another tool has another word for it."""
    other = _OTHER_WORDS.get(word)
    return other if other in choices and word not in choices else nearest(word, choices)


def _hint(head: str, rest: str, syntax: Syntax, phases: Container[str]) -> str | None:
    if _is_like(head, "phases"):
        return _phase_hint(rest, phases)
    if _is_like(head, "secrets") and rest:
        name = rest[1:].upper().replace("-", "_")
        return did_you_mean(f"secrets.{name}") if SECRET_NAME.fullmatch(name) else SECRET_NAME_RULE
    if _is_like(head, "run") and (fact := nearest_word(rest[1:], _FACTS)):
        return did_you_mean(f"run.{fact}")
    if head == "run" and rest:
        return f"A run has {listing(_FACTS, 'and')}."
    lone_words = ("requirement", "item", "index") if syntax == Syntax.ITEM else ("requirement",)
    for word in lone_words:
        if _is_like(head, word) and (word == "item" or not rest):
            return did_you_mean(word + rest.rstrip("."))
    return None


def _phase_hint(rest: str, phases: Container[str]) -> str | None:
    if rest[1:] in phases:
        return did_you_mean(f"phases{rest}.text")
    name, _, field = rest[1:].rpartition(".")
    if name in phases:
        return did_you_mean(f"phases.{name}.{nearest_word(field, PHASE_FIELDS) or 'text'}")
    return did_you_mean(f"phases{rest}") if set(rest.split(".")[2:]) & {*PHASE_FIELDS} else None


def _is_like(word: str, meant: str) -> bool:
    return abs(len(word) - len(meant)) <= 1 and nearest(word, [meant]) is not None


def did_you_mean(inside: str) -> str:
    return f"Did you mean {quote('{{' + inside + '}}')}?"
