"""What `notify` may hold, and which agents can send a notice."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from cliq.core.documents import Node, to_yaml
from cliq.core.phases.controls import declared_by
from cliq.core.phases.fields import slot_of
from cliq.core.shapes import Anything, Dialect, ListOf, Number, Record, Schema, Shape, Slot, Text
from cliq.core.spec import AGENT_REF, AGENT_REF_RULE, AgentSpec, Field
from cliq.core.wording import listing, quote

NOTIFY = "notify"
ON_COMPLETE, ON_FAIL, ON_ESCALATE = "on_complete", "on_fail", "on_escalate"
EVENTS = {
    ON_COMPLETE: "Sent when it has completed",
    ON_FAIL: "Sent when it has failed, after any retries",
    ON_ESCALATE: "Sent when it waits for a person",
}
DEFAULT_NOTICE_MINUTES = 1

ANY_NOTICE = Record.of(
    Slot(
        "agent",
        Text(pattern=AGENT_REF, rule=AGENT_REF_RULE),
        "The agent that sends it, such as slack or email",
        required=True,
        example="slack",
    ),
    Slot("message", Text(), "Its text. By default, it says what happened"),
    Slot(
        "timeout",
        Number(above=0, most=60),
        "Minutes that sending it may take",
        default=DEFAULT_NOTICE_MINUTES,
    ),
)
_UNDER_AN_EVENT = f"A notice stands under {listing(EVENTS)}, as in `on_fail: {{agent: slack}}`."
_ADVICE = {
    **dict.fromkeys(["on_success", "on_done", "on_pass"], "Did you mean `on_complete`?"),
    **dict.fromkeys(["on_failure", "on_error"], "Did you mean `on_fail`?"),
    **dict.fromkeys(["on_review", "on_wait"], "Did you mean `on_escalate`?"),
    **dict.fromkeys(["agent", "channel", "message", "subject"], _UNDER_AN_EVENT),
}
_NOTICE_ADVICE = {
    **dict.fromkeys(["text", "body"], "Did you mean `message`?"),
    **dict.fromkeys(["to", "webhook_url"], "Put it in the agent's `channels`, and name that."),
}
# Their manifests also describe a phase's flat `notify`, where these may be left out.
_REQUIRED_BY_BUILT_IN = {"jira": ("ticket",)}
_ONLY_FOR_PHASES = (NOTIFY, "commands", "sources", "target_entries")
_NOTICES = Record.of(
    *(Slot(event, ListOf(ANY_NOTICE, or_one=True), about) for event, about in EVENTS.items()),
    closed_as="`notify`",
    advice=_ADVICE,
)


@dataclass(frozen=True, slots=True)
class Notices:
    """As far as it can be checked without the notices' agents.

    Released built-ins declare a `notify` of their own, which a value without events still is.
    """

    flat: Shape | None = None

    def check(self, node: Node) -> None:
        if self.flat is None or has_events(node.value):
            _NOTICES.check(node)
            return
        self.flat.check(node)
        message = "This `notify` names no event, so it sends nothing."
        node.warn("unused_notice", message, _UNDER_AN_EVENT, at_key=True)

    def schema(self, dialect: Dialect) -> Schema:
        schema = {"$ref": dialect.notices} if dialect.notices else _NOTICES.schema(dialect)
        if self.flat is None:
            return schema
        no_events = {"propertyNames": {"not": {"pattern": "^on_"}}}
        return {"anyOf": [schema, {**self.flat.schema(dialect), **no_events}]}

    def example(self, name: str) -> Any:
        return {ON_FAIL: ANY_NOTICE.example()}


NOTIFY_SLOT = Slot(NOTIFY, Notices(), "Notices to send when it completes, fails or escalates")


def has_events(value: Any) -> bool:
    """A misspelt one counts, so that it is reported."""
    return isinstance(value, dict) and any(str(key).startswith("on_") for key in value)


def notify_slot(agent: AgentSpec) -> dict[str, Slot]:
    """For this agent's phases. There is none if it keeps the name for an input of its own."""
    if NOTIFY not in declared_by(agent):
        return {NOTIFY: NOTIFY_SLOT}
    if agent.entry == "builtin" and NOTIFY in agent.inputs:
        return {NOTIFY: replace(NOTIFY_SLOT, shape=Notices(slot_of(agent.inputs[NOTIFY]).shape))}
    return {}


def holds_notices(value: Any, agent: AgentSpec | None) -> bool:
    """Whether a phase's `notify` does. While its agent is unknown, the value has to tell."""
    if agent and NOTIFY not in declared_by(agent):
        return True
    return has_events(value) and (agent is None or bool(notify_slot(agent)))


def sends_notices(agent: AgentSpec) -> bool:
    is_built_in_sender = agent.entry == "builtin" and NOTIFY in agent.inputs
    return not agent.product and (agent.agent_type == "notify" or is_built_in_sender)


def notice_shape(agent: AgentSpec) -> Record:
    """Of a notice that this agent sends."""
    slots = {field.name: slot_of(field) for field in _fields_of(agent)}
    required = _REQUIRED_BY_BUILT_IN.get(agent.key, ()) if agent.entry == "builtin" else ()
    for name in slots.keys() & required:
        slots[name] = replace(slots[name], required=True)
    if agent.actions and (action := slots.get("action")) and action.default in [*agent.actions]:
        slots["action"] = replace(action, shape=Text((action.default,)), example=None)
    named = replace(ANY_NOTICE.slots["agent"], example=agent.name)
    return Record(
        {"agent": named, **slots} | {**ANY_NOTICE.slots, "agent": named},
        closed_as=f"a notice with the agent {quote(agent.name)}",
        advice=_NOTICE_ADVICE,
    )


def notice_example(agent: AgentSpec) -> str:
    """In YAML."""
    return to_yaml({NOTIFY: {ON_COMPLETE: notice_shape(agent).example()}})


def check_notice(notice: Node, shape: Record) -> None:
    """Its agent's fields. `Notices` has checked those that every notice has."""
    shape.extended({name: Slot(name, Anything()) for name in ANY_NOTICE.slots}).check(notice)


def _fields_of(agent: AgentSpec) -> Iterator[Field]:
    """A connector with a default action performs that as its notice."""
    declared = agent.inputs.get("action")
    action = agent.actions.get(str(declared.default)) if declared else None
    if action or agent.agent_type == "notify":
        inputs = agent.inputs.values()
        yield from (f for f in inputs if not f.runtime and f.name not in _ONLY_FOR_PHASES)
    yield from action.phase_fields if action else ()
    yield from agent.inputs[NOTIFY].fields if NOTIFY in agent.inputs else ()
