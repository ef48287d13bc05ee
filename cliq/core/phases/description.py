"""What a phase may hold, given its type, its agent and its action."""

import json
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property

from cliq.core.limits import MEGABYTE
from cliq.core.phases.controls import (
    MAP_FIELDS,
    MAP_SLOTS,
    NESTING_TYPES,
    PROCESS_FIELDS,
    control_slots,
    kept_by,
)
from cliq.core.phases.entries import check_names, held_to_one_content, refused_by
from cliq.core.phases.fields import COMMANDS, groups_of, record_of, slot_of
from cliq.core.phases.notices import EVENTS, NOTIFY, notify_slot
from cliq.core.shapes import Anything, Dialect, ListOf, Number, OrTemplate, Record, Slot, Text
from cliq.core.spec import NAME, NAME_RULE, Action, AgentSpec, Field
from cliq.core.wording import quote

PHASE_TYPES = ("standard", "gate", "team", "map")
DEFAULT_AGENTS = {"standard": "exec", "gate": "auto-gate", "team": "team", "map": "team"}
DEFAULT_MAX_ITERATIONS = 3
PERSON_AGENT = "hug"  # it always waits for a person

SLUG = "[a-z][a-z0-9-]{0,63}"
TEAM_REF = re.compile(rf"@({SLUG})/({SLUG})(?:@(.+))?")

_MOST_REPEATED_BYTES = MEGABYTE
_NAMES = ListOf(Text(), or_one=True)
_COMMON = (
    Slot("name", Text(pattern=NAME, rule=NAME_RULE), "The phase's id in its team", required=True),
    Slot("description", Text(), "What the phase is for"),
    Slot("type", Anything(), "The kind of phase", default="standard"),
    Slot("agent", Anything(), "The agent that runs it, as name or name@version"),
    Slot("depends_on", _NAMES, "The phases that must finish first"),
    Slot("commands", COMMANDS, "Shell commands to run"),
    Slot("timeout", Number(above=0, or_exactly=-1), "Minutes it may take; -1 for no limit"),
    Slot("output", Anything(), "With `type: object`, a JSON Schema that its data must fit"),
    Slot("payload", Anything(), "Configuration that is passed to the agent as it stands"),
)
_NESTING = (
    Slot(
        "team",
        Text(pattern=TEAM_REF, rule="Write `@scope/name`, or `@scope/name@version`."),
        "The team to run",
        required=True,
        example="@cliq/hello-world",
    ),
    Slot("args", Record(), "The inputs of that team"),
)
SLOTS_BY_PHASE_TYPE = {
    "standard": (),
    "gate": (
        Slot(
            "max_iterations",
            Number(whole=True, above=0),
            "Most rounds of rework",
            default=DEFAULT_MAX_ITERATIONS,
        ),
        Slot("route_targets", _NAMES, "The phases that work may be sent back to"),
    ),
    "team": _NESTING,
    "map": (*_NESTING, *MAP_SLOTS),
}
_PROMPTED = (Slot("role", Text(), "The agent's brief"), Slot("model", Text(), "The model to use"))
_ENTRIES = ListOf(Record(or_data=True), or_data=True)
_SLOTS_BY_AGENT_TYPE = {
    "llm": _PROMPTED,
    "gate": _PROMPTED,
    "connector": (
        Slot("action", Text(), "What the connector does"),
        Slot("sources", _ENTRIES, "What to read"),
        Slot("target_entries", _ENTRIES, "What to write"),
    ),
}

