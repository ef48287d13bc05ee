"""Announcing events."""

import json
import uuid
from collections.abc import Iterable, Mapping
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.utils import timezone

from hub.common.jobs import wake
from hub.orgs.models import Org
from hub.webhooks import tasks
from hub.webhooks.models import Delivery, EventType, Webhook


def announce(org: Org, event_type: EventType, data: Mapping[str, Any]) -> None:
    """Send an event to the org's webhooks that want it, once the transaction commits."""
    enabled = org.webhooks.filter(is_enabled=True)
    webhooks = [webhook for webhook in enabled if event_type in webhook.events]
    _queue(webhooks, uuid.uuid4(), event_type, _payload(org, event_type, data))


def _payload(org: Org, event_type: EventType, data: Mapping[str, Any]) -> str:
    event = {"type": event_type, "timestamp": timezone.now(), "org": org.slug, "data": dict(data)}
    return json.dumps(event, cls=DjangoJSONEncoder, separators=(",", ":"))


def _queue(
    webhooks: Iterable[Webhook], event_id: uuid.UUID, event_type: str, payload: str
) -> list[Delivery]:
    deliveries = Delivery.objects.bulk_create(
        Delivery(webhook=webhook, event_id=event_id, event_type=event_type, payload=payload)
        for webhook in webhooks
    )
    for delivery in deliveries:
        wake(tasks.send_due, str(delivery.webhook_id))
    return deliveries
