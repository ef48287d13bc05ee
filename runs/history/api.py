"""The routes that read runs."""

from collections.abc import Iterable

from rest_framework.fields import IntegerField

from hub.access.permissions import Permission
from hub.api.endpoints import Call, Result, endpoint
from hub.api.serializers import page_of
from hub.common.errors import NotFoundError
from hub.common.paging import Page, rows_that_fit
from runs.budgets.waits import budget_problems
from runs.callers import readable_runs
from runs.costs.usage import RunUsage, usage_of
from runs.dispatch.handout import why_waiting
from runs.history import bodies, filters, queries, serializers
from runs.history.models import Attempt, Event, Run
from runs.history.sizes import MESSAGE_SIZE, PAYLOAD_SIZE


@endpoint(page_of(serializers.RunReply))
def get(call: Call, body: bodies.RunFilter) -> Page[Run]:
    """List runs, newest first"""
    runs = queries.runs_of(
        call.authorize(Permission.READ),
        realm_id=body.realm_id,
        daemon_id=body.daemon_id,
        parent_run_id=body.parent_run_id,
        team_id=body.team_id,
        team=body.team,
        state=body.state or "",
        person=body.person,
        trigger=body.trigger,
        trigger_id=body.trigger_id,
        query=body.query,
    )
    days = filters.created_in(body.since, body.until)
    troubled = filters.troubled_in(body.failed_phase, body.retried_phase)
    return body.page_of(runs.filter(days, troubled))


@endpoint(serializers.RunDetails())
def get_by_id(call: Call, body: bodies.RunRef) -> Run:
    """Get a run"""
    run = _run(call, body)
    vars(run).update(waiting_for=[*why_waiting(run), *budget_problems(run)])
    return run


@endpoint(serializers.AttemptReply(many=True))
def get_status(call: Call, body: bodies.StatusFilter) -> Iterable[Attempt]:
    """List a run's phases"""
    run = _run(call, body)
    if body.all_attempts:
        return queries.attempts_of(run)
    return queries.latest_attempts(run).values()


@endpoint(
    None,
    extra={"lines": serializers.LogLineReply(many=True), "total": IntegerField()},
)
def get_logs(call: Call, body: bodies.LogFilter) -> Result:
    """Read or search the logs of some runs, or of all"""
    run_ids = set(body.run_ids)
    orgs = list(readable_runs(call.actor).filter(id__in=run_ids).values_list("org", flat=True))
    access = call.actor.authorize(Permission.READ, org_id=body.org_id or next(iter(orgs), None))
    org = access.org
    if orgs.count(org.id) < len(run_ids):
        raise NotFoundError(f"{org.slug} has no such run.")
    lines = queries.matching(
        queries.logs_of(access, run_ids),
        q=body.q,
        phase=body.phase,
        step=body.step,
        since=body.since_ms,
        after_id=body.after_id,
    )
    rest = lines[body.offset :]
    page = rest[: rows_that_fit(rest, MESSAGE_SIZE, body.limit)]
    return Result(None, extra={"lines": page, "total": lines.count()})


@endpoint(page_of(serializers.EventReply))
def get_events(call: Call, body: bodies.EventFilter) -> Page[Event]:
    """List a run's events, oldest first"""
    events = _run(call, body).events.filter(number__gt=body.after_id)
    return body.page_of(events.order_by("number"), PAYLOAD_SIZE)


@endpoint(serializers.UsageReply())
def get_usage(call: Call, body: bodies.RunRef) -> RunUsage:
    """Get the tokens and the cost of a run, by phase and by model"""
    return usage_of(_run(call, body))


def _run(call: Call, body: bodies.RunRef) -> Run:
    return queries.get_run(call.authorize(Permission.READ), body.run_id)
