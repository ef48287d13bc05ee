"""The request bodies of `mcp/…`."""

from pydantic import Field

from catalog.agents.bodies import Manifest
from catalog.settings.bodies import AllowedTools, Previewable, Texts
from hub.api.bodies import OrgBody
from hub.api.fields import Boolean, Text, TextOrBlank
from hub.orgs.bodies import RealmId


class ServersToSave(OrgBody, Previewable):
    servers: Manifest = Field(description="As for `agents/add_mcp_servers`: an object or text.")
    links: Texts = Field(
        default_factory=dict,
        max_length=200,
        description="From a placeholder to a shared secret's name. Empty text removes a link, and "
        "one that is left out stays.",
    )
    description: TextOrBlank | None = Field(None, max_length=300, description="For its cards.")


class ServerFilter(OrgBody):
    name: Text | None = Field(None, max_length=255, description="Only the servers of this name.")


class SavedServerRef(OrgBody):
    name: Text = Field(max_length=255)


class SavedServerTools(SavedServerRef, AllowedTools):
    pass


class ServerDeletion(SavedServerRef):
    force: Boolean = Field(False, description="Also disable it for the agents that have it.")


class ServerForAll(SavedServerRef):
    realm_id: RealmId | None = Field(None, description="Without it, the org's own level.")
