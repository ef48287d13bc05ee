"""What the Hub asks of a daemon, in the reply to a poll, and how the daemon answers."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Annotated, Any, ClassVar, Literal
from uuid import UUID

from pydantic import AfterValidator, ConfigDict, Field, field_serializer

from cliq.core.budgets import Budget
from cliq.core.pricing import Price, digits_of
from cliq.protocol.fields import Json, Message

TEST_SECONDS = 60  # that an agent has for a connection test


class Command(Message):
    """The body of a command. It comes again, with the same `tx_id`, until it is answered."""

    path: ClassVar[str]

    tx_id: str = ""


class Ping(Command):
    """Belongs to no run. The answer has the daemon's `version`."""

    path = "/v1/ping"

    challenger: UUID | None = None  # the instance that wants this daemon's id, if one does


class StartTest(Command):
    """Belongs to no run. It is answered at once, and a `ConnectionReport` follows."""

    path = "/v1/agents/test"

    test_id: UUID
    agent: str
    version: str
    server: str = Field(default="", description="Test this MCP server, and not the agent itself.")
    agent_settings: dict[str, dict[str, str]] = Field(default={}, repr=False)
    secret_keys: dict[str, list[str]] = {}


class RunCommand(Command):
    run_id: UUID


class Limits(Message):
    """The most that the Hub takes in one request."""

    max_artifact_bytes: int
    max_report_bytes: int


class WorkCommand(RunCommand):
    """Lets a run go on, and so brings the Hub's settings and limits as they are now."""

    agent_settings: dict[str, dict[str, str]] | None = Field(default=None, repr=False)
    secret_keys: dict[str, list[str]] = {}  # which of each agent's settings are secrets
    secrets: dict[str, str] = Field(default={}, repr=False)  # for `{{secrets.NAME}}`
    limits: Limits | None = None
    prices: dict[str, Price] = {}  # the org's own, by model

    @field_serializer("prices")
    def _as_digits(self, prices: dict[str, Price]) -> dict[str, dict[str, str | None]]:
        return {
            model: {name: digits_of(amount) for name, amount in asdict(price).items()}
            for model, price in prices.items()
        }


class Cancel(WorkCommand):
    """It brings settings only if the run has `finally` phases."""

    path = "/v1/cancel"

    lease_id: UUID | None = None  # it does not apply to a run that was resumed since


class RunContext(Message):
    inputs: dict[str, Any] = {}
    requirement: str = ""


class Execute(WorkCommand):
    path = "/v1/execute"

    lease_id: UUID | None = None  # every report of the run repeats it
    team_id: UUID | None = None
    team_label: str = ""
    version: str = ""
    run_name: str = ""
    run_url: str = ""
    manifest_yaml: str = ""
    run_context: RunContext = Field(default_factory=RunContext)
    workspace: str | None = None
    worktree: bool = False  # only for a daemon with the feature of that name
    ref: str | None = None  # that the worktree's branch starts from
    budget: Budget = Field(default_factory=Budget)  # only for a daemon with that feature
    plan: Any  # for `plan.read_plan`. The Hub passes it on as it was stored, unparsed


class Resume(Execute):
    path = "/v1/resume"

    from_phase: str | None = None


class SupplyInputs(WorkCommand):
    path = "/v1/runs/supply_inputs"

    inputs: dict[str, Any]


class RaiseBudget(WorkCommand):
    """For a run that waits at its budget. It takes the place of the run's limits."""

    path = "/v1/runs/raise_budget"

    budget: Budget


class Verdict(Message):
    action: str = ""  # PASS, REJECT or ROUTE:<phase>
    comment: str = ""
    responded_by: str = ""


class DeliverVerdict(WorkCommand):
    path = "/v1/hug/inbox"

    type: Literal["verdict"] = "verdict"
    review_id: str
    payload: Verdict


COMMANDS: Mapping[str, type[Command]] = {
    command.path: command
    for command in (
        Execute,
        Resume,
        Cancel,
        SupplyInputs,
        RaiseBudget,
        DeliverVerdict,
        Ping,
        StartTest,
    )
}


class Delivery(Message):
    """A command on its way. `path` says which of `COMMANDS` its body is."""

    # The Hub always sends every field, though a daemon can do without some.
    model_config = ConfigDict(
        json_schema_extra={"required": ["id", "method", "path", "body", "delivery_count"]}
    )

    id: UUID
    method: str = "POST"
    path: str
    body: dict[str, Any] = {}
    delivery_count: int = 1


class PollReply(Message):
    commands: list[Delivery]


class CommandResponse(Message):
    """A refusal has a status of 400 or more, and `error` in its body."""

    command_id: UUID
    status_code: Annotated[int, AfterValidator(lambda code: min(max(code, 0), 999))] = 200
    body: Json = None

    @property
    def refusal(self) -> str | None:
        if self.status_code < 400:
            return None
        match self.body:
            case {"error": str(text)} | {"error": {"message": str(text)}} | {"text": str(text)}:
                return text
        return f"status {self.status_code}."
