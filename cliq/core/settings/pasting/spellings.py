"""One server, from the way an editor spells its fields to the way that they are stored."""

import json
import re
from dataclasses import replace
from typing import Any

from cliq.core.documents import Node

_URL = ("url", "serverUrl", "httpUrl", "serverURL", "uri", "baseUrl")
_COMMAND = ("command", "cmd")
_HEADERS = ("headers", "http_headers")
_ENV = ("env", "environment", "envs")
_TYPE = ("type", "transport", "transportType")
_TOOLS = ("tools", "enabled_tools", "includeTools")
_BARRED_TOOLS = ("disabled_tools", "excludeTools", "disabledTools")
_TYPES = {
    "http": ("http", "streamablehttp", "httpstream", "streamable", "remote", "url", "sse"),
    "stdio": ("stdio", "local", "command"),
}
_FIELDS = {
    "http": (
        *(*_URL, *_HEADERS, "oauth"),
        *("env_http_headers", "bearer_token_env_var", "bearer_token"),
    ),
    "stdio": (*_COMMAND, *_ENV, "args", "env_vars"),
}
_SHARED_FIELDS = (*_TYPE, *_TOOLS, *_BARRED_TOOLS, "defaults", "uses_workspace")
_LABELS = ("name", "description", "source", "scope", "enabled", "disabled", "gallery", "version")


def is_server(node: Node) -> bool:
    return any(isinstance(node[key].value, str | list) for key in (*_URL, *_COMMAND))


def is_switched_off(node: Node) -> bool:
    disabled, enabled = (str(node[key].value).lower() for key in ("disabled", "enabled"))
    return disabled in ("true", "1", "yes") or enabled in ("false", "0", "no")


def connection_of(node: Node) -> dict[str, Any] | None:
    if not node.is_object():
        return None
    node = _flattened(node)
    url, command = node.first_of(*_URL), node.first_of(*_COMMAND)
    if url.present == command.present:
        hint = "Give it a `url` to reach it over HTTP, or a `command` that starts it."
        fault = "has both `url` and" if url.present else "has neither `url` nor"
        node.report("invalid_server", f"{node.label} {fault} `command`.", hint)
        return None
    transport = "http" if url.present else "stdio"
    kind = node.first_of(*_TYPE)
    spelt = re.sub("[_ -]", "", str(kind.value).lower())
    if kind.present and spelt not in _TYPES[transport]:
        address = url if url.present else command
        message = f"With {address.label}, {node.label} must be of `type` `{transport}`."
        kind.report("invalid_server", message, "The transports are `http`, `sse` and `stdio`.")
    _warn_of_other_fields(node, transport)
    fields = _remote(node, url, spelt) if url.present else _local(node, command)
    if not (fields.get("url") or fields.get("command")):
        return None
    fields["defaults"] = _texts_by_name(node["defaults"])
    fields["uses_workspace"] = node["uses_workspace"].boolean()
    return {key: value for key, value in fields.items() if value} | _tools(node)


def _flattened(node: Node) -> Node:
    """Zed once nested the program's fields in `command`, and some nest them in `transport`."""
    for key in ("command", "transport"):
        if isinstance(inner := node[key].value, dict):
            outer = {name: value for name, value in node.value.items() if name != key}
            renamed = {"command" if name == "path" else name: inner[name] for name in inner}
            return replace(node, value=outer | renamed)
    return node


def _warn_of_other_fields(node: Node, transport: str) -> None:
    for member in node.members():
        if member.value and member.key not in (*_FIELDS[transport], *_SHARED_FIELDS, *_LABELS):
            message = f"{member.label} is not a field of {node.label}, and was left out."
            member.warn("unknown_field", message)


def implies_sse(node: Node, url: str) -> bool:
    """Cursor, Windsurf and Gemini name no transport, and servers end the address in it."""
    is_named = node.first_of(*_TYPE, "httpUrl").present
    return not is_named and url.partition("?")[0].rstrip("/").endswith("/sse")


def _remote(node: Node, url: Node, kind: str) -> dict[str, Any]:
    # Copied from a web page, `Bearer …` may have a no-break space, which no server expects.
    given = _texts_by_name(node.first_of(*_HEADERS))
    headers = {name: text.replace("\xa0", " ") for name, text in given.items()}
    for name, variable in _texts_by_name(node["env_http_headers"]).items():
        headers[name] = f"${{env:{variable}}}"
    if variable := node["bearer_token_env_var"].text() or "":
        headers["Authorization"] = f"Bearer ${{env:{variable}}}"
    elif token := node["bearer_token"].text():
        headers["Authorization"] = f"Bearer {token}"
    address = (url.filled_text() or "").strip()
    oauth = node["oauth"]
    return {
        "url": address,
        "headers": headers,
        "transport": "sse" if kind == "sse" else None,
        "oauth": bool(oauth.value) and oauth["enabled"].value is not False,
    }


def _local(node: Node, command: Node) -> dict[str, Any]:
    words = _texts(command) if isinstance(command.value, list) else [command.filled_text() or ""]
    if not words:
        command.report("empty_value", f"{command.label} must not be empty.", "Give it a value.")
    passed = (each["name"].value or each.value for each in node["env_vars"].items())
    return {
        "command": "".join(words[:1]).strip(),
        "args": [*words[1:], *_texts(node["args"])],
        "env": {str(name): f"${{env:{name}}}" for name in passed}
        | _texts_by_name(node.first_of(*_ENV)),
    }


def _tools(node: Node) -> dict[str, list[str]]:
    allowed, barred = node.first_of(*_TOOLS), node.first_of(*_BARRED_TOOLS)
    if allowed.present and allowed.value not in ("*", ["*"]):
        left_out = set(_texts(barred))
        return {"tools": [name for name in dict.fromkeys(_texts(allowed)) if name not in left_out]}
    if barred.value:
        message = f"{barred.label} of {node.label} was left out, so all of its tools are allowed."
        barred.warn("unknown_field", message, "Test the server, and choose the tools to allow.")
    return {}


def _texts(node: Node) -> list[str]:
    return [_text(item) for item in node.items()]


def _texts_by_name(node: Node) -> dict[str, str]:
    members = node.members() if node.value != [] else []
    return {str(member.key): _text(member) for member in members}


def _text(node: Node) -> str:
    """People leave the quotes off a port or a switch."""
    if node.as_typed() is None and isinstance(node.value, int | float):
        return json.dumps(node.value)
    return node.text() or ""
