"""The Triggers tab of a team's page, and a trigger's own pages."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from catalog.teams.lookups import check_in
from catalog.teams.queries import get_team, get_version, ref_of, versions_of
from cliq.core.budgets import Budget
from cliq.core.problems import Problem, summarise
from hub.access.permissions import Permission
from hub.api.bodies import parse
from hub.common.addresses import hub_url
from hub.common.errors import ForbiddenError, InvalidError, NotFoundError
from hub.common.paging import paginate
from hub.orgs.queries import realms_open_to
from hub.web.forms import bind, refusals_on
from hub.web.pages import FORM, POST, OrgRequest, org_page
from hub.web.stale import in_turn, unless_stale
from runs.triggers import actions, queries
from runs.triggers.bodies import NewTrigger, TriggerChange, TriggerFields
from runs.triggers.forms import FireForm, TriggerForm
from runs.triggers.models import Firing, Trigger
from runs.triggers.serializers import Shown


@org_page(Permission.READ)
def of_team(request: OrgRequest) -> HttpResponse:
    """A fragment of the team's page."""
    org, label = request.access.org, request.GET.get("team", "")
    team = get_team(org, ref_of(org, label))
    triggers = queries.triggers_of(request.access, team).defer("order")
    rows = [Shown(trigger, hub_url(request)) for trigger in triggers]
    return render(request, "triggers/list.html", {"team": team, "label": label, "rows": rows})


@org_page(Permission.READ)
def detail(request: OrgRequest, trigger_id: UUID) -> HttpResponse:
    trigger = queries.get_trigger(request.access, trigger_id)
    return _show(request, trigger, FireForm(trigger=trigger))


@org_page(Permission.RUN_TEAMS, FORM)
def new(request: OrgRequest) -> HttpResponse:
    access, kind = request.access, request.GET.get("kind")
    if kind not in Trigger.Kind.values:
        raise NotFoundError("A trigger is a `schedule` or a `webhook`.")
    ref = ref_of(access.org, request.GET.get("team", ""))
    version, label = get_version(access.org, ref), str(ref)
    inputs = check_in(access.org, version.source).inputs
    form = bind(TriggerForm, request, kind=kind, inputs=inputs, realms=realms_open_to(access))

    def save() -> actions.Saved:
        return actions.create(access, parse(NewTrigger, {**form.body, "kind": kind, "team": label}))

    return _edit(request, form, save, kind=kind, team=version.team, label=label)


@org_page(Permission.RUN_TEAMS, FORM)
@in_turn
def edit(request: OrgRequest, trigger_id: UUID) -> HttpResponse:
    """If the version that it is pinned to was withdrawn, it moves to the latest."""
    access, org = request.access, request.access.org
    trigger = queries.get_trigger(access, trigger_id)
    access.require_use_of(trigger.realm)
    pinned = versions_of(org).filter(team=trigger.team, version=trigger.version).first()
    label = str(pinned or trigger.team)
    own = {name: getattr(trigger, name) for name in TriggerForm.OWN}
    form = bind(
        TriggerForm,
        request,
        kind=trigger.kind,
        inputs=check_in(org, (pinned or get_version(org, trigger.team_id)).source).inputs,
        realms=realms_open_to(access),
        given=trigger.order.get("inputs", {}),
        initial={
            **trigger.order,
            **trigger.order.get("budget", {}),
            **own,
            "realm": trigger.realm.slug,
        },
    )

    def save() -> actions.Saved:
        fields = parse(TriggerChange, {**form.body, "team": label, "trigger_id": trigger_id})
        return actions.update(access, trigger_id, fields)

    about = {"kind": trigger.kind, "team": trigger.team, "label": label, "trigger": trigger}
    return _edit(request, unless_stale(form), save, **about)


@org_page(Permission.RUN_TEAMS, POST)
def switch(request: OrgRequest, trigger_id: UUID) -> HttpResponse:
    trigger = queries.get_trigger(request.access, trigger_id)
    fields = parse(TriggerFields, {"is_enabled": "on" in request.POST})
    try:
        return _after_saving(request, actions.update(request.access, trigger.id, fields))
    except (InvalidError, NotFoundError) as refusal:
        messages.error(request, f"It cannot be turned on as it is. {refusal.message}")
        return redirect(trigger.path)


@org_page(Permission.RUN_TEAMS, POST)
def fire(request: OrgRequest, trigger_id: UUID) -> HttpResponse:
    trigger = queries.get_trigger(request.access, trigger_id)
    form = FireForm(request.POST, trigger=trigger)
    if form.is_valid():
        typed = form.cleaned_data
        with refusals_on(form):
            fired = actions.fire(request.access, trigger_id, typed.get("event"), typed["tx_id"])
            if fired.run:
                return redirect(fired.run.path)
            messages.warning(request, "No run was started. The newest firing says why.")
            return redirect(trigger.path)
    return _show(request, trigger, form)


@org_page(Permission.RUN_TEAMS, POST)
def replace_secret(request: OrgRequest, trigger_id: UUID) -> HttpResponse:
    return _after_saving(request, actions.replace_secret(request.access, trigger_id))


@org_page(Permission.RUN_TEAMS, POST)
def delete(request: OrgRequest, trigger_id: UUID) -> HttpResponse:
    trigger = actions.delete(request.access, trigger_id)
    messages.success(request, f"Deleted {trigger}.")
    tab = "team_triggers" if trigger.team.latest_id else "team"
    return redirect(tab, request.access.org.slug, trigger.team.handle)


def _show(request: OrgRequest, trigger: Trigger, form: FireForm) -> HttpResponse:
    access, state = request.access, request.GET.get("state", "")
    firings = queries.firings_of(access, trigger, state)
    context = {
        "trigger": trigger,
        "shown": Shown(trigger, hub_url(request)),
        "order": {
            name.replace("_", " "): str(Budget.of(value)) if name == "budget" else value
            for name, value in sorted(trigger.order.items())
            if name != "inputs"
        },
        "may_change": access.has(Permission.RUN_TEAMS) and access.may_use(trigger.realm),
        "form": form,
        "page": paginate(firings, cursor=request.GET.get("cursor")),
        "state": state,
        "states": Firing.State.choices,
    }
    return render(request, "triggers/trigger.html", context)


def _edit(
    request: OrgRequest, form: TriggerForm, save: Callable[[], actions.Saved], **context: Any
) -> HttpResponse:
    if form.is_valid():
        with refusals_on(form):
            try:
                return _after_saving(request, save())
            except (ForbiddenError, NotFoundError) as refusal:  # about its daemon
                form.add_error(None, refusal.message)
            except InvalidError as refusal:
                if not refusal.details:
                    raise
                for problem in map(Problem.from_dict, refusal.details["problems"]):
                    form.show([problem], problem.path if problem.path in form.fields else None)
    return render(request, "triggers/form.html", {"form": form, **context})


def _after_saving(request: OrgRequest, saved: actions.Saved) -> HttpResponse:
    if faults := summarise(saved.problems, shown=3):
        messages.warning(request, f"If it fired now, the run would be refused. {faults}")
    if saved.secret is None:
        messages.success(request, f"Saved {saved.trigger}.")
        return redirect(saved.trigger.path)
    # In this reply and not after a redirect, so that the secret is never stored in the clear.
    context = {"shown": Shown(saved.trigger, hub_url(request)), "secret": saved.secret}
    return render(request, "triggers/secret.html", {"trigger": saved.trigger, **context})
