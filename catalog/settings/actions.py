"""Changing an agent's settings and MCP servers, at the org's level or at a realm's."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from django.db import transaction
from django.utils import timezone

from catalog.agents.models import AgentVersion
from catalog.approvals.queries import is_unapproved_change
from catalog.approvals.subjects import approval_path
from catalog.mcp.copies import servers_in
from catalog.mcp.guarding import keep_secrets_apart
from catalog.refusals import ProblemsError, within_limits
from catalog.settings.history import recording
from catalog.settings.models import SettingValue
from catalog.settings.queries import StoredValues, guarded_spec, linkable_names
from cliq.core.problems import Problem, errors_in
from cliq.core.settings.changes import Changes
from cliq.core.settings.pasting import Report
from cliq.core.settings.resolution import Resolution
from cliq.core.settings.servers import SERVERS_KEY, is_mcp_key
from cliq.core.settings.visibility import resolution_shown_to_members
from hub.access.actors import Access
from hub.access.permissions import Permission
from hub.audit import actions as audit
from hub.audit.models import AuditAction
from hub.common.addresses import hub_url
from hub.common.errors import ConflictError
from hub.encryption.cipher import encrypt
from hub.orgs.models import Realm


@dataclass(frozen=True)
class Level:
    """Whose settings are changed, where, and by whom. Without a realm, they are the org's."""

    access: Access
    version: AgentVersion
    realm: Realm | None

    @property
    def permission(self) -> Permission:
        return Permission.SET_REALM_VALUES if self.realm else Permission.SET_ORG_VALUES

    @property
    def is_writable(self) -> bool:
        is_let_in = self.realm is None or self.access.may_use(self.realm)
        return self.access.has(self.permission) and is_let_in

    @cached_property
    def shared_secret_names(self) -> list[str]:
        """For those who can link. At the org's level, every realm's are among them."""
        return linkable_names(self.access.org, self.realm) if self.is_writable else []

    def changes(self) -> Changes:
        """None yet, to the values as they are now."""
        agent = self.version.agent.key
        stored = StoredValues(self.access.org, [agent])
        now = stored.resolve(guarded_spec(self.version), self.realm)
        of_org = stored.layer(agent, None)
        if self.realm is None:
            return Changes(now, of_org, realms=stored.realm_layers(agent))
        return Changes(now, stored.layer(agent, self.realm), inherited=servers_in(of_org))

    def require_writable(self) -> None:
        self.access.require(self.permission)
        if self.realm:
            self.access.require_use_of(self.realm)


def update_settings(
    level: Level,
    values: Mapping[str, str],
    clear: Collection[str] = (),
    links: Mapping[str, str] | None = None,
) -> list[Problem]:
    """Gives the warnings."""
    with _changing(level, AuditAction.SETTINGS_UPDATE) as changes:
        changes.update(_without_echo(level.access, changes.now, values), clear)
        if links:
            changes.link(links, linkable_names(level.access.org, level.realm))
    return changes.warnings


def edit_settings(level: Level, change: Callable[[Changes], None]) -> list[Problem]:
    """Save whatever `change` does, and give the warnings."""
    with _changing(level, AuditAction.SETTINGS_UPDATE) as changes:
        change(changes)
    return changes.warnings


def _without_echo(access: Access, now: Resolution, values: Mapping[str, str]) -> Mapping[str, str]:
    """Whoever may not change the servers may still send back all that they read."""
    if SERVERS_KEY in values and not access.has(Permission.MANAGE_MCP):
        read = resolution_shown_to_members(now).entries.get(SERVERS_KEY)
        with suppress(ValueError, RecursionError):
            if read and json.loads(values[SERVERS_KEY]) == json.loads(read.shown):
                return {key: text for key, text in values.items() if key != SERVERS_KEY}
    return values


def change_servers(
    level: Level, action: AuditAction, change: Callable[[Changes], None], server: str
) -> list[Problem]:
    """Save what `change` does to a server and its secrets, and give the warnings."""
    level.access.require(Permission.MANAGE_MCP)
    with _changing(level, action, server=server) as changes:
        change(changes)
    return changes.warnings


