"""`mcp/export`, and the routes that publish servers of the library."""

from typing import Annotated, Any

from pydantic import Field
from rest_framework import serializers

from catalog.mcp.queries import get_saved_server
from catalog.sharing import actions
from catalog.sharing.editors import EDITORS
from catalog.sharing.exporting import Export, export_servers
from catalog.sharing.feed import feed_url
from catalog.sharing.queries import Draft, Standing
from hub.access.permissions import Permission
from hub.api.bodies import OrgBody
from hub.api.endpoints import Call, endpoint
from hub.api.fields import Text, one_of
from hub.api.serializers import Reply, flag
from hub.orgs.bodies import RealmId
from hub.orgs.queries import optional_realm


class ExportOrder(OrgBody):
    format: Annotated[str, one_of(EDITORS)]
    realm_id: RealmId | None = Field(
        None, description="Whose agents' servers to add to the library's. By default, the org's."
    )


class WhichSavedServer(OrgBody):
    name: Text = Field(max_length=64)


class Publishing(WhichSavedServer):
    digest: Text = Field(description="From `mcp/preview_publish`.")


class ExportReply(Reply):
    path = serializers.CharField(help_text="Where the editor looks for such a file.")
    text = serializers.CharField(allow_blank=True)
    servers = serializers.ListField(child=serializers.CharField())
    notes = serializers.ListField(
        child=serializers.CharField(), help_text="What was left out, and what must be set."
    )


class PublicServer(Reply):
    server = serializers.JSONField(help_text="Its server.json.")
    feed_url = serializers.CharField()


class PublishPreview(PublicServer):
    digest = serializers.CharField()
    status = serializers.ChoiceField(list(Standing))
    notes = serializers.ListField(child=serializers.CharField())


@endpoint(ExportReply())
def export(call: Call, body: ExportOrder) -> Export:
    """Get the org's MCP servers as an editor's file, with placeholders for secrets"""
    access = call.authorize(Permission.READ)
    realm = optional_realm(access, id=body.realm_id)
    return export_servers(access, EDITORS[body.format], realm)


@endpoint(PublishPreview())
def preview_publish(call: Call, body: WhichSavedServer) -> dict[str, Any]:
    """Show exactly what publishing a server of the library would make public"""
    org = call.authorize(Permission.MANAGE_MCP).org
    draft = Draft(get_saved_server(org, body.name))
    return {
        "server": draft.document,
        "feed_url": feed_url(call.request, org),
        "digest": draft.digest,
        "status": draft.standing,
        "notes": draft.notes,
    }


@endpoint(PublicServer())
def publish(call: Call, body: Publishing) -> dict[str, Any]:
    """Publish a server to the org's feed, which anyone can read

    It is refused with 409 if the server has changed since the preview.
    """
    access = call.authorize(Permission.MANAGE_MCP)
    draft = actions.publish_server(access, body.name, body.digest)
    return {"server": draft.document, "feed_url": feed_url(call.request, access.org)}


@endpoint(flag("unpublished"))
def unpublish(call: Call, body: WhichSavedServer) -> dict[str, bool]:
    """Take a server off the org's feed"""
    access = call.authorize(Permission.MANAGE_MCP)
    return {"unpublished": actions.unpublish_server(access, body.name)}