_ON_A_GATE = "Only a gate has it. Add `type: gate`, or remove it."
_ON_A_TEAM = "Only a team phase has it. Add `type: team`, or remove it."
_ON_A_MAP = "Only a map has it. Set `type: map` and name a `team`, or remove it."
_NO_PROCESS = "A phase that runs a team has no process of its own. Put it on that team's phases."
_FOR_PROMPTED = "Only `llm` and `gate` agents take it. Name such an `agent`, or remove it."
_FOR_CONNECTORS = "Only connectors take it. Name such an `agent`, or remove it."
_ADVICE = {
    **dict.fromkeys(["max_iterations", "route_targets"], _ON_A_GATE),
    **dict.fromkeys(["team", "args"], _ON_A_TEAM),
    **dict.fromkeys(MAP_FIELDS, _ON_A_MAP),
    **dict.fromkeys(["for_each", "foreach", "items"], "Did you mean `over`, with `type: map`?"),
    **dict.fromkeys(["working_directory", "working-directory", "workdir"], "Did you mean `cwd`?"),
    **dict.fromkeys(["allow_failure", "ignore_errors"], "Did you mean `continue_on_error`?"),
    "environment": "Did you mean `env`?",
    NOTIFY: "This version was published before there were notices. Publish it again.",
    **dict.fromkeys(EVENTS, "It belongs under `notify`."),
    "retry": "Did you mean `retries`?",
    "finally": "It belongs at the top of team.yml, beside `phases`.",
    **dict.fromkeys(["role", "model"], _FOR_PROMPTED),
    **dict.fromkeys(["action", "sources", "target_entries"], _FOR_CONNECTORS),
    **dict.fromkeys(["when", "condition"], "Did you mean `if`?"),
    **dict.fromkeys(["needs", "after", "requires"], "Did you mean `depends_on`?"),
    "escalate_on_fail": "It belongs on one of the `commands`, beside its `run`.",
    "team_inputs": "Did you mean `args`? It holds the inputs of a nested team.",
    "run": "Put it in a list: `commands: [{run: …}]`.",
    "targets": "Did you mean `target_entries`?",
}
STANDS_FOR = {
    **dict.fromkeys(["needs", "after", "requires"], "depends_on"),
    **dict.fromkeys(["for_each", "foreach", "items"], "over"),
    "team_inputs": "args",
    "run": "commands",
    "targets": "target_entries",
}


def phase_types_for(agent: AgentSpec) -> tuple[str, ...]:
    """The types of phase that an agent can run."""
    types = {"llm": ("standard", "gate"), "gate": ("gate",), "meta": NESTING_TYPES, "notify": ()}
    return types.get(agent.agent_type, ("standard",)) if agent.is_runnable else ()


def own_slots(phase_types: Collection[str]) -> dict[str, Slot]:
    """The fields that phases of these types have, whichever agent runs them."""
    typed = (slot for phase_type in phase_types for slot in SLOTS_BY_PHASE_TYPE[phase_type])
    slots = {slot.name: slot for slot in (*_COMMON, *typed)}
    unshared = (slot for each in phase_types for slot in unshared_slots(each, phase_types))
    return slots | {slot.name: replace(slot, required=False) for slot in unshared}


@cache
def shape_without_agent(phase_type: str | None, *, has_controls: bool) -> Record:
    """The fields that do not depend on the agent. It lets the others be."""
    phase_types = [phase_type] if phase_type else []
    return Record(own_slots(phase_types) | (control_slots(phase_types) if has_controls else {}))


def unshared_slots(phase_type: str, phase_types: Collection[str]) -> list[Slot]:
    """The fields of one type of phase that another of these types lacks."""
    others = [SLOTS_BY_PHASE_TYPE[each] for each in phase_types]
    return [slot for slot in SLOTS_BY_PHASE_TYPE[phase_type] if any(slot not in o for o in others)]


