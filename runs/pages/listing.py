"""The Runs tab."""

from datetime import date
from typing import Any
from uuid import UUID

from django import forms
from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import render

from catalog.teams.queries import teams_of
from cliq.core.builtins import BUILTIN_SCOPE
from cliq.protocol.fields import MAX_NAME_LENGTH
from cliq.protocol.states import RunState
from hub.access.actors import Access
from hub.access.permissions import Permission
from hub.common.models import choices_of
from hub.common.paging import paginate
from hub.orgs.queries import realms_of
from hub.web.pages import OrgRequest, is_htmx, org_page
from runs.daemons.queries import visible_daemons
from runs.history.filters import created_in, troubled_in
from runs.history.models import Run
from runs.history.privacy import not_hidden
from runs.history.queries import id_starting, listed, visible_runs
from runs.reviews.queries import pending_for, pending_in, roots_held_by, waiting_for
from runs.triggers.queries import triggers_of

MOST_COUNTED = 5_000  # to count 100,000 would double the time that the page takes
_MOST_CHOICES = 300


class Filters(forms.Form):
    q = forms.CharField(label="Search", required=False, max_length=500)
    state = forms.ChoiceField(required=False, choices=choices_of(RunState))
    team = forms.CharField(required=False, max_length=MAX_NAME_LENGTH)
    daemon = forms.UUIDField(required=False)
    waiting = forms.ChoiceField(required=False, choices=[("me", "me"), ("anyone", "anyone")])
    since = forms.DateField(label="From", required=False)
    until = forms.DateField(label="To", required=False)
    person = forms.CharField(required=False, max_length=MAX_NAME_LENGTH)
    trigger = forms.CharField(required=False, max_length=MAX_NAME_LENGTH)
    realm = forms.SlugField(required=False)
    failed_phase = forms.CharField(required=False, max_length=MAX_NAME_LENGTH)
    retried_phase = forms.CharField(required=False, max_length=MAX_NAME_LENGTH)


@org_page(Permission.READ)
def runs(request: OrgRequest) -> HttpResponse:
    org, form = request.access.org, Filters(request.GET)
    context: dict[str, Any] = {
        "form": form,
        "filters": request.GET.dict(),
        "states": choices_of(RunState),
    }
    if form.is_valid():
        found = _find(request.access, **form.cleaned_data)
        slim = found.defer("inputs", "requirement", "error", "search_text")
        context["page"] = page = paginate(slim, cursor=request.GET.get("cursor"))
        total = page.total if page.is_whole else _count(found)
        context |= {"total": min(total, MOST_COUNTED), "has_more": total > MOST_COUNTED}
        if form.cleaned_data["waiting"] and request.access.hidden_realm_ids:
            named = waiting_for(request.access).exclude(not_hidden(request.access, "run__"))
            context["lone_reviews"] = named[:_MOST_CHOICES]
        if form.changed_data == ["waiting"] and not total:
            context["others_wait"] = {
                "for_reviews": roots_held_by(pending_in(request.access)).count(),
                "for_input": _count(_find(request.access, state=RunState.AWAITING_INPUT)),
            }
    if is_htmx(request):
        return render(request, "runs/live.html", {**context, "part": "runs/results.html"})
    names = teams_of(org).values_list("org", "name")[:_MOST_CHOICES]
    context["teams"] = sorted(
        {f"@{org.slug if own else BUILTIN_SCOPE}/{name}" for own, name in names}
        | {request.GET.get("team", "")} - {""}
    )
    daemons = visible_daemons(request.access).order_by("name")
    context["daemons"] = daemons.values_list("id", "name")[:_MOST_CHOICES]
    people = org.memberships.values_list("user__username", flat=True)
    triggers = triggers_of(request.access).values_list("name", flat=True)
    context["people"] = _choices(people, request.GET.get("person", ""))
    context["triggers"] = _choices(triggers, request.GET.get("trigger", ""))
    return render(request, "runs/list.html", context)


def _choices(names: QuerySet[Any, str], chosen: str) -> list[str]:
    """The chosen one may be gone, since its runs outlive it."""
    return sorted({*names[:_MOST_CHOICES], chosen} - {""})


def _count(runs: QuerySet[Run]) -> int:
    return runs.values("id")[: MOST_COUNTED + 1].count()


def _find(
    access: Access,
    *,
    q: str = "",
    state: str = "",
    team: str = "",
    daemon: UUID | None = None,
    waiting: str = "",
    since: date | None = None,
    until: date | None = None,
    person: str = "",
    trigger: str = "",
    realm: str = "",
    failed_phase: str = "",
    retried_phase: str = "",
) -> QuerySet[Run]:
    """A nested run is found only by its id."""
    if waiting:
        reviews = pending_for(access) if waiting == "me" else pending_in(access)
        # These ids are the org's. To say so again would send SQLite through all of its runs.
        found = Run.objects.filter(not_hidden(access), id__in=list(roots_held_by(reviews)))
    else:
        found = visible_runs(access)
    found = found.filter(created_in(since, until), troubled_in(failed_phase, retried_phase))
    if person:
        found = found.filter(started_by=person)
    if trigger:
        found = found.filter(trigger_name=trigger)
    wanted = {"daemon": daemon, "state": state, "team_label": team}
    chosen = Q(**{column: value for column, value in wanted.items() if value})
    rest = Q(root=None) | id_starting(q.lower())
    if realm:
        rest &= Q(realm__in=realms_of(access).filter(slug=realm).order_by())
    if q or len(chosen) > 1:  # the index of one filter would leave a row to read for each run
        chosen, rest = Q(), rest & chosen
    # What is negated twice cannot tempt SQLite away from the index that holds every column.
    return listed(found.filter(chosen).exclude(~rest), q)
