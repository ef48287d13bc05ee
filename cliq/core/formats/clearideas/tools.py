"""The tools that an agent's connections and workspaces give its steps."""

import re
from collections.abc import Iterator
from typing import Any

from cliq.core.documents import Node
from cliq.core.formats.clearideas import reach
from cliq.core.formats.clearideas.sandbox import READING_TOOLS, SHELL_TOOL, WRITING_TOOLS

_LONGEST_NAME = 64


def usable(agent: Node, config: Any) -> list[str]:
    """As a step names them: `alias__tool`."""
    return [
        f"{_alias(binding)}__{_plain(name)}"[:_LONGEST_NAME]
        for binding, offered in _offers(agent, config)
        for name in (binding["tools"].value if binding["tools"].present else offered)
        if name in offered
    ]


def unknown_aliases(agent: Node, config: Any) -> set[str]:
    """Of the bindings that are refused themselves, so that their tools need not be."""
    return {
        _alias(binding)
        for section in ("connections", "workspaces")
        for binding in agent[section].children()
        if binding["ref"].value not in config.get(section, {})
        and binding["required"].value is not False
    }


def aliases_in(name: str) -> Iterator[str]:
    """Those that a tool's name could start with, since either half may hold `__`."""
    return (name[: cut.start()] for cut in re.finditer("(?=__)", name[:_LONGEST_NAME]))


def of_connection(binding: Node, connection: Any) -> dict[str, None]:
    only_reads = reach.mode_of(binding, connection) == "read"
    return dict.fromkeys(connection.get("readTools", ()) if only_reads else connection["tools"])


def of_sandbox(config: Any) -> dict[str, Any]:
    """Each tool, with the `modes` and `workspaces` that it is limited to."""
    sandbox = config.get("sandbox", {})
    shell = sandbox.get("shell", {})
    return {
        **{name: {} for name in READING_TOOLS},
        **{name: {"modes": ["read_write"]} for name in WRITING_TOOLS},
        **sandbox.get("commands", {}),
        **({SHELL_TOOL: shell} if shell.get("enabled") else {}),
    }


def _offers(agent: Node, config: Any) -> Iterator[tuple[Node, dict[str, None]]]:
    for binding, connection in reach.bound(agent, "connections", config):
        yield binding, of_connection(binding, connection)
    for binding, workspace in reach.bound(agent, "workspaces", config):
        ref, mode = binding["ref"].value, reach.mode_of(binding, workspace)
        names = (
            name
            for name, only in of_sandbox(config).items()
            if mode in only.get("modes", [mode]) and ref in only.get("workspaces", [ref])
        )
        yield binding, dict.fromkeys(names)


def _alias(binding: Node) -> str:
    return _plain(binding.first_of("alias", "ref").value)


def _plain(name: str) -> str:
    return re.sub(r"[^a-z0-9_-]+", "_", name.lower()).strip("_") or "tool"
