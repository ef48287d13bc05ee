"""Finding the member that someone means."""

from typing import Any

from cliq.cli.remote import Remote
from cliq.core.errors import CliqError
from cliq.core.wording import quote, suggest

Member = dict[str, Any]


def members_of(remote: Remote, **filters: str | None) -> list[Member]:
    return remote.every("members/get", **filters)


def pick(word: str, members: list[Member], remote: Remote) -> Member:
    for field in ("username", "email", "user_id"):
        for member in members:
            if word and member[field].casefold() == word.casefold():
                return member
    field = "email" if "@" in word else "username"
    hint = suggest(word, [member[field] for member in members])
    raise CliqError(f"{remote.org.slug} has no member {quote(word)}.", hint)