def add_servers(
    level: Level, source: Any, marked: Collection[str] = (), *, dry_run: bool = False
) -> Report:
    """Enable custom servers beside the others. The values at the `marked` paths become secrets."""
    level.access.require(Permission.MANAGE_MCP)
    names: list[str] = []
    with _changing(level, AuditAction.MCP_ENABLE, servers=names) as changes:
        names += changes.add_servers(source, marked)
        keep_secrets_apart(level.access.org, changes, is_paste=True)
        report = Report(changes.outcomes, changes.warnings)
        if dry_run:
            changes.written.clear()
    return report


def restore_servers(level: Level, text: str, as_of: datetime) -> list[Problem]:
    """Put back the list of that moment. Its servers get the links that they had, and no newer."""
    level.access.require(Permission.MANAGE_MCP)
    with _changing(level, AuditAction.SETTINGS_UPDATE) as changes:
        values = level.access.org.setting_values.filter(agent=level.version.agent.key)
        newer = values.filter(updated_at__gte=as_of).exclude(link="")
        changes.restore_servers(text, set(newer.values_list("key", flat=True)))
    return changes.warnings


def allow_tools(level: Level, server: str, tools: Collection[str] | None) -> None:
    """Only these of the server's tools, or for None, all of them."""
    level.access.require(Permission.MANAGE_MCP)
    allowed = "all" if tools is None else list(tools)
    with _changing(level, AuditAction.SETTINGS_UPDATE, server=server, tools=allowed) as changes:
        changes.allow_tools(server, tools)


def disable_server(level: Level, server: str) -> None:
    """Its secrets stay, so that enabling it again is one click."""
    level.access.require(Permission.MANAGE_MCP)
    with _changing(level, AuditAction.MCP_DISABLE, server=server) as changes:
        changes.disable_server(server)


@transaction.atomic
def delete_value(access: Access, value: SettingValue) -> None:
    """Works when the agent is no longer registered, too."""
    access.require(Permission.SET_ORG_VALUES)
    if SettingValue.objects.filter(id=value.id).delete()[0]:
        where = {"realm": value.realm.slug} if value.realm else {}
        audit.record(access, AuditAction.SETTINGS_UPDATE, value.agent, cleared=[value.key], **where)


@contextmanager
def _changing(level: Level, action: AuditAction, **details: Any) -> Iterator[Changes]:
    """Gather changes, and then save all of them or none."""
    level.require_writable()
    with transaction.atomic(), within_limits():
        level.access.org.lock()  # `mcp.servers` is read, changed and written back
        changes = level.changes()
        yield changes
        keep_secrets_apart(level.access.org, changes)
        if any(map(is_mcp_key, [*changes.written, *changes.cleared])):
            level.access.require(Permission.MANAGE_MCP)
        if errors_in(changes.problems):
            raise ProblemsError("invalid_params", changes.problems)
        if changes.written:
            _require_trusted_manifest(level)
        if changes.written or changes.cleared:
            recording.record(level.access, level.realm, changes)
            _save(level, changes)
            facts = {
                "realm": level.realm and level.realm.slug,
                "set": sorted(changes.written),
                "cleared": sorted(changes.cleared),
                "linked": sorted(f"{k} to {v.link}" for k, v in changes.written.items() if v.link),
            }
            details |= {name: fact for name, fact in facts.items() if fact}
            audit.record(level.access, action, level.version.agent, **details)


def _require_trusted_manifest(level: Level) -> None:
    """Or an outsider's could have a secret stored in the clear, or a preset lead elsewhere."""
    realm, version = level.realm, level.version
    if realm and realm.is_restricted and is_unapproved_change(realm, version):
        page = hub_url() + approval_path(realm, version)
        raise ConflictError(
            f"The manifest of `{version}` is not approved for the realm `{realm}`, and it decides "
            f"which values are secret. Read it first, at {page}",
            code="version_not_approved",
        )


def _save(level: Level, changes: Changes) -> None:
    place: dict[str, Any] = {
        "org": level.access.org,
        "realm": level.realm,
        "agent": level.version.agent.key,
    }
    SettingValue.objects.filter(**place, key__in=changes.cleared).delete()
    for key, value in changes.written.items():
        fields = {
            "ciphertext": encrypt(value.text or ""),
            "is_secret": value.secret,
            "link": value.link,
            "updated_by": level.access.actor.label,
            "updated_at": timezone.now(),
        }
        SettingValue.objects.update_or_create(**place, key=key, defaults=fields)
