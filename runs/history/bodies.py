"""The request bodies of the routes that read runs."""

from typing import Annotated

from pydantic import Field

from cliq.protocol.states import RunState
from hub.api.bodies import OrgBody, PagedBody
from hub.api.fields import (
    Boolean,
    Day,
    Integer,
    Offset,
    OwnedId,
    Text,
    TextOrBlank,
    Timestamp,
    Uuid,
    at_most,
)
from hub.orgs.bodies import RealmId
from runs.daemons.bodies import OwnedDaemonId
from runs.history.models import Run

MAX_LOG_LINES = 10_000

RunId = Annotated[Uuid, OwnedId(Run)]
EntryNumber = Annotated[Integer, Field(ge=0, le=2**62)]


class RunRef(OrgBody):
    run_id: RunId


class RunFilter(PagedBody):
    realm_id: RealmId | None = None
    daemon_id: OwnedDaemonId = ""
    parent_run_id: RunId | None = None
    team_id: Uuid | None = None
    team: Text = Field("", description="`@scope/name`.")
    state: RunState | None = None
    since: Day | None = Field(None, description="Created on this day, in UTC, or later.")
    until: Day | None = Field(None, description="Created on this day or earlier.")
    person: TextOrBlank = Field("", description="As `started_by` has it.")
    trigger: TextOrBlank = Field("", description="Its name, even if it has been deleted.")
    trigger_id: Uuid | None = None
    failed_phase: TextOrBlank = Field("", description="An attempt at this phase failed.")
    retried_phase: TextOrBlank = Field("", description="This phase ran more than once.")
    query: TextOrBlank = Field("", max_length=500)


class StatusFilter(RunRef):
    all_attempts: Boolean = Field(False, description="Not only each phase's latest.")


class LogFilter(OrgBody):
    run_ids: list[Uuid] = Field(default_factory=list, max_length=200)
    q: TextOrBlank = Field("", max_length=500)
    phase: Text = ""
    step: Text = Field("", description="A step's id, for its transcript.")
    since_ms: Timestamp | None = None
    after_id: EntryNumber = 0
    limit: Annotated[Integer, Field(ge=1), at_most(MAX_LOG_LINES)] = Field(
        1000, description=f"At most {MAX_LOG_LINES}."
    )
    offset: Offset = 0


class EventFilter(PagedBody, RunRef):
    after_id: EntryNumber = 0
