"""A realm's running total for a month, which outlasts the runs that made it."""

from django.db import models

from cliq.core.pricing import COST_PLACES
from hub.orgs.models import Realm


class MonthlySpend(models.Model):
    realm = models.ForeignKey(Realm, models.CASCADE, related_name="spending", db_index=False)
    month = models.DateField()  # its first day, in UTC
    known_cost_usd = models.DecimalField(max_digits=24, decimal_places=COST_PLACES, default=0)
    is_priced = models.BooleanField(default=True)  # or a part of unknown cost comes on top
    is_warned = models.BooleanField(default=False)  # the admins know that the budget runs out

    class Meta:
        constraints = [models.UniqueConstraint(fields=["realm", "month"], name="spend_unique")]

    def __str__(self) -> str:
        return f"{self.month:%B %Y}"
