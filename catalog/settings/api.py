"""An agent's settings and MCP servers."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.fields import BooleanField

from catalog.agents.api import require_version
from catalog.agents.queries import latest_versions
from catalog.mcp.actions import enable_server
from catalog.oauth.queries import Grants
from catalog.settings import actions, bodies, queries, serializers
from catalog.settings.actions import Level
from catalog.settings.serializers import AgentSettings, describe
from hub.access.permissions import Permission
from hub.api.endpoints import Call, Result, endpoint
from hub.api.serializers import Problem
from hub.orgs.queries import optional_realm

_with_settings = extend_schema(tags=["settings"])


@_with_settings
@endpoint(serializers.OneOrAllSettings())
def get_settings(call: Call, body: bodies.SettingsRef) -> dict[str, Any] | list[dict[str, Any]]:
    """Get an agent's settings, or without `id` and `name`, every agent's"""
    if body.id or body.name:
        return _settings(_level(call, body, Permission.READ))
    access = call.authorize(Permission.READ)
    org = access.org
    realm, stored = optional_realm(access, id=body.realm_id), queries.StoredValues(org)
    latest, grants = latest_versions(org), Grants(org)
    return [
        describe(access, version, stored.resolve(version.spec, realm), realm, grants)
        for version in latest
    ]


@_with_settings
@endpoint(BooleanField(), extra={"problems": Problem(many=True, required=False)})
def update_settings(call: Call, body: bodies.SettingsUpdate) -> Result:
    """Set and clear an agent's values, for the org or for one realm"""
    level = _level(call, body, Permission.SET_REALM_VALUES)
    asked = body.settings
    warnings = actions.update_settings(level, asked.values, asked.clear, asked.links)
    return Result(True, extra={"problems": warnings} if warnings else {})


@_with_settings
@endpoint(serializers.AddedServers())
def enable_mcp_preset(call: Call, body: bodies.PresetChoice) -> dict[str, Any]:
    """Enable a saved server or one of an agent's presets, perhaps with its secrets"""
    level = _level(call, body, Permission.MANAGE_MCP)
    problems = enable_server(level, body.server, body.secrets, replace=body.replace)
    return {**_settings(level), "problems": problems}


@_with_settings
@endpoint(serializers.PastedServers())
def add_mcp_servers(call: Call, body: bodies.NewServers) -> dict[str, Any]:
    """Enable custom MCP servers. A credential in one is moved into a secret"""
    level = _level(call, body, Permission.MANAGE_MCP)
    report = actions.add_servers(level, body.servers, body.make_secret, dry_run=body.dry_run)
    return {**_settings(level), "problems": report.warnings, "preview": report.outcomes}


@_with_settings
@endpoint(AgentSettings())
def disable_mcp_server(call: Call, body: bodies.ServerRef) -> dict[str, Any]:
    """Disable an MCP server"""
    level = _level(call, body, Permission.MANAGE_MCP)
    actions.disable_server(level, body.server)
    return _settings(level)


@_with_settings
@endpoint(AgentSettings())
def allow_mcp_tools(call: Call, body: bodies.ServerTools) -> dict[str, Any]:
    """Allow an agent only some of an MCP server's tools, or all of them again"""
    level = _level(call, body, Permission.MANAGE_MCP)
    actions.allow_tools(level, body.server, body.names)
    return _settings(level)


def _level(call: Call, body: bodies.SettingsRef, permission: Permission) -> Level:
    access = call.authorize(permission)
    version = require_version(body, access.org)
    return Level(access, version, optional_realm(access, id=body.realm_id))


def _settings(level: Level) -> dict[str, Any]:
    now, _ = queries.settings_of(level.access.org, level.version, level.realm)
    return describe(level.access, level.version, now, level.realm, Grants(level.access.org))
