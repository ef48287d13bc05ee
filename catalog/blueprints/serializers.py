"""The bodies and replies of `agent-blueprints/…`."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from hub.api.serializers import OrgBody, Problem, Reply


@extend_schema_field({"type": "object", "additionalProperties": {"type": "string"}})
class FilesField(serializers.Field[Any, Any, Any, Any]):
    """Each text is left as it came, since the checksum covers every byte."""

    def to_internal_value(self, data: Any) -> Any:
        if not isinstance(data, dict):
            raise serializers.ValidationError("Send an object of paths and their texts.")
        return data


def _text(help_text: str) -> serializers.CharField:
    return serializers.CharField(
        required=False, allow_blank=True, max_length=2000, help_text=help_text
    )


class BlueprintRef(OrgBody):
    scope = _text("`workspace` or `global`. It is recorded, and changes nothing.")
    force = serializers.BooleanField(required=False, help_text="Remove it even if a team names it.")


class BlueprintUpdate(OrgBody):
    scope = _text("`workspace` or `global`. It is recorded, and changes nothing.")
    files = FilesField(required=False, help_text="A blueprint's files, or a marketplace's.")


class BlueprintSource(BlueprintUpdate):
    source = _text("An https git address, on a host that the operator lists.")  # type: ignore[assignment]
    url = _text("The same as `source`.")
    path = _text("The same as `source`. A path on the Hub's disk is refused.")
    source_id = _text("Of a repository that something is installed from.")
    ref = _text("A branch or tag. By default, the repository's own.")
    pinned_commit = _text("Take this commit, now and in every update.")
    blueprint_id = _text("Only this blueprint of a marketplace.")


class BlueprintInstall(BlueprintSource):
    force = serializers.BooleanField(
        required=False,
        help_text="Overwrite a version that exists. By default, only one from the same source.",
    )


def _objects() -> serializers.ListField:
    return serializers.ListField(child=serializers.DictField())


class BlueprintVerdict(Reply):
    agent_blueprint = serializers.DictField()
    agents = _objects()
    mcp_descriptors = _objects()
    enabled = serializers.BooleanField()
    validation_errors = serializers.ListField(child=serializers.CharField())
    validation_warnings = serializers.ListField(child=serializers.CharField())
    problems = Problem(many=True)


class InstalledAgent(Reply):
    name = serializers.CharField()
    version = serializers.CharField()
    outcome = serializers.CharField()
    problems = Problem(many=True)


class BlueprintsInstalled(Reply):
    ok = serializers.BooleanField()
    data = InstalledAgent(many=True)  # type: ignore[assignment]
    installed = _objects()
    skipped = _objects()
    operation = serializers.DictField()
    problems = Problem(many=True)


class BlueprintRemoved(Reply):
    uninstalled = serializers.DictField()
    operation = serializers.DictField()
