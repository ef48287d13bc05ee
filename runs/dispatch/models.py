"""A command that waits for a daemon's answer."""

from django.db import models

from hub.common.models import Row
from runs.daemons.models import Daemon
from runs.history.models import Run


class Command(Row):
    """It is deleted when answered. It holds no setting: those are added at each delivery."""

    class Path(models.TextChoices):
        EXECUTE = "/v1/execute"
        RESUME = "/v1/resume"
        CANCEL = "/v1/cancel"
        SUPPLY_INPUTS = "/v1/runs/supply_inputs"
        VERDICT = "/v1/hug/inbox"

    daemon = models.ForeignKey(Daemon, models.CASCADE, related_name="commands")
    run = models.ForeignKey(Run, models.CASCADE, related_name="commands")
    path = models.CharField(max_length=64, choices=Path)
    body = models.JSONField(default=dict)
    delivery_count = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return self.path

    @property
    def starts_run(self) -> bool:
        return self.path in (self.Path.EXECUTE, self.Path.RESUME)
