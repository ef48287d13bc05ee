"""`triggers/…`, and the address to which a webhook's sender posts."""

from typing import Any
from uuid import UUID

from django.db.models import TextField
from django.db.models.functions import Cast, Length
from django.views.decorators.debug import sensitive_variables

from catalog.teams.queries import get_team, ref_of
from hub.access.permissions import Permission
from hub.api.endpoints import PUBLIC, Call, endpoint
from hub.api.serializers import flag, page_of
from hub.common.addresses import hub_url
from hub.common.errors import InvalidError
from hub.common.paging import Page
from hub.ops.admission import require_within_limit
from runs.dispatch.api import authorize
from runs.triggers import actions, bodies, firing, queries, serializers
from runs.triggers.deliveries import Delivery
from runs.triggers.models import Firing

_SIZE = Length(Cast("order", TextField()))


@endpoint(serializers.SavedTrigger(), statuses=[201])
@sensitive_variables()
def create(call: Call, body: bodies.NewTrigger) -> serializers.Shown:
    """Add a schedule or a webhook that starts a team, with your rights"""
    return _shown(call, actions.create(authorize(call, body, Permission.RUN_TEAMS), body))


@endpoint(page_of(serializers.TriggerReply))
def get(call: Call, body: bodies.TriggerQuery) -> dict[str, Any]:
    """List the triggers, oldest first"""
    access = authorize(call, body, Permission.READ)
    org = access.org
    ref = body.team_id or (body.team and ref_of(org, body.team))
    triggers = queries.triggers_of(access, get_team(org, ref) if ref else None)
    if body.trigger_id:
        triggers = triggers.filter(id=queries.get_trigger(access, body.trigger_id).id)
    page = body.page_of(triggers.filter(kind=body.kind) if body.kind else triggers, _SIZE)
    items = [serializers.Shown(trigger, hub_url(call.request)) for trigger in page.items]
    return {**vars(page), "total": page.total, "items": items}


@endpoint(serializers.SavedTrigger())
def update(call: Call, body: bodies.TriggerChange) -> serializers.Shown:
    """Change a trigger, turn it on or off, or resume it. You become its maker"""
    access = call.authorize(Permission.RUN_TEAMS)
    return _shown(call, actions.update(access, body.trigger_id, body))


@endpoint(serializers.SavedTrigger())
@sensitive_variables()
def replace_secret(call: Call, body: bodies.TriggerRef) -> serializers.Shown:
    """Replace a webhook's secret at once. You become its maker"""
    access = call.authorize(Permission.RUN_TEAMS)
    return _shown(call, actions.replace_secret(access, body.trigger_id))


@endpoint(flag("deleted"))
def delete(call: Call, body: bodies.TriggerRef) -> dict[str, bool]:
    """Delete a trigger with its firings. Its runs stay"""
    actions.delete(call.authorize(Permission.RUN_TEAMS), body.trigger_id)
    return {"deleted": True}


@endpoint(serializers.FiringReply())
def fire(call: Call, body: bodies.FiringByHand) -> Firing:
    """Fire a trigger now, with your rights. A refusal is `dispatch_refused`, and is kept too"""
    access = call.authorize(Permission.RUN_TEAMS)
    fired = actions.fire(access, body.trigger_id, body.event, body.tx_id)
    if fired.state == Firing.State.REFUSED:
        details = {"problems": fired.problems}
        raise InvalidError(fired.reason, code="dispatch_refused", details=details)
    return fired


@endpoint(page_of(serializers.FiringReply))
def get_firings(call: Call, body: bodies.FiringQuery) -> Page[Firing]:
    """List a trigger's firings, newest first"""
    access = call.authorize(Permission.READ)
    trigger = queries.get_trigger(access, body.trigger_id)
    return body.page_of(queries.firings_of(access, trigger, body.state))


@endpoint(serializers.Receipt(), policy=PUBLIC)
def receive(call: Call, trigger_id: UUID) -> Firing:
    """Take a webhook's event: JSON that is signed with its secret, or has that as a bearer token"""
    request = call.request
    require_within_limit(request.path, len(request.body))
    return firing.receive(trigger_id, Delivery(request.headers, request.body))


def _shown(call: Call, saved: actions.Saved) -> serializers.Shown:
    return serializers.ShownOnce(saved.trigger, hub_url(call.request), saved.problems, saved.secret)
