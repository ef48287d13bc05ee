"""The phrases that messages and hints are built from."""

import json
import re
from collections.abc import Collection, Iterable
from itertools import islice

# Not `str.isprintable`, which also refuses wide spaces, joiners, and emoji newer than Python.
_UNPRINTABLE = re.compile(
    r"""
      [\x00-\x1f\x7f-\x9f\u2028\u2029]    # control characters, and line ends
    | [\u202a-\u202e\u2066-\u2069]        # overrides of direction, which reorder what follows
    | [\ud800-\udfff\ufffe\uffff]         # not characters
    """,
    re.VERBOSE,
)


def is_printable(text: str) -> bool:
    return not _UNPRINTABLE.search(text)


def printable(text: str) -> str:
    """Text that is safe to store and show: what cannot be printed is spelled as an escape."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str) -> str:
    """Line ends and indents become one space. Other kinds of space are part of the text."""
    return re.sub(r"[ \t-\r\x1c-\x1e\x85\u2028\u2029]+", " ", text).strip()


def quote(value: object, width: int = 80) -> str:
    """A user's value, short enough for a message.

    Amid ASCII, a character that cannot be seen is spelled out, since it may be the very mistake.
    """
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    shown = printable(text[:width])
    if all(char.isascii() or not char.isprintable() for char in shown):
        shown = shown.encode("ascii", "backslashreplace").decode()
    return f"`{shown}{'…' if len(text) > width else ''}`"


def listing(values: Iterable[object], last: str = "or", most: int = 20) -> str:
    """`a`, `b` or `c`."""
    words = [quote(value) for value in islice(values, most + 1)]
    if len(words) > most:
        words[-1] = "more"
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(number: int, noun: str) -> str:
    """`1 run`, or `2 runs`."""
    return f"{number} {noun}{'' if number == 1 else 's'}"


def kind_of(value: object) -> str:
    """What a JSON value is, in a message's words."""
    match value:
        case None:
            return "empty"
        case bool():
            return "a boolean"
        case int() | float():
            return "a number"
        case str():
            return "text"
        case list():
            return "a list"
    return "an object"


def nearest(word: str, choices: Collection[str]) -> str | None:
    """The choice that `word` is most likely a typo of."""
    # Imported here: only a mistake needs it, and the CLI starts faster without.
    from rapidfuzz import fuzz, process, utils

    match = process.extractOne(
        word[:200],
        iter(choices),  # of a mapping, the keys
        scorer=fuzz.ratio,
        processor=utils.default_process,
        score_cutoff=72,
    )
    return match[0] if match else None


def suggest(word: object, choices: Collection[str]) -> str | None:
    """A hint for a word that is not among the choices."""
    if not choices:
        return None
    if isinstance(word, str) and (match := nearest(word, choices)):
        return f"Did you mean {quote(match)}?"
    return f"Use {listing(choices)}."


def with_hint(message: str, hint: str | None) -> str:
    """As one text, for where a hint has no place of its own."""
    return f"{message} {hint}" if hint else message
