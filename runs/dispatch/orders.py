"""From what `check` and `enqueue` take to an order, and to a run. Triggers come this way too."""

from catalog.teams.queries import get_version, ref_of
from hub.access.actors import Access
from hub.common.errors import InvalidError
from hub.orgs.queries import get_realm
from runs.budgets.bodies import budget_in
from runs.daemons.queries import get_daemon
from runs.dispatch import actions
from runs.dispatch.bodies import NewRun, RunOrder
from runs.dispatch.checking import Order
from runs.history.models import Run
from runs.triggers.models import Trigger


def order_of(body: RunOrder, access: Access) -> Order:
    org, user = access.org, access.actor.user
    if not body.team_id and not body.team:
        raise InvalidError("Say which team, by `team_id` or `team`.", field="team")
    version = get_version(org, body.team_id or ref_of(org, body.team))
    daemon = get_daemon(access, body.daemon_id) if body.daemon_id else None
    realm = get_realm(access, id=body.realm_id or (daemon.realm_id if daemon else None))
    if daemon and daemon.realm_id != realm.id:
        raise InvalidError(f"`{daemon}` is not in the realm `{realm}`.", field="daemon_id")
    user_id = user.id if user else None
    return Order(
        version,
        realm,
        user_id,
        body.inputs,
        daemon,
        body.workspace,
        body.worktree,
        body.ref,
        budget=budget_in(body.budget),
    )


def place(access: Access, body: NewRun, trigger: Trigger | None = None) -> Run:
    return actions.enqueued_with(access, body.tx_id) or actions.enqueue(
        access,
        order_of(body, access),
        run_name=body.run_name,
        priority=body.priority,
        requirement=body.requirement,
        tx_id=body.tx_id,
        trigger=trigger,
    )
