"""The tools that check, start and read runs."""

from bisect import bisect_right
from itertools import accumulate
from typing import Annotated, Any

from pydantic import BaseModel, Field

from cliq.protocol.states import UNFINISHED, PhaseStatus, RunState
from cliq.protocol.steps import StepStatus
from hub.access.permissions import Permission
from hub.api.endpoints import Call
from hub.api.fields import (
    Boolean,
    Integer,
    Text,
    TextOrBlank,
    UntrimmedOrBlank,
    Uuid,
    at_most,
    one_of,
)
from hub.orgs.queries import get_realm
from runs.budgets.bodies import BudgetBody
from runs.dispatch import api as dispatch
from runs.dispatch.bodies import Inputs, TeamNamed
from runs.history import api as history
from runs.mcp_server.catalog_tools import WhichTeam
from runs.mcp_server.tool import Caller, InOrg, Line, Problems, Tool, cut_at, first
from runs.steps import api as steps

MAX_RUNS = 50
MAX_STEPS = 50
MAX_LOG_LINES = 500
MAX_LOG_CHARACTERS = 40_000

State = Annotated[str, one_of(RunState)]
Paragraph = Annotated[str, cut_at(4000)]


class Order(WhichTeam):
    inputs: Inputs = Field(default_factory=dict, description="By name, as get_team lists them.")
    realm: Text = Field("", description="The realm's slug. By default, the org's default realm.")
    workspace: Text = Field(
        "", description="A folder that a daemon offers under this name. By default, a new one."
    )
    worktree: Boolean = Field(False, description="Work on a new git branch of the workspace.")
    ref: Text = Field("", description="The branch, tag or commit that the worktree starts from.")
    budget: BudgetBody | None = Field(None, description="At either limit, it waits for a person.")


class Verdict(BaseModel):
    dispatchable: bool
    problems: Problems


def check_run(caller: Caller, arguments: Order) -> Verdict:
    """Say whether a run of a published team could work, with every reason why not: a bad input, a
    missing setting, or no machine that has what it needs. Nothing starts."""
    return Verdict.model_validate(caller.ask(dispatch.check, **_body(caller, arguments))["data"])


class NewRun(Order):
    requirement: UntrimmedOrBlank = Field("", description="The task in words, for its agents.")
    run_name: Text = Field("", description="A name for people to know it by.")
    tx_id: Text = Field(
        "", description="A unique text. Repeating a call with it starts no second run."
    )


class Started(BaseModel):
    run_id: str
    run_name: str
    run_url: str
    warnings: Problems


def start_run(caller: Caller, arguments: NewRun) -> Started:
    """Queue a run of a published team. It executes commands on the org's machines, with the org's
    secrets, so start one only when the user wants it. It is refused with the errors that check_run
    gives. This returns at once: follow the run with get_run."""
    return Started.model_validate(caller.ask(dispatch.enqueue, **_body(caller, arguments))["data"])


def _body(caller: Caller, order: Order) -> dict[str, Any]:
    body = order.model_dump(exclude={"org", "realm"}, exclude_unset=True)
    if order.realm:
        named = TeamNamed(team=order.team, org_id=caller.org.id if order.org else None)
        access = dispatch.authorize(Call(caller.request, named), named, Permission.READ)
        body["realm_id"] = get_realm(access, slug=order.realm).id
    return body


class RunFilter(InOrg):
    team: Text | None = Field(None, description="`@scope/name`.")
    state: State | None = None
    limit: Annotated[Integer, Field(ge=1), at_most(MAX_RUNS)] = Field(
        10, description=f"At most {MAX_RUNS}."
    )
    cursor: Text | None = Field(None, description="The `next_cursor` of the page before.")


class RunSummary(BaseModel):
    run_id: str
    run_name: str
    team_label: str
    state: State
    started_by: str
    created_at: int = Field(description="Milliseconds since the epoch.")


class Runs(BaseModel):
    items: list[RunSummary]
    next_cursor: str | None = None


def list_runs(caller: Caller, arguments: RunFilter) -> Runs:
    """List runs, newest first, to find the id of one."""
    page = caller.ask(history.get, **arguments.model_dump(exclude={"org"}))["data"]
    return Runs.model_validate(page)


class WhichRun(InOrg):
    run_id: Uuid


