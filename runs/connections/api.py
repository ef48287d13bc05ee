"""`agents/test`, `agents/get_test`, `agents/get_status`, and a daemon's report of a test."""

from typing import Annotated, Any

from pydantic import Field
from rest_framework import serializers

from catalog.agents.queries import agents_of, get_version
from cliq.protocol.daemons import ConnectionReport
from hub.access.permissions import Permission
from hub.api.bodies import OrgBody
from hub.api.endpoints import Call, endpoint
from hub.api.fields import OwnedId, Text, Uuid
from hub.api.serializers import EpochMillis, Reply, TextOrNull
from hub.orgs.bodies import RealmId
from hub.orgs.queries import get_realm
from runs.callers import DAEMONS, own_daemon
from runs.connections import actions, queries, status
from runs.connections.models import ConnectionTest
from runs.connections.status import Status


class InRealm(OrgBody):
    realm_id: RealmId | None = Field(None, description="By default, the org's default realm.")


class NewTest(InRealm):
    name: Text = Field(description="The agent's.")
    server: Text | None = Field(None, description="Connect to this MCP server of its instead.")


class AgentStatusFilter(InRealm):
    names: list[Text] = Field(default_factory=list, max_length=2000)


class ConnectionTestRef(OrgBody):
    test_id: Annotated[Uuid, OwnedId(ConnectionTest, "realm__org")]


class StartedTest(Reply):
    test_id = serializers.UUIDField(source="id")


class McpTool(Reply):
    name = serializers.CharField()
    description = serializers.CharField()


class ConnectionTestReply(Reply):
    state = serializers.ChoiceField(ConnectionTest.State.values)
    message = serializers.CharField(help_text="Who it signed in as, or what to mend.")
    daemon = TextOrNull(source="daemon_name", help_text="The name of the one that was asked.")
    tools = McpTool(many=True, required=False, help_text="Only in the test of an MCP server.")

    def to_representation(self, instance: ConnectionTest) -> dict[str, Any]:
        reply = super().to_representation(instance)
        return {name: part for name, part in reply.items() if instance.server or name != "tools"}


class AgentStatus(Reply):
    name = serializers.CharField(source="agent.name")
    status = serializers.ChoiceField(status.State.values, source="state")
    message = serializers.CharField()
    tested_at = EpochMillis(source="outcome.found_at", allow_null=True)
    daemon = serializers.CharField(source="outcome.daemon.name", allow_null=True)
    run_id = serializers.UUIDField(
        source="outcome.run_id", allow_null=True, help_text="Of the run that was refused."
    )


@endpoint(StartedTest())
def test(call: Call, body: NewTest) -> ConnectionTest:
    """Have a daemon try an agent's settings with one harmless call, or list an MCP server's tools

    `agents/get_test` gives the outcome. If no daemon can make the test, it has failed at once.
    """
    access = call.authorize(Permission.TEST_AGENTS)
    version, realm = get_version(access.org, body.name), get_realm(access, id=body.realm_id)
    return actions.start_test(access, version, realm, body.server or "")


@endpoint(ConnectionTestReply())
def get_test(call: Call, body: ConnectionTestRef) -> ConnectionTest:
    """Say how a connection test stands"""
    return queries.get_test(call.authorize(Permission.TEST_AGENTS), body.test_id)


@endpoint(AgentStatus(many=True))
def get_status(call: Call, body: AgentStatusFilter) -> list[Status]:
    """Say of each agent whether it is set up in a realm, is on a daemon, and works"""
    access = call.authorize(Permission.READ)
    org = access.org
    agents = agents_of(org).only("name", "key", "format", "needs_settings", "latest")
    if body.names:
        agents = agents.filter(key__in=[name.lower() for name in body.names])
    return status.statuses_in(get_realm(access, id=body.realm_id), list(agents))


@endpoint(None, policy=DAEMONS)
def report_test(call: Call, body: ConnectionReport) -> None:
    """Say what a connection test found"""
    daemon = own_daemon(call, body.daemon_id)
    actions.take_report(daemon, queries.given_to(daemon, body.test_id), body)
