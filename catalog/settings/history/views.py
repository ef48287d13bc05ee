"""The history on an agent's Settings tab."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from catalog.agents.pages import render_tab, shown_version
from catalog.settings.actions import Level
from catalog.settings.history import actions, queries
from catalog.settings.pages import shown_level
from cliq.core.wording import quote
from hub.access.permissions import Permission
from hub.common.errors import ConflictError, InvalidError
from hub.common.paging import paginate
from hub.orgs.queries import realms_of
from hub.web.forms import posted_name
from hub.web.pages import POST, OrgRequest, org_page, show_warnings


@org_page(Permission.READ)
def history(request: OrgRequest, name: str) -> HttpResponse:
    level = shown_level(request, name)
    page = paginate(queries.changes_at(level), cursor=request.GET.get("cursor"))
    context = {"level": level, "realms": realms_of(request.access), "page": page}
    return render_tab(request, "settings/history.html", level.version, **context)


@org_page(Permission.SET_REALM_VALUES, POST)
def undo(request: OrgRequest, name: str, change_id: UUID) -> HttpResponse:
    """If the value has changed since, it shows what would be lost, and asks."""
    change = queries.get_change(request.access, change_id)
    level = Level(request.access, shown_version(request, name), change.realm)
    try:
        warnings = actions.undo_change(level, change, force="force" in request.POST)
    except (ConflictError, InvalidError) as refusal:
        if refusal.code == actions.CHANGED_SINCE:
            last = queries.changes_at(level, change.key).first()
            page = render_tab(
                request, "settings/undo.html", level.version, change=change, last=last
            )
            page.status_code = refusal.status
            return page
        messages.error(request, f"Nothing was undone. {refusal.message}")
    else:
        messages.success(request, f"Undid the change of {quote(change.key)}.")
        show_warnings(request, warnings)
    return _to_history(request, name)


@org_page(Permission.SET_ORG_VALUES, POST)
def forget(request: OrgRequest, name: str) -> HttpResponse:
    key = posted_name(request, "key")
    actions.forget_changes(request.access, shown_version(request, name).agent.key, key)
    messages.success(request, f"The history of {quote(key)} is gone.")
    return _to_history(request, name)


def _to_history(request: OrgRequest, name: str) -> HttpResponse:
    args = [request.access.org.slug, name]
    return redirect(reverse("settings_history", args=args, query=request.GET))
