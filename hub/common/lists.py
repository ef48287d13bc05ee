"""A list in a request body."""

from typing import Any

from rest_framework import serializers


class BoundedList(serializers.ListField):
    """Refuses a long list at once. DRF would first check each item, of millions if need be."""

    def __init__(self, *, max_length: int, **options: Any) -> None:
        super().__init__(max_length=max_length, **options)

    def to_internal_value(self, data: Any) -> list[Any]:
        if isinstance(data, list) and len(data) > (self.max_length or 0):
            raise serializers.ValidationError(f"Give at most {self.max_length:,} items.")
        return super().to_internal_value(data)
