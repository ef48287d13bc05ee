"""What the tables have in common."""

import uuid
from enum import StrEnum
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper
from django.utils import timezone

from cliq.core.pricing import AMOUNT_PLACES, MAX_COST
from hub.common.errors import InvalidError


def choices_of(values: type[StrEnum]) -> list[tuple[str, str]]:
    """For an enum that is shared with code which has no Django."""
    return [(each.value, each.name.replace("_", " ").title()) for each in values]


class Row(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        abstract = True

    def lock(self) -> None:
        """Hold this row until the transaction ends. Rows that refer to it can still be added."""
        rows = type(self)._default_manager.filter(pk=self.pk)
        list(rows.select_for_update(no_key=True).values_list("pk"))

    def require_valid_fields(self) -> None:
        """Run the fields' own validators. Uniqueness is left to the database's constraints."""
        relations = [field.name for field in self._meta.fields if field.is_relation]
        try:
            self.clean_fields(exclude=relations)
        except ValidationError as error:
            field, messages = next(iter(error.message_dict.items()))
            raise InvalidError(messages[0], field=field) from None


class DollarsField(models.DecimalField[Any, Any]):
    """An amount that somebody sets."""

    default_validators = [MinValueValidator(0), MaxValueValidator(MAX_COST)]

    def __init__(self, **options: Any) -> None:
        super().__init__(**{"max_digits": 16, "decimal_places": AMOUNT_PLACES, **options})


class BytewiseField(models.CharField[str, str]):
    """Text that sorts byte by byte on every database, whatever the server's locale."""

    def db_parameters(self, connection: BaseDatabaseWrapper) -> Any:
        collation = "C" if connection.vendor == "postgresql" else None
        return {**super().db_parameters(connection), "collation": collation}
