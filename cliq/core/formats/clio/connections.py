"""A blueprint's declaration of an MCP server, as a connection that Cliq can open."""

import re
import shlex
from collections.abc import Iterator, Mapping
from typing import Any

from cliq.core.formats.clio.tools import VARIABLE, Server, variables_in
from cliq.core.settings.servers import Connection, program_of
from cliq.core.spec import WEB_ADDRESS, Obstacle
from cliq.core.wording import quote

_HELD = re.compile(r"\0(\d+)\0")


def connection_of(server: Server, values: Mapping[str, str]) -> Connection:
    """A variable without a value or a default stays as it is. Raises `ValueError`."""

    def fill(part: Any) -> str:
        return VARIABLE.sub(lambda found: _value_of(found, values), str(part))

    def filled(key: str) -> dict[str, str]:
        entries = fields.get(key)
        return {str(k): fill(v) for k, v in entries.items()} if isinstance(entries, dict) else {}

    fields = server.declaration
    if not isinstance(fields, dict):
        if WEB_ADDRESS.match(address := fill(fields).strip()):
            return {"url": address}
        first, *rest = _words(str(fields or ""))
        # A variable in the first place may hold a whole command line.
        command, *more = _words(fill(first)) if VARIABLE.fullmatch(first) else [fill(first)]
        return {"command": command, "args": [*more, *map(fill, rest)]}
    if fields.get("url"):
        kind = (
            {"transport": "sse"} if "sse" in (fields.get("type"), fields.get("transport")) else {}
        )
        return {"url": fill(fields["url"]).strip(), "headers": filled("headers"), **kind}
    if not fields.get("command"):
        raise ValueError("It has no command")
    given = fields.get("args") or []
    arguments = [fill(each) for each in (given if isinstance(given, list) else _words(str(given)))]
    return {"command": fill(fields["command"]), "args": arguments, "env": filled("env")}


def program_for(server: Server) -> str | None:
    """What must be on the PATH, unless a variable decides that."""
    unknown = {found[1]: "/" for found in variables_in(server.declaration)}
    try:
        return program_of(connection_of(server, unknown))
    except ValueError:
        return None


def obstacles_in(server: Server) -> Iterator[Obstacle]:
    what, fields = f"The MCP server {quote(server.name)}", server.declaration
    try:
        connection_of(server, {})
    except ValueError as error:
        message = f"{what} cannot be started. {error}."
        yield Obstacle("server_unsupported", message, "Correct it in AGENT.md.")
    if isinstance(fields, dict) and fields.get("auth"):
        hint = "Give it a header such as `Authorization: Bearer ${TOKEN}`."
        yield Obstacle("server_unsupported", f"{what} has `auth`, which Cliq lacks.", hint)
    if any(each[0] == "${CLIO_PROVENANCE_CONFIG}" for each in variables_in(fields)):
        message = f"{what} reads `CLIO_PROVENANCE_CONFIG`, which only CLIO can supply."
        yield Obstacle("server_unsupported", message, "Give the variable a default.")


def _value_of(found: re.Match[str], values: Mapping[str, str]) -> str:
    return values.get(found[1]) or (found[0] if found[2] is None else found[2])


def _words(line: str) -> list[str]:
    """Split as a shell would, with each variable left whole, so that a value adds no argument."""
    held: list[str] = []

    def hold(found: re.Match[str]) -> str:
        held.append(found[0])
        return f"\0{len(held) - 1}\0"

    if not (words := shlex.split(VARIABLE.sub(hold, line.replace("\0", "")))):
        raise ValueError("It has no command")
    return [_HELD.sub(lambda found: held[int(found[1])], word) for word in words]
