"""What the forms of a run's page do."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from catalog.refusals import ProblemsError
from hub.access.permissions import Permission
from hub.common.errors import ConflictError
from hub.web.forms import refusals_on
from hub.web.pages import POST, OrgRequest, org_page
from runs.budgets.forms import LIMIT_FIELDS, RaiseForm
from runs.dispatch import actions
from runs.history.queries import get_run
from runs.pages.detail import show_run
from runs.pages.forms import AnswerForm, ResumeForm


@org_page(Permission.RUN_TEAMS, POST)
def cancel(request: OrgRequest, run_id: UUID) -> HttpResponse:
    run = get_run(request.access, run_id)
    try:
        actions.cancel(request.access, run)
    except ConflictError as refusal:
        messages.warning(request, refusal.message)
    return redirect(run.path)


@org_page(Permission.RUN_TEAMS, POST)
def resume(request: OrgRequest, run_id: UUID) -> HttpResponse:
    run = get_run(request.access, run_id)
    form = ResumeForm(request.POST, run=run)
    if form.is_valid():
        typed, budget = form.cleaned_data, form.budget if form.budget != run.budget else None
        with refusals_on(form, **LIMIT_FIELDS):
            force = typed.get("force", False)
            actions.resume(request.access, run, typed["from_phase"], force=force, budget=budget)
            return redirect(run.path)
    return show_run(request, run, resume=form)


@org_page(Permission.RUN_TEAMS, POST)
def raise_budget(request: OrgRequest, run_id: UUID) -> HttpResponse:
    run = get_run(request.access, run_id)
    if run.is_finished:  # the button was not meant to start it again
        messages.warning(request, f"The run is over already: it is {run.state}.")
        return redirect(run.path)
    form = RaiseForm(request.POST, run=run)
    if form.is_valid():
        with refusals_on(form, **LIMIT_FIELDS):
            actions.resume(request.access, run, budget=form.budget)
            return redirect(run.path)
    return show_run(request, run, raising=form)


@org_page(Permission.RUN_TEAMS, POST)
def supply_inputs(request: OrgRequest, run_id: UUID) -> HttpResponse:
    """The fields are those that were sent, since the run may have moved on to another question."""
    run = get_run(request.access, run_id)
    names = [key.removeprefix("inputs.") for key in request.POST if key.startswith("inputs.")]
    form = AnswerForm(request.POST, run=run, names=names)
    if form.is_valid():
        with refusals_on(form):
            try:
                actions.supply_inputs(request.access, run, form.values)
                return redirect(run.path)
            except ProblemsError as refusal:
                form.show(refusal.problems)
    return show_run(request, run, answer=form)
