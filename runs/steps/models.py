"""A step of one attempt at a phase."""

from datetime import timedelta

from django.db import models
from django.utils import timezone

from cliq.protocol.fields import MAX_NAME_LENGTH
from cliq.protocol.steps import MAX_KIND_LENGTH, StepStatus
from hub.common.models import choices_of
from runs.history.models import Cost, Run


class Step(Cost):
    """Its usage is a part of its attempt's, and holds none of its children's."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="steps", db_index=False)
    phase = models.CharField(max_length=MAX_NAME_LENGTH)
    attempt = models.PositiveIntegerField()
    key = models.CharField(max_length=MAX_NAME_LENGTH)  # the id that its agent gave it
    parent_key = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    depth = models.PositiveSmallIntegerField(default=0)
    kind = models.CharField(max_length=MAX_KIND_LENGTH, blank=True)
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    status = models.CharField(max_length=16, choices=choices_of(StepStatus))
    error = models.TextField(blank=True)
    started_at = models.DateTimeField()
    completed_at = models.DateTimeField(null=True)
    tokens_in = models.PositiveBigIntegerField(default=0)
    tokens_out = models.PositiveBigIntegerField(default=0)
    llm_calls = models.PositiveBigIntegerField(default=0)
    tail = models.TextField(blank=True)  # of its transcript, so that the live page reads no log

    COUNTS = ("tokens_in", "tokens_out", "llm_calls")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["run", "phase", "attempt", "key"], name="step_unique")
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def duration(self) -> timedelta:
        return (self.completed_at or timezone.now()) - self.started_at

    @property
    def has_usage(self) -> bool:
        return bool(self.tokens_in or self.tokens_out or self.llm_calls or self.known_cost_usd)
