"""The figures of an org's runs by period, and what each run has added to them."""

from django.db import models

from cliq.protocol.fields import MAX_NAME_LENGTH
from hub.orgs.models import Org
from runs.history.models import Run

UNITS_PER_DOLLAR = 10**10
NO_REALM = ""
ONCE_PRIVATE = "private"


class Kind(models.TextChoices):
    """What a tally is of. Its `key` says which one."""

    ALL = "all"
    TEAM = "team"
    PERSON = "person"
    TRIGGER = "trigger"  # `detail` is its team
    MODEL = "model"
    AGENT = "agent"
    AGENT_VERSION = "agent_version"  # `key` is the agent, and `detail` its version
    PHASE = "phase"  # `key` is the team, and `detail` the phase


class Tally(models.Model):
    """The sums for one thing in one realm, over `span` days. Only `tallying` writes these.

    They hold names and no foreign key, since a run outlives its team, its realm and its trigger.
    """

    org = models.ForeignKey(Org, models.CASCADE, related_name="+", db_index=False)
    kind = models.CharField(max_length=16, choices=Kind)
    span = models.PositiveSmallIntegerField()
    first_day = models.IntegerField()  # as `date.toordinal` counts
    key = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    detail = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    realm = models.CharField(max_length=36, blank=True)  # an id, `NO_REALM` or `ONCE_PRIVATE`

    runs = models.BigIntegerField()
    completed = models.BigIntegerField()
    failed = models.BigIntegerField()
    cancelled = models.BigIntegerField()
    in_progress = models.BigIntegerField()
    retried = models.BigIntegerField()
    timed = models.BigIntegerField()  # how many the next two, and the spread, are of
    queued_ms = models.BigIntegerField()
    waiting_ms = models.BigIntegerField()
    tokens_in = models.BigIntegerField()
    tokens_out = models.BigIntegerField()
    cost_units = models.BigIntegerField()  # whole numbers add up exactly on SQLite too
    unpriced = models.BigIntegerField()  # runs with a cost that `cost_units` leaves out
    histogram = models.BinaryField()  # these two are a `Spread`
    exact_times = models.BinaryField(null=True)

    PLACE = ("kind", "span", "first_day", "key", "detail", "realm")
    COUNTS = (
        *("runs", "completed", "failed", "cancelled", "in_progress", "retried", "timed"),
        *("queued_ms", "waiting_ms", "tokens_in", "tokens_out", "cost_units", "unpriced"),
    )

    class Meta:
        verbose_name_plural = "tallies"
        constraints = [
            models.UniqueConstraint(
                fields=["org", "kind", "span", "first_day", "key", "detail", "realm"],
                name="tally_unique",
            )
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.key}"


class Contribution(models.Model):
    """What the tallies hold of one outermost run, to be taken out when it changes or is deleted."""

    org = models.ForeignKey(Org, models.CASCADE, related_name="+", db_index=False)
    run = models.OneToOneField(Run, models.SET_NULL, null=True, related_name="+")
    facts_json = models.TextField()

    def __str__(self) -> str:
        return str(self.run_id)
