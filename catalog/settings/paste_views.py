"""Adding custom MCP servers from a page, with a preview."""

from collections.abc import Collection
from typing import Any, Protocol

from django.http import HttpResponse
from django.shortcuts import render

from catalog.refusals import ProblemsError
from catalog.settings.forms import PasteForm, ServerForm
from cliq.core.settings.pasting import Report
from hub.web.forms import refusals_on
from hub.web.pages import MOST_WARNINGS, OrgRequest, go_to, show_warnings


class Save(Protocol):
    def __call__(self, source: Any, marked: Collection[str], *, dry_run: bool) -> Report: ...


def add_or_preview(request: OrgRequest, save: Save, done_url: str) -> HttpResponse:
    """A server is replaced only once a preview has said that it would be."""
    posted = request.POST
    form = PasteForm(posted) if "servers" in posted else ServerForm(posted)
    context: dict[str, object] = {"form": form}
    if form.is_valid():
        with refusals_on(form):
            try:
                marked = posted.getlist("make_secret")
                report = save(form.source, marked, dry_run=True)
                is_confirmed = set(report.replaced) <= set(posted.getlist("replace"))
                if is_confirmed and "preview" not in posted:
                    show_warnings(request, save(form.source, marked, dry_run=False).warnings)
                    return go_to(request, done_url)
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
