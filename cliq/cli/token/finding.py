"""Finding the token that someone means."""

from typing import Any

from cliq.client import Hub, Org
from cliq.core.errors import CliqError
from cliq.core.secrecy import TOKEN_PREFIXES
from cliq.core.wording import quote, suggest

Token = dict[str, Any]

_SHORTEST_ID = 6


def tokens_of(hub: Hub, org: Org | None = None) -> list[Token]:
    """Those that the caller manages."""
    return list(hub.call("auth/get_tokens", org_id=org and org.id)["tokens"])


def pick(word: str, tokens: list[Token], kind: str = "token") -> Token:
    if word.strip().startswith(TOKEN_PREFIXES):
        raise CliqError(
            "That is a token itself, which does not belong in a command.",
            "Give its name or id. To revoke a token that you hold: `cliq token revoke -`.",
        )
    found = [each for each in tokens if each["name"] == word]
    if not found and len(word) >= _SHORTEST_ID:
        found = [each for each in tokens if each["id"].startswith(word.lower())]
    if not found:
        hint = suggest(word, sorted({each["name"] for each in tokens}))
        raise CliqError(f"You manage no {kind} {quote(word)}.", hint)
    if len(found) > 1:
        choices = ", ".join(
            f"`{each['id'][:8]}` ({each['type']}, made {each['created_at'][:10]})" for each in found
        )
        raise CliqError(f"Several tokens go by {quote(word)}.", f"Use its id: {choices}.")
    return found[0]
