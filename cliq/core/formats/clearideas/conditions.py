"""The syntax of conditions, which are JEXL expressions. Nothing is evaluated."""

import re
from collections.abc import Iterator

from cliq.core.documents import Node
from cliq.core.wording import quote

TEMPLATE = re.compile(r"\{\{([^{}]++)\}\}")
_TOKEN = re.compile(
    r"""(?P<literal>'(?:\\'|[^'])*+'|"(?:\\"|[^"])*+"|[0-9]++\.[0-9]+|[0-9]+|(?:true|false)\b)
    | (?P<operator>[=!<>]=|&&|\|\||//|[-+*/%^<>]|in\b)
    | (?P<name>(?:[^\W\d]|\$)[\w$]*)
    | \S""",
    re.VERBOSE,
)
_NUMBER = re.compile(r"\s*+[0-9]")
_CLOSERS = {"(": ")", "[": "]", "{": "}", "?": ":"}
_EMPTY = ("[]", "{}", ",]", ",}", "?:")  # pairs that need no value between them

# What each kind of token leads to, by what is expected next.
_MOVES = {
    "value": {
        "literal": "more",
        "name": "more",
        "!": "value",
        ".": "property",
        "(": "value",
        "[": "value",
        "{": "key",
    },
    "more": {"operator": "value", ".": "property", "[": "value", "?": "value"},
    "property": {"name": "more"},
    "key": {"name": "colon"},
    "colon": {":": "value"},
}


class ConditionError(Exception):
    pass


def conditions_of(step: Node) -> list[Node]:
    places = (step["when"], step["loop"]["condition"], step["loop"]["goal"])
    return [place for place in places if place.present]


def variables_in(condition: str) -> list[str]:
    """The variables that a condition reads. Raises `ConditionError` if a run could not parse it."""
    expected, previous = "value", ""
    closers: list[str] = []
    names = []
    leading = 0  # JEXL closes the parentheses that a condition starts with
    for kind, token in _tokens(condition):
        if kind == "name" and expected == "value":
            names.append(token)
        if kind == "(" and previous in ("", "(") and leading == len(closers):
            leading += 1
        is_index = kind == "[" and expected == "more"  # which cannot be empty, as a list can
        if kind in _MOVES[expected]:
            expected = _MOVES[expected][kind]
            closers += _CLOSERS.get(kind, "")
        elif closers[-1:] == [token] and (expected == "more" or previous + token in _EMPTY):
            expected = "value" if closers.pop() == ":" else "more"
        elif token == "," and expected == "more" and closers[-1:] in (["]"], ["}"]):
            expected = "value" if closers[-1] == "]" else "key"
        elif expected == "more" and token in ("(", "|"):
            raise ConditionError("it calls a function, and Clear Ideas defines none")
        else:
            raise ConditionError(f"{quote(token)} is out of place")
        previous, leading = "index" if is_index else token, min(leading, len(closers))
    if previous and (closers[leading:] or expected != "more"):
        raise ConditionError("it ends too early")
    return [name for name in names if name not in ("null", "undefined")]


def _tokens(condition: str) -> Iterator[tuple[str, str]]:
    follows_value = False
    # A run parses it with `null` in the place of each template.
    for found in _TOKEN.finditer(text := TEMPLATE.sub("null", condition)):
        kind, token = found.lastgroup or found[0], found[0]
        is_sign = token == "-" and not follows_value and _NUMBER.match(text, found.end())
        if not is_sign:
            yield kind, token
            follows_value = kind in ("literal", "name", ")", "]", "}")
