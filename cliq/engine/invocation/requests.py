"""What the engine gives an invocation: the phase to run, and a host to report to."""

from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from cliq.core.budgets import Budget
from cliq.core.pricing import Prices
from cliq.core.redaction import Redactor
from cliq.core.shell import Filled
from cliq.core.spec import AgentSpec
from cliq.core.teams.handoffs import PlannedHandoff
from cliq.engine.invocation.cortex import Cortex
from cliq.engine.invocation.outcomes import Output, PhaseError, ReviewRequest, Usage
from cliq.protocol.commands import Limits
from cliq.protocol.steps import StepChange

# Known already, or a shell test. What could not be filled in fails the phase once it is needed.
Condition = bool | Sequence[str | Filled] | PhaseError


@dataclass(frozen=True, slots=True)
class Command:
    run: Sequence[str | Filled]  # literal shell text, and the values between
    name: str = ""
    scope: str = ""
    escalate_on_fail: bool = False
    preamble: str = ""  # shell text that goes before `run`, and is never shown
    condition: Condition = True
    fault: PhaseError | None = None  # why `run` could not be filled in


@dataclass(frozen=True, slots=True, kw_only=True, repr=False)
class Invocation:
    """One attempt at a phase, with its templates already filled."""

    agent: str
    version: str | None = None  # the pin
    checksum: str = ""  # that its definition must have, whatever version that names
    run_id: str
    team: str = ""  # as `@scope/name`
    phase: str
    attempt: int = 1
    workspace: Path  # or the folder in it that the phase's `cwd` names
    env: Mapping[str, str] = field(default_factory=dict)
    data_file: Path | None = None  # `$CLIQ_OUTPUT`
    scratch: Path | None = None  # `{{run.scratch}}`
    checkpoints: Path | None = None  # a runner's, for all attempts until the phase starts afresh

    # The phase's keys as in team.yml: role, model, payload, action, sources, the agent's inputs.
    fields: Mapping[str, Any] = field(default_factory=dict)
    commands: Sequence[Command] = ()
    is_gate: bool = False
    route_targets: Sequence[str] = ()  # where a gate may send work back, the default first

    requirement: str = ""
    inputs: Mapping[str, Any] = field(default_factory=dict)
    upstream: Mapping[str, Output] = field(default_factory=dict)
    feedback: str = ""  # why a gate sent the work back
    messages: Sequence[Mapping[str, Any]] = ()  # earlier turns: {role, content}
    checkpoint: Any = None
    remembered: Mapping[str, Any] = field(default_factory=dict)  # by its earlier attempts
    notice: Mapping[str, Any] | None = None  # to send, in place of a phase's work
    is_test: bool = False  # of the agent's settings, in place of a phase's work
    cortex: Cortex | None = None  # only a phase has it
    limits: Limits | None = None  # of the Hub that hears of the run
    prices: Prices = field(default_factory=dict)  # the org's own

    handoffs: Sequence[PlannedHandoff] = ()  # all that the phase allows, at any depth
    callers: Sequence[str] = ()  # the agents that have handed off to this one, the phase's first
    receiving: list[str] = field(default_factory=list)  # the phase's running handoffs, shared
    # The Hub's and the machine's, by a receiver's name in lower case.
    receivers_settings: Mapping[str, Sequence[Mapping[str, str]]] = field(default_factory=dict)

    # This agent's own, by the key after `agents.<name>.`. The Hub's beat the machine's.
    hub_settings: Mapping[str, str] = field(default_factory=dict)
    local_settings: Mapping[str, str] = field(default_factory=dict)
    # For an agent and the URL of one of its MCP servers. Only a daemon has it.
    get_token: Callable[[str, str], Awaitable[str]] | None = None
    # To redact as well as the agent's own: the run's other secrets, and the Hub token.
    secrets: Collection[str] = ()
    other_secrets: Collection[str] = ()  # the machine's, which the run was not given
    redactor_for: Callable[[frozenset[str], frozenset[str]], Redactor] = Redactor


@dataclass(frozen=True, slots=True)
class Artifact:
    name: str
    path: Path  # a copy, which is removed once `Host.submit_artifact` returns
    description: str = ""
    is_redacted: bool = False


class Host(Protocol):
    """Hears from an agent while it runs. Known secrets are redacted from all that it is given.

    A `CliqError` from a coroutine reaches the agent as a refusal. Any other error ends the
    invocation, and is raised by `invoke`.
    """

    def found(self, agent: AgentSpec) -> None:
        """Which copy of the agent is about to run."""

    def log(self, text: str, step: str = "") -> None:
        """One or more whole lines, each with its line end, perhaps of a step's transcript."""

    def step(self, change: StepChange) -> None:
        """A step has begun, used something or ended. `add_usage` hears of that usage too."""

    def event(self, event_type: str, payload: Any) -> None:
        """`agent.progress`, or `agent.` and a type of the agent's own."""

    def remember(self, key: str, value: Any) -> None:
        """Keep it for the phase's later attempts."""

    def add_usage(self, used: Usage) -> None:
        """What the agent has used since the last time, as soon as it says so."""

    def budget_left(self) -> Budget:
        """The least that is left of each limit over this phase."""

    async def wait_for_budget(self) -> None:
        """Return once a model may be called, which at a limit takes a person's raise."""

    async def submit_artifact(self, artifact: Artifact) -> str:
        """Keep a file, and give the URI by which this run's agents can get it."""

    async def get_artifact(self, uri: str, destination: Path) -> None:
        """Write an artifact of this run to a file. `uri` may also be its name."""

    async def ask(self, request: ReviewRequest) -> Mapping[str, Any]:
        """Wait for a person's `{action, comment, responded_by}`, while the agent stays alive."""
