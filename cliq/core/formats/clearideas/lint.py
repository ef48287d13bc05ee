"""What does not stop a run, but is probably not what the author meant."""

import re
from collections.abc import Collection, Iterator
from functools import partial
from typing import Any

from cliq.core.documents import Node
from cliq.core.formats.clearideas import conversation, reach, tools
from cliq.core.formats.clearideas.conditions import (
    TEMPLATE,
    ConditionError,
    conditions_of,
    variables_in,
)
from cliq.core.formats.clearideas.manifest import steps_in
from cliq.core.secrecy import is_literal_credential
from cliq.core.wording import quote, suggest

_CONDITIONS = ("when", "condition", "goal")
_TEMPLATED = ("prompt", "systemPrompt", "messages", "url", "headers", "body", "when")


def check(agent: Node, config: Any, inherited: Collection[str] = ()) -> None:
    """The agent has passed its own checks. Without a config, `config` is empty."""
    steps = list(steps_in(agent))
    variables = dict.fromkeys([*inherited, *variables_of(agent, steps)])
    known = {name.lower() for name in variables}
    for binding, connection in reach.bound(agent, "connections", config):
        _check_bound_tools(binding, connection)
    for step in steps:
        for condition in conditions_of(step):
            _check_condition(condition, variables)
        for key in _TEMPLATED:
            _check_templates(step[key], variables, known)
        _check_credentials(step)
        if step["manifest"].present:
            mapped = step["variableMappings"].value or {}
            check(step["manifest"], config, [*_used_in(step["manifest"], known), *mapped])


def _used_in(manifest: Node, known: Collection[str]) -> Iterator[str]:
    """Those of a parent's variables that a sub-run may name, so that the rest cost it nothing."""
    for node in _texts_in(manifest):
        names = [found.strip().partition(".")[0] for found in TEMPLATE.findall(node.value)]
        words = re.findall(r"[\w$]+", node.value) if node.key in _CONDITIONS else []
        yield from (name for name in (*names, *words) if name.lower() in known)


def variables_of(agent: Node, steps: list[Node]) -> Iterator[str]:
    paths = [variable["key"].value for variable in agent["variables"].children()]
    paths += [conversation.VARIABLE] if agent["messages"].present else []
    for step in steps:
        paths.append(step["outputVariable"].value)
        if (loop := step["loop"].value) is not None:
            paths += [loop.get("itemVariable", "item"), loop.get("indexVariable", "index")]
            paths += [loop.get("resultVariable"), "loop"]
    return (path.strip().partition(".")[0] for path in paths if path)


def _check_condition(node: Node, variables: Collection[str]) -> None:
    try:
        names = variables_in(node.value)
    except ConditionError:
        return  # the preflight tells of it
    for name in dict.fromkeys(names):
        if name not in variables:
            message = f"Nothing sets {quote(name)}, so it is always undefined here."
            node.warn("unknown_variable", message, partial(suggest, name, variables), near=name)


def _check_templates(place: Node, variables: Collection[str], known: Collection[str]) -> None:
    for node in _texts_in(place):
        for template in dict.fromkeys(TEMPLATE.findall(node.value)):
            name = template.strip().partition(".")[0]
            if name.lower() not in known:
                message = f"Nothing sets {quote(name)}, so a run leaves this template empty."
                hint = partial(suggest, name, variables)
                node.warn("unknown_variable", message, hint, near="{{" + template)


def _texts_in(node: Node) -> Iterator[Node]:
    if isinstance(node.value, str):
        yield node
    for child in node.children():
        yield from _texts_in(child)


def _check_credentials(step: Node) -> None:
    for member in (*step["headers"].children(), *step["environment"].children()):
        if is_literal_credential(str(member.key), member.value) and "{{" not in member.value:
            message = f"Everyone in the org can read this value of {member.label}."
            member.warn("literal_credential", message, "Pass it in as a variable of the run.")


def _check_bound_tools(binding: Node, connection: Any) -> None:
    offered = tools.of_connection(binding, connection)
    how = " for reading" if reach.mode_of(binding, connection) == "read" else ""
    for tool in binding["tools"].children():
        if tool.value not in offered:
            message = f"The host does not offer {quote(tool.value)}{how}, so a run drops it."
            tool.warn("unavailable_tool", message, partial(suggest, tool.value, offered))
