"""The JSON Schema of a team.yml, for editors. It comes from the same shapes as the checks."""

import re
from collections.abc import Sequence

from cliq.core.phases.checking import default_action
from cliq.core.phases.controls import control_slots
from cliq.core.phases.description import (
    DEFAULT_AGENTS,
    PERSON_AGENT,
    PHASE_TYPES,
    SLOTS_BY_PHASE_TYPE,
    own_slots,
    phase_types_for,
)
from cliq.core.phases.notices import (
    ANY_NOTICE,
    EVENTS,
    NOTIFY,
    NOTIFY_SLOT,
    notice_shape,
    sends_notices,
)
from cliq.core.phases.operations import operations_of
from cliq.core.phases.sharing import SharedSchemas
from cliq.core.shapes import Dialect, Record, Schema
from cliq.core.spec import AgentSpec
from cliq.core.teams.header import HEADER, PLACEMENT

_YAML = Dialect(yaml=True, notices="#/definitions/notify")


def team_schema(agents: Sequence[AgentSpec]) -> Schema:
    """In draft 7, which editors know best. A phase is held to the agent that it names, unless it
    pins another version or the agent is not among these.
    """
    phases = {"type": "array", "items": {"$ref": "#/definitions/phase"}}
    waits = {"anyOf": [_has("type", "gate"), _names(PERSON_AGENT)]}
    sections = {
        "phases": {**phases, "minItems": 1, "description": "The steps of a run"},
        "support": {**phases, "description": "Phases that run only when a gate routes to them"},
        "finally": {
            "type": "array",
            "items": {"allOf": [phases["items"], {"not": waits}]},
            "description": "Phases that run last, however the run ended",
        },
    }
    definitions = _notices(agents)
    older = {"type": "object", "properties": sections, "required": ["phases"]}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A Cliq team",
        "type": "object",
        "properties": {
            **HEADER.schema(_YAML)["properties"],
            **PLACEMENT.schema(_YAML)["properties"],
            **sections,
            NOTIFY: NOTIFY_SLOT.schema(_YAML),
            "workflow": older,
        },
        "anyOf": [{"required": ["phases"]}, {"required": ["workflow"]}],
        "definitions": {"phase": _phase(agents, definitions), **definitions},
    }


def _phase(agents: Sequence[AgentSpec], definitions: dict[str, Schema]) -> Schema:
    schema = Record(own_slots([])).schema(_YAML)
    # An agent may have an input with one of these names, so their shapes depend on the phase.
    for name, slot in (own_slots(PHASE_TYPES) | control_slots(PHASE_TYPES)).items():
        schema["properties"].setdefault(name, {"description": slot.description})
    schema["properties"][NOTIFY] = {"description": NOTIFY_SLOT.description}
    schema["properties"]["type"]["enum"] = list(PHASE_TYPES)
    runnable = [agent for agent in agents if phase_types_for(agent)]
    schema["properties"]["agent"]["anyOf"] = [_among(runnable), {"type": "string"}]
    by_type = [
        {"if": _has("type", phase_type), "then": Record.of(*slots).schema(_YAML)}
        for phase_type, slots in SLOTS_BY_PHASE_TYPE.items()
        if slots
    ]
    by_agent = [{"if": _runs_on(each), "then": _agent_phase(each, definitions)} for each in agents]
    controls = Record(control_slots(PHASE_TYPES)).schema(_YAML)
    stranger = {"not": _names(*(agent.name for agent in agents)), "required": ["agent"]}
    schema["allOf"] = [*by_type, *by_agent, {"if": stranger, "then": controls}]
    return schema


def _notices(agents: Sequence[AgentSpec]) -> dict[str, Schema]:
    """The definitions of `notify` and of one notice, which is held to the agent that it names."""
    senders = [agent for agent in agents if sends_notices(agent)]
    notice = ANY_NOTICE.schema(_YAML)
    notice["properties"]["agent"]["anyOf"] = [_among(senders), {"type": "string"}]
    by_agent = [
        {
            "if": _has("agent", agent.name, f"{agent.name}@{agent.version}"),
            "then": notice_shape(agent).schema(_YAML),
        }
        for agent in senders
    ]
    notice |= {"allOf": by_agent} if by_agent else {}
    if others := [agent.name for agent in agents if not sends_notices(agent)]:
        notice["not"] = _has("agent", *others)
    one = {"$ref": "#/definitions/notice"}
    one_or_many = {"if": {"type": "array"}, "then": {"items": one}, "else": one}
    events = {event: {"description": about, **one_or_many} for event, about in EVENTS.items()}
    notify = {"type": "object", "properties": events, "additionalProperties": False}
    return {"notify": notify, "notice": notice}


def _among(agents: Sequence[AgentSpec]) -> Schema:
    return {"enum": [a.name for a in agents], "enumDescriptions": [a.description for a in agents]}


def _names(*agents: str) -> Schema:
    """In any case, and with any pin."""
    spelled = (re.sub("[A-Za-z.]", _in_either_case, name) for name in agents)
    pattern = f"^(?:{'|'.join(spelled)})(?:@|$)"
    return {"properties": {"agent": {"pattern": pattern}}, "required": ["agent"]}


def _in_either_case(char: re.Match[str]) -> str:
    return f"[{char[0].lower()}{char[0].upper()}]"


def _runs_on(agent: AgentSpec) -> Schema:
    named = _has("agent", agent.name, f"{agent.name}@{agent.version}")
    phase_types = [each for each, default in DEFAULT_AGENTS.items() if default == agent.key]
    if not phase_types:
        return named
    of_type = _has("type", *phase_types)
    if "standard" in phase_types:
        del of_type["required"]
    return {"anyOf": [named, {**of_type, "not": {"required": ["agent"]}}]}


def _agent_phase(agent: AgentSpec, definitions: dict[str, Schema]) -> Schema:
    """First what holds whatever the action, and then what each action adds.

    What its actions refer to goes into `definitions`.
    """
    first = next(iter(operations_of(agent).values()))
    if not agent.actions:
        return first.schema(_YAML)
    shared = SharedSchemas(first.shapes, _YAML, "#/definitions/", f"{agent.name}.")
    definitions |= shared.definitions
    by_action = []
    for name, action in agent.actions.items():
        condition = _has("action", name)
        if name == default_action(agent):
            del condition["required"]
        by_action.append({"if": condition, "then": shared.added_by(action)})
    return {"allOf": [shared.whatever_the_action, *by_action]}


def _has(key: str, *values: str) -> Schema:
    return {"properties": {key: {"enum": list(values)}}, "required": [key]}
