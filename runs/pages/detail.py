"""A run's page."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render

from catalog.findings import findings
from catalog.teams.drawing import Drawing, draw
from catalog.teams.queries import versions_of
from cliq.protocol.states import RunState
from hub.access.actors import Access
from hub.access.permissions import Permission
from hub.web.pages import OrgRequest, is_htmx, org_page
from runs.artifacts.models import IS_OUTPUT
from runs.artifacts.queries import artifacts_of
from runs.budgets.forms import RaiseForm
from runs.budgets.waits import budget_wait
from runs.costs.usage import Totals, usage_of
from runs.dispatch.actions import may_steer, why_not_resumable
from runs.dispatch.handout import why_waiting
from runs.history import queries
from runs.history.models import Attempt, Run
from runs.pages.forms import AnswerForm, ResumeForm, VerdictForm
from runs.pages.logs import tail_of
from runs.pages.maps import maps_of
from runs.pages.outputs import Output, outputs_of
from runs.pages.requests import question_of, review_cards
from runs.pages.timeline import latest_moments
from runs.steps.queries import Branch, trees_of


@dataclass(frozen=True)
class Row:
    attempt: Attempt
    output: Output | None
    usage: Totals | None
    all_attempts: Totals | None  # on the last of several attempts that used something
    steps: list[Branch]


@org_page(Permission.READ)
def run_page(request: OrgRequest, run_id: UUID) -> HttpResponse:
    """The live page asks again and again. `?ended=` is how far it has seen a run that is over."""
    run = queries.get_run(request.access, run_id)
    if is_htmx(request) and request.GET.get("ended") == str(run.last_number):
        return HttpResponse(status=204)
    return show_run(request, run)


def show_run(
    request: OrgRequest,
    run: Run,
    *,
    resume: ResumeForm | None = None,
    answer: AnswerForm | None = None,
    verdict: VerdictForm | None = None,
    raising: RaiseForm | None = None,
) -> HttpResponse:
    """A form that was refused takes the place of the empty one."""
    access, attempts = request.access, list(queries.attempts_of(run))
    outputs, usage = outputs_of(run), usage_of(run)
    totals, models = usage.run, usage.models
    used = {(each.phase, each.attempt): each for each in usage.phases}
    trees, has_more_steps = trees_of(run, attempts)
    moments, has_more_events = latest_moments(run)
    sent = {"resume": resume, "answer": answer, "raising": raising}
    refused = {name: form for name, form in sent.items() if form}
    context = {
        "run": run,
        "obstacles": findings(why_waiting(run), {}),
        "reviews": review_cards(access, run, verdict),
        "drawing": _drawing(run, attempts),
        "rows": [
            Row(
                each,
                outputs.pop((each.phase, each.number), None),
                used.get((each.phase, each.number)),
                usage.with_retries(each.phase, each.number),
                trees[each.phase, each.number],
            )
            for each in attempts
        ],
        "stray_outputs": list(outputs.values()),  # of attempts whose status never came
        "phases": list(dict.fromkeys(each.phase for each in attempts)),
        "artifacts": artifacts_of(run).exclude(IS_OUTPUT),
        "children": run.children.filter(item_index=None)
        .only("name", "team_label", "state", "parent", "parent_phase")
        .order_by("created_at"),
        "maps": list(maps_of(run).values()),
        "final_phases": run.final_phases,
        "totals": totals,
        "models": models,
        "has_more_steps": has_more_steps,
        "moments": moments,
        "has_more_events": has_more_events,
        "tail": None if is_htmx(request) else tail_of(run),
        **_controls(access, run),
        **refused,
    }
    if is_htmx(request):
        return render(request, "runs/live.html", {**context, "part": "runs/overview.html"})
    return render(request, "runs/run.html", context)


def _controls(access: Access, run: Run) -> dict[str, Any]:
    """Only what the actions would allow is offered. A nested run is steered through its root."""
    may_stop = run.root_id is None and may_steer(access, run)
    may_send = may_stop and may_steer(access, run, sends_work=True)
    question = question_of(run) if run.state == RunState.AWAITING_INPUT else None
    is_asked = may_send and run.origin == Run.Origin.HUB and question and not question.is_answered
    wait = budget_wait(run)
    may_raise = may_send and run.origin == Run.Origin.HUB and wait and not wait.is_raised
    versions = versions_of(access.org).filter(team=run.team_id).defer("files_json")
    version = versions.order_by("-rank").first() if run.team_id else None
    return {
        "team": version and version.team,
        "question": question,
        "budget_wait": wait,
        "raising": RaiseForm(run=run) if may_raise else None,
        "may_cancel": may_stop and (run.is_lost or not run.is_finished),
        "resume": ResumeForm(run=run) if may_send and not why_not_resumable(run) else None,
        "why_no_resume": _why_no_resume(run, may_send),
        "answer": AnswerForm(run=run, names=question.names) if question and is_asked else None,
    }


def _why_no_resume(run: Run, may_send: bool) -> str | None:
    if run.origin != Run.Origin.HUB or run.root_id:
        return None
    if not may_send:
        return "Whoever may run teams on its daemon can resume it."
    return why_not_resumable(run)


def _drawing(run: Run, attempts: list[Attempt]) -> Drawing | None:
    if run.plan is None:
        return None
    states = {each.phase: each.status for each in attempts}
    links = {each.phase: f"#attempt-{each.id}" for each in attempts}
    return draw(run.plan.team, states=states, links=links)
