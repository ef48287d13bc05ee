"""The memory of which reports have been taken."""

from django.db import models

from runs.history.models import Run


class Receipt(models.Model):
    pk = models.CompositePrimaryKey("run", "route", "tx_id")
    run = models.ForeignKey(Run, models.CASCADE, related_name="receipts", db_index=False)
    route = models.CharField(max_length=32)
    tx_id = models.CharField(max_length=200)
    reply = models.JSONField(null=True)

    def __str__(self) -> str:
        return self.tx_id
