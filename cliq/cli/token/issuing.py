"""`cliq token create` and `revoke`."""

from dataclasses import dataclass
from typing import Any

from cliq.cli import entering
from cliq.cli.remote import Remote
from cliq.cli.token.finding import Token, pick, tokens_of
from cliq.cli.token.showing import NOT_VALID, moment
from cliq.client import Hub
from cliq.core.errors import CliqError
from cliq.core.wording import quote
from cliq.machine.credentials import current_hub
from cliq.terminal import output
from cliq.terminal.confirming import confirm


@dataclass(frozen=True)
class TokenRequest:
    name: str
    days: int | None
    as_json: bool

    def for_user(self) -> None:
        self._issue(current_hub(), "acts as you, in all of your orgs", type="user")

    def for_service(self, org_slug: str | None, role: str) -> None:
        remote = Remote.connect(org_slug)
        power = f"has the {role} role in {remote.org.slug}"
        self._issue(remote.hub, power, type="service", org_id=remote.org.id, role=role)

    def for_realm(self, org_slug: str | None, slug: str, *, personal: bool) -> None:
        remote = Remote.connect(org_slug)
        realm = remote.hub.realm(remote.org, slug)
        power = f"pairs {'your own' if personal else 'shared'} daemons in the realm {slug}"
        self._issue(remote.hub, power, type="realm", realm_ids=[realm.id], personal=personal)

    def _issue(self, hub: Hub, power: str, **body: Any) -> None:
        """Only the token goes to standard output, for `$(...)`."""
        made = hub.call("auth/generate_token", name=self.name, expires_in_days=self.days, **body)
        if self.as_json:
            output.show_json(made)
            return
        end = f"expires on {moment(made['expires_at'])}" if made["expires_at"] else "never expires"
        output.say("The token ", (made["name"], "bold"), f" {power}, and {end}.", err=True)
        output.say("Copy it now. It will not be shown again.", err=True)
        output.say_plainly(made["token"])


def revoke(word: str, org_slug: str | None, *, yes: bool, as_json: bool) -> None:
    hub = current_hub()
    tokens = tokens_of(hub, None if org_slug is None else hub.org(org_slug))
    token = _held(hub, tokens) if word == "-" else pick(word, tokens)
    confirm(f"revoke the {token['type']} token {quote(token['name'])}", yes=yes)
    reply = hub.call("auth/revoke_token", token_id=token["id"])
    output.show_result(reply, "Revoked ", (token["name"], "bold"), ".", as_json=as_json)


def _held(hub: Hub, tokens: list[Token]) -> Token:
    verdict = hub.call("auth/validate_token", token=entering.credential("Token"))
    if not verdict["valid"]:
        raise CliqError(NOT_VALID)
    for token in tokens:
        if token["id"] == verdict["token_id"]:
            return token
    raise CliqError("That token works, but is not yours to manage.", "Tell its owner or an admin.")
