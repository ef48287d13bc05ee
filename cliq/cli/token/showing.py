"""`cliq token list` and `check`."""

from contextlib import suppress
from datetime import UTC, datetime

import typer

from cliq.cli import entering
from cliq.cli.token.finding import Token, tokens_of
from cliq.client import Hub, RefusedError
from cliq.core.errors import CliqError
from cliq.machine.credentials import current_hub
from cliq.terminal import output

NOT_VALID = "That token does not work. It is revoked, expired or unknown to this Hub."

_HEADERS = ("ID", "NAME", "TYPE", "FOR", "MADE BY", "LAST USED", "EXPIRES")


def list_tokens(org_slug: str | None, realm_slug: str | None, *, as_json: bool) -> None:
    hub = current_hub()
    org = None if org_slug is None and realm_slug is None else hub.org(org_slug)
    tokens = tokens_of(hub, org)
    if org and realm_slug is not None:
        realm = hub.realm(org, realm_slug)
        tokens = [token for token in tokens if realm.id in token["realm_ids"]]
    if as_json:
        output.show_json(tokens)
    elif tokens:
        show_table(hub, tokens)
    else:
        output.say("There are no tokens. Make one with `cliq token create NAME`.")


def show_table(hub: Hub, tokens: list[Token]) -> None:
    places = _places(hub, {token["org_id"] for token in tokens})
    output.show_table([_row(token, places) for token in tokens], _HEADERS)


def check(*, as_json: bool) -> None:
    verdict = current_hub().call("auth/validate_token", token=entering.credential("Token"))
    if as_json:
        output.show_json(verdict)
        raise typer.Exit(0 if verdict["valid"] else 1)
    if not verdict["valid"]:
        raise CliqError(NOT_VALID)
    output.say(f"It works. It is the {verdict['type']} token {verdict['token_id'][:8]}.")


def moment(iso: str) -> str:
    return output.moment(int(datetime.fromisoformat(iso).timestamp() * 1000))


def _places(hub: Hub, org_ids: set[str | None]) -> dict[str, str]:
    """The names of those orgs and of their realms, by id."""
    places = {}
    for org in hub.orgs().values():
        if org.id in org_ids:
            places[org.id] = org.slug
            with suppress(RefusedError):  # the org may require a second factor
                realms = hub.paginate("realms/get", org_id=org.id, limit=200)
                places |= {realm["id"]: f"{org.slug}/{realm['slug']}" for realm in realms}
    return places


def _row(token: Token, places: dict[str, str]) -> list[str]:
    place = next((places[id] for id in (*token["realm_ids"], token["org_id"]) if id in places), "")
    return [
        token["id"][:8],
        token["name"],
        _kind(token),
        place if token["org_id"] else "you",
        token["created_by"] or "",
        moment(token["last_used_at"]) if token["last_used_at"] else "never",
        _expiry(token["expires_at"]),
    ]


def _kind(token: Token) -> str:
    if token["type"] == "service":
        return f"service ({token['role']})"
    if token["type"] == "realm":
        return f"realm ({'personal' if token['user_id'] else 'shared'})"
    return "user (login)" if token.get("from_login") else "user"


def _expiry(iso: str | None) -> str:
    if iso is None:
        return "never"
    return "expired" if datetime.fromisoformat(iso) <= datetime.now(UTC) else moment(iso)
