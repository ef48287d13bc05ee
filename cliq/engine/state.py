"""What is kept of a run and its phases. It is all JSON, and holds no setting's value."""

import time
import uuid
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Self

from cliq.protocol.states import UNFINISHED, PhaseStatus, RunState


def new_id() -> str:
    return str(uuid.uuid4())


def now_ms() -> int:
    return time.time_ns() // 1_000_000


class Ending(NamedTuple):
    state: RunState
    error: str = ""


CANCELLED = Ending(RunState.CANCELLED, "The run was cancelled.")


class Answer(NamedTuple):
    """A person's decision."""

    action: str  # PASS, REJECT or ROUTE:<phase>
    comment: str = ""
    responded_by: str = ""


@dataclass(frozen=True)
class Question:
    """What a phase waits for: a gate's verdict, a living agent's answer, inputs, or a budget."""

    kind: Literal["review", "ask", "inputs", "budget"]
    message: str
    route_targets: list[str] = field(default_factory=list)
    inputs: list[dict[str, Any]] = field(default_factory=list)
    id: str = field(default_factory=new_id)
    evidence: dict[str, Any] = field(default_factory=dict)  # as `protocol.evidence.Evidence`


@dataclass(frozen=True)
class Objection:
    """Why a gate sent work back, and the phases that had to run again."""

    feedback: str
    phases: list[str]


@dataclass
class PhaseState:
    status: PhaseStatus = PhaseStatus.PENDING
    attempt: int = 0
    agent_version: str | None = None  # of the copy that this attempt runs
    output: dict[str, Any] | None = None
    error: str = ""
    started_at: int | None = None
    completed_at: int | None = None
    # Of a team phase, the run of its team. A map keeps its items under this id, as if they were
    # phases, and each of those has its run here.
    nested_id: str | None = None
    former_id: str | None = None  # the one that a resume gave up, for what its phases remember

    is_testing: bool = False  # its `if` has not been found true yet
    failures: int = 0  # in a row, which count against its `retries`
    is_excused: bool = False  # it was skipped by its `if`, or failed with `continue_on_error`
    is_rejected: bool = False  # by a person, here or in a team that it runs

    objection: Objection | None = None  # of this gate, until it has judged again
    old_feedback: str = ""  # from a journal of format 1, which does not say what gate gave it
    is_sent_back: bool = False  # while it ran, so it runs once more
    routes: int = 0  # how often this gate has sent work back since it last passed
    checks: list[dict[str, Any]] = field(default_factory=list)  # as this gate last ran them
    helper: str | None = None  # the support phase that this gate waits for
    caller: str | None = None  # the gate that wants this support phase

    question: Question | None = None
    checkpoint: Any = None
    checkpoints_id: str | None = None  # names a runner's folder, until the phase starts afresh
    remembered: dict[str, Any] = field(default_factory=dict)  # until a gate sends the work back
    messages: list[dict[str, str]] = field(default_factory=list)
    unheard: dict[str, list[str]] = field(default_factory=dict)  # answers, by their question

    @property
    def is_settled(self) -> bool:
        """Whether the phases that depend on it may run."""
        return self.status == PhaseStatus.DONE or self.is_excused

    @property
    def memory(self) -> "PhaseState":
        """A phase that has not run, and that remembers what this one and those in it do."""
        return PhaseState(remembered=self.remembered, former_id=self.nested_id or self.former_id)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        status, question = PhaseStatus(data.pop("status")), data.pop("question")
        if "feedback" in data:
            current, coming = data.pop("feedback"), data.pop("next_feedback")
            data["old_feedback"] = "\n\n".join(coming) or current
        if objection := data.get("objection"):
            data["objection"] = Objection(**objection)
        return cls(status, question=question and Question(**question), **data)


@dataclass(kw_only=True)
class RunRecord:
    """A run that was dispatched or started here. Its nested runs are part of it."""

    id: str = field(default_factory=new_id)
    daemon_id: str
    origin: Literal["hub", "cli"]
    is_reported: bool = True
    lease_id: str | None = None
    name: str = ""
    url: str = ""  # of its page on the Hub
    plan: dict[str, Any]
    inputs: dict[str, Any] = field(default_factory=dict)
    requirement: str = ""
    workspace: str
    worktree: bool = False  # it works in one of its own, made from the workspace
    ref: str = ""
    budget: dict[str, Any] = field(default_factory=dict)  # as `Budget.as_dict`
    state: RunState = RunState.RUNNING
    error: str = ""
    supplied: dict[str, dict[str, Any]] = field(default_factory=dict)  # inputs, by a team's run

    @property
    def is_open(self) -> bool:
        return self.state in UNFINISHED
