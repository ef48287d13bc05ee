"""The parts that replies are made of."""

from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Any

import orjson
from drf_spectacular.utils import extend_schema_field, inline_serializer
from rest_framework import serializers

EPOCH = datetime.fromtimestamp(0, UTC)
_MILLISECOND = timedelta(milliseconds=1)


class Reply(serializers.Serializer[Any]):
    """The data of a reply."""


@extend_schema_field({"type": "integer", "description": "Milliseconds since the epoch."})
class EpochMillis(serializers.Field[datetime, Any, int, Any]):
    def to_representation(self, value: datetime) -> int:
        return epoch_millis(value)


def epoch_millis(moment: datetime) -> int:
    return (moment - EPOCH) // _MILLISECOND


class TextOrNull(serializers.CharField):
    """In a reply: null where the column is empty."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_null=True, **options)

    def to_representation(self, value: str) -> str | None:  # type: ignore[override]
        return value or None


@extend_schema_field({"type": "object"})
class StoredJson(serializers.Field[str, Any, Any, Any]):
    """JSON text from the database, passed through unparsed."""

    def to_representation(self, value: str) -> orjson.Fragment:
        return orjson.Fragment(value or "null")


class Problem(Reply):
    severity = serializers.ChoiceField(["error", "warning"])
    code = serializers.CharField()
    message = serializers.CharField()
    path = serializers.CharField(required=False)
    file = serializers.CharField(required=False)
    line = serializers.IntegerField(required=False)
    column = serializers.IntegerField(required=False)
    phase = serializers.CharField(required=False)
    hint = serializers.CharField(required=False)

    def to_representation(self, instance: Any) -> dict[str, Any]:
        fields = super().to_representation(instance)
        return {name: value for name, value in fields.items() if value is not None}


def page_of(item: type[Reply]) -> serializers.Serializer[Any]:
    return inline_serializer(
        f"{item.__name__.removesuffix('Reply')}Page",
        {
            "items": item(many=True),
            "total": serializers.IntegerField(),
            "offset": serializers.IntegerField(),
            "limit": serializers.IntegerField(),
            "next_cursor": serializers.CharField(allow_null=True),
        },
    )


@cache
def flag(name: str) -> serializers.Serializer[Any]:
    """A reply such as `{"deleted": true}`."""
    return inline_serializer(name.title(), {name: serializers.BooleanField()})
