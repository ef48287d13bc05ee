"""An agent's Settings and MCP tabs."""

from collections.abc import Sequence
from typing import Any

from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.views.decorators.debug import sensitive_post_parameters

from catalog.agents.pages import render_tab, shown_version
from catalog.mcp.actions import enable_server
from catalog.refusals import ProblemsError
from catalog.settings import actions, queries, value_form
from catalog.settings.actions import Level
from catalog.settings.cards import cards_of
from catalog.settings.comparison import compare_levels
from catalog.settings.forms import PasteForm, ServerForm
from catalog.settings.pages import mcp_url, shown_level
from catalog.settings.visibility import shown_to
from cliq.core.problems import Problem, errors_in
from cliq.core.settings.resolution import Layer, Resolution
from cliq.core.settings.servers import SERVERS_KEY, is_mcp_key
from cliq.core.wording import listing, quote
from hub.access.permissions import Permission
from hub.common.errors import PayloadTooLargeError
from hub.orgs.queries import realms_of
from hub.web.forms import posted_name
from hub.web.pages import FORM, POST, OrgRequest, go_to, is_htmx, org_page, show_warnings
from hub.web.stale import changed_since, in_turn

_UNSAVED = "Your other changes are not saved yet. If you had typed a secret, type it again."


@sensitive_post_parameters()
@org_page(Permission.READ, FORM)
@in_turn
def settings(request: OrgRequest, name: str) -> HttpResponse:
    level, org = shown_level(request, name), request.access.org
    now, own = _shown_settings(level)
    problems: Sequence[Problem] = ()
    refusal = ""
    posted: QueryDict = request.POST
    conflicts = value_form.conflicts(posted, now, own) if posted and level.is_writable else {}
    if conflicts:
        refusal = _stale(conflicts)
    elif request.method == "POST":
        try:
            warnings = _clear(request, level) if "clear" in posted else _save(request, level, now)
        except (ProblemsError, PayloadTooLargeError) as error:
            problems = errors_in(error.problems) if isinstance(error, ProblemsError) else ()
            refusal = f"Nothing was saved. {error.message}"
        else:
            show_warnings(request, warnings)
            posted = value_form.without(posted, posted.getlist("clear"))
            if "clear" not in posted or not value_form.has_changes(posted, now):
                return go_to(request, request.get_full_path())
            messages.warning(request, _UNSAVED)
            now, own = _shown_settings(level)
    inherited = queries.settings_of(org, level.version, None)[0] if level.realm else None
    lines = value_form.lines_of(now, own, inherited, posted, problems)
    if refusal and is_htmx(request):
        # Only the errors change, so the browser keeps the secrets, which no reply may repeat.
        context = {"lines": lines, "refusal": refusal, "conflicts": conflicts}
        return render(request, "settings/refusal.html", context)
    return _tab(
        request,
        "settings/settings.html",
        level,
        now=now,
        lines=lines,
        refusal=refusal,
        orphans=[now.entries[key] for key in now.orphaned if key in own],
        lacks_mcp_secret=any(map(is_mcp_key, now.missing)),
    )


@org_page(Permission.READ)
def all_realms(request: OrgRequest, name: str) -> HttpResponse:
    found = compare_levels(request.access, shown_version(request, name))
    return render_tab(request, "settings/all_realms.html", found.version, comparison=found)


@org_page(Permission.READ)
def mcp(request: OrgRequest, name: str) -> HttpResponse:
    level = shown_level(request, name)
    now, own = queries.settings_of(request.access.org, level.version, level.realm)
    return _tab(
        request,
        "settings/mcp.html",
        level,
        now=shown_to(request.access, now),
        cards=cards_of(request.access, now, own),
        has_own_servers=SERVERS_KEY in own,
        servers_are_unreadable=SERVERS_KEY in now.unreadable,
        server_form=ServerForm(),
        paste_form=PasteForm(),
    )


@sensitive_post_parameters()
@org_page(Permission.MANAGE_MCP, POST)
def change_mcp(request: OrgRequest, name: str) -> HttpResponse:
    """Which of a card's buttons was pressed says what to do."""
    level, posted = shown_level(request, name), request.POST.dict()
    warnings = []
    if "disable" in posted:
        actions.disable_server(level, posted["disable"])
    elif "clear" in posted:
        warnings = actions.update_settings(level, {}, [posted["clear"]])
    else:
        typed = value_form.fields_under("secret:", posted)
        secrets = {name: value_form.as_meant(text) for name, text in typed.items()}
        server, replace = posted_name(request, "enable"), "replace" in posted
        warnings = enable_server(level, server, secrets, replace=replace)
    show_warnings(request, warnings)
    url = mcp_url(request, name)
    return go_to(request, url) if warnings else redirect(url)  # a swapped card shows no message


def _shown_settings(level: Level) -> tuple[Resolution, Layer]:
    now, own = queries.settings_of(level.access.org, level.version, level.realm)
    return shown_to(level.access, now), own


def _save(request: OrgRequest, level: Level, now: Resolution) -> list[Problem]:
    level.require_writable()
    added, problems = value_form.added_channels(request.POST, now)
    if problems:
        raise ProblemsError("invalid_params", problems)
    posted = request.POST.dict()
    links = {key: name for key, name in value_form.fields_under("link:", posted).items() if name}
    warnings = actions.update_settings(
        level, value_form.changed_values(posted) | added, links=links
    )
    messages.success(request, "Saved.")
    return warnings


def _clear(request: OrgRequest, level: Level) -> list[Problem]:
    """The button sends the whole form, of which only its own key counts."""
    keys = request.POST.getlist("clear")
    warnings = actions.update_settings(level, {}, keys)
    messages.success(request, f"Cleared {listing(keys, 'and')}.")
    return warnings


def _stale(conflicts: dict[str, str]) -> str:
    changes = (f"`{key}` is now {quote(now) if now else 'unset'}" for key, now in conflicts.items())
    return f"Nothing was saved. {changed_since('; '.join(changes))} Send it again to replace that."


def _tab(request: OrgRequest, template: str, level: Level, **context: Any) -> HttpResponse:
    realms = realms_of(request.access)
    return render_tab(request, template, level.version, level=level, realms=realms, **context)
