"""Whether a team is ready to run, and running it."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect, render

from catalog.refusals import ProblemsError
from catalog.teams.lookups import check_in
from catalog.teams.models import TeamVersion
from catalog.teams.queries import get_version, ref_of, versions_of
from cliq.core.problems import Problem, errors_in
from hub.access.permissions import Permission
from hub.common.errors import ConflictError
from hub.orgs.models import Realm
from hub.orgs.queries import get_realm, realms_of, realms_open_to
from hub.web.forms import bind, refusals_on
from hub.web.pages import FORM, OrgRequest, org_page
from runs.dispatch import actions
from runs.dispatch.checking import Order, check_dispatch
from runs.history.models import Run
from runs.history.queries import get_run
from runs.pages.fixes import Fix, realm_fixes, team_fixes
from runs.pages.forms import RunForm

CHECKED_AT_ONCE = 5  # realms. Any other is checked when it is opened

_PLACE = ("workspace", "worktree", "ref")


@dataclass(frozen=True)
class Readiness:
    realm: Realm
    is_ready: bool
    of_team: list[Problem]  # the same in every realm
    fixes: list[Fix]
    daemons: list[str]  # that could take the run


@org_page(Permission.READ)
def readiness(request: OrgRequest) -> HttpResponse:
    """A fragment of the team's page. With `?realm=`, of that realm alone."""
    version = _named_version(request)
    if slug := request.GET.get("realm"):
        state = _readiness(request, version, get_realm(request.access, slug=slug))
        return render(request, "runs/realm_readiness.html", {"state": state})
    return render(request, "runs/launch.html", _context(request, version, _form(request, version)))


@org_page(Permission.RUN_TEAMS, FORM)
def new(request: OrgRequest) -> HttpResponse:
    return _start(request, _named_version(request))


@org_page(Permission.RUN_TEAMS, FORM)
def again(request: OrgRequest, run_id: UUID) -> HttpResponse:
    """With the run's own version, or if that has been withdrawn, the latest."""
    org = request.access.org
    run = get_run(request.access, run_id)
    if run.team_id is None:
        raise ConflictError("Only a run that the Hub dispatched can be run again here.")
    same = versions_of(org).filter(team=run.team_id, version=run.team_version).first()
    return _start(request, same or get_version(org, run.team_id), run)


def _start(request: OrgRequest, version: TeamVersion, like: Run | None = None) -> HttpResponse:
    form = _form(request, version, like)
    if form.is_valid() and (run := _enqueue(request, version, form)):
        return redirect(run.path)
    return render(request, "runs/new.html", {**_context(request, version, form), "like": like})


def _enqueue(request: OrgRequest, version: TeamVersion, form: RunForm) -> Run | None:
    access, typed = request.access, form.cleaned_data
    realm = form.realms[typed["realm"]]
    place = {name: typed[name] for name in _PLACE}
    order = Order(version, realm, request.user.id, form.values, budget=form.budget, **place)
    about = {name: typed[name] for name in ("run_name", "requirement", "tx_id")}
    with refusals_on(form):
        try:
            earlier = actions.enqueued_with(access, typed["tx_id"])
            return earlier or actions.enqueue(access, order, **about)
        except ProblemsError as refusal:
            form.show_refusal(check_dispatch(order))
            if not form.errors:  # what was wrong has just been put right
                form.show(refusal.problems)
    return None


def _named_version(request: OrgRequest) -> TeamVersion:
    org = request.access.org
    return get_version(org, ref_of(org, request.GET.get("team", "")))


def _form(request: OrgRequest, version: TeamVersion, like: Run | None = None) -> RunForm:
    options: dict[str, Any] = {
        "inputs": check_in(request.access.org, version.source).inputs,
        "realms": realms_open_to(request.access),
    }
    if like:
        realm = {"realm": like.realm.slug} if like.realm else {}
        initial = {name: getattr(like, name) for name in ("requirement", *_PLACE)} | realm
        options |= {"given": like.inputs, "initial": initial | like.limits}
    return bind(RunForm, request, **options)


def _context(request: OrgRequest, version: TeamVersion, form: RunForm) -> dict[str, Any]:
    org = request.access.org
    realms = list(realms_of(request.access).order_by("-is_default", "slug"))
    states = [_readiness(request, version, realm) for realm in realms[:CHECKED_AT_ONCE]]
    faults = states[0].of_team if states else []
    texts = check_in(org, version.source).texts if faults else {}
    return {
        "version": version,
        "form": form,
        "fixes": team_fixes(request.access, version, faults, texts),
        "states": states,
        "unchecked": realms[CHECKED_AT_ONCE:],
    }


def _readiness(request: OrgRequest, version: TeamVersion, realm: Realm) -> Readiness:
    verdict = check_dispatch(Order(version, realm, request.user.id))
    own = verdict.checked.problems
    of_team = [problem for problem in errors_in(own) if not problem.code.startswith("input_")]
    # Like the inputs, the workspace is for the form to give.
    of_realm = [p for p in verdict.problems if p not in own and p.code != "workspace_required"]
    return Readiness(
        realm,
        not of_team and not errors_in(of_realm),
        of_team,
        realm_fixes(realm, of_realm, verdict.checked),
        list(verdict.survey.capable.order_by("name").values_list("name", flat=True)),
    )
