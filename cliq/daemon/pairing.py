"""Which Hub this machine is paired with, under which id, and with which token."""

import hashlib
import os
import socket
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from cliq.client import hub_address
from cliq.core.errors import CliqError
from cliq.core.secrecy import REALM_TOKEN_PREFIX
from cliq.engine.state import new_id
from cliq.machine import credentials, files

TOKEN_VARIABLE = "CLIQ_DAEMON_TOKEN"


@dataclass(frozen=True)
class RealmChoice:
    """The org and the realm that were asked for, if any."""

    org: str | None = None
    realm: str | None = None


@dataclass(frozen=True)
class Pairing:
    hub: str
    daemon_id: str
    token: str = field(default="", repr=False)
    token_sha256: str = ""  # of the token that the Hub knows this id by
    # The rest is known only of a personal pairing, whose token we made and keep.
    token_id: str = ""
    org: str = ""
    realm: str = ""

    @property
    def is_personal(self) -> bool:
        return bool(self.token_id)

    def save(self) -> None:
        """A token from the environment is not ours to write down."""
        kept = self.token if self.is_personal else ""
        files.save(path(), asdict(replace(self, token=kept, token_sha256=_digest(self.token))))


def path() -> Path:
    return files.home() / "pairing.json"


def saved() -> Pairing | None:
    """Its token is empty if it has to come from the environment, which has none or another."""
    content = files.load(path())
    if not content:
        return None
    try:
        pairing = Pairing(**{key: str(value) for key, value in content.items()})
    except TypeError:
        raise CliqError(f"{path()} is not a pairing.", "Delete it, to pair anew.") from None
    token = _shared_token()
    return replace(pairing, token=token) if _digest(token) == pairing.token_sha256 else pairing


def pair(choice: RealmChoice, *, renew: bool = False) -> Pairing:
    """Keep to the saved pairing, as far as it suits. `renew` says that its token has ended."""
    before = saved()
    named = os.environ.get("CLIQ_API_URL")
    address = hub_address(named) if named else before.hub if before else None
    address = address or credentials.current_address()
    before = before if before and before.hub == address else None
    if token := _shared_token():
        if choice != RealmChoice():
            hint = f"Leave them out, or unset {TOKEN_VARIABLE}."
            raise CliqError(f"{TOKEN_VARIABLE} decides the realm, not --org or --realm.", hint)
        if not (token.startswith(REALM_TOKEN_PREFIX) and token.isascii() and token.isprintable()):
            hint = "A realm token starts with `cliq_dt_`. An admin makes one in the org's settings."
            raise CliqError(f"{TOKEN_VARIABLE} does not hold a realm token.", hint)
        is_same = before and not before.is_personal
        return Pairing(address, before.daemon_id if before and is_same else new_id(), token)
    if before and before.is_personal:
        if choice.org in (None, before.org) and choice.realm in (None, before.realm):
            if not renew:
                return before
            return _pair_person(address, RealmChoice(before.org, before.realm), before)
        choice = RealmChoice(choice.org or before.org, choice.realm)
    return _pair_person(address, choice, before)


def _pair_person(address: str, choice: RealmChoice, before: Pairing | None) -> Pairing:
    hint = f"Run `cliq login`, or set {TOKEN_VARIABLE}."
    try:
        hub = credentials.current_hub()
    except credentials.NotLoggedInError as error:
        raise CliqError(error.message, hint) from None
    if hub.address != address:
        raise CliqError(f"You are logged in to {hub.address}, not to {address}.", hint)
    org = hub.org(choice.org)
    realm = hub.realm(org, choice.realm)
    made = hub.call(
        "auth/generate_token",
        type="realm",
        personal=True,
        realm_ids=[realm.id],
        name=f"cliqd on {socket.gethostname()}"[:100],
    )
    is_same = before and (before.org, before.realm) == (org.slug, realm.slug)
    daemon_id = before.daemon_id if before and is_same else new_id()
    pairing = Pairing(
        address, daemon_id, made["token"], token_id=made["id"], org=org.slug, realm=realm.slug
    )
    pairing.save()
    if before and before.is_personal:
        with suppress(CliqError):  # it may have ended, or be someone else's
            hub.call("auth/revoke_token", token_id=before.token_id)
    return pairing


def _shared_token() -> str:
    return os.environ.get(TOKEN_VARIABLE, "").strip()


def _digest(token: str) -> str:
    return hashlib.sha256(os.fsencode(token)).hexdigest()
