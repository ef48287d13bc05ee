"""The one description of an agent that every format reduces to."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,127}")
NAME_RULE = "Use 1 to 128 letters, digits, `.`, `_` or `-`, starting with a letter or digit."
AGENT_REF = re.compile(rf"({NAME.pattern})(?:@(.+))?")
AGENT_REF_RULE = f"Write `name` or `name@version`. {NAME_RULE}"
WEB_ADDRESS = re.compile(r"https?://[^\s/?#]\S*", re.IGNORECASE)

AGENT_TYPES = ("llm", "exec", "gate", "connector", "meta", "notify")
DIRECTIONS = ("source", "target", "phase")
TRANSPORTS = ("http", "stdio")
SETTING_TYPES = ("string", "url", "number", "integer", "boolean", "json", "channels")

HANDOFFS = "handoffs"  # the key, in a definition and in a phase
MAX_HANDOFF_DEPTH = 5

CREDENTIALS_REFUSED = "credentials_refused"  # an agent that fails with this code counts as failing
APPROVAL_REJECTED = "approval_rejected"  # a person said no, so the phase is not retried


@dataclass(frozen=True, slots=True)
class Field:
    """An input, a subfield of one, or a field of an action."""

    name: str
    type: str = ""
    required: bool = False
    description: str = ""
    default: Any = None
    example: Any = None
    enum: tuple[Any, ...] = ()
    required_unless: tuple[str, ...] = ()
    runtime: bool = False
    fields: tuple["Field", ...] = ()
    rule: str = ""  # a key of `value_rules.RULES`
    is_closed: bool = False  # an object that takes no keys but its `fields`

    @property
    def has_rules(self) -> bool:
        return bool(self.rule) or any(each.has_rules for each in self.fields)

    @property
    def is_supplied(self) -> bool:
        """Whether it has a value even when a phase leaves it out."""
        return self.runtime or self.default is not None

    @property
    def must_be_given(self) -> bool:
        return self.required and not self.required_unless and not self.is_supplied


@dataclass(frozen=True, slots=True)
class Action:
    name: str
    direction: str
    description: str = ""
    phase_requires: tuple[str, ...] = ()
    phase_fields: tuple[Field, ...] = ()
    entry_fields: tuple[Field, ...] = ()

    @property
    def entry_lists(self) -> tuple[str, ...]:
        """The lists of a phase whose entries `entry_fields` describes."""
        lists = {"source": ("sources",), "target": ("target_entries",)}
        return lists.get(self.direction, ("sources", "target_entries"))


@dataclass(frozen=True, slots=True)
class Setting:
    key: str
    required: bool
    description: str = ""
    default: Any = None
    when: Mapping[str, str] = field(default_factory=dict)
    secret: bool = False
    help_url: str = ""
    type: str = "string"
    choices: tuple[str, ...] = ()
    required_unless: tuple[str, ...] = ()  # settings that, once set, make this one optional

    @property
    def is_typed(self) -> bool:
        """Whether there is any text that it does not take."""
        return self.type != "string" or bool(self.choices)


@dataclass(frozen=True, slots=True)
class PresetSecret:
    key: str
    description: str = ""
    help_url: str = ""


@dataclass(frozen=True, slots=True)
class Preset:
    name: str
    label: str
    transport: str
    connection: Mapping[str, Any]  # as it goes into `mcp.servers`
    description: str = ""
    secrets: tuple[PresetSecret, ...] = ()


@dataclass(frozen=True, slots=True)
class McpSupport:
    transports: tuple[str, ...]
    allow_custom: bool = False
    presets: Mapping[str, Preset] = field(default_factory=dict)
    rule: str = ""  # for the enabled servers: a key of `value_rules.RULES`
    enforces_tools: bool = False  # the agent calls only the `tools` that a server lists
    # A built-in's, as they were released. None is offered, but a program may still name its secret.
    former_presets: Mapping[str, Preset] = field(default_factory=dict)


ANY_SERVER = McpSupport(TRANSPORTS, allow_custom=True)


@dataclass(frozen=True, slots=True)
class Output:
    text: str = ""
    data: Mapping[str, str] = field(default_factory=dict)
    schema: Mapping[str, Any] = field(default_factory=dict)  # of the data, if a runner enforces it


@dataclass(frozen=True, slots=True)
class Part:
    """Something inside an agent that search finds and a diff compares, such as a step."""

    kind: str
    name: str
    facts: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Runner:
    """The program of ours that runs another product's agent."""

    feature: str  # that a daemon has if it has this runner
    program: str  # its path in `cliq/runners/`, for Python or Node
    loads_entry: bool = False  # the spec's `entry` is code, whose dependencies are installed too
    must_match: bool = False  # a machine's copy must have the checksum of the registered one
    takes_role: bool = False
    least_node: str = ""  # as `22.20`


@dataclass(frozen=True, slots=True)
class Obstacle:
    """Why an agent cannot run, though its definition is valid."""

    code: str
    message: str
    hint: str = ""


@dataclass(frozen=True, slots=True)
class AgentSpec:
    """`name` and `version` are empty where a format lets a manifest leave them to the Hub."""

    name: str
    version: str
    description: str
    agent_type: str
    entry: str = ""
    min_cliq_version: str = ""
    inputs: Mapping[str, Field] = field(default_factory=dict)
    actions: Mapping[str, Action] = field(default_factory=dict)
    settings: tuple[Setting, ...] = ()
    mcp: McpSupport | None = None
    output: Output = Output()
    binaries: tuple[str, ...] = ()
    env: tuple[str, ...] = ()
    models: tuple[str, ...] = ("",)  # that it calls; "" is the one that a phase or a setting names
    parts: tuple[Part, ...] = ()
    has_test: bool = False  # it can try its settings with one harmless call
    product: str = ""  # whose format it is in, if that is not Cliq's
    runner: Runner | None = None  # without one, such an agent is only cataloged
    obstacles: tuple[Obstacle, ...] = ()
    checksum: str = ""  # of its definition, if it has a runner
    handoffs: tuple[str, ...] = ()  # the agents that it may run, as `name` or `name@version`
    # For some of those, the only keys that it can hand over.
    handed_keys: Mapping[str, frozenset[str]] = field(default_factory=dict)

    @property
    def is_runnable(self) -> bool:
        return not self.product or self.runner is not None

    @property
    def takes_role(self) -> bool:
        """Whether a phase without a role leaves it with no brief."""
        return self.runner.takes_role if self.runner else self.agent_type == "llm"

    @property
    def may_hand_off(self) -> bool:
        return self.runner is not None and (bool(self.handoffs) or HANDOFFS in self.inputs)

    @property
    def required_inputs(self) -> list[str]:
        """Those that a phase must give, and their keys as `input.key`."""
        required = {name: each for name, each in self.inputs.items() if each.must_be_given}
        keys = [(name, key) for name, each in required.items() for key in each.fields]
        return [*required, *(f"{name}.{key.name}" for name, key in keys if key.must_be_given)]

    @property
    def required_checksum(self) -> str:
        return self.checksum if self.runner and self.runner.must_match else ""

    @property
    def key(self) -> str:
        """The name as look-ups compare it."""
        return self.name.lower()

    @property
    def is_builtin_connector(self) -> bool:
        return (self.entry, self.agent_type) == ("builtin", "connector")

    @property
    def search_text(self) -> str:
        parts = (part.name for part in self.parts)
        return "\n".join([self.name, self.description, *self.actions, *parts]).casefold()
