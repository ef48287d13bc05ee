"""Finding the servers in each editor's file, and giving them names that can be stored."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import count

from cliq.core.documents import Node
from cliq.core.settings.pasting import registry
from cliq.core.settings.pasting.spellings import is_server
from cliq.core.settings.servers import SERVER_NAME

_WRAPPERS = (
    "mcpServers",  # Claude, Cursor, Windsurf and Gemini
    "servers",  # VS Code's mcp.json
    "mcp_servers",  # Codex
    "context_servers",  # Zed
    "amp.mcpServers",
    "mcp.servers",
    "mcp",  # opencode, and VS Code's settings.json
    "vscode",
    "customizations",  # a dev container
)
_LONGEST_NAME = 64


def servers_in(root: Node, transports: Collection[str]) -> dict[str, Node]:
    """By the name that each will have. A node's key is the name that it was pasted with."""
    nodes = list(_servers_in(root, transports))
    kept = {node.key for node in nodes}
    named: dict[str, Node] = {}
    numbers = defaultdict[str, Iterator[int]](lambda: count(1))
    for node in nodes:
        name = str(node.key)
        if not SERVER_NAME.fullmatch(name) and (slug := _slug(name)):
            tries = (slug if n == 1 else f"{slug[: _LONGEST_NAME - 6]}-{n}" for n in numbers[slug])
            name = next(each for each in tries if each not in kept and each not in named)
        elif name in named:
            node.report("duplicate_name", f"Two servers are named {node.label}.", "Rename one.")
        named[name] = node
    return named


def _servers_in(node: Node, transports: Collection[str]) -> Iterator[Node]:
    wrappers = [node[key] for key in _WRAPPERS if node[key].present and not is_server(node[key])]
    entry = node["server"] if registry.is_server_json(node["server"]) else node
    if registry.is_server_json(entry):
        name = entry["name"].require("Give the server a name.").filled_text()
        if name and (server := registry.server_of(entry, transports)):
            yield Node(node.document, server, node, name.rpartition("/")[2])
    elif is_server(node) and isinstance(node["name"].value, str):
        yield replace(node, parent=node.parent or node, key=node["name"].value)
    elif is_server(node):
        node.report("missing_field", "The server has no name.", 'Wrap it: `{"my-server": { … }}`.')
    elif wrappers:
        for wrapper in wrappers:
            yield from _servers_in(wrapper, transports)
    elif isinstance(node.value, list):
        for item in node.items():
            yield from _servers_in(item, transports)
    else:
        # Beside `mcp.servers`, Gemini and VS Code keep settings that are no servers.
        is_mixed = node.key == "mcp"
        yield from (each for each in node.members() if not is_mixed or isinstance(each.value, dict))


def _slug(name: str) -> str:
    plain = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    return re.sub(r"[^A-Za-z0-9_-]+", "-", plain).strip("-")[-_LONGEST_NAME:]
