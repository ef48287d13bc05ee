"""Saving and deleting the library's servers, and giving them to agents."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from django.db import transaction
from django.utils import timezone

from catalog.agents.queries import latest_versions
from catalog.mcp import copies, propagation
from catalog.mcp.linking import check_links, links_for, store_credentials
from catalog.mcp.models import SavedServer
from catalog.mcp.overview import Use, servers_of
from catalog.mcp.previewing import outcomes_of
from catalog.mcp.queries import get_saved_server, saved_servers
from catalog.refusals import ProblemsError, within_limits
from catalog.settings.actions import Level, change_servers, disable_server
from catalog.settings.queries import StoredValues
from cliq.core.limits import MAX_SETTING_BYTES, require_size
from cliq.core.problems import Problem, errors_in
from cliq.core.secrecy import MCP_SECRET_PREFIX
from cliq.core.settings.changes import Changes
from cliq.core.settings.pasting import Pasted, Report, read_servers
from cliq.core.settings.secret_warnings import secret_warnings
from cliq.core.settings.servers import (
    SERVERS_KEY,
    Connection,
    dump_servers,
    keeping_tools,
    secrets_of,
    with_tools,
)
from cliq.core.spec import ANY_SERVER
from cliq.core.wording import listing, quote
from hub.access.actors import Access
from hub.access.permissions import Permission
from hub.audit import actions as audit
from hub.audit.models import AuditAction
from hub.common.errors import ConflictError
from hub.encryption.cipher import encrypt
from hub.orgs.models import Org, Realm
from hub.orgs.queries import realms_of


@dataclass
class Reach:
    """What came of a change to every agent."""

    agents: list[str] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)  # each with its reason
    problems: list[Problem] = field(default_factory=list)


@transaction.atomic
def save_servers(
    access: Access,
    source: Any,
    links: Mapping[str, str],
    description: str | None = None,
    *,
    editable: Collection[str] | None = None,
    marked: Collection[str] = (),
    awaited: Collection[str] = (),
    dry_run: bool = False,
) -> Report:
    """Add servers, or edit those of the same names. The `marked` values become secrets too.

    With `editable`, a saved server that is not among those is refused and not replaced.
    The `awaited` shared secrets can be linked before they are stored.
    """
    access.require(Permission.MANAGE_MCP)
    access.org.lock()
    with within_limits("servers"):
        pasted = read_servers(source, ANY_SERVER, {}, (), marked=marked)
        size = len(dump_servers(pasted.servers).encode(errors="replace"))
        require_size(size, MAX_SETTING_BYTES, "`servers`")
    problems = list(pasted.problems)
    if not errors_in(problems):
        problems += check_links(access.org, pasted.servers, links, awaited)
        if not pasted.servers:
            hint = 'Give one as `{"my-server": {"url": "https://…"}}`.'
            problems.append(Problem("error", "empty_value", "There is no server.", hint=hint))
    if editable is not None:
        for each in saved_servers(access.org).filter(name__in=pasted.servers.keys() - editable):
            message = f"The library has {quote(each.name)} already."
            hint = "Edit it on its page, or give this one another name."
            problems.append(Problem("error", "duplicate_name", message, hint=hint))
    if errors_in(problems):
        raise ProblemsError("invalid_params", problems)
    pasted = _with_kept_tools(access.org, pasted)
    outcomes = outcomes_of(access.org, pasted, links)
    for name, connection in () if dry_run else pasted.servers.items():
        problems += _save(access, name, connection, links, pasted.secrets, description)
    return Report(outcomes, [*problems, *secret_warnings(pasted.secrets)])


@transaction.atomic
def delete_server(access: Access, name: str, *, force: bool = False) -> None:
    """With `force`, the agents that have it lose it. Its shared secrets stay."""
    access.require(Permission.MANAGE_MCP)
    access.org.lock()
    saved = get_saved_server(access.org, name)
    uses = _lists_with(access, saved)
    if uses and not force:
        used_by = [{"agent": use.agent, "realm": use.realm and use.realm.slug} for use in uses]
        raise ConflictError(
            f"{quote(name)} is enabled for {listing(map(str, uses), 'and')}. "
            "Use `force` to delete it anyway.",
            details={"used_by": used_by},
        )
    propagation.propagate_deletion(access, saved)
    audit.record(access, AuditAction.MCP_DELETE, saved, used_by=[*map(str, uses)])
    saved.delete()


@transaction.atomic
def enable_server(
    level: Level, name: str, secrets: Mapping[str, str], *, replace: bool = False
) -> list[Problem]:
    """Enable a saved server, or else a preset, and save its secrets.

    A server of that name that is enabled already stays as it is, unless it is to be replaced.
    """
    level.access.require(Permission.MANAGE_MCP)
    level.access.org.lock()
    saved = saved_servers(level.access.org).filter(name=name).first()

    def change(changes: Changes) -> None:
        spec, before = changes.now.spec, changes.now.servers.get(name)
        presets = spec.mcp.presets if spec.mcp else {}
        if saved and not (name in presets and copies.obstacle(spec, saved.connection)):
            if before is None or replace or copies.is_same(before, saved.connection):
                _give(saved, changes)
            elif not secrets and not copies.is_copy(saved, spec.key, before):
                message = f"{quote(spec.name)} keeps its own {quote(name)}, not the library's."
                changes.problems.append(Problem("warning", "name_taken", message))
        elif before is None or replace:
            changes.enable_preset(name, secrets, replace=replace)
        is_copy = saved and copies.is_copy(saved, spec.key, changes.servers.get(name))
        names = saved.secret_names[spec.key] if saved and is_copy else {}
        changes.update({MCP_SECRET_PREFIX + names.get(n, n): text for n, text in secrets.items()})

    return change_servers(level, AuditAction.MCP_ENABLE, change, server=name)


@transaction.atomic
def enable_everywhere(access: Access, name: str, realm: Realm | None) -> Reach:
    """Enable a saved server on each agent that uses MCP and can take it."""
    access.require(Permission.MANAGE_MCP)
    access.org.lock()
    saved, reach = get_saved_server(access.org, name), Reach()
    stored, realms = StoredValues(access.org), list(realms_of(access))
    for version in latest_versions(access.org):
        if (spec := version.spec).mcp is None:
            continue
        now = stored.resolve(spec, realm)
        own = {**now.orphaned_servers, **now.servers}.get(name)
        if reason := copies.obstacle(spec, saved.connection) or _clash(saved, spec.key, own):
            reach.skipped[spec.name] = f"{quote(spec.name)} {reason}."
            continue
        reach.problems += enable_server(Level(access, version, realm), name, {})
        reach.agents.append(spec.name)
        for other in () if realm else realms:
            layer = stored.layer(spec.key, other)
            if SERVERS_KEY in layer and name not in copies.servers_in(layer):
                message = f"The realm `{other}` has its own list for `{spec.name}`, without it."
                reach.problems.append(Problem("warning", "realm_not_reached", message))
    return reach


@transaction.atomic
def disable_everywhere(access: Access, name: str, realm: Realm | None) -> Reach:
    """Take a saved server off each agent's list at one level."""
    access.require(Permission.MANAGE_MCP)
    access.org.lock()
    saved, reach = get_saved_server(access.org, name), Reach()
    stored = StoredValues(access.org, saved.secret_names)
    for version in latest_versions(access.org).filter(agent__key__in=list(saved.secret_names)):
        now = stored.resolve(version.spec, realm)
        if copies.is_copy(saved, now.spec.key, {**now.orphaned_servers, **now.servers}.get(name)):
            disable_server(Level(access, version, realm), name)
            reach.agents.append(now.spec.name)
    left = [] if realm else _lists_with(access, saved)
    if left:
        message = f"It stays in the realms' own lists: {listing(map(str, left), 'and')}."
        reach.problems.append(Problem("warning", "realm_not_reached", message))
    return reach


