"""A run, with its plan, its phases' attempts, its events, its log and its usage."""

import json
from collections.abc import Iterable
from datetime import timedelta
from decimal import Decimal
from functools import cached_property
from typing import Any, Self

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from cliq.core.branches import MAX_REF_LENGTH, branch_of
from cliq.core.budgets import Budget
from cliq.core.pricing import COST_PLACES
from cliq.core.printed import searchable
from cliq.core.teams import TEAM_FILE, Bundle, Plan, Source, Team
from cliq.protocol.fields import MAX_NAME_LENGTH
from cliq.protocol.plan import read_plan
from cliq.protocol.reports import USAGE_COUNTS
from cliq.protocol.states import UNFINISHED, PhaseStatus, RunState
from hub.accounts.models import User
from hub.common.models import Row, choices_of
from hub.common.search import SearchField
from hub.orgs.models import Org, Realm
from runs.daemons.models import Daemon

# Runs that have not ended, or whose final phases have not.
IS_ACTIVE = Q(state__in=UNFINISHED) | Q(state=RunState.CANCELLED, is_winding_down=True)
# Those that a daemon may still be working on, which one that the Hub took for lost may be.
MAY_BE_GOING = Q(state__in=UNFINISHED) | Q(is_lost=True) | Q(is_winding_down=True)


class FrozenPlan(Row):
    """What a run runs, as it was then. Runs of the same thing share one."""

    org = models.ForeignKey(Org, models.CASCADE, related_name="+", db_index=False)
    digest = models.CharField(max_length=64)
    manifest_yaml = models.TextField()
    # Both are empty unless the Hub dispatched the run.
    plan_json = models.TextField()
    needs_json = models.TextField()
    used_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name = "run plan"
        constraints = [models.UniqueConstraint(fields=["org", "digest"], name="plan_unique")]

    def __str__(self) -> str:
        return self.digest

    @cached_property
    def source(self) -> Source:
        return Source.draft(Bundle({TEAM_FILE: self.manifest_yaml}))

    @property
    def team(self) -> Team:
        return self.plan.root.team if self.plan_json else self.source.outline

    @cached_property
    def plan(self) -> Plan:
        return read_plan(json.loads(self.plan_json))


