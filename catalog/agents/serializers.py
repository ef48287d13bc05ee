"""The replies of `agents/…`."""

from collections.abc import Iterable
from typing import Any

from drf_spectacular.utils import extend_schema_field
from orjson import Fragment
from rest_framework import serializers

from catalog.agents.actions import Outcome
from catalog.agents.listing import ListedVersion
from catalog.agents.models import AgentVersion
from hub.api.serializers import EpochMillis, Problem, Reply, StoredJson, epoch_millis


class AgentReply(Reply):
    id = serializers.UUIDField()
    name = serializers.CharField()
    version = serializers.CharField()
    description = serializers.CharField(allow_blank=True)
    agent_type = serializers.CharField()
    format = serializers.CharField()
    is_system = serializers.BooleanField()
    created_at = EpochMillis()
    updated_at = EpochMillis()
    manifest = StoredJson(required=False)


@extend_schema_field(AgentReply(many=True))
class AgentRows(serializers.Field[Any, Any, Any, Any]):
    """A list of `AgentReply`, written directly, since it may have thousands of rows."""

    def to_representation(self, value: Iterable[ListedVersion]) -> list[dict[str, Any]]:
        return [
            {
                "id": row.id,
                "name": row.name,
                "version": row.version,
                "description": row.description,
                "agent_type": row.agent_type,
                "format": row.format,
                "is_system": row.is_builtin,
                "created_at": epoch_millis(row.created_at),
                "updated_at": epoch_millis(row.updated_at),
                **({"manifest": Fragment(row.manifest_json)} if row.manifest_json else {}),
            }
            for row in value
        ]


def describe(version: AgentVersion) -> dict[str, Any]:
    """The fields of an `AgentReply`."""
    return {
        "id": version.id,
        "name": version.agent.name,
        "version": version.version,
        "description": version.description,
        "agent_type": version.agent_type,
        "format": version.format,
        "is_system": version.agent.is_builtin,
        "created_at": version.created_at,
        "updated_at": version.updated_at,
        "manifest": version.manifest_json,
    }


class BrokenTeam(Reply):
    team = serializers.CharField(source="version.team")
    version = serializers.CharField(source="version.version")
    problems = Problem(many=True)


class Impact(Reply):
    breaks = BrokenTeam(many=True)


class RegisteredAgent(AgentReply):
    outcome = serializers.ChoiceField([outcome.value for outcome in Outcome])
    problems = Problem(many=True)
    impact = Impact()


class ManifestVerdict(Reply):
    valid = serializers.BooleanField()
    problems = Problem(many=True)
    impact = Impact()


class VersionSummary(Reply):
    id = serializers.UUIDField()
    version = serializers.CharField()
    created_at = EpochMillis()
    updated_at = EpochMillis()


class UsingTeam(Reply):
    team = serializers.CharField()
    version = serializers.CharField()


class AgentDetails(AgentReply):
    origin = serializers.DictField(help_text="The source and revision of a CLIO blueprint.")
    versions = VersionSummary(many=True, help_text="From the latest down.")
    used_by = UsingTeam(many=True)


class ChangeReply(Reply):
    path = serializers.CharField()
    message = serializers.CharField()
    breaking = serializers.BooleanField()


class Changes(Reply):
    changes = ChangeReply(many=True)


class CheckedPhaseReply(Reply):
    phase_yaml = serializers.CharField()
    problems = Problem(many=True)
