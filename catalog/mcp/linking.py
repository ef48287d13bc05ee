"""Which shared secret each placeholder of a saved server stands for."""

from collections.abc import Collection, Iterator, Mapping

from catalog.mcp.copies import free_name
from catalog.mcp.models import SavedServer
from catalog.secrets.actions import set_secret
from catalog.settings.queries import linkable_names
from cliq.core.problems import Problem
from cliq.core.secrecy import MASK
from cliq.core.settings.servers import Servers, secrets_of
from cliq.core.wording import listing, quote, suggest
from hub.access.actors import Access
from hub.orgs.models import Org


def check_links(
    org: Org, servers: Servers, links: Mapping[str, str], awaited: Collection[str] = ()
) -> Iterator[Problem]:
    shared = [*linkable_names(org, None), *awaited]
    placeholders = {name for each in servers.values() for name in secrets_of(each)}
    for placeholder, secret in links.items():
        users = [name for name, each in servers.items() if placeholder in secrets_of(each)]
        if not users:
            message = f"No server here has the placeholder {quote(placeholder)}."
            hint = f"They have {listing(sorted(placeholders), 'and')}." if placeholders else None
            yield Problem("error", "unknown_placeholder", message, "links", hint=hint)
        elif secret and secret not in shared:
            # The name is not repeated, since a secret's value may have been given for it.
            message = f"{quote(placeholder)} points at a shared secret that does not exist."
            hint = suggest(secret, shared) or "Store it first, with `cliq secret set`."
            yield Problem("error", "unknown_secret", message, "links", hint=hint)
        elif secret and len(users) > 1:
            message = f"{listing(users, 'and')} all get {quote(secret)}."
            hint = "Save them one at a time to link them differently."
            yield Problem("warning", "shared_placeholder", message, "links", hint=hint)


def links_for(saved: SavedServer, given: Mapping[str, str]) -> dict[str, str]:
    """A link stays until it is given again, or as empty text."""
    links = {**saved.links, **given}
    return {each: links[each] for each in secrets_of(saved.connection) if links.get(each)}


def store_credentials(
    access: Access, saved: SavedServer, credentials: Mapping[str, str]
) -> dict[str, str]:
    """Make shared secrets of those that were pasted in it, and give the links to them."""
    links = {}
    for placeholder in secrets_of(saved.connection):
        if credentials.get(placeholder, MASK) == MASK:
            continue
        name = saved.links.get(placeholder)
        if name not in saved.own_secrets:
            name = free_name(saved.name, placeholder, linkable_names(access.org, None))
            saved.own_secrets = [*saved.own_secrets, name]
        set_secret(access, name, credentials[placeholder], None)
        links[placeholder] = name
    return links
