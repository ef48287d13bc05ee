"""Announcing events, and managing the webhooks that they go to."""

import json
import re
import uuid
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.views.decorators.debug import sensitive_variables

from hub.access.actors import Access
from hub.access.locking import lock_org
from hub.access.permissions import Permission
from hub.audit import actions as audit
from hub.audit.limits import RateLimit
from hub.audit.models import AuditAction
from hub.common.errors import ConflictError, InvalidError
from hub.common.jobs import wake
from hub.encryption.cipher import encrypt
from hub.orgs.models import Org
from hub.webhooks import tasks
from hub.webhooks.destinations import origin_of
from hub.webhooks.models import SUBSCRIBABLE, Delivery, EventType, Webhook
from hub.webhooks.queries import get_delivery, get_webhook
from hub.webhooks.signing import new_secret

MAX_WEBHOOKS = 20
SECRET_OVERLAP = timedelta(hours=24)
MAX_SECRETS = 5
SENDING_BY_HAND = RateLimit(30, timedelta(minutes=1), "tests and redeliveries a minute")

_SLACK_URL = re.compile(r"hooks\.slack(-gov)?\.com/\w", re.IGNORECASE)


@dataclass(frozen=True)
class WithSecret:
    """A webhook with its new signing secret, which is never shown again."""

    webhook: Webhook
    secret: str = field(repr=False)


def announce(org: Org, event_type: EventType, data: Mapping[str, Any]) -> None:
    """Send an event to the org's webhooks that want it, once the transaction commits."""
    enabled = org.webhooks.filter(is_enabled=True)
    webhooks = [webhook for webhook in enabled if event_type in webhook.events]
    _queue(webhooks, uuid.uuid4(), event_type, _payload(org, event_type, data))


@sensitive_variables()
@transaction.atomic
def create(
    access: Access,
    *,
    name: str,
    url: str,
    events: Collection[str] = SUBSCRIBABLE,
    is_enabled: bool = True,
    format: str = Webhook.Format.JSON,
) -> WithSecret:
    access = lock_org(access, Permission.MANAGE_WEBHOOKS)
    if access.org.webhooks.count() >= MAX_WEBHOOKS:
        raise ConflictError(f"An org has at most {MAX_WEBHOOKS} webhooks. Delete one first.")
    webhook = Webhook(org=access.org)
    details = _save(
        webhook, name=name, url=url, events=events, is_enabled=is_enabled, format=format
    )
    audit.record(access, AuditAction.WEBHOOK_CREATE, webhook, **details)
    return _add_secret(webhook)


@sensitive_variables()
@transaction.atomic
def update(
    access: Access,
    webhook_id: uuid.UUID,
    *,
    name: str | None = None,
    url: str | None = None,
    events: Collection[str] | None = None,
    is_enabled: bool | None = None,
    format: str | None = None,
) -> Webhook:
    """Change what is given, and keep the rest."""
    webhook = _hold(access, webhook_id)
    details = _save(
        webhook, name=name, url=url, events=events, is_enabled=is_enabled, format=format
    )
    if details:
        audit.record(access, AuditAction.WEBHOOK_UPDATE, webhook, **details)
    return webhook


@transaction.atomic
def delete(access: Access, webhook_id: uuid.UUID) -> Webhook:
    webhook = _hold(access, webhook_id)
    audit.record(access, AuditAction.WEBHOOK_DELETE, webhook)
    webhook.delete()
    return webhook


@transaction.atomic
def replace_secret(access: Access, webhook_id: uuid.UUID) -> WithSecret:
    """The old secret signs too for a while, so that the receiver can switch without a gap."""
    webhook = _hold(access, webhook_id)
    webhook.secrets.filter(expires_at=None).update(expires_at=timezone.now() + SECRET_OVERLAP)
    for oldest in webhook.secrets.order_by("-created_at")[MAX_SECRETS - 1 :]:
        oldest.delete()
    audit.record(access, AuditAction.WEBHOOK_UPDATE, webhook, replaced="signing secret")
    return _add_secret(webhook)


@transaction.atomic
def send_test(access: Access, webhook_id: uuid.UUID) -> Delivery:
    webhook = _hold(access, webhook_id)
    data = {"webhook_id": webhook.id, "sent_by": access.actor.label}
    payload = _payload(access.org, EventType.TEST, data)
    return _send_by_hand(access, webhook, uuid.uuid4(), EventType.TEST, payload)


@transaction.atomic
def redeliver(access: Access, delivery_id: uuid.UUID) -> Delivery:
    """Send the same event again, as a new delivery."""
    access.require(Permission.MANAGE_WEBHOOKS)
    earlier = get_delivery(access.org, delivery_id)
    webhook = _hold(access, earlier.webhook_id)
    return _send_by_hand(access, webhook, earlier.event_id, earlier.event_type, earlier.payload)


def _hold(access: Access, webhook_id: uuid.UUID) -> Webhook:
    """The webhook as it stands once no other admin or worker is changing it."""
    lock_org(access, Permission.MANAGE_WEBHOOKS)
    webhook = get_webhook(access.org, webhook_id)
    webhook.lock()
    webhook.refresh_from_db()
    return webhook


@sensitive_variables()
def _save(webhook: Webhook, *, url: str | None, **given: Any) -> dict[str, Any]:
    """Gives what changed, for the audit log."""
    wanted = {name: value for name, value in given.items() if value is not None}
    if _SLACK_URL.search(wanted.get("name", "")) and wanted["name"] != webhook.name:
        raise InvalidError("A name is shown and audited, so leave the URL out of it.", field="name")
    if "events" in wanted:
        wanted["events"] = [each.value for each in SUBSCRIBABLE if each in wanted["events"]]
        if not wanted["events"]:
            raise InvalidError("Choose at least one event.", field="events")
    changed = {name: value for name, value in wanted.items() if getattr(webhook, name) != value}
    if url is not None:
        changed["origin"] = origin_of(url)
        webhook.encrypted_url, webhook.paused_until = encrypt(url), None
    for name, value in changed.items():
        setattr(webhook, name, value)
    webhook.require_valid_fields()
    webhook.save()
    return changed


@sensitive_variables()
def _add_secret(webhook: Webhook) -> WithSecret:
    secret = new_secret()
    webhook.secrets.create(ciphertext=encrypt(secret))
    return WithSecret(webhook, secret)


def _send_by_hand(
    access: Access, webhook: Webhook, event_id: uuid.UUID, event_type: str, payload: str
) -> Delivery:
    if not webhook.is_enabled:
        raise ConflictError(f"`{webhook}` is turned off. Turn it on first.")
    SENDING_BY_HAND.require(AuditAction.WEBHOOK_UPDATE, Q(org=access.org, details__has_key="sent"))
    audit.record(
        access, AuditAction.WEBHOOK_UPDATE, webhook, sent=event_type, event_id=str(event_id)
    )
    return _queue([webhook], event_id, event_type, payload)[0]


def _payload(org: Org, event_type: EventType, data: Mapping[str, Any]) -> str:
    event = {"type": event_type, "timestamp": timezone.now(), "org": org.slug, "data": dict(data)}
    return json.dumps(event, cls=DjangoJSONEncoder, indent=2)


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
