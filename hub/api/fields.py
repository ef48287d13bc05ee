"""The types of the fields of a request body.

They are as lenient as DRF's fields, which do the work: `"5"` is a number, and `5` is a text.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Annotated, Any
from uuid import UUID

from django.db.models import Model
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    GetPydanticSchema,
    PlainValidator,
    WithJsonSchema,
)
from pydantic_core import core_schema
from rest_framework import serializers

from cliq.core.pricing import AMOUNT_PLACES, MAX_COST
from hub.api.serializers import EPOCH
from hub.common.paging import MAX_LIMIT

_YEAR_9000 = 221_845_392_000_000


def read_by(field: serializers.Field[Any, Any, Any, Any]) -> BeforeValidator:
    """Have a DRF field convert the value, and word the refusal."""

    def read(value: object) -> Any:
        try:
            return field.run_validation(value)
        except serializers.ValidationError as error:
            raise ValueError(next(iter(error.detail))) from None

    return BeforeValidator(read)


Text = Annotated[str, read_by(serializers.CharField())]
TextOrBlank = Annotated[str, read_by(serializers.CharField(allow_blank=True))]
Untrimmed = Annotated[str, read_by(serializers.CharField(trim_whitespace=False))]
UntrimmedOrBlank = Annotated[
    str, read_by(serializers.CharField(trim_whitespace=False, allow_blank=True))
]
Email = Annotated[
    str, read_by(serializers.EmailField()), Field(json_schema_extra={"format": "email"})
]
Boolean = Annotated[bool, read_by(serializers.BooleanField())]
Integer = Annotated[int, read_by(serializers.IntegerField())]
Dollars = Annotated[
    Decimal,
    read_by(serializers.DecimalField(16, AMOUNT_PLACES, min_value=Decimal(0), max_value=MAX_COST)),
    # A script's 0.1 + 0.2 has too many places. What would round to nothing is still refused.
    BeforeValidator(lambda n: (round(n, AMOUNT_PLACES) or n) if isinstance(n, float) else n),
    WithJsonSchema({"type": "number", "minimum": 0, "maximum": int(MAX_COST)}),
]
Uuid = Annotated[UUID, read_by(serializers.UUIDField())]
Day = Annotated[date, read_by(serializers.DateField())]
Timestamp = Annotated[
    datetime,
    BeforeValidator(lambda number: EPOCH + timedelta(milliseconds=number)),
    read_by(serializers.FloatField(min_value=0, max_value=_YEAR_9000)),  # the later one runs first
    WithJsonSchema({"type": "integer", "description": "Milliseconds since the epoch."}),
]
Offset = Annotated[Integer, Field(ge=0, le=2**31)]


def at_most(most: int) -> AfterValidator:
    """Asking for more than the most gives the most."""
    return AfterValidator(lambda number: min(number, most))


Limit = Annotated[Integer, Field(ge=1), at_most(MAX_LIMIT)]


def one_of(choices: Iterable[str]) -> GetPydanticSchema:
    """As `Literal`, for choices that are listed elsewhere: `Annotated[str, one_of(FORMATS)]`."""
    listed = [str(choice) for choice in choices]
    return GetPydanticSchema(lambda *_: core_schema.literal_schema(listed))


def any_object(refusal: str) -> PlainValidator:
    """An object, left as it came, for the code that takes it to check."""

    def read(value: object) -> object:
        if not isinstance(value, dict):
            raise ValueError(refusal)
        return value

    return PlainValidator(read, json_schema_input_type=dict[str, str])


@dataclass(frozen=True)
class OwnedId:
    """Marks the id of a row that belongs to an org, and so implies that org."""

    model: type[Model]
    org_path: str = "org"
    column: str = "pk"

    @property
    def realm_path(self) -> str:
        """To the id that is among the hidden realms' if the row is hidden."""
        return "realm" if hasattr(self.model, "realm") else "pk"
