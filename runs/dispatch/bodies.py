"""The request bodies of the routes that start and steer runs."""

from typing import Annotated, Any

from pydantic import Field, WithJsonSchema

from catalog.teams.models import Team
from cliq.protocol.fields import MAX_NAME_LENGTH
from hub.api.bodies import OrgBody
from hub.api.fields import (
    Boolean,
    Integer,
    OwnedId,
    Text,
    TextOrBlank,
    UntrimmedOrBlank,
    Uuid,
    any_object,
)
from hub.orgs.bodies import RealmId
from runs.budgets.bodies import BudgetBody
from runs.daemons.bodies import OwnedDaemonId
from runs.history.bodies import RunRef

MAX_REQUIREMENT_LENGTH = 100_000

Name = Annotated[TextOrBlank, Field(max_length=MAX_NAME_LENGTH)]
Inputs = Annotated[
    dict[str, Any], any_object("Give an object."), WithJsonSchema({"type": "object"})
]


class TeamNamed(OrgBody):
    team_id: Annotated[Uuid, OwnedId(Team)] | None = None
    team: Text = Field("", description="`@scope/name[@version]`.")


class RunOrder(TeamNamed):
    realm_id: RealmId | None = Field(None, description="By default, the org's default realm.")
    daemon_id: OwnedDaemonId | None = None
    inputs: Inputs = Field(default_factory=dict)
    workspace: Name = ""
    worktree: Boolean = Field(
        False, description="Work in a git worktree of the workspace, on the branch `cliq/<run_id>`."
    )
    ref: Name = Field(
        "", description="The branch, tag or commit that it starts from. By default, `HEAD`."
    )
    budget: BudgetBody | None = Field(None, description="The team's own wins where it is lower.")


class RunSpec(RunOrder):
    """All that describes a run, and so all that a trigger keeps of one."""

    run_name: Name = ""
    priority: Integer = Field(
        0, ge=-1_000_000, le=1_000_000, description="A higher one goes first."
    )
    requirement: UntrimmedOrBlank = Field("", max_length=MAX_REQUIREMENT_LENGTH)


class NewRun(RunSpec):
    tx_id: Text = Field("", max_length=200)


class Resumption(RunRef):
    from_phase: Name = ""
    force: Boolean = Field(False, description="Even if another run has used its workspace since.")
    budget: BudgetBody | None = Field(None, description="In place of all its earlier limits.")


class SuppliedInputs(RunRef):
    inputs: Inputs
