"""An org's webhooks, their signing secrets, and the log of what was sent to them."""

from django.db import models
from django.utils import timezone

from hub.common.jobs import Job
from hub.common.models import Row
from hub.orgs.models import Org


class EventType(models.TextChoices):
    RUN_FINISHED = "run.finished", "A run finishes"
    RUN_BUDGET_REACHED = "run.budget_reached", "A run reaches its budget"
    REVIEW_REQUESTED = "review.requested", "A review is requested"
    BUDGET_WARNING = "realm.budget_warning", "A realm reaches 80% of its monthly budget"
    TEST = "webhook.test", "An admin sends a test"


# A test goes to the one webhook that it is asked for.
SUBSCRIBABLE = [event_type for event_type in EventType if event_type != EventType.TEST]


class Webhook(Row):
    class Format(models.TextChoices):
        JSON = "json", "Signed JSON"
        SLACK = "slack", "A Slack message"

    org = models.ForeignKey(Org, models.CASCADE, related_name="webhooks")
    name = models.CharField(max_length=100)
    # A URL is often a credential, so only its origin is ever shown.
    encrypted_url = models.TextField()
    origin = models.TextField()
    format = models.CharField(max_length=16, choices=Format, default=Format.JSON)
    events = models.JSONField(default=list)
    is_enabled = models.BooleanField(default=True)
    # One worker at a time sends to it, so that a slow receiver cannot hold up all of them.
    busy_until = models.DateTimeField(default=timezone.now)
    paused_until = models.DateTimeField(null=True, blank=True)  # as its receiver asked

    def __str__(self) -> str:
        return self.name

    @property
    def is_paused(self) -> bool:
        return self.paused_until is not None and self.paused_until > timezone.now()


class SigningSecret(Row):
    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="secrets")
    ciphertext = models.TextField()
    expires_at = models.DateTimeField(null=True)  # set when it is replaced

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["webhook"], condition=models.Q(expires_at=None), name="one_current_secret"
            )
        ]

    def __str__(self) -> str:
        return f"Secret of {self.webhook}"


class Delivery(Job):
    class State(models.TextChoices):
        PENDING = "pending"
        DELIVERED = "delivered"
        FAILED = "failed"

    # Without a constraint, so that deleting a webhook never fails a transaction that is
    # announcing to it. Such an orphan is never sent, and goes with the old log.
    webhook = models.ForeignKey(
        Webhook, models.CASCADE, related_name="deliveries", db_index=False, db_constraint=False
    )
    event_id = models.UUIDField()
    event_type = models.CharField(max_length=64, choices=EventType)
    payload = models.TextField()
    state = models.CharField(max_length=16, choices=State, default=State.PENDING)

    class Meta:
        verbose_name_plural = "deliveries"
        indexes = [
            models.Index(fields=["webhook", "-created_at", "-id"], name="delivery_newest_first"),
            models.Index(
                fields=["webhook", "due_at"],
                condition=models.Q(due_at__isnull=False),
                name="delivery_due",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.event_type} {self.event_id}"


class Attempt(Row):
    """One request. Of the reply it keeps the status alone, and `error` is in our own words."""

    delivery = models.ForeignKey(Delivery, models.CASCADE, related_name="attempts")
    status = models.PositiveSmallIntegerField(null=True)
    error = models.TextField(blank=True)
    duration_ms = models.PositiveIntegerField()

    class Meta:
        ordering = ["created_at"]

    def __str__(self) -> str:
        return self.error or f"HTTP {self.status}"
