"""Finding the daemon that someone means."""

from dataclasses import dataclass
from typing import Any

from cliq.cli.remote import Remote
from cliq.core.errors import CliqError
from cliq.core.wording import listing, quote, suggest
from cliq.protocol.states import UNFINISHED

_SHORTEST_ID = 6


@dataclass(frozen=True)
class RemoteDaemon:
    remote: Remote
    about: dict[str, Any]

    def __str__(self) -> str:
        return quote(self.about["name"])

    def call(self, verb: str) -> Any:
        return self.remote.call(f"daemons/{verb}", daemon_id=self.about["id"])

    def unfinished_runs(self) -> list[dict[str, Any]]:
        return [
            run
            for state in UNFINISHED
            for run in self.remote.every("runs/get", state=state, daemon_id=self.about["id"])
            if not run.get("parent_run_id")
        ]


def daemons_of(remote: Remote, realm: str | None) -> list[dict[str, Any]]:
    return remote.every("daemons/get", realm_id=remote.realm_id(realm))


def realm_of(daemon: dict[str, Any]) -> str:
    """A Hub of the first release gives only its id."""
    return str(daemon.get("realm_slug") or daemon["realm_id"])


def find(word: str, org_slug: str | None, realm: str | None) -> RemoteDaemon:
    remote = Remote.connect(org_slug)
    daemons = daemons_of(remote, realm)
    found = [each for each in daemons if each["id"] == word]
    found = found or [each for each in daemons if each["name"] == word]
    if not found and len(word) >= _SHORTEST_ID:
        found = [each for each in daemons if each["id"].startswith(word)]
    if not found:
        where = f"The realm {quote(realm)}" if realm else remote.org.slug
        hint = suggest(word, sorted({each["name"] for each in daemons}))
        raise CliqError(f"{where} has no daemon {quote(word)}.", hint)
    if len(found) > 1:
        choices = ", ".join(f"`{d['id']}` in {realm_of(d)} ({d['status']})" for d in found)
        how = "Add --realm, or use its id" if len(set(map(realm_of, found))) > 1 else "Use its id"
        raise CliqError(f"Several daemons go by {quote(word)}.", f"{how}: {choices}.")
    return RemoteDaemon(remote, found[0])


def daemon_id_of(remote: Remote, realm_id: str | None, name: str) -> str:
    """For `--daemon`, which takes only a whole name or id."""
    found = remote.every("daemons/get", realm_id=realm_id)
    names = {daemon["id"]: daemon["name"] for daemon in found}
    ids = [name] if name in names else [key for key in names if names[key] == name]
    if not ids:
        hint = suggest(name, sorted({*names.values()}))
        raise CliqError(f"There is no daemon {quote(name)} here.", hint)
    if len(ids) > 1:
        raise CliqError(f"Several daemons are named {quote(name)}.", f"Use {listing(ids)}.")
    return ids[0]
