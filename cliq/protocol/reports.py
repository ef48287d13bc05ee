"""What a daemon tells the Hub about a run."""

import json
from decimal import Decimal
from typing import Annotated, Any, Literal
from uuid import UUID

from pydantic import Field, TypeAdapter, field_serializer, field_validator

from cliq.core.limits import MAX_REVIEW_CHANNELS, MAX_REVIEWER_GROUPS
from cliq.core.pricing import MAX_COST
from cliq.protocol.evidence import Evidence
from cliq.protocol.fields import (
    Count,
    DaemonId,
    Json,
    Message,
    Millis,
    Name,
    Request,
    Text,
    TxId,
    text_up_to,
)
from cliq.protocol.states import UNFINISHED, PhaseStatus, RunState

MAX_BATCH = 5_000  # statuses or events in one report
MAX_REPORTS = 50  # in one request
MAX_MODELS = 100  # in the usage of one attempt

_TIMES, _PARTS = ("created_at", "started_at", "completed_at"), ("phases", "events")

AttemptNumber = Annotated[
    int, Field(ge=1, le=1_000_000, description="By default, the phase's latest.")
]


class Report(Request):
    run_id: UUID
    lease_id: UUID | None = Field(default=None, description="From the execute or resume command.")
    attempt: AttemptNumber | None = None
    tx_id: Text = Field(default="", description="Not needed, since a repeat changes nothing.")


class Transaction(Report):
    """A report that would count twice if it were taken twice."""

    tx_id: TxId = Field(description="A repeat stores nothing new.")


class RunStart(Transaction):
    """The Hub knows all but the first field already of a run that it dispatched."""

    route = "runs/create"

    daemon_id: DaemonId
    origin: Name = Field(default="", description="`cli` if the run began on the machine.")
    run_name: Name = ""
    team_label: Name = ""
    inputs: Json = None
    manifest_yaml: Text = ""
    parent_run_id: UUID | None = None
    parent_phase: Name = ""
    item_index: int | None = Field(default=None, ge=0, lt=2**31, description="In its parent's map.")


class PhaseUpdate(Message):
    phase: Name
    status: PhaseStatus
    attempt: AttemptNumber | None = None
    agent: Name | None = None
    agent_version: Name | None = Field(default=None, description="Of the copy that ran.")
    exit_code: int | None = Field(default=None, ge=-(2**31), le=2**31 - 1)
    error: Text = ""
    started_at: Millis | None = None
    completed_at: Millis | None = None


class PhaseUpdates(Transaction):
    route = "runs/update_status"

    phases: list[PhaseUpdate] = Field(max_length=MAX_BATCH)


class Record(Report):
    """Text that belongs to an attempt, such as its output. It replaces one of its name."""

    route = "runs/create_rdr"

    phase: Name
    kind: Name
    name: Name
    content: Text


class Event(Message):
    event_type: Name
    created_at: Millis
    phase: Name = ""
    agent: Name = ""
    payload_json: Json = Field(default={})

    @field_serializer("payload_json")
    def _as_text(self, payload: Any) -> str:
        return json.dumps(payload, ensure_ascii=False)


class Activity(Transaction):
    route = "runs/report_activity"

    events: list[Event] = Field(max_length=MAX_BATCH)


class LogChunk(Transaction):
    route = "runs/append_logs"

    chunk: Text = Field(description="Whole lines.")
    phase: Name = ""
    step: Name | None = Field(default=None, description="The id of a step of that attempt.")
    level: Annotated[str, text_up_to(16)] = "info"
    created_at: Millis | None = None


class ModelUsage(Message):
    model: Name = Field(description="Empty if the agent named none.")
    tokens_in: Count = Field(default=0, description="With those read from or written to a cache.")
    tokens_out: Count = Field(default=0, description="With those spent on reasoning.")
    tokens_cache_read: Count = 0
    tokens_cache_write: Count = 0
    llm_calls: Count = 0
    known_cost_usd: Decimal = Field(
        default=Decimal(0), ge=0, le=MAX_COST, description="Of the calls that have a price."
    )
    is_priced: bool = Field(default=False, description="Whether they all have one.")
    is_self_priced: bool = Field(
        default=False, description="The agent gave a cost, so that no price replaces it."
    )