class Phase(BaseModel):
    phase: str
    status: Annotated[str, one_of(PhaseStatus)]
    attempt: int
    agent: str | None = None
    error: Line | None = None


class RunStatus(RunSummary):
    has_ended: bool
    error: Paragraph | None = None
    current_phase: str | None = None
    branch: str | None = None
    duration_ms: int | None = None
    cost_usd: float | None = Field(None, description="So far. Absent if it is unknown.")
    waiting_for: Problems
    phases: Annotated[list[Phase], first(200)]


def get_run(caller: Caller, arguments: WhichRun) -> RunStatus:
    """Read a run's state, its phases, and why it waits or has failed. Until `has_ended`, ask again
    after ten seconds or more. In the state `awaiting_input` it waits for a person to answer, to
    review or to raise its budget on the Hub, so tell the user."""
    run = caller.ask(history.get_by_id, run_id=arguments.run_id)["data"]
    phases = caller.ask(history.get_status, run_id=arguments.run_id)["data"]
    cost = caller.ask(history.get_usage, run_id=arguments.run_id)["data"]["cost_usd"]
    more = {"phases": phases, "has_ended": run["state"] not in UNFINISHED, "cost_usd": cost}
    return RunStatus.model_validate(run | more)


class StepFilter(WhichRun):
    phase: Text | None = Field(None, description="Only this phase's steps.")
    cursor: Text | None = Field(None, description="The `next_cursor` of the page before.")


class Step(BaseModel):
    id: str
    parent: str | None = None
    phase: str
    attempt: int
    kind: str | None = None
    name: str
    status: Annotated[str, one_of(StepStatus)]
    error: Line | None = None
    cost_usd: float | None = None


class Steps(BaseModel):
    items: list[Step]
    next_cursor: str | None = None


def get_run_steps(caller: Caller, arguments: StepFilter) -> Steps:
    """List the steps under a run's phases, such as handoffs and experts' sessions, in the order of
    their start. For a step's transcript, give its `id` to get_run_logs as `step`."""
    asked = arguments.model_dump(exclude={"org"})
    return Steps.model_validate(caller.ask(steps.get_steps, limit=MAX_STEPS, **asked)["data"])


class LogFilter(WhichRun):
    phase: Text | None = Field(None, description="Only this phase's lines.")
    step: Text | None = Field(None, description="Only this step's lines.")
    query: TextOrBlank = Field("", description="Only the lines that hold this text.")
    after_id: Integer = Field(0, description="Only the lines after the one with this `id`.")
    tail: Boolean = Field(False, description="The last lines, and not the first.")
    limit: Annotated[Integer, Field(ge=1), at_most(MAX_LOG_LINES)] = Field(
        100, description=f"At most {MAX_LOG_LINES}. Fewer come if they are long."
    )


class LogLine(BaseModel):
    id: int
    phase: str | None = None
    level: str
    message: Paragraph


class Log(BaseModel):
    lines: list[LogLine]
    left_out: int = Field(description="How many more lines match.")


def get_run_logs(caller: Caller, arguments: LogFilter) -> Log:
    """Read a run's log, in which secrets are redacted. For the cause of a failure, give the failed
    `phase` and `tail`. To read on, give the last line's `id` as `after_id`."""
    wanted = arguments.model_dump(include={"phase", "step", "after_id", "limit"})
    wanted |= {"run_ids": [arguments.run_id], "q": arguments.query}
    page = caller.ask(history.get_logs, **wanted)
    if arguments.tail and page["total"] > arguments.limit:
        page = caller.ask(history.get_logs, **wanted, offset=page["total"] - arguments.limit)
    step = -1 if arguments.tail else 1
    lines = [LogLine.model_validate(line) for line in page["lines"][::step]]
    sizes = list(accumulate(len(line.model_dump_json()) for line in lines))
    kept = lines[: bisect_right(sizes, MAX_LOG_CHARACTERS)]
    return Log(lines=kept[::step], left_out=page["total"] - len(kept))


TOOLS = (
    Tool(check_run, "Check a run"),
    Tool(start_run, "Start a run", only_reads=False),
    Tool(list_runs, "List runs"),
    Tool(get_run, "Read a run's status"),
    Tool(get_run_steps, "List a run's steps"),
    Tool(get_run_logs, "Read a run's log"),
)
