"""Which of an org's MCP servers use OAuth, and how their grants stand."""

from dataclasses import dataclass
from functools import cached_property
from uuid import UUID

from django.db import models
from django.utils import timezone

from catalog.agents.queries import get_version
from catalog.mcp.queries import get_saved_server
from catalog.oauth.models import Grant
from catalog.settings.queries import settings_of
from cliq.core.settings.servers import Connection, Servers, secrets_of
from cliq.core.wording import quote
from hub.common.credentials import digest_of
from hub.common.errors import NotFoundError
from hub.encryption.cipher import decrypt
from hub.orgs.models import Org, Realm


class Status(models.TextChoices):
    CONNECTED = "connected", "connected"
    MISSING = "missing", "not connected"
    LAPSED = "lapsed", "lapsed"


@dataclass(frozen=True)
class Standing:
    """Of a server that uses OAuth, at one level."""

    status: Status
    message: str
    grant: Grant | None = None

    @property
    def is_connected(self) -> bool:
        return self.status == Status.CONNECTED


class Grants:
    """An org's grants at every level. It makes one query, once an http server is asked about."""

    def __init__(self, org: Org) -> None:
        self._org = org

    @cached_property
    def _rows(self) -> dict[tuple[UUID | None, str], Grant]:
        rows = Grant.objects.filter(org=self._org).select_related("realm").order_by("created_at")
        return {(row.realm_id, row.url_digest): row for row in rows}

    def own(self, url: str, realm: Realm | None) -> Grant | None:
        return self._rows.get((realm.id if realm else None, digest_of(url)))

    def in_force(self, url: str, realm: Realm | None) -> Grant | None:
        """A realm's wins even when it has lapsed, or its runs would act as somebody else."""
        own = self.own(url, realm)
        if own and own.state != Grant.State.DISCONNECTED:
            return own
        return self.own(url, None) or own

    def at_every_level(self, url: str | None = None) -> list[Standing]:
        """Those for one address, or for any."""
        rows = self._rows.values()
        return [standing_of(r) for r in rows if url is None or r.url_digest == digest_of(url)]

    def standing(self, server: Connection, realm: Realm | None) -> Standing | None:
        """None for a server that does without OAuth."""
        if not (may_use_oauth(server) or ("url" in server and server.get("oauth"))):
            return None
        grant = self.in_force(server["url"], realm)
        return standing_of(grant) if grant or server.get("oauth") else None

    def standings(self, servers: Servers, realm: Realm | None) -> dict[str, Standing]:
        found = {name: self.standing(server, realm) for name, server in servers.items()}
        return {name: standing for name, standing in found.items() if standing}

    def marked(self, servers: Servers, realm: Realm | None) -> Servers:
        """With `oauth` on each that has a grant, which is how a daemon knows to ask for a token."""
        with_oauth = self.standings(servers, realm)
        return {
            n: {**each, "oauth": True} if n in with_oauth else each for n, each in servers.items()
        }


def may_use_oauth(server: Connection) -> bool:
    """Unless it asks for OAuth, a server that has a credential of its own keeps to that."""
    headers = map(str.lower, server.get("headers", ()))
    has_credential = "authorization" in headers or bool(secrets_of(server))
    return "url" in server and (bool(server.get("oauth")) or not has_credential)


def standing_of(grant: Grant | None) -> Standing:
    if grant is None:
        return Standing(Status.MISSING, "It needs OAuth, and nobody has connected it.")
    if grant.state == Grant.State.DISCONNECTED:
        return Standing(Status.MISSING, "It needs OAuth, and has been disconnected.", grant)
    if cause := _cause_of_lapse(grant):
        return Standing(Status.LAPSED, f"Its OAuth grant has lapsed. {cause}", grant)
    trouble = f" Its last refresh failed, and will be tried again. {grant.error}"
    message = f"Connected by {grant.connected_by}.{trouble if grant.error else ''}"
    return Standing(Status.CONNECTED, message, grant)


def get_server(org: Org, name: str, agent: str | None, realm: Realm | None) -> Connection:
    """One that an agent has enabled at this level, or without an agent, one of the library."""
    if not agent:
        return get_saved_server(org, name).connection
    now, _ = settings_of(org, get_version(org, agent), realm)
    if name not in now.servers:
        raise NotFoundError(f"{quote(agent)} has no MCP server {quote(name)} enabled here.")
    return now.servers[name]


def _cause_of_lapse(grant: Grant) -> str:
    if grant.state == Grant.State.LAPSED:
        return grant.error
    sealed = (grant.encrypted_client, grant.encrypted_access_token, grant.encrypted_refresh_token)
    if not all(map(decrypt, filter(None, sealed))):
        return "None of the Hub's keys opens its tokens."
    if not (grant.encrypted_refresh_token or grant.is_valid_at(timezone.now())):
        return "Its token has expired, and the server gave no refresh token."
    return ""
