"""What a daemon says outside any run: that it is there, listens or stops, and what a test found."""

from typing import Annotated
from uuid import UUID

from pydantic import Field

from cliq.core.labels import LABEL, MAX_LABELS
from cliq.protocol.commands import CommandResponse
from cliq.protocol.fields import DaemonId, Message, Name, Request, Text, text_up_to
from cliq.protocol.inventory import Inventory

LONGEST_POLL_MS = 60_000  # well inside the silence that means a daemon is lost
MAX_TOOLS = 1000  # that a test lists
MAX_TOOL_DESCRIPTION = 1000

ID_IN_USE = "daemon_id_in_use"  # the code of the refusal that the second of two instances gets

Label = Annotated[str, text_up_to(128)]
InstanceId = Annotated[
    UUID, Field(description="New at each start. Only one instance of a daemon gets its commands.")
]


class Registration(Request):
    route = "daemons/register"

    daemon_id: DaemonId | None = Field(default=None, description="Made if absent.")
    instance_id: InstanceId | None = None
    name: Annotated[str, text_up_to(200)] = ""
    hostname: Name = ""
    capacity: int = Field(default=1, ge=0, le=1000)
    inventory: Inventory | None = None
    version: Label = Field(default="", description="Of the client that it runs.")
    features: list[Label] = Field(
        default=[], max_length=1000, description="It gets no run that needs another."
    )
    labels: list[Annotated[str, Field(pattern=f"^{LABEL.pattern}$")]] = Field(
        default=[], max_length=MAX_LABELS, description="For teams' `runs_on`."
    )


class DaemonRequest(Request):
    """From a daemon that the caller's token has registered."""

    daemon_id: DaemonId
    instance_id: InstanceId | None = None


class Heartbeat(DaemonRequest):
    route = "daemons/heartbeat"

    inventory: Inventory | None = Field(default=None, description="If it has changed.")
    run_ids: list[UUID] | None = Field(
        default=None,
        max_length=10_000,
        description="The runs that it holds. A running run that is not listed has crashed.",
    )


class Poll(DaemonRequest):
    route = "sync/poll"

    responses: list[CommandResponse] = Field(default=[], max_length=1000)
    wait_ms: int = Field(default=25_000, ge=0, description=f"At most {LONGEST_POLL_MS}.")


class ListedTool(Message):
    name: Name
    description: Text = ""


class ConnectionReport(DaemonRequest):
    route = "daemons/report_test"

    test_id: UUID
    passed: bool
    message: Text = ""
    tools: list[ListedTool] = Field(default=[], max_length=MAX_TOOLS, description="A server's.")
    is_outdated: bool = Field(
        default=False, description="The machine's own values changed during the test."
    )


class TokenRequest(DaemonRequest):
    """For a run that it holds, or else for a test."""

    route = "daemons/get_mcp_token"

    run_id: UUID | None = None
    lease_id: UUID | None = None
    test_id: UUID | None = None
    agent: Label
    url: str = Field(repr=False, description="Of one of the agent's MCP servers that has `oauth`.")


class Deregistration(DaemonRequest):
    route = "daemons/deregister"
