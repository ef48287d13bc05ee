"""Checking one phase against its agent."""

from functools import cache, cached_property, partial

from cliq.core.documents import Node
from cliq.core.phases.controls import CONTROL_FIELDS, NESTING_TYPES, kept_by
from cliq.core.phases.description import (
    PHASE_TYPES,
    STANDS_FOR,
    PhaseShapes,
    phase_types_for,
    shape_without_agent,
)
from cliq.core.phases.entries import warn_of_slips
from cliq.core.phases.fields import shape_of
from cliq.core.phases.value_rules import RULES
from cliq.core.settings.servers import SERVERS_KEY
from cliq.core.shapes import OrTemplate, Record, Shape
from cliq.core.spec import AgentSpec
from cliq.core.templates import Syntax
from cliq.core.wording import listing, nearest, quote, suggest


def read_phase_type(phase: Node) -> str | None:
    """The phase's type, or None if it names one that does not exist."""
    node = phase["type"]
    if not node.present:
        return "standard"
    if (name := node.text()) in PHASE_TYPES:
        return name
    if name is not None:
        message = f"{quote(name)} is not a type of phase."
        node.report("unknown_phase_type", message, partial(suggest, name, PHASE_TYPES))
    return None


class PhaseChecker:
    """Checks phases against one agent, describing each kind of phase only once."""

    def __init__(self, agent: AgentSpec, *, has_notices: bool = True) -> None:
        self.agent = agent
        self.kept = kept_by(agent)
        self._shapes = cache(partial(PhaseShapes, agent, has_notices=has_notices))
        self._by_action: dict[tuple[str | None, str | None], Record] = {}

    def check(self, phase: Node, phase_type: str | None, *, has_role_file: bool = False) -> None:
        is_misplaced = phase_type and phase_type not in phase_types_for(self.agent)
        if is_misplaced or not self.agent.is_runnable:
            self._refuse_agent(phase, phase_type)
            shape_without_agent(phase_type, has_controls=False).check(phase)
            return
        # Of the built-in connectors only curl ran in the first release. The others' manifests have
        # come to ask for more, which an agent that a team put in their place does not need.
        asks_more = self.agent.is_builtin_connector and self.agent.name != "curl"
        shape = self.shape_for(phase, phase_type)
        shape.check(phase.newly_checked(is_fatal=False) if asks_more else phase)
        warn_of_slips(phase, shape)
        for name in CONTROL_FIELDS - self.kept if phase.syntax == Syntax.FIRST else ():
            if phase[name].present:
                message = f"{quote(name)} is not a field in a version from the first release."
                phase[name].report("unknown_field", message, "Publish it again.", at_key=True)
        role = self.agent.inputs.get("role")
        wants_role = self.agent.takes_role or (role and role.must_be_given)
        if wants_role and not phase["role"].present and not has_role_file:
            phase["role"].warn(
                "missing_role",
                f"The phase has no role, so {quote(self.agent.name)} gets no brief.",
                "Add `role`, or a file in roles/ named after the phase.",
            )

    def shape_for(self, phase: Node, phase_type: str | None) -> Record:
        name = self._action_name(phase)
        action = self.agent.actions.get(name or "")
        declared = self.agent.inputs.get("action")
        should_have_one = name is not None or bool(declared and declared.required)
        undecided = bool(self.agent.actions) and action is None and should_have_one
        shapes = self._shapes((phase_type,) if phase_type else phase_types_for(self.agent))
        if undecided:
            return shapes.undecided
        key = (phase_type, action.name if action else None)
        if key not in self._by_action:
            self._by_action[key] = shapes.with_action(action)
        return self._by_action[key]

    @cached_property
    def fallbacks(self) -> dict[str, Shape]:
        """The settings that reach the agent without a template, each with its shape.

        One that is named like an input fills it, if the phase or the run does not.
        """
        agent, keys = self.agent, {setting.key for setting in self.agent.settings}
        shapes = {name: shape_of(each) for name, each in agent.inputs.items() if name in keys}
        if agent.mcp and agent.mcp.rule:
            shapes[SERVERS_KEY] = RULES[agent.mcp.rule]
        return {name: each.shape for name, each in shapes.items() if isinstance(each, OrTemplate)}

    def _action_name(self, phase: Node) -> str | None:
        if phase["action"].present:
            return phase["action"].as_typed() or ""
        return default_action(self.agent)

    def _refuse_agent(self, phase: Node, phase_type: str | None) -> None:
        agent, allowed = self.agent, phase_types_for(self.agent)
        if not agent.is_runnable:
            message = f"{quote(agent.name)} is a {agent.product} agent, which Cliq cannot run."
            hint = f"Name a Cliq agent, or start {agent.product} from a phase's `commands`."
            phase["agent"].report("agent_not_runnable", message, hint)
            return
        what = f"{quote(agent.name)}, an agent of type `{agent.agent_type}`,"
        if not allowed:
            message = f"{what} cannot run a phase."
            hint = f"Name it in a notice: `notify: {{on_complete: {{agent: {agent.name}}}}}`."
        else:
            message = f"{what} cannot run a {phase_type} phase."
            others = {
                "gate": "an `llm` or `gate` agent",
                **dict.fromkeys(NESTING_TYPES, "no agent"),
            }
            hint = (
                f"Set `type` to {listing(allowed)}, "
                f"or name {others.get(str(phase_type), 'another agent')}."
            )
        phase["agent"].report("agent_not_allowed", message, hint)


def default_action(agent: AgentSpec) -> str | None:
    declared = agent.inputs.get("action")
    return declared.default if declared and isinstance(declared.default, str) else None


def typo_of(phase: Node, key: str) -> str | None:
    """If the phase lacks this key, the one of its keys that was probably meant as it."""
    if phase[key].present:
        return None
    others = [other for other in phase.value if other != key]
    return next((o for o in others if STANDS_FOR.get(o) == key), None) or nearest(key, others)
