"""The routes that start and steer runs."""

from typing import Any

from cliq.core.teams import TeamRef
from cliq.protocol.states import RunState
from hub.access.actors import Access
from hub.access.permissions import Permission
from hub.api.endpoints import Call, endpoint
from hub.api.serializers import flag
from hub.common.addresses import hub_url
from runs.budgets.bodies import budget_in
from runs.dispatch import actions, bodies, serializers
from runs.dispatch.checking import Verdict, check_dispatch
from runs.dispatch.orders import order_of, place
from runs.history.bodies import RunRef
from runs.history.models import Run
from runs.history.queries import get_run


@endpoint(serializers.DispatchVerdict())
def check(call: Call, body: bodies.RunOrder) -> Verdict:
    """Say whether a run could work, with every reason why not"""
    return check_dispatch(order_of(body, authorize(call, body, Permission.READ)))


@endpoint(serializers.Enqueued())
def enqueue(call: Call, body: bodies.NewRun) -> dict[str, Any]:
    """Queue a run, or refuse it with `dispatch_refused` and the problems that `check` gives"""
    run = place(authorize(call, body, Permission.RUN_TEAMS), body)
    warned = run.events.filter(event_type="run.warned").order_by("number")
    return {
        "run_id": run.id,
        "run_name": run.name,
        "run_url": hub_url(call.request) + run.path,
        "warnings": [{**each.payload, "phase": each.phase} for each in warned],
        "item": {"id": run.id, "status": RunState.QUEUED, "run_id": run.id},
    }


@endpoint(flag("cancelled"))
def cancel(call: Call, body: RunRef) -> dict[str, bool]:
    """Cancel a run"""
    actions.cancel(*_steered(call, body))
    return {"cancelled": True}


@endpoint(serializers.Resumed())
def resume(call: Call, body: bodies.Resumption) -> dict[str, Any]:
    """Resume an ended run on its daemon, or raise the budget of one that has reached it"""
    access, run = _steered(call, body)
    budget = budget_in(body.budget)
    from_phase = actions.resume(access, run, body.from_phase, force=body.force, budget=budget)
    return {"resumed": True, "from_phase": from_phase}


@endpoint(serializers.Supplied())
def supply_inputs(call: Call, body: bodies.SuppliedInputs) -> dict[str, Any]:
    """Give a waiting run the inputs that it asked for"""
    actions.supply_inputs(*_steered(call, body), body.inputs)
    return {"supplied": True, "run_id": body.run_id}


def _steered(call: Call, body: RunRef) -> tuple[Access, Run]:
    access = call.authorize(Permission.RUN_TEAMS)
    return access, get_run(access, body.run_id)


def authorize(call: Call, body: bodies.TeamNamed, permission: Permission) -> Access:
    """A team's scope implies its org, as an id does."""
    ref = TeamRef.parse(body.team)
    is_own_scope = ref and any(access.org.slug == ref.scope for access in call.actor.accesses)
    if ref and is_own_scope and not body.org_id:
        return call.actor.authorize(permission, slug=ref.scope)
    return call.authorize(permission)
