"""Carrying an edit of a saved server, or its deletion, to the agents that have it."""

from collections.abc import Iterator
from functools import partial

from catalog.agents.queries import latest_versions
from catalog.mcp import copies
from catalog.mcp.models import SavedServer
from catalog.mcp.queries import saved_servers
from catalog.refusals import ProblemsError
from catalog.settings.actions import Level, change_servers
from catalog.settings.queries import StoredValues
from cliq.core.problems import Problem
from cliq.core.secrecy import MCP_SECRET_PREFIX
from cliq.core.settings.changes import Changes
from cliq.core.settings.resolution import Value
from cliq.core.settings.servers import secrets_of
from cliq.core.spec import AgentSpec
from cliq.core.wording import quote
from hub.access.actors import Access
from hub.audit.models import AuditAction
from hub.orgs.queries import realms_of


def reserve_secret_names(saved: SavedServer, spec: AgentSpec) -> None:
    stored = StoredValues(saved.org, [spec.key])
    layers = [stored.layer(spec.key, realm) for realm in (None, *saved.org.realms.order_by("slug"))]
    names = copies.name_secrets(saved, spec, layers, saved_servers(saved.org))
    saved.secret_names = {**saved.secret_names, spec.key: names}
    saved.save(update_fields=["secret_names"])


def link_unset(saved: SavedServer, changes: Changes, placeholders: list[str]) -> None:
    """A value that an admin gave the agent stays."""
    for placeholder in placeholders:
        key = _key(saved, changes, placeholder)
        entry = changes.now.entries.get(key)
        if placeholder in saved.links and not (entry and entry.is_stored):
            changes.written[key] = _link(saved.links[placeholder])


def propagate_edit(access: Access, old: SavedServer, new: SavedServer) -> None:
    for level in _levels(access, old):
        if level.realm is None:
            reserve_secret_names(new, level.version.spec)
        change = partial(_follow_edit, old, new)
        change_servers(level, AuditAction.SETTINGS_UPDATE, change, server=new.name)


def propagate_deletion(access: Access, saved: SavedServer) -> None:
    for level in _levels(access, saved):
        change = partial(_follow_deletion, saved)
        change_servers(level, AuditAction.MCP_DISABLE, change, server=saved.name)


def _levels(access: Access, saved: SavedServer) -> Iterator[Level]:
    """Those of its agents that hold any value. The org's comes first, as realms inherit from it."""
    stored, realms = StoredValues(access.org, saved.secret_names), list(realms_of(access))
    for version in latest_versions(access.org).filter(agent__key__in=list(saved.secret_names)):
        yield Level(access, version, None)
        yield from (Level(access, version, r) for r in realms if stored.layer(version.agent.key, r))


def _follow_edit(old: SavedServer, new: SavedServer, changes: Changes) -> None:
    spec = changes.now.spec
    for placeholder, name in old.links.items():
        key = _key(old, changes, placeholder)
        if key in changes.own and changes.own[key].link == name != new.links.get(placeholder):
            if placeholder in new.links:
                changes.written[key] = _link(new.links[placeholder])
            else:
                changes.cleared.add(key)
    copy = copies.servers_in(changes.own).get(old.name)
    if copy is None or not copies.is_copy(old, spec.key, copy):
        return
    reason = copies.obstacle(spec, new.connection)
    if reason and not copies.obstacle(spec, old.connection):
        message = f"{quote(spec.name)} has {quote(new.name)}, and {reason}. Disable it there first."
        raise ProblemsError("invalid_params", [Problem("error", "edit_not_allowed", message)])
    edited = copies.with_edited_tools(copy, old.connection, copies.copy_for(new, spec.key))
    changes.put_server(new.name, edited)
    link_unset(new, changes, [each for each in new.links if new.links[each] != old.links.get(each)])


def _follow_deletion(saved: SavedServer, changes: Changes) -> None:
    if copies.is_copy(saved, changes.now.spec.key, copies.servers_in(changes.own).get(saved.name)):
        changes.disable_server(saved.name)
    used = {MCP_SECRET_PREFIX + n for each in changes.servers.values() for n in secrets_of(each)}
    for placeholder, name in saved.links.items():
        key = _key(saved, changes, placeholder)
        if key in changes.own and changes.own[key].link == name and key not in used:
            changes.cleared.add(key)


def _key(saved: SavedServer, changes: Changes, placeholder: str) -> str:
    names = saved.secret_names[changes.now.spec.key]
    return f"{MCP_SECRET_PREFIX}{names.get(placeholder, placeholder)}"


def _link(name: str) -> Value:
    return Value("", secret=True, link=name)
