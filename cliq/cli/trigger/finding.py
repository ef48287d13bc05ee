"""Finding the trigger that someone means."""

from dataclasses import dataclass
from typing import Any

from cliq.cli.remote import Remote
from cliq.core.errors import CliqError
from cliq.core.wording import quote, suggest

_SHORTEST_ID = 6


@dataclass(frozen=True)
class RemoteTrigger:
    remote: Remote
    about: dict[str, Any]

    def call(self, verb: str, **body: Any) -> Any:
        return self.remote.call(f"triggers/{verb}", trigger_id=self.about["id"], **body)


def triggers_of(remote: Remote, team: str | None = None) -> list[dict[str, Any]]:
    return remote.every("triggers/get", team=team)


def find(word: str, org_slug: str | None) -> RemoteTrigger:
    remote = Remote.connect(org_slug)
    triggers = triggers_of(remote)
    found = [each for each in triggers if each["name"] == word]
    if not found and len(word) >= _SHORTEST_ID:
        found = [each for each in triggers if each["id"].startswith(word.lower())]
    if not found:
        hint = suggest(word, sorted({each["name"] for each in triggers}))
        raise CliqError(f"{remote.org.slug} has no trigger {quote(word)}.", hint)
    if len(found) > 1:
        choices = ", ".join(f"`{each['id'][:8]}` for {each['team']}" for each in found)
        raise CliqError(f"Several triggers go by {quote(word)}.", f"Use its id: {choices}.")
    return RemoteTrigger(remote, found[0])
