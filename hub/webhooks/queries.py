"""Reading an org's webhooks and their deliveries."""

from uuid import UUID

from django.db.models import OuterRef, QuerySet, Subquery

from hub.common.errors import NotFoundError
from hub.orgs.models import Org
from hub.webhooks.models import Delivery, Webhook


def webhooks_of(org: Org) -> QuerySet[Webhook]:
    """Each with the `last_state`, which is that of its newest delivery."""
    newest = Delivery.objects.filter(webhook=OuterRef("id")).order_by("-created_at", "-id")
    webhooks = org.webhooks.annotate(last_state=Subquery(newest.values("state")[:1]))
    return webhooks.order_by("created_at", "id")


def get_webhook(org: Org, webhook_id: UUID) -> Webhook:
    if (webhook := webhooks_of(org).filter(id=webhook_id).first()) is None:
        raise NotFoundError(f"{org} has no such webhook.")
    return webhook


def deliveries_to(webhook: Webhook, state: str | None = None) -> QuerySet[Delivery]:
    deliveries = webhook.deliveries.filter(state=state) if state else webhook.deliveries.all()
    return deliveries.prefetch_related("attempts").order_by("-created_at", "-id")


def get_delivery(org: Org, delivery_id: UUID) -> Delivery:
    if (delivery := Delivery.objects.filter(webhook__org=org, id=delivery_id).first()) is None:
        raise NotFoundError(f"{org} has no such delivery.")
    return delivery
