"""The Teams tab, and publishing and removing from the browser."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from catalog.findings import findings
from catalog.teams import actions, queries
from catalog.teams.forms import PublishForm, is_zip, others_in, read_upload
from catalog.teams.pages import drawing_of, shown_version, team_url
from catalog.teams.releases import Release, name_draft
from catalog.teams.removal import Removal
from cliq.core.limits import TooLargeError
from cliq.core.problems import errors_in
from cliq.core.teams import TEAM_FILE, Bundle, Source
from hub.access.permissions import Permission
from hub.common.errors import InvalidError
from hub.common.paging import paginate
from hub.web.forms import bind, refusals_on
from hub.web.pages import FORM, POST, OrgRequest, is_htmx, org_page, repeatable


@org_page(Permission.READ)
def teams(request: OrgRequest) -> HttpResponse:
    org, filters = request.access.org, request.GET.dict()
    found = queries.teams_of(org, query=filters.get("q", ""), tag=filters.get("tag", ""))
    context = {
        "page": paginate(found, cursor=filters.get("cursor")),
        "filters": filters,
        "withdrawn": org.teams.filter(latest=None).select_related("org").order_by("name")[:50],
        "has_own": queries.teams_of(org, scope=org.slug).exists(),
    }
    return render(request, "teams/results.html" if is_htmx(request) else "teams/list.html", context)


@org_page(Permission.PUBLISH_TEAMS, FORM)
def publish(request: OrgRequest) -> HttpResponse:
    """With `?from=`, the form starts from that version's files."""
    org, form = request.access.org, bind(PublishForm, request)
    if not form.is_bound and (label := request.GET.get("from")):
        base = queries.get_version(org, queries.ref_of(org, label)).source
        name = "" if base.outline.name == base.ref.name else base.ref.name
        form = PublishForm({**PublishForm.fields_of(base.bundle), "name": name, "bump": "patch"})
    verdict = _verdict(request, form)
    release = verdict.get("release")
    may_publish = release and form.is_valid() and (verdict["is_sound"] or release.twin)
    if request.method == "POST" and release and may_publish:
        with refusals_on(form, version="bump"):
            changelog = form.cleaned_data["changelog"]
            version, is_new = actions.publish_team(request.access, release, changelog=changelog)
            same = f"{version} has these files already, so nothing was published."
            messages.success(request, f"Published {version}." if is_new else same)
            return redirect(team_url(org, version))
    return render(request, "teams/publish.html", verdict)


@org_page(Permission.PUBLISH_TEAMS, POST)
@repeatable
def check(request: OrgRequest) -> HttpResponse:
    return render(request, "teams/verdict.html", _verdict(request, bind(PublishForm, request)))


@org_page(Permission.PUBLISH_TEAMS, POST)
@repeatable
def upload(request: OrgRequest) -> HttpResponse:
    """The form again, with the uploaded files in it."""
    file = request.FILES.get("upload")
    if file is None:
        raise InvalidError("Choose a team.yml, or a zip of the team's folder.")
    bundle = read_upload(file.name or "", file.read())
    typed, fields = request.POST.dict(), {**PublishForm.fields_of(bundle), "name": ""}
    if not is_zip(file.name or ""):
        fields["others"] = ""
        with suppress(TooLargeError):
            replaced = Source.draft(Bundle({TEAM_FILE: typed.get("manifest", "")}))
            if Source.draft(bundle).ref.name in (replaced.ref.name, typed.get("name")):
                del fields["others"], fields["name"]  # it is still the same team
    context = {**_verdict(request, PublishForm(typed | fields)), "ignored": bundle.ignored}
    return render(request, "teams/editor.html", context)


@org_page(Permission.PUBLISH_TEAMS, FORM)
def remove(request: OrgRequest, name: str) -> HttpResponse:
    """Withdraw the version that the address names, or else delete the team."""
    org = request.access.org
    only = shown_version(request, name) if request.GET.get("version") else None
    team = only.team if only else queries.get_team(org, queries.ref_of(org, name))
    actions.require_removable(team)
    if request.method == "POST":
        force = "force" in request.POST
        if only:
            actions.withdraw_version(request.access, only, force=force)
        else:
            actions.delete_team(request.access, team, force=force)
        messages.success(request, f"Withdrew {only}." if only else f"Deleted {team}.")
        return redirect("team", org.slug, team.handle) if only else redirect("teams", org.slug)
    context = {
        "team": team,
        "only": only,
        "is_last": only and queries.history_of(team).count() == 1,
        "removal": Removal(org, team, only),
        "back": team_url(org, only) if only else reverse("team", args=[org.slug, team.handle]),
    }
    return render(request, "teams/remove.html", context)


def _verdict(request: OrgRequest, form: PublishForm) -> dict[str, Any]:
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        with refusals_on(form, version="bump", name="manifest"):
            others, origin = form.cleaned_data["others"], None
            if others is None:
                origin = _release(request, form, {}).previous
                others = others_in(origin.source.bundle) if origin else {}
            left_out = set(request.POST.getlist("leave_out"))
            context |= {"others": sorted(others), "origin": origin, "left_out": left_out}
            kept = {path: text for path, text in others.items() if path not in left_out}
            release = _release(request, form, kept)
            is_sound = not errors_in(release.problems)
            context |= {
                "release": release,
                "is_sound": is_sound,
                "findings": findings(release.problems, release.checked.texts),
                "drawing": drawing_of(release.checked) if is_sound else None,
            }
            if not release.twin:
                actions.require_unused(request.access.org, release.source)
    return context


def _release(request: OrgRequest, form: PublishForm, others: Mapping[str, str]) -> Release:
    draft = name_draft(form.bundle(others), name=form.cleaned_data["name"])
    return Release.of(request.access.org, draft, form.cleaned_data["bump"])
