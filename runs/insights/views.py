"""The Insights tab, its CSV, and the figures on an agent's page."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from cliq.core.insights import Grouping
from cliq.core.versions import is_semver, rank
from hub.access.permissions import Permission
from hub.orgs.queries import realms_of
from hub.web.pages import OrgRequest, org_page
from runs.insights.charts import charts_of, step_for
from runs.insights.export import csv_response
from runs.insights.figures import Figures
from runs.insights.forms import Filters
from runs.insights.periods import Days
from runs.insights.queries import Insights

MOST_ROWS = 100
AGENT_DAYS = 90
_PRESETS = {"7 days": 7, "30 days": 30, "90 days": 90, "Year": 365}
_TABS = [each for each in Grouping if each != Grouping.AGENT_VERSION]
_FEWEST_TO_COMPARE = 5  # attempts


@dataclass
class Row:
    figures: Figures
    url: str = ""  # of its own charts
    runs_url: str = ""
    warning: str = ""


@org_page(Permission.READ)
def insights(request: OrgRequest) -> HttpResponse:
    form = Filters(request.GET)
    found = form.read(request.access)
    context: dict[str, Any] = {
        "form": form,
        "insights": found,
        "realms": realms_of(request.access),
        "presets": [(label, Days.last(count)) for label, count in _PRESETS.items()],
    }
    if found and found.totals.runs:
        (grouping, groups), step = _table(found), step_for(found.days)
        of_attempts = bool(found.key) and found.group_by.counts_attempts
        shown = groups[::-1] if grouping == Grouping.DAY else groups
        context |= {
            "charts": charts_of(found.series(step), of_attempts=of_attempts),
            "step": step,
            "of_attempts": of_attempts,
            "tabs": _TABS,
            "grouping": grouping,
            "rows": _rows(found, grouping, shown[:MOST_ROWS]),
            "row_count": len(groups),
            "phases": [(phase, _runs_url(found, team=phase.key)) for phase in found.phases],
        }
    return render(request, "insights/page.html", context)


@org_page(Permission.READ)
def export(request: OrgRequest) -> HttpResponse:
    if found := Filters(request.GET).read(request.access):
        return csv_response(found, *_table(found))
    return redirect(reverse("insights", args=[request.access.org.slug], query=request.GET))


@org_page(Permission.READ)
def of_agent(request: OrgRequest) -> HttpResponse:
    form, context = Filters(request.GET), {}
    if form.is_valid() and (agent := form.cleaned_data["key"]):
        by = Grouping.AGENT_VERSION
        found = Insights.read(request.access, Days.last(AGENT_DAYS), by, key=agent)
        context = {"insights": found, "grouping": by, "rows": _rows(found, by, found.groups)}
    return render(request, "insights/agent.html", context)


def _table(found: Insights) -> tuple[Grouping, list[Figures]]:
    """One group's table is of its days, and an agent's is of its versions."""
    if found.key and found.group_by != Grouping.AGENT_VERSION:
        return Grouping.DAY, [figures for _, figures in found.series(1, with_empty=False)]
    return found.group_by, found.groups


def _rows(found: Insights, grouping: Grouping, groups: list[Figures]) -> list[Row]:
    if grouping == Grouping.AGENT_VERSION and found.key:
        return _versions(groups)
    return [Row(group, *_links(found, grouping, group)) for group in groups]


def _versions(groups: list[Figures]) -> list[Row]:
    """Newest first, with a warning on one that does clearly worse than the one before."""
    numbered = [Row(each) for each in groups if is_semver(each.detail)]
    numbered.sort(key=lambda row: rank(row.figures.detail), reverse=True)
    tried = (r for r in numbered if r.figures.completed + r.figures.failed >= _FEWEST_TO_COMPARE)
    for row, earlier in pairwise(tried):
        new, old = row.figures, earlier.figures
        if (new.success_rate or 0) <= (old.success_rate or 0) - 0.1:
            row.warning = f"fails more than {old.detail}"
        elif (new.median_ms or 0) >= 2 * max(old.median_ms or 0, 1000):
            row.warning = f"slower than {old.detail}"
    return [*numbered, *(Row(each) for each in groups if not is_semver(each.detail))]


def _links(found: Insights, grouping: Grouping, group: Figures) -> tuple[str, str]:
    """To a group's own charts, and to its runs if the Runs tab can pick them out."""
    key = group.key
    if grouping == Grouping.DAY:
        whose = {found.group_by.value: found.key} if found.key else {}
        is_listed = whose.keys() <= {"team", "person", "trigger"}
        return "", _runs_url(found, since=key, until=key, **whose) if is_listed else ""
    if grouping == Grouping.REALM and (realm := found.realms.get(key)):
        return _url("insights", found, realm=realm.slug), _runs_url(found, realm=realm.slug)
    if grouping == Grouping.REALM or not key:
        return "", ""
    if grouping.counts_attempts:
        return _url("insights", found, by=Grouping.AGENT_VERSION, key=key), ""
    own = _url("insights", found, by=grouping, key=key)
    if grouping == Grouping.MODEL:
        return own, ""
    return own, _runs_url(found, **{"team": group.detail, grouping.value: key})


def _runs_url(found: Insights, **filters: str) -> str:
    return _url("runs", found, **filters)


def _url(page: str, found: Insights, **filters: str) -> str:
    days, realm = found.days, found.realm.slug if found.realm else ""
    query = {"since": str(days.since), "until": str(days.until), "realm": realm, **filters}
    given = {name: value for name, value in query.items() if value}
    return reverse(page, args=[found.access.org.slug], query=given)
