"""Which names hold secrets, and the placeholders that stand in for them."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

MASK = "••••"
MCP_SECRET_PREFIX = "mcp.secrets."
TOKEN_PREFIX = "cliq_tok_"
REALM_TOKEN_PREFIX = "cliq_dt_"
TOKEN_PREFIXES = (TOKEN_PREFIX, REALM_TOKEN_PREFIX)
PLACEHOLDER = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}")
# A shorter value turns up in ordinary text, where redacting it would do harm and give it away.
MIN_SECRET_LENGTH = 6

_SECRET_WORDS = {"key", "apikey", "token", "secret", "password", "passwd", "pat", "credentials"}
_WORD_BREAK = re.compile(r"[._-]|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_LONGEST_ORDINARY = 15  # some providers' passwords are 16 random letters
_WORD_AND_NUMBER = re.compile(r"([^\W\d_]*)[._@-]?[0-9]*!?")
_TWO_SHORT_WORDS = re.compile(r"([^\W\d_]{1,6})[ ._-]([^\W\d_]{1,5})")


def words_of(name: str) -> list[str]:
    """In lower case. It is split at `.`, `_` and `-`, and in camelCase."""
    return [word.lower() for word in _WORD_BREAK.split(name.rstrip("._-"))]


def could_be_ordinary(value: str) -> bool:
    """Whether text could hold it by chance: a word, a number, both, or two short words."""
    value = value.strip()
    if not MIN_SECRET_LENGTH <= len(value) <= _LONGEST_ORDINARY:
        return len(value) < MIN_SECRET_LENGTH
    found = _WORD_AND_NUMBER.fullmatch(value) or _TWO_SHORT_WORDS.fullmatch(value)
    return found is not None and all(
        word in (word.lower(), word.upper(), word.capitalize()) for word in found.groups()
    )


def looks_secret(name: str) -> bool:
    """Whether a setting, header or variable is a secret by its name alone."""
    return name.startswith(MCP_SECRET_PREFIX) or words_of(name)[-1] in _SECRET_WORDS


def is_literal_credential(name: str, value: str) -> bool:
    """Whether a header or variable holds a credential itself, and not a placeholder for one."""
    is_credential = looks_secret(name) or name.lower().endswith("authorization")
    return is_credential and bool(value.strip()) and not PLACEHOLDER.search(value)


def placeholders_in(value: Any) -> Iterator[str]:
    """The name of each `${NAME}` anywhere in a JSON value."""
    if isinstance(value, str):
        yield from PLACEHOLDER.findall(value)
    elif isinstance(value, Mapping | list):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from placeholders_in(item)
