"""What the runtime leaves to its host, and how far a daemon can supply it."""

import re
from typing import Any

from cliq.core.documents import Node
from cliq.core.formats.clearideas import reach
from cliq.core.formats.clearideas.lint import variables_of
from cliq.core.formats.clearideas.manifest import steps_in
from cliq.core.spec import AGENT_REF, AGENT_REF_RULE
from cliq.core.wording import quote

_PROGRAMS = {"docker": "docker", "bubblewrap": "bwrap"}  # by the sandbox's driver
_LIMITS = {"webhook": {"timeoutMs": 300_000, "retries": 10}, "code": {"timeoutMs": 900_000}}
_DRIVERS = "Give the config a `sandbox` whose `driver` is `docker` or `bubblewrap`."


def check(agent: Node, config: Any) -> None:
    _check_bindings(agent, config)
    for step in steps_in(agent):
        kind = step["type"].value
        for key, most in _LIMITS.get(kind, {}).items():
            if step[key].present and step[key].value > most:
                message = f"The runtime allows a {kind} step at most {most:,}."
                step[key].report("over_limit", message, "Lower it.")
        if kind == "code":
            _check_code(step, config)
        elif kind == "webhook":
            _check_webhook(step)
        elif (ref := _reference_of(step)) and not AGENT_REF.fullmatch(ref):
            message = f"A sub-run names an agent on the path, and {quote(ref)} is no such name."
            step["manifestRef"].report("invalid_name", message, AGENT_REF_RULE)


def programs_for(root: Node, config: Any) -> tuple[str, ...]:
    """Those that its sandbox needs, if it uses one."""
    program = _PROGRAMS.get(config.get("sandbox", {}).get("driver"))
    is_used = any(
        any(reach.bound(agent, "workspaces", config))
        or any(step["type"].value == "code" for step in steps_in(agent))
        for agent in reach.agents_in(root)
    )
    return (program,) if program and is_used else ()


def models_of(root: Node, config: Any) -> tuple[str, ...]:
    """Those that its steps can call, by the names under which their usage is reported."""
    called = (
        model
        for agent in reach.agents_in(root)
        for model in reach.models_in(agent)
        if model.parent is not agent or any(not s["model"].present for s in reach.prompts_in(agent))
    )
    names = (each["model"].value or reach.profile_of(each, config).get("model") for each in called)
    return tuple(dict.fromkeys(filter(None, names)))


def agents_named_by(root: Node) -> dict[str, frozenset[str]]:
    """Each that a sub-run names, with the variables that all those sub-runs can hand it."""
    named: dict[str, frozenset[str]] = {}
    agents = list(reach.agents_in(root))
    held = {name for each in agents for name in variables_of(each, list(steps_in(each)))}
    steps = [step for agent in agents for step in steps_in(agent)]
    held |= {name for step in steps for name in step["variableMappings"].value or ()}
    for step in steps:
        if AGENT_REF.fullmatch(ref := _reference_of(step)):
            mapped = step["variableMappings"]
            keys = frozenset(mapped.value if mapped.present else held)
            named[ref] = named.get(ref, keys) & keys
    return named


def _reference_of(step: Node) -> str:
    return "" if step["manifest"].present else step["manifestRef"].value or ""


def _check_bindings(agent: Node, config: Any) -> None:
    uses_tools = any(step["tools"].value for step in reach.prompts_in(agent))
    for binding, connection in reach.bound(agent, "connections", config):
        if uses_tools and connection.get("auth", {}).get("type") == "oauth":
            message = f"The connection {quote(binding['ref'].value)} needs an OAuth profile."
            hint = "A daemon has none. Use `bearer` or `client_credentials`."
            binding["ref"].report("oauth_unsupported", message, hint)
    for binding, workspace in reach.bound(agent, "workspaces", config):
        if workspace["driver"] == "host":
            message = f"The workspace {quote(binding['ref'].value)} has the driver `host`."
            hint = "A daemon supplies none. Use `local`, with a `root`."
            binding["ref"].report("workspace_unsupported", message, hint)
    if config.get("sandbox", {}).get("driver") == "host":
        # The runtime sets a sandbox up as it starts, even if no step uses it.
        message = "The config's sandbox has the driver `host`, and a daemon supplies none."
        agent["steps"].report("sandbox_unsupported", message, _DRIVERS)


def _check_code(step: Node, config: Any) -> None:
    language = step["language"]
    if language.value != "python":
        message = f"The runtime's sandboxes cannot run {quote(language.value)}."
        language.report("language_unsupported", message, "Write it in `python`.")
    if "sandbox" not in config:
        message = "Code runs only in a sandbox, and the config has none."
        step.report("missing_sandbox", message, _DRIVERS)


def _check_webhook(step: Node) -> None:
    if step["method"].value == "GET" and "body" in step.value:
        message = "The runtime sends no `body` with GET."
        step["method"].report("invalid_value", message, "Remove the body, or use POST.")
    if re.match(r"[^/]*//[^/?#]*@", step["url"].value):
        message = "The runtime refuses an address with a user name or password."
        step["url"].report("invalid_url", message, "Put them in a header.")
