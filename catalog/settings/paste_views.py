"""Adding custom MCP servers from a page, with a preview."""

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.debug import sensitive_post_parameters

from catalog.refusals import ProblemsError
from catalog.settings.actions import add_servers
from catalog.settings.forms import PasteForm, ServerForm
from catalog.settings.pages import mcp_url, shown_level
from hub.access.permissions import Permission
from hub.web.forms import refusals_on
from hub.web.pages import MOST_WARNINGS, POST, OrgRequest, go_to, org_page, show_warnings


@sensitive_post_parameters()
@org_page(Permission.MANAGE_MCP, POST)
def add_mcp_servers(request: OrgRequest, name: str) -> HttpResponse:
    """A server is replaced only once a preview has said that it would be."""
    level, posted = shown_level(request, name), request.POST
    form = PasteForm(posted) if "servers" in posted else ServerForm(posted)
    context: dict[str, object] = {"form": form}
    if form.is_valid():
        with refusals_on(form):
            try:
                marked = posted.getlist("make_secret")
                report = add_servers(level, form.source, marked, dry_run=True)
                is_confirmed = set(report.replaced) <= set(posted.getlist("replace"))
                if is_confirmed and "preview" not in posted:
                    show_warnings(request, add_servers(level, form.source, marked).warnings)
                    return go_to(request, mcp_url(request, name))
            except ProblemsError as refusal:
                form.show(refusal.problems)
            else:
                said = ("server_replaced", "server_disabled")
                warnings = [each for each in report.warnings if each.code not in said]
                context |= {
                    "outcomes": report.outcomes,
                    "replaced": report.replaced,
                    "warnings": warnings[:MOST_WARNINGS],
                }
    return render(request, "settings/server_fields.html", context)
