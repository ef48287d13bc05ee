"""`daemons/get_mcp_token`."""

from django.views.decorators.debug import sensitive_variables
from rest_framework import serializers

from catalog.oauth.queries import Grants
from catalog.oauth.refreshing import access_token_of
from cliq.protocol.daemons import TokenRequest
from hub.api.endpoints import Call, endpoint
from hub.api.serializers import Reply
from hub.common.errors import NotFoundError
from runs.callers import DAEMONS, own_daemon
from runs.connections.queries import given_to
from runs.daemons.models import Daemon
from runs.dispatch.fitness import Fitness, needs_from
from runs.history.models import MAY_BE_GOING, Run
from runs.reports.redaction import remember_given


class AccessToken(Reply):
    access_token = serializers.CharField()


@endpoint(AccessToken(), policy=DAEMONS)
@sensitive_variables()
def get_mcp_token(call: Call, body: TokenRequest) -> dict[str, str]:
    """Get an OAuth access token for an MCP server of a run or a test that this daemon holds"""
    daemon = own_daemon(call, body.daemon_id)
    if body.test_id:
        run, needs_json = None, given_to(daemon, body.test_id).needs_json  # empty once it has ended
    else:
        run = _held_run(daemon, body)
        needs_json = run.plan.needs_json if run.plan else ""
    if not (needs_json and body.url in _oauth_urls(daemon, needs_json, body.agent)):
        raise NotFoundError("The agent no longer has an MCP server with OAuth at that address.")
    token = access_token_of(Grants(daemon.realm.org).in_force(body.url, daemon.realm))
    if run:
        remember_given(run, {token})
    return {"access_token": token}


def _held_run(daemon: Daemon, body: TokenRequest) -> Run:
    held = Run.objects.filter(MAY_BE_GOING, daemon=daemon, root=None, lease_id=body.lease_id)
    run = held.filter(id=body.run_id).first() if body.run_id else None
    if run is None:
        raise NotFoundError("This daemon holds no such run.")
    return run


def _oauth_urls(daemon: Daemon, needs_json: str, agent: str) -> set[str]:
    return Fitness(needs_from(needs_json), daemon.realm).oauth_urls(daemon, agent.lower())
