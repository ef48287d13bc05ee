"""The part of an MCP server's card that tests it, and chooses among its tools."""

from dataclasses import dataclass, replace
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django_htmx.http import HttpResponseClientRedirect

from catalog.mcp.actions import allow_tools_everywhere
from catalog.mcp.copies import is_copy
from catalog.mcp.queries import saved_servers
from catalog.settings import actions as settings
from catalog.settings.actions import Level
from catalog.settings.pages import mcp_url, shown_level
from catalog.settings.queries import settings_of
from cliq.core.builtins import with_todays_settings
from cliq.core.settings.servers import Connection
from cliq.protocol.fields import storable
from hub.access.permissions import Permission
from hub.common.errors import ConflictError
from hub.orgs.models import Realm
from hub.orgs.queries import first_realm, get_realm
from hub.web.pages import POST, OrgRequest, org_page
from hub.web.stale import in_turn, require_unchanged
from runs.connections import actions, queries
from runs.connections.models import ConnectionTest, ServerOutcome
from runs.connections.servers import is_current


@dataclass(frozen=True)
class ToolChoice:
    name: str
    description: str
    is_allowed: bool


@dataclass(frozen=True)
class ServerPanel:
    level: Level
    server: str
    realm: Realm  # where it is tested: the level's, or the org's default one
    connection: Connection
    outcome: ServerOutcome | None  # if it is about the server as it is today
    tools: list[ToolChoice]
    test: ConnectionTest | None  # that the reader has just started

    @property
    def allowed(self) -> list[str] | None:
        return self.connection.get("tools")

    @property
    def allowed_in_words(self) -> str:
        return _in_words(self.allowed)

    @property
    def is_from_library(self) -> bool:
        saved = saved_servers(self.level.access.org).filter(name=self.server).first()
        return saved is not None and is_copy(saved, self.level.version.agent.key, self.connection)

    @property
    def may_test(self) -> bool:
        access = self.level.access
        return access.has(Permission.TEST_AGENTS) and access.may_use(self.realm)

    @property
    def is_enforced(self) -> bool:
        support = with_todays_settings(self.level.version.spec).mcp
        return support is not None and support.enforces_tools


def panel_of(
    level: Level, server: str, connection: Connection, test: ConnectionTest | None = None
) -> ServerPanel:
    """The tools of its last passed test can still be chosen after a change."""
    realm = level.realm or first_realm(level.access)
    last = realm.server_outcomes.filter(agent=level.version.agent.key, server=server).first()
    allowed = connection.get("tools")
    known = {each["name"]: each["description"] for each in (last.tools if last else ())}
    tools = [
        ToolChoice(name, known.get(name, ""), allowed is None or name in allowed)
        for name in dict.fromkeys([*known, *(allowed or ())])
    ]
    outcome = last if last and is_current(last) else None
    return ServerPanel(level, server, realm, connection, outcome, tools, test)


@org_page(Permission.TEST_AGENTS, POST)
def start(request: OrgRequest, name: str, server: str) -> HttpResponse:
    level = shown_level(request, name)
    realm = level.realm or get_realm(request.access, id=first_realm(request.access).id)
    latest = level.version.agent.latest or level.version
    return _show(request, level, actions.start_test(request.access, latest, realm, server))


@org_page(Permission.TEST_AGENTS)
def progress(request: OrgRequest, test_id: UUID) -> HttpResponse:
    """While it is pending there is no content, so that the panel stays as it is and asks again."""
    test = queries.get_test(request.access, test_id)
    if test.is_pending:
        return HttpResponse(status=204)
    return _show(request, shown_level(request, test.agent), test)


@org_page(Permission.MANAGE_MCP, POST)
@in_turn
def allow_tools(request: OrgRequest, name: str, server: str) -> HttpResponse:
    tools = None if "all" in request.POST else [*map(storable, request.POST.getlist("tool"))]
    level = shown_level(request, name)
    now, _ = settings_of(request.access.org, level.version, level.realm)
    panel = panel_of(level, server, now.servers.get(server, {}))
    try:
        change = f"it now allows {panel.allowed_in_words}"
        require_unchanged(request.POST, panel.allowed_in_words, _in_words(tools), change)
    except ConflictError as refusal:
        ticked = [replace(t, is_allowed=tools is None or t.name in tools) for t in panel.tools]
        context = {"panel": replace(panel, tools=ticked), "refusal": refusal.message}
        return render(request, "connections/server.html", context)
    if "everywhere" in request.POST:
        allow_tools_everywhere(request.access, server, tools)
    settings.allow_tools(level, server, tools)
    messages.success(request, "Saved.")
    return HttpResponseClientRedirect(mcp_url(request, name))


def _in_words(tools: list[str] | None) -> str:
    if tools is None:
        return "every tool"
    return ", ".join(f"`{name}`" for name in sorted(tools)) or "no tool"


def _show(request: OrgRequest, level: Level, test: ConnectionTest) -> HttpResponse:
    now, _ = settings_of(request.access.org, level.version, level.realm)
    panel = panel_of(level, test.server, now.servers.get(test.server, {}), test)
    return render(request, "connections/server.html", {"panel": panel})
