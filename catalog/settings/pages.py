"""What the pages of an agent's settings share."""

from django.urls import reverse

from catalog.agents.pages import chosen_realm, shown_version
from catalog.settings.actions import Level
from hub.web.pages import OrgRequest


def shown_level(request: OrgRequest, name: str) -> Level:
    """The agent's version and the realm that the page's address names."""
    return Level(request.access, shown_version(request, name), chosen_realm(request))


def mcp_url(request: OrgRequest, name: str) -> str:
    return reverse("agent_mcp", args=[request.access.org.slug, name], query=request.GET)