@dataclass(frozen=True)
class PhaseShapes:
    """The shapes of the phases that an agent runs.

    What its actions share is described once, so that inputs and actions do not multiply the cost.
    """

    agent: AgentSpec
    phase_types: tuple[str, ...]
    has_notices: bool = True

    @cached_property
    def common(self) -> Record:
        """Of a phase without an action."""
        agent = self.agent
        slots = {**self._own, **{s.name: s for s in _SLOTS_BY_AGENT_TYPE.get(agent.agent_type, ())}}
        slots |= self._slots_for((f for f in agent.inputs.values() if not f.runtime), slots)
        slots |= control_slots(self.phase_types, kept_by(agent))
        slots |= notify_slot(agent) if self.has_notices else {}
        slots |= held_to_one_content(slots) if agent.is_builtin_connector else {}
        if agent.actions:
            slots["action"] = replace(slots["action"], shape=OrTemplate(Text(tuple(agent.actions))))
        at_run_time = "It is a run input. Give it with `cliq run -i`, not in team.yml."
        advice = (
            _ADVICE | dict.fromkeys(PROCESS_FIELDS, _NO_PROCESS)
            if agent.agent_type == "meta"
            else _ADVICE
        )
        return Record(
            slots,
            one_of=self.groups_among(slots),
            closed_as=f"a phase with the agent {quote(agent.name)}",
            advice=advice | {f.name: at_run_time for f in agent.inputs.values() if f.runtime},
            stands_for=STANDS_FOR,
            afterwards=(check_names,) if agent.is_builtin_connector else (),
        )

    @cached_property
    def undecided(self) -> Record:
        """Of a phase whose action is misspelt or a template: any action's fields may do."""
        names = (name for action in self.agent.actions.values() for name in self.added_by(action))
        possible = {name: Slot(name, Anything()) for name in names}
        return replace(self.common, slots={**possible, **self.common.slots}, one_of=())

    def with_action(self, action: Action | None) -> Record:
        if action is None:
            return self.common
        added = self.added_by(action)
        record = self.common.extended(added)
        if action.phase_requires:
            return record.extended({}, one_of=())
        if self._alternatives.isdisjoint(added):
            return record
        return record.extended({}, one_of=self.groups_among(record.slots))

    def added_by(self, action: Action) -> dict[str, Slot]:
        """The slots that an action adds to the common ones, or changes."""
        inputs, common = self.agent.inputs, self.common.slots
        added = self._slots_for(action.phase_fields, common)
        if "action" in added:
            added["action"] = replace(added["action"], shape=common["action"].shape)
        for name in action.entry_lists if action.entry_fields else ():
            entries = ListOf(record_of(action.entry_fields), or_data=True)
            slot = added.get(name) or common[name]
            added[name] = replace(slot, shape=entries, default=None, example=None)
        for name in action.phase_requires:
            if not (name in inputs and inputs[name].is_supplied):
                slot = added.get(name) or common.get(name) or Slot(name, Anything())
                added[name] = replace(slot, required=True)
        if self.agent.is_builtin_connector:
            added |= held_to_one_content(added) | refused_by(action)
        return added

    def own_to(self, action: Action) -> dict[str, Slot]:
        """The same, with nothing in them that the common slots say too."""
        own = self.added_by(action)
        for name, slot in own.items():
            if common := self.common.slots.get(name):
                if slot.shape is common.shape:
                    own[name] = Slot(name, Anything(), required=slot.required)
                elif slot.description is common.description:
                    own[name] = replace(slot, description="")
        return own

    def groups_among(self, slots: Mapping[str, Slot]) -> tuple[tuple[str, ...], ...]:
        """The `required_unless` groups that no required slot meets."""
        groups = groups_of(self.agent.inputs.values(), slots)
        return tuple(group for group in groups if not any(slots[name].required for name in group))

    @cached_property
    def is_repeatable(self) -> bool:
        """Whether the common part is small enough to be written out again for each action."""
        size = len(json.dumps([self.common.schema(Dialect()), self.common.example()]))
        return size * (len(self.agent.actions) - 1) <= _MOST_REPEATED_BYTES

    @cached_property
    def _own(self) -> dict[str, Slot]:
        return own_slots(self.phase_types)

    @cached_property
    def _alternatives(self) -> set[str]:
        """The names in any `required_unless` group."""
        fields = (field for field in self.agent.inputs.values() if field.required_unless)
        return {name for field in fields for name in (field.name, *field.required_unless)}

    def _slots_for(self, fields: Iterable[Field], before: Mapping[str, Slot]) -> dict[str, Slot]:
        slots = {}
        for field in fields:
            slot = slot_of(field)
            if earlier := before.get(field.name):
                # An agent may insist on one of the phase's own fields, but cannot redefine it.
                slot = earlier if field.name in self._own else slot
                slot = replace(slot, required=earlier.required or field.must_be_given)
            # A role may come from a file, so its absence only warns.
            slots[field.name] = replace(slot, required=False) if field.name == "role" else slot
        return slots