class Run(Row):
    """Change one only inside `lifecycle.locked`."""

    class Origin(models.TextChoices):
        HUB = "hub"
        CLI = "cli"
        IMPORT = "import"

    org = models.ForeignKey(Org, models.CASCADE, related_name="runs", db_index=False)
    realm = models.ForeignKey(Realm, models.SET_NULL, null=True, related_name="runs")
    # Its realm was private when it was deleted, so only admins see it.
    was_private = models.BooleanField(default=False, db_default=False)
    origin = models.CharField(max_length=16, choices=Origin, default=Origin.HUB)
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    started_by = models.TextField()
    starter = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    trigger = models.ForeignKey(
        "runs.Trigger", models.SET_NULL, null=True, related_name="runs", db_index=False
    )
    trigger_name = models.TextField(blank=True, default="")
    tx_id = models.CharField(max_length=200, blank=True)  # of the enqueue
    search_text = SearchField(of=["name", "team_label"], default="")

    # The team is no foreign key, since a run outlives it.
    team_id = models.UUIDField(null=True)
    team_label = models.CharField(max_length=MAX_NAME_LENGTH)
    team_version = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    plan = models.ForeignKey(FrozenPlan, models.RESTRICT, null=True, related_name="runs")
    inputs = models.JSONField(default=dict)
    requirement = models.TextField(blank=True)
    workspace = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    workspace_taken_at = models.DateTimeField(null=True)  # when it last started in that folder
    worktree = models.BooleanField(default=False)  # it works in one of its own instead
    ref = models.CharField(max_length=MAX_REF_LENGTH, blank=True, default="")
    priority = models.IntegerField(default=0)
    # From its plan, so that a hand-out can pass over the run without reading that.
    runs_on = models.JSONField(null=True)  # the labels of all its teams
    concurrency = models.JSONField(null=True)  # their limits, by `@scope/name`
    limits = models.JSONField(default=dict, db_default={})  # see `budget`

    # A nested team's run has a parent, and the outermost run as its root.
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="children")
    root = models.ForeignKey("self", models.CASCADE, null=True, related_name="descendants")
    parent_phase = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    item_index = models.PositiveIntegerField(null=True)  # if that phase is a map

    # `daemon` has it, or last had it. No daemon but `bound_to` may take it.
    daemon = models.ForeignKey(
        Daemon, models.SET_NULL, null=True, related_name="runs", db_index=False
    )
    bound_to = models.ForeignKey(Daemon, models.SET_NULL, null=True, related_name="+")
    holders = models.ManyToManyField(Daemon, related_name="+")  # all that ever had a lease
    lease_id = models.UUIDField(null=True)
    leased_at = models.DateTimeField(null=True)
    resume_from = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)

    state = models.CharField(max_length=16, choices=choices_of(RunState), default=RunState.QUEUED)
    is_lost = models.BooleanField(default=False)  # crashed by the Hub's guess, not by a report
    is_winding_down = models.BooleanField(default=False)  # cancelled, with `finally` still to end
    error = models.TextField(blank=True)
    current_phase = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    started_at = models.DateTimeField(null=True)
    completed_at = models.DateTimeField(null=True)
    # It is idle while it waits for a person, and from an ending until it starts again.
    idle_since = models.DateTimeField(null=True)
    idle_before = models.DurationField(default=timedelta)

    last_number = models.PositiveBigIntegerField(default=0)  # of its events and log lines
    log_bytes = models.PositiveBigIntegerField(default=0)
    log_is_cut = models.BooleanField(default=False)
    # Of an outermost run: it, or one nested in it, has changed since Insights counted it.
    needs_tally = models.BooleanField(default=True, db_default=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["org", "tx_id"], condition=~Q(tx_id=""), name="enqueued_once"
            )
        ]
        indexes = [
            models.Index(fields=["org"], condition=Q(was_private=True), name="runs_once_private"),
            # With all that the Runs tab filters by, so that searching and counting read no row.
            models.Index(
                fields=[
                    *("org", "-created_at", "-id"),
                    *("root", "state", "daemon", "team_label", "search_text"),
                ],
                name="runs_listed",
            ),
            models.Index(fields=["org", "team_label", "-created_at", "-id"], name="runs_of_team"),
            models.Index(fields=["org", "team_id", "-created_at", "-id"], name="runs_of_team_id"),
            models.Index(fields=["org", "started_by", "-created_at", "-id"], name="runs_of_person"),
            models.Index(
                fields=["org", "trigger_name", "-created_at", "-id"], name="runs_of_trigger_name"
            ),
            models.Index(
                fields=["org", "root", "-created_at"],
                condition=Q(needs_tally=True, root=None),
                name="runs_to_tally",
            ),
            models.Index(fields=["state", "org", "-created_at", "-id"], name="runs_by_state"),
            models.Index(fields=["daemon", "state"], name="runs_of_daemon"),
            models.Index(
                fields=["trigger", "state"],
                condition=Q(trigger__isnull=False),
                name="runs_of_trigger",
            ),
            models.Index(
                fields=["daemon", "org", "-created_at", "-id"], name="runs_of_daemon_by_age"
            ),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def is_finished(self) -> bool:
        return self.state not in UNFINISHED

    @property
    def budget(self) -> Budget:
        """The lower of its order's and its team's, or else the last that a resume gave it."""
        return Budget.of(self.limits)

    @property
    def branch(self) -> str:
        return branch_of(self.id) if self.worktree else ""

    @property
    def duration_ms(self) -> int | None:
        """How long it has been at work."""
        if self.started_at is None:
            return None
        until = self.idle_since or self.completed_at or timezone.now()
        return max((until - self.started_at - self.idle_before) // timedelta(milliseconds=1), 0)

    @property
    def is_quiet(self) -> bool:
        """Whether its daemon has no more to tell of it."""
        return self.is_finished and not self.is_winding_down

    @property
    def final_phases(self) -> list[str]:
        return [phase.name for phase in self.plan.team.finals] if self.plan else []

    @property
    def path(self) -> str:
        """Of its page."""
        return reverse("run", args=[self.org.slug, self.id])


class Attempt(models.Model):
    """One go at a phase. A phase that has not started has one that is pending."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="attempts", db_index=False)
    phase = models.CharField(max_length=MAX_NAME_LENGTH)
    number = models.PositiveIntegerField(default=1)
    sequence = models.PositiveIntegerField()  # the phase's place in its team
    agent = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    agent_version = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    status = models.CharField(
        max_length=16, choices=choices_of(PhaseStatus), default=PhaseStatus.PENDING
    )
    exit_code = models.IntegerField(null=True)
    error = models.TextField(blank=True)
    started_at = models.DateTimeField(null=True)
    completed_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["run", "phase", "number"], name="attempt_unique")
        ]

    def __str__(self) -> str:
        return f"{self.phase} #{self.number}"

    @property
    def duration(self) -> timedelta | None:
        return (self.completed_at or timezone.now()) - self.started_at if self.started_at else None


class Entry(models.Model):
    """A run's events and log lines share one rising number, given out under its lock."""

    run = models.ForeignKey(Run, models.CASCADE, db_index=False)
    number = models.PositiveBigIntegerField()
    phase = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    created_at = models.DateTimeField(default=timezone.now)  # by the clock of whoever saw it

    class Meta:
        abstract = True


class Event(Entry):
    pk = models.CompositePrimaryKey("run", "number")
    event_type = models.CharField(max_length=MAX_NAME_LENGTH)
    agent = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    payload = models.JSONField(default=dict)

    class Meta:
        default_related_name = "events"

    def __str__(self) -> str:
        return self.event_type


class LogLine(Entry):
    pk = models.CompositePrimaryKey("run", "number")
    attempt = models.PositiveIntegerField(null=True)
    step = models.CharField(max_length=MAX_NAME_LENGTH, null=True)  # noqa: DJ001  # most have none
    level = models.CharField(max_length=16, default="info")
    message = models.TextField()
    search_text = models.TextField(null=True)  # noqa: DJ001  # null if the message serves

    class Meta:
        default_related_name = "log_lines"

    def __str__(self) -> str:
        return self.message

    @staticmethod
    def search_text_of(message: str) -> str | None:
        """Most lines are plain ASCII, which a database can search as it is."""
        return None if message.isascii() and message.isprintable() else searchable(message)


class Cost(models.Model):
    """In US dollars, at the prices that held when it was reported."""

    known_cost_usd = models.DecimalField(max_digits=24, decimal_places=COST_PLACES, default=0)
    is_priced = models.BooleanField(default=False)  # or a part of unknown cost comes on top

    class Meta:
        abstract = True

    @property
    def cost_usd(self) -> Decimal | None:
        return self.known_cost_usd if self.is_priced else None


class Usage(Cost):
    """The latest totals of one attempt or, without a phase, of the run. Null is unknown."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="usage", db_index=False)
    phase = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    attempt = models.PositiveIntegerField(default=0)
    total_tokens_in = models.PositiveBigIntegerField(null=True)
    total_tokens_out = models.PositiveBigIntegerField(null=True)
    total_duration_ms = models.PositiveBigIntegerField(null=True)
    total_llm_calls = models.PositiveBigIntegerField(null=True)

    TOTALS = ("total_tokens_in", "total_tokens_out", "total_duration_ms", "total_llm_calls")

    shares: list["ModelUsage"]  # `by_model`, as `costs.usage.usage_of` reads it

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["run", "phase", "attempt"], name="usage_unique")
        ]

    def __str__(self) -> str:
        return self.phase or "the run"


class ModelUsage(Cost):
    """One model's share of those totals. `tokens_in` includes both counts of cached tokens."""

    usage = models.ForeignKey(Usage, models.CASCADE, related_name="by_model", db_index=False)
    model = models.CharField(max_length=MAX_NAME_LENGTH)
    tokens_in = models.PositiveBigIntegerField(default=0)
    tokens_out = models.PositiveBigIntegerField(default=0)
    tokens_cache_read = models.PositiveBigIntegerField(default=0)
    tokens_cache_write = models.PositiveBigIntegerField(default=0)
    llm_calls = models.PositiveBigIntegerField(default=0)

    class Meta:
        ordering = ["model"]
        constraints = [
            models.UniqueConstraint(fields=["usage", "model"], name="model_usage_unique")
        ]

    def __str__(self) -> str:
        return self.model

    @classmethod
    def summed(cls, shares: Iterable[Any], **fields: Any) -> list[Self]:
        """An unsaved row for each model among the shares."""
        rows: dict[str, Self] = {}
        for share in shares:
            name = share.model[:MAX_NAME_LENGTH]
            row = rows.setdefault(name, cls(model=name, is_priced=True, **fields))
            row.is_priced &= share.is_priced
            for count in (*USAGE_COUNTS, "known_cost_usd"):
                setattr(row, count, getattr(row, count) + getattr(share, count))
        return [rows[name] for name in sorted(rows)]
