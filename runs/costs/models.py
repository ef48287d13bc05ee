"""An org's own price for a model, which goes before the list price."""

from django.core.validators import RegexValidator
from django.db import models

from cliq.core.pricing import Price
from cliq.protocol.fields import MAX_NAME_LENGTH
from hub.common.models import BytewiseField, DollarsField, Row
from hub.orgs.models import Org

_NAME_RULE = "Use printable characters, and `*` only at the end."


class ModelPrice(Row):
    """In US dollars for a million tokens."""

    AMOUNTS = ("input_per_mtok", "output_per_mtok", "cache_read_per_mtok", "cache_write_per_mtok")

    org = models.ForeignKey(Org, models.CASCADE, related_name="prices", db_index=False)
    model = BytewiseField(
        max_length=MAX_NAME_LENGTH,
        validators=[RegexValidator(r"\A[^*\x00-\x1f\x7f-\x9f]*\*?\Z", _NAME_RULE)],
    )
    input_per_mtok = DollarsField()
    output_per_mtok = DollarsField()
    cache_read_per_mtok = DollarsField(null=True, blank=True)
    cache_write_per_mtok = DollarsField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["org", "model"], name="price_unique")]

    def __str__(self) -> str:
        return self.model

    @property
    def price(self) -> Price:
        return Price(*(getattr(self, amount) for amount in self.AMOUNTS))
