"""`daemons/…`."""

from cliq.protocol.daemons import Deregistration, Heartbeat, Registration
from hub.access.actors import Access
from hub.access.permissions import Permission
from hub.api.endpoints import Call, Result, endpoint
from hub.api.serializers import flag, page_of
from hub.common.paging import Page
from hub.orgs.queries import get_realm
from runs.callers import DAEMONS, own_daemon, token_of
from runs.daemons import actions, bodies, instances, queries, serializers
from runs.daemons.draining import attach_drains
from runs.daemons.models import Daemon


@endpoint(page_of(serializers.DaemonReply))
def get(call: Call, body: bodies.DaemonFilter) -> Page[Daemon]:
    """List the daemons of an org, or of one realm"""
    access = call.authorize(Permission.READ)
    daemons = queries.daemons_of(access).select_related("realm")
    if body.realm_id:
        daemons = daemons.filter(realm=get_realm(access, id=body.realm_id))
    if body.daemon_id:
        daemons = daemons.filter(key=body.daemon_id)
    page = body.page_of(daemons)
    attach_drains(page.items)
    return page


@endpoint(serializers.DaemonReply())
def drain(call: Call, body: bodies.DaemonRef) -> Daemon:
    """Let a daemon finish its runs, and give it no more"""
    access = call.authorize(Permission.PAIR_DAEMONS)
    actions.drain_daemon(access, queries.get_daemon(access, body.daemon_id))
    return _as_it_is_now(access, body.daemon_id)


@endpoint(serializers.DaemonReply())
def resume(call: Call, body: bodies.DaemonRef) -> Daemon:
    """Give a drained daemon work again"""
    access = call.authorize(Permission.PAIR_DAEMONS)
    actions.resume_daemon(access, queries.get_daemon(access, body.daemon_id))
    return _as_it_is_now(access, body.daemon_id)


def _as_it_is_now(access: Access, key: str) -> Daemon:
    daemon = queries.get_daemon(access, key)
    attach_drains([daemon])
    return daemon


@endpoint(flag("deleted"))
def remove(call: Call, body: bodies.DaemonRef) -> dict[str, bool]:
    """Forget a daemon, and end the runs that only it could finish"""
    access = call.authorize(Permission.PAIR_DAEMONS)
    actions.remove_daemon(access, queries.get_daemon(access, body.daemon_id))
    return {"deleted": True}


@endpoint(None, extra={"daemon": serializers.PairedDaemon()}, policy=DAEMONS)
def register(call: Call, body: Registration) -> Result:
    """Pair a daemon with its token's realm"""
    instances.require_id_free(token_of(call), body)
    return Result(None, extra={"daemon": actions.register_daemon(token_of(call), body)})


@endpoint(None, policy=DAEMONS)
def heartbeat(call: Call, body: Heartbeat) -> None:
    """Say that a daemon is alive, and which runs it holds"""
    actions.take_heartbeat(own_daemon(call, body.daemon_id, body.instance_id), body)


@endpoint(None, policy=DAEMONS)
def deregister(call: Call, body: Deregistration) -> None:
    """Say that a daemon is stopping"""
    actions.deregister_daemon(own_daemon(call, body.daemon_id, body.instance_id))
