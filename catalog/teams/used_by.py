"""The agent page's tab of teams."""

from dataclasses import dataclass
from itertools import chain

from django.http import HttpResponse

from catalog.agents.pages import render_tab, shown_version
from catalog.teams.models import TeamVersion
from catalog.teams.queries import versions_of
from catalog.teams.uses import Use, having, uses_of
from cliq.core.teams import AgentRef
from hub.access.permissions import Permission
from hub.common.paging import paginate
from hub.web.pages import OrgRequest, org_page

_MOST_EARLIER = 50


@dataclass(frozen=True)
class Way:
    """One way in which a team uses the agent."""

    use: Use
    place: str  # `phase`, `notice`, `handoff` or `settings`
    is_registered: bool


@org_page(Permission.READ)
def agent_users(request: OrgRequest, name: str) -> HttpResponse:
    """Of the whole agent, or on the page of an earlier version, of that one."""
    org, version = request.access.org, shown_version(request, name)
    uses = uses_of(org, version.agent.key)
    users = list(uses) if version.is_latest else having(uses, [version.version])
    latest = versions_of(org).filter(id__in=[each.id for each in users if each.is_latest])
    page = paginate(
        latest.order_by("team__name").defer("files_json"), cursor=request.GET.get("cursor")
    )
    earlier = [each for each in users if not each.is_latest]
    earlier.sort(key=lambda each: each.created_at, reverse=True)
    shown = [*page.items, *earlier[:_MOST_EARLIER]]
    naming = versions_of(org).in_bulk({(use.through or v).id for v in shown for use in uses[v]})
    pins = {"", *version.agent.versions.values_list("version", flat=True)}

    def row(user: TeamVersion) -> tuple[TeamVersion, list[Way]]:
        ways = [
            Way(
                use,
                _place(naming[(use.through or user).id], AgentRef(name, use.pin or None)),
                use.pin in pins,
            )
            for use in sorted(uses[user], key=lambda use: (use.pin, str(use.through)))
        ]
        return user, ways

    return render_tab(
        request,
        "agents/used_by.html",
        version,
        page=page,
        rows=[row(each) for each in page.items],
        earlier=[row(each) for each in earlier[:_MOST_EARLIER]],
        earlier_count=len(earlier),
    )


def _place(user: TeamVersion, agent: AgentRef) -> str:
    team = user.source.outline
    phases = team.by_name.values()
    if any(phase.agent == agent for phase in phases):
        return "phase"
    notices = chain(team.notices, *(phase.notices for phase in phases))
    if any(notice.agent == agent for notice in notices):
        return "notice"
    return "settings" if agent in user.source.agents_in_templates else "handoff"
