"""The request bodies of the settings routes."""

import json
from typing import Annotated, Literal

from pydantic import Field, PlainValidator

from catalog.agents.bodies import AgentRef, Manifest
from cliq.protocol.daemons import MAX_TOOLS
from hub.api.bodies import Body
from hub.api.fields import Boolean, Text
from hub.orgs.bodies import RealmId


def _texts(sent: object) -> dict[str, str]:
    """Texts by key, kept exactly. Any other JSON value is taken as its text."""
    if not isinstance(sent, dict):
        raise ValueError("Give an object of keys and their values.")
    return {
        key: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for key, value in sent.items()
        if value is not None
    }


Texts = Annotated[dict[str, str], PlainValidator(_texts, json_schema_input_type=dict[str, str])]


class SettingsRef(AgentRef):
    realm_id: RealmId | None = Field(None, description="Without it, the org's own level.")


class ValueChanges(Body):
    values: Texts = Field(
        default_factory=dict,
        description="A secret that is blank or masked stays as it is. Here and in `clear`, a key "
        "such as `channels.alerts` stands for one channel.",
    )
    clear: list[Text] = Field(default_factory=list, max_length=2000)
    links: dict[Text, Text] = Field(
        default_factory=dict,
        max_length=2000,
        description="The name of a shared secret, by the key of a secret setting.",
    )


class SettingsUpdate(SettingsRef):
    settings: ValueChanges


class ServerRef(SettingsRef):
    server: Text = Field(max_length=255)


class PresetChoice(ServerRef):
    secrets: Texts = Field(default_factory=dict, description="By name, such as `GITHUB_TOKEN`.")
    replace: Boolean = Field(False, description="Replace an enabled server of the same name.")


class Previewable(Body):
    make_secret: list[Text] = Field(
        default_factory=list, max_length=2000, description="Paths from a preview's `literals`."
    )
    dry_run: Boolean = Field(False, description="Only say what would happen.")


class NewServers(SettingsRef, Previewable):
    servers: Manifest = Field(
        description="By name, or as an editor's file or an `mcp add` command; an object or text."
    )


class AllowedTools(Body):
    tools: Literal["all"] | Annotated[list[Text], Field(max_length=MAX_TOOLS)] = Field(
        description="Their names. An empty list allows none, and `all` whichever the server has."
    )

    @property
    def names(self) -> list[str] | None:
        return None if self.tools == "all" else self.tools


class ServerTools(ServerRef, AllowedTools):
    pass
