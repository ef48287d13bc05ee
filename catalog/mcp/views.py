"""The forms of the org's MCP tab."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.debug import sensitive_post_parameters

from catalog.mcp import actions
from catalog.mcp.forms import SaveForm
from catalog.mcp.models import SavedServer
from catalog.mcp.queries import get_saved_server
from catalog.refusals import ProblemsError
from catalog.settings.queries import linkable_names
from cliq.core.problems import errors_in
from cliq.core.settings.pasting import Report
from cliq.core.wording import listing, quote
from hub.access.permissions import Permission
from hub.orgs.queries import optional_realm
from hub.web.forms import posted_name, refusals_on
from hub.web.pages import (
    FORM,
    MOST_WARNINGS,
    POST,
    OrgRequest,
    go_to,
    is_htmx,
    org_page,
    show_warnings,
)
from hub.web.stale import in_turn, unless_stale


@sensitive_post_parameters()
@org_page(Permission.MANAGE_MCP, FORM)
def new_server(request: OrgRequest) -> HttpResponse:
    return _save(request, None)


@sensitive_post_parameters()
@org_page(Permission.MANAGE_MCP, FORM)
@in_turn
def edit_server(request: OrgRequest, name: str) -> HttpResponse:
    return _save(request, get_saved_server(request.access.org, name))


@org_page(Permission.MANAGE_MCP, POST)
def switch_server(request: OrgRequest, name: str) -> HttpResponse:
    access = request.access
    realm = optional_realm(access, slug=posted_name(request, "realm"))
    if "disable" in request.POST:
        done, reach = "Disabled", actions.disable_everywhere(access, name, realm)
    else:
        done, reach = "Enabled", actions.enable_everywhere(access, name, realm)
    agents = listing(reach.agents, "and") if reach.agents else "no agent"
    messages.success(request, f"{done} {quote(name)} for {agents}.")
    if reach.skipped:
        messages.warning(request, " ".join(list(reach.skipped.values())[:20]))
    show_warnings(request, reach.problems)
    return redirect("mcp_server", access.org.slug, name)


@org_page(Permission.MANAGE_MCP, POST)
def allow_all_tools(request: OrgRequest, name: str) -> HttpResponse:
    actions.allow_tools_everywhere(request.access, name, None)
    messages.success(request, f"The library no longer limits the tools of {quote(name)}.")
    return redirect("mcp_server", request.access.org.slug, name)


@org_page(Permission.MANAGE_MCP, POST)
def delete_server(request: OrgRequest, name: str) -> HttpResponse:
    actions.delete_server(request.access, name, force="force" in request.POST)
    messages.success(request, f"Deleted {quote(name)}.")
    return redirect("mcp_library", request.access.org.slug)


def _save(request: OrgRequest, saved: SavedServer | None) -> HttpResponse:
    org = request.access.org
    posted = request.POST if request.method == "POST" else None
    form = unless_stale(SaveForm(posted, saved, linkable_names(org, None)))
    preview = {}
    if form.is_valid():
        typed = form.cleaned_data
        with refusals_on(form):
            try:
                report = actions.save_servers(
                    request.access,
                    typed["servers"],
                    form.links,
                    typed["description"] if saved else typed["description"] or None,
                    editable=[saved.name] if saved else [],
                    marked=request.POST.getlist("make_secret"),
                    dry_run="preview" in request.POST,
                )
            except ProblemsError as refusal:
                form.show(errors_in(refusal.problems))
            else:
                if "preview" not in request.POST:
                    return _saved(request, report)
                preview = {"outcomes": report.outcomes, "warnings": report.problems[:MOST_WARNINGS]}
    template = "mcp/save_fields.html" if is_htmx(request) else "mcp/save.html"
    return render(request, template, {"form": form, "saved": saved, **preview})


def _saved(request: OrgRequest, report: Report) -> HttpResponse:
    org, names = request.access.org, report.names
    messages.success(request, f"Saved {listing(names, 'and')}.")
    show_warnings(request, report.problems)
    url = reverse("mcp_library", args=[org.slug])
    if len(names) == 1:
        url = reverse("mcp_server", args=[org.slug, *names])
    return go_to(request, url)
