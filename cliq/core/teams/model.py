"""A team as typed values. Texts still hold their templates."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Self

from cliq.core.budgets import Budget
from cliq.core.documents.marks import Path
from cliq.core.phases.description import DEFAULT_MAX_ITERATIONS, TEAM_REF
from cliq.core.phases.outputs import is_schema
from cliq.core.spec import AGENT_REF
from cliq.core.teams.graph import Graph

BUILTIN_SCOPE = "cliq"


@dataclass(frozen=True, slots=True, eq=False)
class AgentRef:
    """`name` or `name@version`. Two that differ only in the name's case are equal."""

    name: str
    version: str | None = None  # the pin

    @classmethod
    def parse(cls, text: str) -> Self | None:
        match = AGENT_REF.fullmatch(text)
        return cls(match[1], match[2]) if match else None

    @property
    def key(self) -> str:
        return self.name.lower()

    @property
    def unpinned(self) -> "AgentRef":
        return AgentRef(self.name)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, AgentRef) and (self.key, self.version) == (
            other.key,
            other.version,
        )

    def __hash__(self) -> int:
        return hash((self.key, self.version))

    def __str__(self) -> str:
        return f"{self.name}@{self.version}" if self.version else self.name


@dataclass(frozen=True, slots=True)
class TeamRef:
    """`@scope/name` or `@scope/name@version`."""

    scope: str
    name: str
    version: str | None = None

    @classmethod
    def parse(cls, text: str) -> Self | None:
        match = TEAM_REF.fullmatch(text)
        return cls(match[1], match[2], match[3]) if match else None

    @property
    def unpinned(self) -> "TeamRef":
        return TeamRef(self.scope, self.name)

    def __str__(self) -> str:
        label = f"@{self.scope}/{self.name}" if self.scope else self.name
        return f"{label}@{self.version}" if self.version else label


class SettingName(NamedTuple):
    agent: str  # as its manifest spells it
    key: str


@dataclass(frozen=True, slots=True)
class TeamInput:
    """An input of a run.

    `type` is text, textarea, number, boolean or select; or json, for an agent's runtime input that
    takes a list or an object. `origin` is declared (under `inputs`), template (an undeclared
    `{{inputs.x}}`) or agent (a runtime input). `phase` is one that needs it, if it is not declared.
    """

    name: str
    type: str = "text"
    required: bool = False
    default: Any = None
    choices: tuple[str, ...] = ()
    label: str = ""
    description: str = ""
    help: str = ""
    placeholder: str = ""
    origin: str = "declared"
    phase: str | None = None
    line: int | None = None

    @property
    def must_be_given(self) -> bool:
        return self.required and self.default is None


@dataclass(frozen=True, slots=True)
class Command:
    run: str
    name: str = ""
    scope: str = ""
    escalate_on_fail: bool = False
    condition: str | None = None


@dataclass(frozen=True, slots=True)
class Notice:
    event: str  # on_complete, on_fail or on_escalate
    agent: AgentRef
    path: Path  # from its phase or its team, as in `notify.on_fail.0`
    timeout: float  # minutes
    values: Mapping[str, Any]  # its `message`, and its agent's fields


@dataclass(frozen=True, slots=True)
class Phase:
    name: str
    type: str  # standard, gate, team or map
    agent: AgentRef  # `exec`, `auto-gate` or `team` if the phase names none
    line: int | None = None
    is_support: bool = False
    is_final: bool = False  # it stands under `finally`
    description: str = ""
    depends_on: tuple[str, ...] = ()
    commands: tuple[Command, ...] = ()
    timeout: float | None = None  # minutes; None if it does not say, and -1 for no limit
    role: str = ""  # inline, or else from roles/<name>.md
    max_iterations: int = DEFAULT_MAX_ITERATIONS
    route_targets: tuple[str, ...] = ()
    team: TeamRef | None = None
    notices: tuple[Notice, ...] = ()  # unless its agent keeps `notify`: see `PlannedTeam.notices`
    # All else as written: `args`, `payload`, `output`, `model`, `action`, `sources`, the controls
    # and the agent's own inputs. `PlannedTeam.values` gives them filled in.
    values: Mapping[str, Any] = field(default_factory=dict)

    @property
    def output_schema(self) -> dict[str, Any] | None:
        """What its data must fit. A gate's data is its verdict, so a gate has none."""
        schema = self.values.get("output")
        return schema if is_schema(schema) and self.type != "gate" else None

    @property
    def args(self) -> Mapping[str, Any]:
        """What a team phase gives its team. That team gets no other inputs."""
        args = self.values.get("args")
        return args if self.team and isinstance(args, dict) else {}


@dataclass(frozen=True)
class Team:
    """Of a team.yml with errors, this is as much as could be understood."""

    scope: str = ""  # these three as team.yml gives them, which a publisher may override
    name: str = ""
    version: str = ""
    description: str = ""
    tags: tuple[str, ...] = ()
    use_when: tuple[str, ...] = ()
    not_for: tuple[str, ...] = ()
    runs_on: tuple[str, ...] = ()  # labels, all of which its daemon must have
    concurrency: int | None = None  # of its runs in one realm
    budget: Budget = field(default_factory=Budget)
    inputs: tuple[TeamInput, ...] = ()  # the declared ones
    phases: tuple[Phase, ...] = ()
    support: tuple[Phase, ...] = ()  # they run only when a gate routes to them
    finals: tuple[Phase, ...] = ()  # they run last, however the others ended
    notices: tuple[Notice, ...] = ()

    @cached_property
    def by_name(self) -> Mapping[str, Phase]:
        """The phases, then the support phases, and then the final ones."""
        return {phase.name: phase for phase in (*self.phases, *self.support, *self.finals)}

    @cached_property
    def graph(self) -> Graph:
        """Of `phases`, without the support phases and the final ones."""
        return Graph({phase.name: phase.depends_on for phase in self.phases})

    @cached_property
    def final_order(self) -> tuple[str, ...]:
        """As they were written, but each after those of them that it depends on."""
        return Graph({phase.name: phase.depends_on for phase in self.finals}).order
