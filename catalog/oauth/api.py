"""`mcp/disconnect`. Connecting takes a browser."""

from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework import serializers

from catalog.oauth import actions
from catalog.oauth.queries import Grants, get_server
from hub.access.permissions import Permission
from hub.api.bodies import OrgBody
from hub.api.endpoints import Call, endpoint
from hub.api.fields import Text
from hub.api.serializers import Reply
from hub.common.errors import NotFoundError
from hub.orgs.bodies import RealmId
from hub.orgs.queries import optional_realm


class GrantRef(OrgBody):
    server: Text
    name: Text | None = Field(None, description="An agent that has it. By default, the library.")
    realm_id: RealmId | None = Field(None, description="Whose grant it is. By default, the org's.")


class Disconnection(Reply):
    revoked = serializers.BooleanField(help_text="The server confirmed that its tokens have ended.")


@extend_schema(tags=["mcp"])
@endpoint(Disconnection())
def disconnect(call: Call, body: GrantRef) -> dict[str, bool]:
    """Erase an MCP server's OAuth tokens, and ask the server to revoke them"""
    access = call.authorize(Permission.MANAGE_MCP)
    realm = optional_realm(access, id=body.realm_id)
    server = get_server(access.org, body.server, body.name, realm)
    if (grant := Grants(access.org).own(server.get("url", ""), realm)) is None:
        level = f"The realm `{realm}`" if realm else "The org"
        raise NotFoundError(f"{level} has no OAuth grant of its own for `{body.server}`.")
    return {"revoked": actions.disconnect(access, grant.id)}
