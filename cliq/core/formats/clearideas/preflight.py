"""What stops a run of a valid agent. It is a warning at register, and a refusal at dispatch."""

import re
from functools import partial
from typing import Any

from cliq.core.documents import Node
from cliq.core.formats.clearideas import fit, hosting, reach, tools
from cliq.core.formats.clearideas.conditions import ConditionError, conditions_of, variables_in
from cliq.core.formats.clearideas.kept import UNUSABLE
from cliq.core.formats.clearideas.manifest import steps_in
from cliq.core.formats.clearideas.settings import settings_of
from cliq.core.limits import MAX_SETTING_KEY_LENGTH
from cliq.core.wording import quote, suggest

_WEB_ADDRESS = "Give it an http or https address without a user name or password."


def check(root: Node, config: Any) -> None:
    """Only a misfit with the config, outside any sub-run, has the severity of `root`."""
    fit.check(root, config)
    for setting in settings_of(root, config):
        if len(setting.key) > MAX_SETTING_KEY_LENGTH:
            message = f"The config's {quote(setting.key)} is too long to be the key of a setting."
            root.warn("too_long", message, f"Use up to {MAX_SETTING_KEY_LENGTH} characters.")
    for agent in reach.agents_in(root.lenient):
        if agent.parent:
            fit.check(agent, config)
        _check_limits(agent)
        _check_addresses(agent, config)
        _check_tools(agent, config)
        hosting.check(agent, config)
        for step in steps_in(agent):
            _check_step(step)


def _check_limits(agent: Node) -> None:
    count, limit = len(list(steps_in(agent))), agent["limits"]["maxSteps"]
    if limit.present and count > limit.value:
        message = f"There are {count} steps, counting those in loops, so no run can start."
        limit.report("over_limit", message, "Raise `maxSteps`.")
    most = agent["limits"]["maxMessagesPerPrompt"].value
    for step in reach.prompts_in(agent) if most else ():
        if len(step["messages"].children()) > most:
            message = "There are more messages than the limit, so a run fails here."
            step["messages"].report("over_limit", message, "Raise `maxMessagesPerPrompt`.")


def _check_addresses(agent: Node, config: Any) -> None:
    for model in reach.models_in(agent):
        name, provider = reach.provider_of(model, config)
        address = provider and provider.get("baseURL")
        if address == UNUSABLE or (address == "" and provider["driver"] == "openai-compatible"):
            message = f"The runtime refuses the `baseURL` of the provider {quote(name)}."
            model.report("invalid_url", message, _WEB_ADDRESS)
    vital = reach.vital_connections(agent, config)
    for binding, connection in reach.bound(agent, "connections", config):
        if (name := binding["ref"].value) in vital and connection["url"] in (UNUSABLE, ""):
            message = f"The runtime refuses the `url` of the connection {quote(name)}."
            binding["ref"].report("invalid_url", message, _WEB_ADDRESS)


def _check_tools(agent: Node, config: Any) -> None:
    named = [tool for step in reach.prompts_in(agent) for tool in step["tools"].children()]
    usable = dict.fromkeys(tools.usable(agent, config) if named else ())
    excused = tools.unknown_aliases(agent, config)
    for tool in named:
        if tool.value not in usable and excused.isdisjoint(tools.aliases_in(tool.value)):
            message = f"No connection or workspace offers the tool {quote(tool.value)}."
            tool.report("unavailable_tool", message, partial(_tool_hint, tool.value, usable))


def _tool_hint(name: str, usable: dict[str, None]) -> str:
    return suggest(name, usable) or "Bind a connection, and name the tool `alias__tool`."


def _check_step(step: Node) -> None:
    for condition in conditions_of(step):
        try:
            variables_in(condition.value)
        except ConditionError as error:
            message = f"A run cannot evaluate this condition: {error}."
            hint = 'Write it like `score > 3 && tone == "dry"`.'
            condition.report("invalid_condition", message, hint)
    if step["url"].present and not re.match(r"\s*https?:", step["url"].value, re.IGNORECASE):
        message = "A webhook can call only an http or https address."
        step["url"].report("invalid_url", message, "Start it with `https://`.")
