"""An agent's operations: one for each action, or one for the whole phase if it has none."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from cliq.core.documents import Document, Node, to_yaml
from cliq.core.phases.checking import PhaseChecker, read_phase_type
from cliq.core.phases.description import (
    PhaseShapes,
    phase_types_for,
    unshared_slots,
)
from cliq.core.phases.outputs import OutputChecker
from cliq.core.phases.templating import check_templates
from cliq.core.problems import Problem
from cliq.core.shapes import Dialect, Record, Schema, Text
from cliq.core.spec import DIRECTIONS, NAME, Action, AgentSpec
from cliq.core.templates import Syntax
from cliq.core.wording import quote

WHOLE_PHASE = "phase"
_ALSO_REQUIRED = "  # Add the inputs that the agent requires. Its overview lists them.\n"


@dataclass(frozen=True, slots=True)
class CheckedPhase:
    """What checking a phase gave. There is YAML exactly when there is no error."""

    phase_yaml: str | None
    problems: list[Problem]


@dataclass(frozen=True)
class Operation:
    shapes: PhaseShapes
    action: Action | None = None
    named_as: str = ""  # what a team writes to get this version of the agent, if that is known

    @property
    def agent(self) -> AgentSpec:
        return self.shapes.agent

    @property
    def name(self) -> str:
        return self.action.name if self.action else WHOLE_PHASE

    @property
    def direction(self) -> str:
        return self.action.direction if self.action else "phase"

    @property
    def description(self) -> str:
        return self.action.description if self.action else self.agent.description

    @property
    def phase_types(self) -> tuple[str, ...]:
        return self.shapes.phase_types

    @cached_property
    def shape(self) -> Record:
        return self.held(self.shapes.with_action(self.action))

    def held(self, record: Record) -> Record:
        """The phase, with `type`, `agent` and `action` held to this operation's."""
        slots = {name: record.slots[name] for name in ("type", "agent")}
        is_standard = "standard" in self.phase_types or not self.phase_types
        slots["type"] = replace(
            slots["type"],
            shape=Text(self.phase_types),
            required=not is_standard,
            default="standard" if is_standard else None,
        )
        slots["agent"] = replace(slots["agent"], shape=Text(pattern=self._agent_pattern))
        if self.action:
            only = Text((self.action.name,))
            slots["action"] = replace(
                record.slots["action"], shape=only, default=None, example=None
            )
        return record.extended(slots)

    def schema(self, dialect: Dialect) -> Schema:
        """The JSON Schema of a phase in a team.yml."""
        schema = self.shape.schema(dialect)
        if not self.phase_types:
            return {**schema, "not": {}}
        for phase_type in self.phase_types:
            if slots := unshared_slots(phase_type, self.phase_types):
                schema.setdefault("allOf", []).append(
                    {
                        "if": {"properties": {"type": {"const": phase_type}}, "required": ["type"]},
                        "then": {"required": [slot.name for slot in slots if slot.required]},
                        "else": {"not": {"anyOf": [{"required": [slot.name]} for slot in slots]}},
                    }
                )
        return schema

    @cached_property
    def implied(self) -> dict[str, str]:
        """What the operation's address already says, so that a caller may leave it out."""
        name = self.action.name if self.action and NAME.fullmatch(self.action.name) else None
        implied = {"name": name or self.agent.name, "agent": self.named_as or self.agent.name}
        return {**implied, "action": self.action.name} if self.action else implied

    def example(self) -> dict[str, Any]:
        phase: dict[str, Any] = {**self.shape.example(), **self.implied}
        for each in self.agent.inputs.values() if self.agent.runner else ():
            phase |= {} if each.example is None else {each.name: each.example}
        if self.agent.takes_role and self.shape.slots["role"].shape == Text():
            phase["role"] = "Say who the agent is, what to produce and what to leave alone."
        return {key: phase[key] for key in self.shape.slots if key in phase}

    def example_yaml(self) -> str:
        if not self.action or self.shapes.is_repeatable:
            return to_yaml([self.example()])
        own = Record(self.shapes.own_to(self.action)).example()
        return to_yaml([{**self.implied, **own, **self.implied}]) + _ALSO_REQUIRED

    def check(self, document: Document) -> CheckedPhase:
        """Check the phase that a document holds, alone or as a list of one. Nothing runs."""
        phase = replace(document.root, syntax=Syntax.FLOW)
        if isinstance(phase.value, list) and len(phase.value) == 1:
            phase = phase.children()[0]
        if document.readable and not phase.present:
            phase.report("empty_value", "There is no phase to check.", "Start from the example.")
        elif phase.is_object():
            self._hold_to_address(phase)
            PhaseChecker(self.agent).check(phase, read_phase_type(phase))
            check_templates(phase)
            OutputChecker().check(phase)
        if document.has_errors:
            return CheckedPhase(None, document.problems)
        ordered = {key: phase[key].value for key in self.shape.slots if phase[key].present}
        return CheckedPhase(to_yaml([ordered]), document.problems)

    def _hold_to_address(self, phase: Node) -> None:
        for key, value in self.implied.items():
            node = phase[key]
            if node.present and key != "name" and not self._is_implied(key, node.as_typed()):
                message = f"This operation checks phases whose {node.label} is {quote(value)}."
                node.report(
                    "invalid_choice", message, f"Set it to {quote(value)}, or leave it out."
                )
                node.assign(value)
            elif not node.present:
                node.assign(value)
        self._hold_to_version(phase["agent"])

    def _hold_to_version(self, agent: Node) -> None:
        checked = f"{self.agent.name}@{self.agent.version}"
        if self.named_as and agent.as_typed() not in (self.named_as, checked):
            message = f"The phase was checked against {quote(checked)}, but would run another."
            agent.warn("other_version", message, f"Write {quote(self.named_as)}.")

    def _is_implied(self, key: str, text: str | None) -> bool:
        if key == "agent":
            return bool(self._agent_pattern.fullmatch(text or ""))
        return text == self.implied[key]

    @cached_property
    def _agent_pattern(self) -> re.Pattern[str]:
        return re.compile(self.agent.name.replace(".", r"\.") + "(?:@.+)?")


def operations_of(agent: AgentSpec, named_as: str = "") -> dict[str, Operation]:
    """By name, in the order of their directions."""
    actions = sorted(agent.actions.values(), key=lambda action: DIRECTIONS.index(action.direction))
    shapes = PhaseShapes(agent, phase_types_for(agent))
    operations = [Operation(shapes, action, named_as) for action in actions or (None,)]
    return {operation.name: operation for operation in operations}
