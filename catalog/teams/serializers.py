"""The replies of `teams/…`."""

from typing import Any

from rest_framework import serializers

from catalog.agents.serializers import Impact
from catalog.teams.models import Team, TeamVersion
from hub.api.serializers import EpochMillis, Problem, Reply


class PublishedTeam(Reply):
    id = serializers.UUIDField()
    name = serializers.CharField()
    scope = serializers.CharField()
    status = serializers.ChoiceField(["published"])
    version = serializers.CharField()
    version_id = serializers.UUIDField()
    unchanged = serializers.BooleanField(help_text="The latest version has these files already.")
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
    rules_version = serializers.IntegerField(help_text="Of the rules that it was published under.")
    data_base64 = serializers.CharField()
    version = serializers.CharField()
    version_id = serializers.UUIDField()


class Withdrawn(Reply):
    withdrawn = serializers.BooleanField()
    version = serializers.CharField()


class FileDiff(Reply):
    path = serializers.CharField()
    lines = serializers.ListField(child=serializers.CharField(), help_text="A unified diff.")


class TeamDiff(Reply):
    files = FileDiff(many=True)