@transaction.atomic
def allow_tools_everywhere(access: Access, name: str, tools: Collection[str] | None) -> None:
    """Only these of a saved server's tools, or for None all. It is an edit like any other."""
    access.require(Permission.MANAGE_MCP)
    access.org.lock()
    if not (connection := get_saved_server(access.org, name).connection):
        raise ConflictError(f"{quote(name)} cannot be decrypted with this Hub's keys.")
    _save(access, name, with_tools(connection, tools), {}, {}, None)


def _with_kept_tools(org: Org, pasted: Pasted) -> Pasted:
    """Saving a server again must not lift its limit on tools."""
    servers = dict(pasted.servers)
    for old in saved_servers(org).filter(name__in=list(servers)):
        servers[old.name] = keeping_tools(servers[old.name], old.connection)
    return replace(pasted, servers=servers)


def _lists_with(access: Access, saved: SavedServer) -> list[Use]:
    return next(server.lists for server in servers_of(access) if server.saved == saved)


def _save(
    access: Access,
    name: str,
    connection: Connection,
    links: Mapping[str, str],
    credentials: Mapping[str, str],
    description: str | None,
) -> list[Problem]:
    found = saved_servers(access.org).filter(name=name)
    # Read twice, so that `old` stays as it was.
    old, new = found.first(), found.first() or SavedServer(org=access.org, name=name)
    new.ciphertext = encrypt(dump_servers({name: connection}))
    is_moved = old is not None and not copies.is_alike(old, name, connection)
    if is_moved:  # whatever else is linked to the former vendor's credential keeps that
        new.own_secrets = []
    unlinked = {each: text for each, text in credentials.items() if not links.get(each)}
    new.links = links_for(new, links) | store_credentials(access, new, unlinked)
    new.description = new.description if description is None else description
    new.updated_by, new.updated_at = access.actor.label, timezone.now()
    new.save()
    audit.record(access, AuditAction.MCP_SAVE, new, linked=sorted(set(new.links.values())))
    if old is None:
        return []
    propagation.propagate_edit(access, old, new)
    kept = sorted(
        {*secrets_of(old.connection)} & {*secrets_of(connection)} - {*links, *credentials}
    )
    if kept and is_moved:
        message = f"{quote(name)} now sends {listing(kept, 'and')} to another host or program."
        return [Problem("warning", "receiver_changed", message)]
    return []


def _give(saved: SavedServer, changes: Changes) -> None:
    spec = changes.now.spec
    if not saved.connection:
        message = f"{quote(saved.name)} cannot be decrypted with this Hub's keys."
        changes.problems.append(Problem("error", "invalid_server", message, hint="Save it again."))
    elif reason := copies.obstacle(spec, saved.connection):
        message = f"{quote(spec.name)} {reason}, so it cannot have {quote(saved.name)}."
        changes.problems.append(Problem("error", "custom_not_allowed", message, "server"))
    else:
        propagation.reserve_secret_names(saved, spec)
        copy, before = copies.copy_for(saved, spec.key), changes.now.servers.get(saved.name)
        if not copies.is_copy(saved, spec.key, before):
            changes.put_server(saved.name, copies.with_edited_tools(before or {}, {}, copy))
        propagation.link_unset(saved, changes, list(saved.links))


def _clash(saved: SavedServer, agent: str, own: Connection | None) -> str:
    if own is None or copies.is_copy(saved, agent, own) or copies.is_same(own, saved.connection):
        return ""
    return f"has another server named {quote(saved.name)}"
