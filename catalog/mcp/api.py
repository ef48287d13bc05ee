"""`mcp/…`: the org's library."""

from typing import Any

from drf_spectacular.utils import extend_schema

from catalog.mcp import actions, bodies, serializers
from catalog.mcp.overview import servers_of
from hub.access.permissions import Permission
from hub.api.endpoints import Call, endpoint
from hub.api.serializers import flag
from hub.orgs.queries import optional_realm

_with_mcp = extend_schema(tags=["mcp"])


@_with_mcp
@endpoint(serializers.SavedServersReply())
def save_servers(call: Call, body: bodies.ServersToSave) -> dict[str, Any]:
    """Save MCP servers in the library. An edit reaches every agent that has the server"""
    access = call.authorize(Permission.MANAGE_MCP)
    report = actions.save_servers(
        access,
        body.servers,
        body.links,
        body.description,
        marked=body.make_secret,
        dry_run=body.dry_run,
    )
    names = () if body.dry_run else report.names
    saved = [server for server in servers_of(access) if server.saved and server.name in names]
    return {"items": saved, "problems": report.problems, "preview": report.outcomes}


@_with_mcp
@endpoint(flag("deleted"))
def delete_server(call: Call, body: bodies.ServerDeletion) -> dict[str, bool]:
    """Delete a saved MCP server"""
    actions.delete_server(call.authorize(Permission.MANAGE_MCP), body.name, force=body.force)
    return {"deleted": True}


@_with_mcp
@endpoint(serializers.ReachReply())
def enable_everywhere(call: Call, body: bodies.ServerForAll) -> actions.Reach:
    """Enable a saved MCP server on every agent that can take it"""
    access = call.authorize(Permission.MANAGE_MCP)
    realm = optional_realm(access, id=body.realm_id)
    return actions.enable_everywhere(access, body.name, realm)


@_with_mcp
@endpoint(serializers.ReachReply())
def disable_everywhere(call: Call, body: bodies.ServerForAll) -> actions.Reach:
    """Disable a saved MCP server on every agent"""
    access = call.authorize(Permission.MANAGE_MCP)
    realm = optional_realm(access, id=body.realm_id)
    return actions.disable_everywhere(access, body.name, realm)


@_with_mcp
@endpoint(flag("saved"))
def allow_tools(call: Call, body: bodies.SavedServerTools) -> dict[str, bool]:
    """Allow every agent only some of a saved MCP server's tools, or all of them again"""
    actions.allow_tools_everywhere(call.authorize(Permission.MANAGE_MCP), body.name, body.names)
    return {"saved": True}
