"""The bodies and replies of `teams/…`."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from catalog.agents.serializers import Impact
from catalog.teams.models import Team, TeamVersion
from catalog.teams.releases import BUMPS
from hub.api.serializers import EpochMillis, OrgBody, OwnedId, PagedBody, Problem, Reply


def _optional(help_text: str, max_length: int = 300) -> serializers.CharField:
    return serializers.CharField(
        required=False, allow_blank=True, max_length=max_length, help_text=help_text
    )


@extend_schema_field({"type": "object", "additionalProperties": {"type": "string"}})
class FilesField(serializers.Field[dict[str, str], Any, Any, Any]):
    """The texts are left as they came: the bundle's own checks say more than a field could."""

    def to_internal_value(self, data: Any) -> dict[str, str]:
        if not isinstance(data, dict) or not all(isinstance(text, str) for text in data.values()):
            raise serializers.ValidationError("Send an object with the text of each file.")
        return data


class TeamSubmission(OrgBody):
    files = FilesField(required=False, help_text="Each file's text, by its path.")
    data_base64 = serializers.CharField(required=False, help_text="Or a zip of them.")
    name = _optional("Overrides team.yml's.")
    scope = _optional("The org's slug. Overrides team.yml's.")
    version = _optional("Overrides team.yml's, and `bump`.")
    bump = serializers.ChoiceField(
        BUMPS, required=False, help_text="Raise this part of the highest version so far."
    )
    changelog = _optional("What changed in this version.", 20_000)


class TeamFilter(PagedBody):
    query = _optional("Words in the name, description or tags.", 500)
    tag = _optional("Only the teams with this tag.")
    scope = _optional("The org's slug, or `cliq` for the built-in teams.")


class WhichTeam(OrgBody):
    team_id = OwnedId(Team, required=False)
    name = serializers.CharField(required=False, help_text="`name`, or `@scope/name`.")
    scope = _optional("By default, the org's slug.")


class WhichVersion(WhichTeam):
    version = _optional("By default, the latest.")


class TeamDeletion(WhichTeam):
    version = _optional("Refused, as is a version in `name`. `delete_version` withdraws one.")
    force = serializers.BooleanField(default=False, help_text="Even if another team needs it.")


class Withdrawal(TeamDeletion):
    version = serializers.CharField()


class PublishedTeam(Reply):
    id = serializers.UUIDField()
    name = serializers.CharField()
    scope = serializers.CharField()
    status = serializers.ChoiceField(["published"])
    version = serializers.CharField()
    version_id = serializers.UUIDField()
    problems = Problem(many=True)
    impact = Impact()


class TeamReply(Reply):
    id = serializers.UUIDField()
    name = serializers.CharField()
    slug = serializers.CharField()
    scope = serializers.CharField()
    description = serializers.CharField(allow_blank=True)
    latest_version = serializers.CharField()
    tags = serializers.ListField(child=serializers.CharField())
    updated_at = EpochMillis()


def describe(team: Team, shown: TeamVersion, latest: TeamVersion) -> dict[str, Any]:
    """The fields of a `TeamReply`."""
    return {
        "id": team.id,
        "name": team.name,
        "slug": team.name,
        "scope": team.scope,
        "description": shown.description,
        "latest_version": latest.version,
        "tags": shown.tags,
        "updated_at": team.updated_at,
    }


class TeamList(Reply):
    teams = TeamReply(many=True)
    total = serializers.IntegerField()
    limit = serializers.IntegerField()
    offset = serializers.IntegerField()
    next_cursor = serializers.CharField(allow_null=True)


class TeamVersionReply(Reply):
    id = serializers.UUIDField()
    version = serializers.CharField()
    changelog = serializers.CharField(allow_blank=True)
    published_at = EpochMillis(source="created_at")
    published_by = serializers.CharField()


class TeamHistory(Reply):
    name = serializers.CharField()
    scope = serializers.CharField()
    version = serializers.CharField(help_text="The latest.")
    versions = TeamVersionReply(many=True, help_text="From the latest down.")


class Workflow(Reply):
    phases = serializers.ListField(child=serializers.JSONField())
    support = serializers.ListField(child=serializers.JSONField())


class RoleFile(Reply):
    name = serializers.CharField()
    content_md = serializers.CharField(allow_blank=True)


class RunInput(Reply):
    name = serializers.CharField()
    type = serializers.CharField()
    required = serializers.BooleanField()  # type: ignore[assignment]
    default = serializers.JSONField(help_text="Null if it has none.")
    choices = serializers.ListField(child=serializers.CharField())
    description = serializers.CharField(allow_blank=True)
    origin = serializers.CharField(help_text="`declared`, `agent` or `template`.")


class TeamDetails(TeamReply):
    version = serializers.CharField()
    version_id = serializers.UUIDField()
    versions = TeamVersionReply(many=True)
    workflow = Workflow()
    inputs = serializers.ListField(child=serializers.JSONField(), help_text="As declared.")
    run_inputs = RunInput(many=True, help_text="All that a run takes, with today's agents.")
    roles = RoleFile(many=True)
    readme = serializers.CharField(allow_blank=True)
    raw_manifest = serializers.CharField()
    problems = Problem(many=True, help_text="Against today's catalog.")


class TeamDownload(Reply):
    filename = serializers.CharField()
    data_base64 = serializers.CharField()
    version = serializers.CharField()
    version_id = serializers.UUIDField()


class Withdrawn(Reply):
    withdrawn = serializers.BooleanField()
    version = serializers.CharField()


class TeamVersionPair(WhichTeam):
    from_version = serializers.CharField()
    to_version = serializers.CharField()


class FileDiff(Reply):
    path = serializers.CharField()
    lines = serializers.ListField(child=serializers.CharField(), help_text="A unified diff.")


class TeamDiff(Reply):
    files = FileDiff(many=True)
