"""The request bodies of `teams/…`."""

from typing import Annotated

from pydantic import Field, PlainValidator

from catalog.teams.models import Team
from catalog.teams.releases import BUMPS
from hub.api.bodies import OrgBody, PagedBody
from hub.api.fields import Boolean, OwnedId, Text, TextOrBlank, Uuid, one_of


def _files(sent: object) -> dict[str, str]:
    """The texts are left as they came: the bundle's own checks say more than a field could."""
    if not isinstance(sent, dict) or not all(isinstance(text, str) for text in sent.values()):
        raise ValueError("Send an object with the text of each file.")
    return sent


Files = Annotated[dict[str, str], PlainValidator(_files, json_schema_input_type=dict[str, str])]
ShortText = Annotated[TextOrBlank, Field(max_length=300)]


class TeamSubmission(OrgBody):
    files: Files | None = Field(None, description="Each file's text, by its path.")
    data_base64: Text = Field("", description="Or a zip of them.")
    name: ShortText = Field("", description="Overrides team.yml's.")
    scope: ShortText = Field("", description="The org's slug. Overrides team.yml's.")
    version: ShortText = Field("", description="Overrides team.yml's, and `bump`.")
    bump: Annotated[str, one_of(BUMPS)] = Field(
        "", description="Raise this part of the highest version so far."
    )
    changelog: TextOrBlank = Field(
        "", max_length=20_000, description="What changed in this version."
    )


class TeamFilter(PagedBody):
    query: TextOrBlank = Field(
        "", max_length=500, description="Words in the name, description or tags."
    )
    tag: ShortText = Field("", description="Only the teams with this tag.")
    scope: ShortText = Field("", description="The org's slug, or `cliq` for the built-in teams.")


class WhichTeam(OrgBody):
    team_id: Annotated[Uuid, OwnedId(Team)] | None = None
    name: Text = Field("", description="`name`, or `@scope/name`.")
    scope: ShortText = Field("", description="By default, the org's slug.")


class WhichVersion(WhichTeam):
    version: ShortText = Field("", description="By default, the latest.")


class TeamDeletion(WhichTeam):
    version: ShortText = Field(
        "", description="Refused, as is a version in `name`. `delete_version` withdraws one."
    )
    force: Boolean = Field(False, description="Even if another team needs it.")


class Withdrawal(TeamDeletion):
    version: Text


class TeamVersionPair(WhichTeam):
    from_version: Text
    to_version: Text
