"""Reading an org's saved MCP servers."""

from django.db.models import QuerySet

from catalog.mcp.models import SavedServer
from cliq.core.wording import quote, suggest, with_hint
from hub.common.errors import NotFoundError
from hub.orgs.models import Org


def saved_servers(org: Org) -> QuerySet[SavedServer]:
    return org.saved_servers.order_by("name")


def get_saved_server(org: Org, name: str) -> SavedServer:
    saved = saved_servers(org).filter(name=name).first()
    if saved is None:
        hint = suggest(name, list(saved_servers(org).values_list("name", flat=True)))
        message = f"The library of {org.slug} has no server {quote(name)}."
        raise NotFoundError(with_hint(message, hint))
    return saved
