"""The tool that says what runs cost, and what fails most."""

from typing import Annotated

from pydantic import BaseModel, Field

from cliq.core.insights import Grouping
from hub.api.fields import Day, Text, one_of
from runs.insights import api as insights
from runs.mcp_server.tool import Caller, InOrg, Tool, first

MAX_GROUPS = 50


class Question(InOrg):
    since: Day | None = Field(None, description="By default, the first of 30 days.")
    until: Day | None = Field(None, description="The last day, in UTC. By default, today.")
    group_by: Annotated[str, one_of(Grouping)] = Grouping.TEAM.value
    key: Text | None = Field(None, description="Only this team, agent, model, person or trigger.")


class Figures(BaseModel):
    runs: int
    completed: int
    failed: int
    success_rate: float | None = None
    median_ms: int | None = None
    p95_ms: int | None = None
    tokens_in: int
    tokens_out: int
    known_cost_usd: float
    unpriced_runs: int = Field(description="Runs with an unknown cost, which comes on top.")


class Group(Figures):
    label: str
    detail: str | None = Field(None, description="An agent's version, or a trigger's team.")


class TroubledPhase(BaseModel):
    team: str
    phase: str
    runs: int
    failed: int
    retried: int


class Answer(BaseModel):
    since: str
    until: str
    is_complete: bool = Field(description="False while the Hub is still counting.")
    totals: Figures
    groups: Annotated[list[Group], first(MAX_GROUPS)] = Field(
        description=f"At most {MAX_GROUPS}: the first days, or else those with the most runs."
    )
    phases: list[TroubledPhase]


def get_insights(caller: Caller, arguments: Question) -> Answer:
    """Sum up the org's runs over some days: how many, how they ended, their time, tokens and cost,
    and the phases that fail or retry most. For an agent, outcomes and times are of its attempts."""
    asked = arguments.model_dump(exclude={"org"})
    return Answer.model_validate(caller.ask(insights.get, **asked)["data"])


TOOLS = (Tool(get_insights, "Sum up runs"),)
