"""The `servers` of cliq.yml: the MCP servers of one agent at one level."""

from collections.abc import Mapping
from typing import Any

from catalog.mcp import copies, propagation
from catalog.mcp.models import SavedServer
from catalog.mcp.queries import get_saved_server
from catalog.settings.actions import Level
from cliq.core.documents import Node
from cliq.core.org_file import connection_of
from cliq.core.settings.changes import Changes
from cliq.core.settings.servers import SERVERS_KEY, Connection, dump_servers
from cliq.core.spec import AgentSpec
from cliq.core.wording import quote, suggest, with_hint
from hub.common.errors import InvalidError
from runs.repository.literals import concealed, restored
from runs.repository.plan import Plan

_CHOICES = ("tools", "oauth")  # what an agent may have otherwise than the server's source


def describe(
    name: str, connection: Connection, spec: AgentSpec, library: Mapping[str, SavedServer]
) -> dict[str, Any]:
    preset = spec.mcp.presets.get(name) if spec.mcp else None
    if name in library and copies.is_copy(library[name], spec.key, connection):
        source, original = "library", library[name].connection
    elif preset and {**preset.connection, **_choices(connection)} == connection:
        source, original = "preset", preset.connection
    else:
        return dict(sorted(concealed(name, connection).items()))
    own = {key: value for key, value in _choices(connection).items() if original.get(key) != value}
    return {"from": source, **own}


def change(plan: Plan, level: Level, node: Node, label: str, changes: Changes) -> None:
    if changes.now.spec.mcp is None:
        raise InvalidError(f"`{level.version.agent}` does not support MCP.", code="no_mcp")
    own = copies.servers_in(changes.own)
    for name in list(changes.servers):  # a realm's first list does not start from the org's
        if name not in node.value and (plan.prune or name not in own):
            changes.disable_server(name)
    for server in node.members():
        _put(level, changes, server, own.get(str(server.key)))
    if SERVERS_KEY not in changes.own:
        changes.update({SERVERS_KEY: dump_servers(changes.servers)})
    _note(plan, label, changes)


def _note(plan: Plan, label: str, changes: Changes) -> None:
    before, after = copies.servers_in(changes.own), changes.servers
    if SERVERS_KEY not in changes.own and not after:
        plan.note("create", "setting", f"{label}: {SERVERS_KEY}", "no servers")
    for name in sorted({*before, *after}):
        if name not in before or name not in after:
            plan.note("remove" if name in before else "create", "server", f"{label}: {name}")
        elif before[name] != after[name]:
            plan.note("change", "server", f"{label}: {name}")
    for key, value in changes.written.items():
        if value.link:
            plan.note("create", "setting", f"{label}: {key}", f"the secret {value.link}")


def _put(level: Level, changes: Changes, node: Node, stored: Connection | None) -> None:
    name, spec = str(node.key), changes.now.spec
    if node["from"].value == "library":
        saved = get_saved_server(level.access.org, name)
        if reason := copies.obstacle(spec, {**saved.connection, **_choices(node.value)}):
            raise InvalidError(f"`{spec.name}` {reason}, so it cannot have `{name}`.", field=name)
        propagation.reserve_secret_names(saved, spec)
        if (copy := {**copies.copy_for(saved, spec.key), **_choices(node.value)}) != stored:
            changes.put_server(name, copy)
        propagation.link_unset(saved, changes, list(saved.links))
        return
    if node["from"].present:
        presets = spec.mcp.presets if spec.mcp else {}
        if name not in presets:
            message = f"`{spec.name}` has no preset {quote(name)}."
            hint = suggest(name, presets)
            raise InvalidError(with_hint(message, hint), code="unknown_preset", field=name)
        wanted: Connection = {**presets[name].connection, **_choices(node.value)}
    else:
        wanted = restored(name, connection_of(node), stored or {})
    if wanted != stored:
        changes.update({SERVERS_KEY: dump_servers({**changes.servers, name: wanted})})


def _choices(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {key: fields[key] for key in _CHOICES if fields.get(key) not in (None, False)}
