"""The request bodies of `agent-blueprints/…`."""

from typing import Annotated, Any

from pydantic import Field

from hub.api.bodies import OrgBody
from hub.api.fields import Boolean, TextOrBlank, any_object

# Each text is left as it came, since the checksum covers every byte.
Files = Annotated[dict[str, Any], any_object("Send an object of paths and their texts.")]
ShortText = Annotated[TextOrBlank, Field(max_length=2000)]


class Scoped(OrgBody):
    scope: ShortText = Field(
        "", description="`workspace` or `global`. It is recorded, and changes nothing."
    )


class BlueprintRef(Scoped):
    force: Boolean = Field(False, description="Remove it even if a team names it.")


class BlueprintUpdate(Scoped):
    files: Files | None = Field(None, description="A blueprint's files, or a marketplace's.")


class BlueprintSource(BlueprintUpdate):
    source: ShortText = Field(
        "", description="An https git address, on a host that the operator lists."
    )
    url: ShortText = Field("", description="The same as `source`.")
    path: ShortText = Field(
        "", description="The same as `source`. A path on the Hub's disk is refused."
    )
    source_id: ShortText = Field(
        "", description="Of a repository that something is installed from."
    )
    ref: ShortText = Field("", description="A branch or tag. By default, the repository's own.")
    pinned_commit: ShortText = Field("", description="Take this commit, now and in every update.")
    blueprint_id: ShortText = Field("", description="Only this blueprint of a marketplace.")


class BlueprintInstall(BlueprintSource):
    force: Boolean | None = Field(
        None,
        description="Overwrite a version that exists. By default, only one from the same source.",
    )