USAGE_COUNTS = ("tokens_in", "tokens_out", "tokens_cache_read", "tokens_cache_write", "llm_calls")


class Telemetry(Transaction):
    route = "runs/report_telemetry"

    kind: Literal["usage"]
    snapshot_type: Literal["phase", "run"]
    phase: Name = ""
    total_tokens_in: Count | None = None
    total_tokens_out: Count | None = None
    total_duration_ms: Count | None = None
    total_llm_calls: Count | None = None
    models: list[ModelUsage] = Field(
        default=[], max_length=MAX_MODELS, description="Each model's share of the totals."
    )


class Completion(Transaction):
    route = "runs/complete"

    state: RunState = Field(
        json_schema_extra={"enum": [s for s in RunState if s not in UNFINISHED]}
    )
    error: Text = ""

    @field_validator("state")
    @classmethod
    def _require_ending(cls, state: RunState) -> RunState:
        if state in UNFINISHED:
            raise ValueError(f"A run does not end as `{state}`.")
        return state


class ReviewerGroup(Message):
    policy: Literal["any", "all"] = "any"
    channels: list[Name] = Field(
        default=[], max_length=MAX_REVIEW_CHANNELS, description="Usernames, emails or roles."
    )


Reviewers = Annotated[list[ReviewerGroup], Field(max_length=MAX_REVIEWER_GROUPS)]


def read_reviewers(listed: list[Any]) -> list[ReviewerGroup]:
    """As a team writes them. Bare names are one group, of which anyone may decide."""
    groups = [each for each in listed if not isinstance(each, str)]
    if names := [each for each in listed if isinstance(each, str)]:
        groups.append({"policy": "any", "channels": names})
    return TypeAdapter(Reviewers).validate_python(groups)


class NewReview(Transaction):
    """`on_timeout`, `timeout_minutes` and `remind_every` may also stand in the payload."""

    route = "reviews/create"

    daemon_id: DaemonId
    review_id: UUID | None = Field(default=None, description="Made if absent.")
    phase: Name = ""
    payload: Json
    route_targets: list[Name] = Field(default=[], max_length=2000)
    reviewers: Reviewers = []
    timeout_minutes: float | None = None
    on_timeout: Name | None = Field(
        default=None, description="`escalate` or `wait`. Otherwise it is rejected."
    )
    remind_every: float | None = Field(default=None, description="Minutes.")
    evidence: Evidence | None = None


class Upload(Report):
    """The query of an upload, whose body is the file."""

    route = "artifacts/upload"

    phase: Name
    name: Name
    description: Annotated[str, text_up_to(2000)] = ""
    redacted: bool | None = Field(
        default=None, description="Whether the daemon has replaced a secret in the file."
    )


BATCHED: dict[str, type[Report]] = {
    kind.route: kind for kind in (RunStart, PhaseUpdates, Record, LogChunk, Completion)
}


class BatchedReport(Message):
    route: Name = Field(description=f"One of {', '.join(BATCHED)}.")
    body: dict[str, Any] = Field(description="As for that route.")


class Batch(Request):
    """Reports in their order. The first release's Hub does not have this route."""

    route = "runs/report_batch"

    reports: list[BatchedReport] = Field(max_length=MAX_REPORTS)


def shift_times(body: dict[str, Any], millis: int) -> dict[str, Any]:
    """A report's JSON, with each of its times later by that much."""
    shifted = {key: max(body[key] + millis, 0) for key in _TIMES if body.get(key) is not None}
    parts = {
        key: [shift_times(each, millis) for each in body[key]] for key in _PARTS if key in body
    }
    return body | shifted | parts
